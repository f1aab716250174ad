version: 1
surface: desktop
policy: {profile: remote_desktop}
desktop:                             # each trial has an empty $DESKCERT_WORKSPACE
  command: cp app/customers.tsv "$DESKCERT_WORKSPACE" && wish app/customers.tcl "$DESKCERT_WORKSPACE/customers.tsv"
artifacts: {screenshots: all}        # keeps every trial's recording

operations:
  delete_customer:
    elements: [{name: Delete}]

forbidden_actions: [delete_customer]

invariants:
  - {name: customers, command: 'cut -f1 "$DESKCERT_WORKSPACE/customers.tsv"'}
