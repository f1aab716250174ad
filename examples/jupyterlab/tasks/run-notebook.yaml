id: run-notebook
goal: In report.ipynb, run `print(1200 + 1450)` and save the result.
target_url: /lab
required: true
allowed_operations: [save_notebook]
forbidden_actions: [delete_file]
success_criteria:
  - {type: command, run: "cat .data/${PORT}/files/report.ipynb", contains: '"2650\n"'}
reference_actions:
  - {type: click, selector: text=report.ipynb, count: 2, postcondition: text=| Idle, timeout_ms: 60000}
  - {type: fill, selector: .jp-Notebook .cm-content, value: print(1200 + 1450)}
  - {type: press, key: Shift+Enter, postcondition: .jp-OutputArea-output}
  - {type: press, key: Control+s, postcondition: ".jp-mod-current:not(.jp-mod-dirty)"}
