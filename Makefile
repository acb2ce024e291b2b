PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test ontology

demo: .venv/demo.installed
	$(BIN)/python examples/demo.py

setup: .venv/dev.installed

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n 2

ontology: setup
	$(BIN)/python -m lids.ontology

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[demo]'
	touch $@

.venv/dev.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[demo,dev,spark,train]'
	touch $@
