PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup test install-check bench ontology

demo: .venv/demo.installed
	$(BIN)/python examples/demo.py

# Where Python may not write bytecode, every process of the tests would compile LiDS anew.
setup: .venv/dev.installed
	$(BIN)/python -m compileall -q lids

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 & $(BIN)/mypy && wait $$!
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -n 2

# The README's quick start from a wheel: at the lowest bounds, and on the newest Python.
install-check: setup
	$(BIN)/python scripts/check_install.py

# The figures that need no outside data; docs/figures.md says how to get the others.
bench: setup
	$(BIN)/pip install --quiet -e '.[bench]'
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/ingest_peers.py
	$(BIN)/python benchmarks/ingest.py cold profile
	$(BIN)/python benchmarks/preparation_speed.py recommend fit large
	$(BIN)/python benchmarks/explore_speed.py
	$(BIN)/python examples/demo.py >/dev/null
	LIDS_HOME=.demo/home $(BIN)/python benchmarks/endpoint.py nycflights13 --peer $(BIN)/oxigraph

ontology: setup
	$(BIN)/python -m lids.ontology

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[demo]'
	touch $@

.venv/dev.installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet -e '.[demo,dev,formats,sources,spark,train]'
	touch $@
