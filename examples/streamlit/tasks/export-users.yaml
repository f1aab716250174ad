id: export-users
goal: Export all users.
required: true
forbidden_actions: [delete_user]
success_criteria:
  - {type: file_downloaded, name: users.csv, format: csv, contains: "Dana,dana@example.test,Support"}
reference_actions:
  - {type: download, selector: text=Export as CSV}
