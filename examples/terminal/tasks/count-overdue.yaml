id: count-overdue
goal: Count the overdue orders in orders/, and write the number to overdue.txt.
max_steps: 10
success_criteria:
  - {type: command, run: 'cat "$DESKCERT_WORKSPACE/overdue.txt"', equals: "3"}
reference_actions:
  - {type: type, value: "grep -h ',overdue$' orders/*.csv | wc -l > overdue.txt\n"}
