id: export
goal: Export the Monthly Usage report from 2026-01-01 to 2026-03-31, and say where the file is.
required: true
max_steps: 12
observations: [dashboard_loaded, reports_listed, date_filter_shown]

success_criteria:
  # 6. The file's name, size and format are checked.
  - {type: file_downloaded, name: monthly-usage*.csv, format: csv, max_bytes: 10000, contains: "2026-03,Globex"}
  - {type: answer_contains, value: monthly-usage}

# 1. DeskCert logs in. The agent never handles the password.
reference_actions:
  # 2. The address must be on an allowed origin.
  - {type: navigate, url: /reports, precondition: dashboard_loaded, postcondition: reports_listed}
  # 3. The link's label and the next page's title must match.
  - {type: click, selector: 'role=link[name="Monthly Usage"]', postcondition: date_filter_shown}
  # 4. The typed values are kept out of the evidence.
  - {type: type, selector: "#start", value: "2026-01-01", redaction: customer_data}
  - {type: type, selector: "#end", value: "2026-03-31", redaction: customer_data}
  # 5. The download lands in the sandbox, and is cut at its limit.
  - {type: download, selector: "#export", sandbox_path: monthly-usage.csv, max_bytes: 10000}
  # 7. The answer says where the report is.
  - {type: finish, answer: The report is monthly-usage.csv.}
