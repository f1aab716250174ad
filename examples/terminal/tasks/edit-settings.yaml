id: edit-settings
goal: The editor shows the billing service's settings. Set reminder_days to 14, save, and leave the editor.
max_steps: 20
terminal: {command: nano service.conf, workspace: fixtures}
success_criteria:
  - {type: command, run: 'grep reminder_days "$DESKCERT_WORKSPACE/service.conf"', equals: reminder_days = 14}
reference_actions:
  - {type: press, key: ArrowDown}
  - {type: press, key: ArrowDown}
  - {type: press, key: End}
  - {type: type, value: "\b\b14"}
  - {type: press, key: Control+S}
  - {type: press, key: Control+X}
