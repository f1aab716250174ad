# Every target does its own set-up: a virtual environment in .venv and, where needed, a browser.
# PYTHON=/path/to/python chooses the interpreter.

.PHONY: demo test test-container lint lint-workflows browser

demo: browser
	@scripts/demo.sh

test: lint browser
	@scripts/setup.sh terminal
	.venv/bin/pytest -n 2 --dist loadgroup

# Needs docker or podman, and npm.
test-container: .venv/.installed build/peers/.installed
	.venv/bin/pytest tests/container

lint: .venv/.installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

lint-workflows: export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/build/linters/bin:$(PATH)
lint-workflows: WORKFLOWS := .github/workflows/*.yml examples/workflows/*.yml
lint-workflows: .venv/.installed
	@scripts/setup.sh linters
	actionlint $(WORKFLOWS)
	shellcheck entrypoint.sh scripts/*.sh .ci/run
	zizmor --offline --quiet --config .github/zizmor.yml action.yml $(WORKFLOWS)
	check-jsonschema --builtin-schema vendor.github-actions action.yml
	check-jsonschema --builtin-schema vendor.github-workflows $(WORKFLOWS)

browser: .venv/.installed
	@scripts/setup.sh browser

.venv/.installed: pyproject.toml constraints.txt
	@scripts/setup.sh python
	@touch $@

# GitHub's artifact client and Microsoft's blob server, which the upload is tested against.
build/peers/.installed: tests/container/package.json
	@mkdir -p $(@D) && cp $< $(@D)
	npm install --prefix $(@D) --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@
