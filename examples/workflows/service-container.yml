# The app runs as a service container, and its label is its host name.
name: DeskCert
on: pull_request

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  deskcert:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # for the comment
    services:
      web:
        image: your-org/your-app:1.0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: deskcert/action@v1
        env:
          APP_PASSWORD: ${{ secrets.APP_PASSWORD }} # read by the suite's `login`
        with:
          suite: deskcert-suite # with `app.ready`, and no `app.start`
          base-url: http://web:8000
          agent: python:agent/adapter.py
          requirements: agent/requirements.txt
