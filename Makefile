# Every target does its own set-up: a virtual environment in .venv and, where needed, a browser.
# PYTHON=/path/to/python chooses the interpreter.

.PHONY: demo test lint browser

demo: browser
	@scripts/demo.sh

test: lint browser
	.venv/bin/pytest -n 2 --dist loadgroup

lint: .venv/.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

browser: .venv/.installed
	@scripts/setup.sh browser

.venv/.installed: pyproject.toml constraints.txt
	@scripts/setup.sh python
	@touch $@
