PYTHON ?= python3
BIN := .venv/bin
ARGS ?=

.PHONY: run test lint test-slow test-models test-faults test-distributed test-engines test-services test-cluster test-gpu images lock

run: .venv/local  ## the demo; or `make run ARGS="smoke --set seed=1"`
	$(BIN)/caspo run $(ARGS)

test: .venv/dev
	$(BIN)/pytest $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

test-slow test-models test-faults test-distributed: test-%: .venv/dev  ## docs/commands.md says what each covers
	$(BIN)/pytest tests/$* $(ARGS)

test-engines test-services test-cluster: test-%: .venv/dev
	tests/$*/run

test-gpu: .venv/dev
	$(BIN)/pytest tests/gpu
	$(BIN)/python benchmarks/gpu.py $(ARGS)

images:  ## REGISTRY=... [TAG=...] [FLAVOUR=cpu]
	images/build

lock: .venv/dev  ## records the versions now in .venv
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > requirements.lock

$(BIN)/pip:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "make needs Python 3.14 or newer: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

.venv/local .venv/dev: .venv/%: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[$*]'
	touch $@
