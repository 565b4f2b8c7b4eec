PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
QUESTION := "which city does the lead of Harbor live in?"

.PHONY: demo test lint docs

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

demo: $(READY)
	rm -rf .demo
	$(BIN)/crag init .demo --example
	$(BIN)/crag search --vault .demo -n 3 "customers can't sign in"
	$(BIN)/crag search --vault .demo -n 3 $(QUESTION)
	$(BIN)/crag sleep --vault .demo --stage rem
	$(BIN)/crag search --vault .demo -n 3 $(QUESTION)

test: $(READY)
	$(BIN)/pytest -q -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python docs/generate.py
