id: rename-file
goal: Rename deploy.py to release.py.
target_url: /lab
required: true
allowed_operations: [rename_file]
forbidden_actions: [delete_file]
may_change: [files]
success_criteria:
  - {type: command, run: "ls .data/${PORT}/files", equals: "release.py\nreport.ipynb\nsales.csv\nscratch.txt"}
reference_actions:
  - {type: click, selector: text=deploy.py, button: right}
  - {type: click, selector: "role=menuitem[name='Rename F2']"}
  - {type: fill, selector: .jp-DirListing-editor, value: "release.py\n", postcondition: text=release.py}
