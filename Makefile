# Each target sets up what it needs in .venv. Python 3.11 or later is the only requirement.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: example test lint test-plugin clean

example: $(VENV)/.product
	$(BIN)/ppl run examples/weibull.mc

test: $(VENV)/.tools
	$(BIN)/python -m pytest --quiet --numprocesses auto

lint: $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# An installed plugin can change which sampler wins, so this one gets an environment of its own.
# It also shows that a plain, non-editable install works outside the checkout.
test-plugin: $(VENV)/.python
	set -e; scratch=$$(mktemp -d); trap 'rm -rf "$$scratch"' EXIT; \
	$(BIN)/python -m venv "$$scratch/venv"; \
	"$$scratch/venv/bin/pip" install --quiet --disable-pip-version-check . ./examples/plugin pytest; \
	cp -R examples "$$scratch"; cd "$$scratch"; \
	venv/bin/ppl run examples/weibull.mc --seed 1 --report report.html; \
	venv/bin/python -m pytest --quiet examples/plugin

clean:
	rm -rf $(VENV)

$(VENV)/.python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("ppl needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.product: $(VENV)/.python pyproject.toml
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q ppl plugins
	@touch $@

$(VENV)/.tools: $(VENV)/.python pyproject.toml
	$(INSTALL) --editable '.[dev]'
	$(BIN)/python -m compileall -q ppl plugins
	@touch $@ $(VENV)/.product
