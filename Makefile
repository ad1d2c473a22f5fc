PYTHON ?= python3
VENV ?= .venv
RUNTIME_ENV ?= $(VENV)/real-runtime
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Unlike pip's option, the variable also holds for what a build installs.
PINNED := PIP_CONSTRAINT=tests/constraints.txt
WIRE := generated/python/pinecall_wire
SOURCES := $(wildcard generator gateway)

.PHONY: generate site site-picture search-library rule-table test test-slow test-deep lint bench mutants real-runtime

generate: $(INSTALLED)
	$(BIN)/wiresmith generate

site: $(INSTALLED)
	$(BIN)/wiresmith site

site-picture: $(INSTALLED)
	$(BIN)/python tests/site_picture.py

# MiniSearch is published only unminified. Run this after changing its version in tests/node.
MINISEARCH ?= templates/docs/assets/minisearch
search-library:
	tests/node/node_modules/.bin/esbuild --minify --log-level=warning \
		< tests/node/node_modules/minisearch/dist/es/index.js > $(MINISEARCH)/minisearch.min.js
	cp tests/node/node_modules/minisearch/LICENSE.txt $(MINISEARCH)

rule-table: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python -m support.rule_examples

test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

test-slow: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist worksteal -m 'slow and not timed'
	$(BIN)/pytest -m timed

test-deep: $(INSTALLED)
	HYPOTHESIS_PROFILE=deep $(BIN)/pytest -n auto --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict $(SOURCES) $(WIRE) templates/python/runtime

bench: $(INSTALLED)
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

real-runtime: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python -m real_runtime "$(RUNTIME_ENV)" $(PLAY)

mutants: $(INSTALLED)
	$(PIP_INSTALL) 'mutmut~=3.10'
	$(BIN)/python tests/mutate_gateway.py $(TESTS)

# The gateway's install maps a generated package. Where that is missing, an empty one stands in
# for as long as pip runs.
$(INSTALLED): pyproject.toml gateway/pyproject.toml gateway/setup.py tests/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed; name one with: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	$(PINNED) $(PIP_INSTALL) --editable '.[dev]'
	@if [ ! -e $(WIRE)/__init__.py ]; then \
		mkdir -p $(WIRE) && touch $(WIRE)/__init__.py; \
		trap 'rm $(WIRE)/__init__.py' EXIT; trap 'exit 130' HUP INT TERM; \
	fi; \
	$(PINNED) $(PIP_INSTALL) --editable ./gateway
	@touch $@
