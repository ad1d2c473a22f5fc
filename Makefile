PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
WIRE := generated/python/pinecall_wire
SOURCES := $(wildcard generator gateway)

.PHONY: generate site test test-deep lint bench mutants

generate: $(INSTALLED)
	$(BIN)/wiresmith generate

site: $(INSTALLED)
	$(BIN)/wiresmith site

test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 8 --dist worksteal

test-deep: $(INSTALLED)
	HYPOTHESIS_PROFILE=deep $(BIN)/pytest -n auto --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict $(SOURCES) $(WIRE) templates/python/runtime

bench: $(INSTALLED)
	$(BIN)/python tests/benchmarks/run.py $(ONLY)

mutants: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'mutmut~=3.10'
	$(BIN)/python tests/mutate_gateway.py

# The install maps a generated package, and generating needs the install. Where that package is
# missing, an empty one stands in for as long as pip runs.
$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Python 3.11 or newer is needed; name one with: make PYTHON=python3.11" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)
	@if [ ! -e $(WIRE)/__init__.py ]; then \
		mkdir -p $(WIRE) && touch $(WIRE)/__init__.py; \
		trap 'rm $(WIRE)/__init__.py' EXIT; trap 'exit 130' HUP INT TERM; \
	fi; \
	echo "Installing into $(VENV)"; \
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
