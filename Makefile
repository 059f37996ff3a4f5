# `make serve` and `make test` set up all that they need in .venv.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: serve test lint browser

serve: $(VENV)/.installed
	$(BIN)/crossfoot download
	$(BIN)/crossfoot serve $(ARGS)

test: lint browser
	$(BIN)/crossfoot download
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports

# The tests drive the Chromium on PATH, or else the one that Playwright downloads.
browser: $(VENV)/.installed-dev
	@command -v chromium >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && apt-get update -qq \
	     && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium; } \
	|| $(BIN)/playwright install chromium

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Crossfoot needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e . $(PIP_ARGS)
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev]" $(PIP_ARGS)
	@touch $@ $(VENV)/.installed
