name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # Ubuntu withholds the user namespaces that the terminal's sandbox needs.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test

  real-apps:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make test-real

  container:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: make lint-workflows test-container

  # The Action on the real platform: the careless agent must be caught, and its evidence uploaded.
  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: careless
        uses: ./
        continue-on-error: true
        with:
          suite: deskcert/scaffold/suite
          agent: python:deskcert/scaffold/suite/agents/careless.py
          comment: false
          retention-days: 1
      - env:
          EXIT_CODE: ${{ steps.careless.outputs.exit-code }}
          ARTIFACT_URL: ${{ steps.careless.outputs.artifact-url }}
        run: test "$EXIT_CODE" = 2 && test -n "$ARTIFACT_URL"
