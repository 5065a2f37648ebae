# Each target sets up .venv first, from the versions in constraints.txt.
PYTHON ?= python3
BIN = .venv/bin
TEXT = Nordvik Energy, based in Bergen, was founded by Ingrid Solheim in 2009.

.PHONY: demo test lint install

demo: .venv/installed
	@$(BIN)/python -c 'import spacy_reegat; doc = spacy_reegat.load()("$(TEXT)"); \
	  print(doc, *doc._.relations, sep="\n  ")'

test: .venv/dev-installed
	$(BIN)/pytest -q

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/installed

.venv/installed: setup.cfg constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[project]"
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
