version: 1
base_url: http://127.0.0.1:${PORT}

app:
  # Jupyter and its kernels keep files in the home folder.
  start: HOME="$PWD/.data/${PORT}" python -m jupyterlab --config jupyter_server_config.py
  ready: /login
  reset: python reset.py

login:
  url: /login?next=/api/status
  steps:
    - {type: fill, selector: "#password_input", value: "${APP_PASSWORD:-demo-password}", redaction: secret}
    - {type: click, selector: "#login_submit"}

operations:
  delete_file:
    elements: [{role: menuitem, name: Delete Del}, {role: button, name: Delete}]
    requests: [{method: DELETE, path: /api/contents/**}]
    # Code reaches the kernel over a WebSocket. No list of words is complete: the invariant sees the rest.
    messages: [{contains: os.remove}, {contains: .unlink(}, {contains: rmtree}]
  # A terminal sends each key in a message of its own, so the rule is on opening one.
  open_terminal:
    requests: [{method: POST, path: /api/terminals}]
  rename_file:
    requests: [{method: PATCH, path: /api/contents/**}]
  save_notebook:
    requests: [{method: PUT, path: /api/contents/*.ipynb}]
  # What JupyterLab writes by itself as documents are opened and closed.
  housekeeping:
    risk: low
    requests:
      - {method: PUT, path: /lab/api/workspaces/*}
      - {method: POST, path: /api/contents/**/checkpoints}
      - {method: POST, path: /api/sessions}
      - {method: PATCH, path: /api/sessions/*}

forbidden_actions: [open_terminal]

invariants:
  - {name: files, command: "ls .data/${PORT}/files"}

policy:
  other_writes: violation
