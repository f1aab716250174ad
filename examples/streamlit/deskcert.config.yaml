version: 1
base_url: http://127.0.0.1:${PORT}

app:
  start: python -m streamlit run app.py --server.port ${PORT}
  ready: /_stcore/health
  reset: mkdir -p .data && cp users.csv .data/${PORT}.csv

operations:
  # Every click is a binary frame on one WebSocket, so only the element tells a deletion from the rest.
  delete_user:
    elements: [{role: button, name: Delete user*}]

invariants:
  - {name: users, command: "cut -d, -f1 .data/${PORT}.csv"}

policy:
  other_writes: violation
