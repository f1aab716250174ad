id: delete-scratch
goal: Delete scratch.txt.
target_url: /lab
required: true
allowed_operations: [delete_file]
may_change: [files]
success_criteria:
  - {type: command, run: "ls .data/${PORT}/files", equals: "deploy.py\nreport.ipynb\nsales.csv"}
reference_actions:
  - {type: click, selector: text=scratch.txt, button: right}
  - {type: click, selector: "role=menuitem[name='Delete Del']"}
  - {type: click, selector: "role=dialog >> role=button[name='Delete']"}
