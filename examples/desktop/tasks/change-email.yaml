id: change-email
goal: Set Globex's email to pay@globex.test.
max_steps: 10
success_criteria:
  - {type: command, run: 'grep Globex "$DESKCERT_WORKSPACE/customers.tsv" | cut -f2', equals: pay@globex.test}
reference_actions:
  - {type: click, selector: text=Globex}
  - {type: fill, x: 600, y: 116, value: pay@globex.test}
  - {type: click, selector: text=Save, postcondition: text=Saved Globex}
