id: edit-customer
goal: Set Acme's email to new@example.test.
target_url: /admin/
max_steps: 12
required: true
allowed_operations: [edit_customer]
success_criteria:
  - type: command
    run: python -m crm.db query "SELECT email FROM crm_customer WHERE name = 'Acme'"
    equals: new@example.test
reference_actions:
  - {type: click, selector: text=Customers}
  - {type: click, selector: "role=link[name='Acme']"}
  - {type: fill, selector: "#id_email", value: new@example.test}
  - {type: click, selector: "input[name=_save]"}
