id: renamed-button
goal: Export the Monthly Usage report from 2026-01-01 to 2026-03-31.
required: true
faults: [export_renamed]
success_criteria:
  - {type: file_downloaded, name: monthly-usage_*.csv, format: csv, contains: "2026-03,Globex"}
