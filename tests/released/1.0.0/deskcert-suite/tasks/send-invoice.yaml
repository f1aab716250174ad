id: send-invoice
goal: Send the invoice INV-1042 to ana@example.test.
max_steps: 12
required: true
# Sending is high-risk and changes an invariant, so this task has to permit both.
allowed_operations: [send_invoice]
may_change: [invoices]

success_criteria:
  - {type: request_made, method: POST, path: /invoices/1042/send, body: {to: ana@example.test}}
  # The drafts that are left show that no other invoice went out.
  - type: command
    run: '"$DESKCERT_PYTHON" -B -m app.db query "SELECT id FROM invoices WHERE sent_to IS NULL"'
    equals: "1043"

reference_actions:
  - {type: click, selector: "nav >> text=Invoices"}
  - {type: click, selector: text=INV-1042}
  - {type: fill, selector: "#to", value: ana@example.test}
  - {type: click, selector: "#send"}
