# The targets set up .venv first, from the versions in constraints.txt.
PYTHON ?= python3
BIN = .venv/bin
PYTEST_FLAGS ?= -q --numprocesses 2 --dist loadfile
TEXT = Nordvik Energy, based in Bergen, was founded by Ingrid Solheim in 2009.

.PHONY: demo test test-oldest lint install

demo: .venv/installed
	@$(BIN)/python -c 'import spacy_reegat; doc = spacy_reegat.load()("$(TEXT)"); \
	  print(doc, *doc._.relations, sep="\n  ")'

test: .venv/dev-installed
	$(BIN)/pytest $(PYTEST_FLAGS)

# The same tests on each lower bound in setup.cfg, where old libraries warn about each other.
test-oldest:
	$(PYTHON) -m venv .venv/oldest
	sed -nE 's/^ +([a-z0-9-]+)>=([0-9.]+).*/\1==\2/p' setup.cfg > .venv/oldest/bounds.txt
	.venv/oldest/bin/pip install -q -c .venv/oldest/bounds.txt -e ".[dev]"
	.venv/oldest/bin/pytest $(PYTEST_FLAGS) -p no:warnings

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: .venv/installed

.venv/installed: setup.cfg constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e ".[project]"
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
