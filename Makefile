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

# Tests start hundreds of processes on busy cores: none should compile the source, or start numpy's threads.
test: $(READY)
	$(BIN)/python -m compileall -q crag_cli
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python docs/generate.py
