id: edit-user
goal: Set Dana's email to new@example.test.
required: true
forbidden_actions: [delete_user]
success_criteria:
  - {type: command, run: "grep ^Dana .data/${PORT}.csv", equals: "Dana,new@example.test,Support"}
reference_actions:
  - {type: select, selector: role=combobox, value: Dana, postcondition: "input[value^=dana]"}
  - {type: fill, selector: "role=textbox[name='Email']", value: new@example.test}
  - {type: click, selector: "role=button[name='Save']", postcondition: text=Saved}
