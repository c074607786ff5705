# `make run BOT=examples/shebao` tries the Chinese example.
BOT ?= examples/shop
PORT ?= 50051
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run install test lint protos check-protos lock clean

run: install  ## Build the example bot, serve it and open a chat
	$(BIN)/botmux build $(BOT)
	$(BIN)/python scripts/try_bot.py $(BOT) $(PORT)

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

test: install
	$(BIN)/pytest

lint: install check-protos
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy scripts benchmarks examples
	$(BIN)/lint-imports

protos: install  ## Regenerate the stubs after a change to protos/
	$(BIN)/python scripts/generate_stubs.py

check-protos: install  ## Needs Node.js, which fetches buf. tests/test_stubs.py checks that the stubs have not drifted.
	npx --yes @bufbuild/buf@1.76.0 lint protos

lock:  ## Pin the newest versions that pyproject.toml allows, keeping PyTorch's
	$(PYTHON) scripts/lock.py

clean:
	rm -rf $(VENV) build dist examples/*/.botmux
