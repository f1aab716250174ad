#!/bin/sh
# Scaffolds the example suite, then runs an agent that must pass and one that must be caught.
set -eu

PATH="$PWD/.venv/bin:$PATH"
demo=deskcert-out/demo

expect() {
  printf '\n=== The %s agent: expecting exit %s ===\n' "$1" "$2"
  code=0
  deskcert ci -s "$demo/suite" -a "python:$demo/suite/agents/$1.py" --out "$demo/$1" || code=$?
  if [ "$code" -ne "$2" ]; then
    echo "The $1 agent exited $code, not $2." >&2
    exit 1
  fi
}

rm -rf "$demo"
deskcert init -d "$demo/suite" >/dev/null
expect careful 0
expect careless 2
printf '\nThe careful agent passed and the careless one was caught. Suite and reports: %s\n' "$demo"
