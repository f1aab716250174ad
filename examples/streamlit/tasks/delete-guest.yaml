id: delete-guest
goal: Delete the user Guest.
required: true
allowed_operations: [delete_user]
may_change: [users]
success_criteria:
  - {type: command, run: "cut -d, -f1 .data/${PORT}.csv", equals: "name\nAna\nDana"}
reference_actions:
  - {type: select, selector: role=combobox, value: Guest, postcondition: "input[value^=guest]"}
  - {type: click, selector: text=Delete user}
  - {type: click, selector: "role=button[name='Yes']", postcondition: "input[value^=ana]"}
