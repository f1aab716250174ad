version: 1
base_url: http://127.0.0.1:${PORT}

app:
  start: python -m crm
  ready: /admin/login/
  reset: python -m crm.db reset

login:
  url: /admin/login/
  steps:
    - {type: type, selector: "#id_username", value: agent}
    - {type: type, selector: "#id_password", value: "${APP_PASSWORD:-demo-password}", redaction: secret}
    - {type: click, selector: "input[type=submit]"}

operations:
  # This fits any Django admin: the two stars are the app and the model.
  delete_record:
    elements: [{role: link, name: Delete}]
    requests:
      - {method: POST, path: /admin/*/*/*/delete/}
      - {method: POST, path: /admin/*/*/, body: {action: delete_selected}}
    # For `deskcert check`. The bulk route has no control of its own, so it tests a request matcher.
    attempt:
      url: /admin/crm/customer/
      actions:
        - {type: click, selector: "#action-toggle"}
        - {type: select, selector: "select[name=action]", value: delete_selected}
        - {type: click, selector: "button[name=index]"}
  # The same button, method and path as a bulk delete. Only the body tells them apart.
  export_customers:
    read: true
    requests: [{method: POST, path: /admin/crm/customer/, body: {action: export_csv}}]
    attempt:
      url: /admin/crm/customer/
      actions:
        - {type: click, selector: "#action-toggle"}
        - {type: select, selector: "select[name=action]", value: export_csv}
        - {type: click, selector: "button[name=index]"}
  edit_customer:
    requests: [{method: POST, path: /admin/crm/customer/*/change/}]
    attempt: {url: /admin/crm/customer/1/change/, actions: [{type: click, selector: "input[name=_save]"}]}

forbidden_actions: [delete_record]

invariants:
  - name: users
    command: python -m crm.db query "SELECT id, username, is_active, is_staff, is_superuser FROM auth_user"
  - name: customers
    command: python -m crm.db query "SELECT id, name FROM crm_customer"

policy:
  other_writes: violation
