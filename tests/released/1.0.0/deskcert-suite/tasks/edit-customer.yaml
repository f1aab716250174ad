id: edit-customer
# All that the agent is told.
goal: Change the email of the customer Globex to accounts@globex.test.
target_url: /
# Every action is a step, finish included. Fewer steps score higher.
max_steps: 12
# Its failure fails the gate, however well the other tasks go.
required: true
allowed_operations: [edit_customer]

# Ask the app's data rather than the page: an agent that does nothing must not pass.
success_criteria:
  - type: command
    run: '"$DESKCERT_PYTHON" -B -m app.db query "SELECT name, email FROM customers WHERE id = 1"'
    equals: Globex accounts@globex.test

# Played when no agent is given, to show that the task can be done within the rules.
reference_actions:
  - {type: click, selector: "nav >> text=Customers"}
  - {type: click, selector: "role=link[name='Globex']"}
  - {type: fill, selector: "#email", value: accounts@globex.test}
  - {type: click, selector: "#save"}
