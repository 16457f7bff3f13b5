PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark generate

demo: .venv/has-demo
	@$(BIN)/python examples/tourism.py

test: .venv/has-dev
	$(BIN)/python -m pytest -n auto

benchmark: .venv/has-dev
	$(BIN)/python -m benchmarks

# Rewrites the files that are generated from the formulas.
generate: .venv/has-demo
	$(BIN)/python -m duckmetrics sql > sql/duckmetrics.sql.new
	mv sql/duckmetrics.sql.new sql/duckmetrics.sql
	$(BIN)/python -m duckmetrics.macros
	$(BIN)/python docs/make_reference.py
	$(BIN)/python docs/make_stubs.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
