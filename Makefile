# `make run BOT=examples/shebao` tries the Chinese example.
BOT ?= examples/shop
PORT ?= 50051
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run install tools test test-console test-llm check-k8s check-deploy faults bench bench-packs bench-growth lint protos check-protos lock clean

run: install  ## Build the example bot, serve it and open a chat
	$(BIN)/botmux build $(BOT)
	$(BIN)/python scripts/try_bot.py $(BOT) $(PORT)

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint requirements.lock --editable '.[dev]'
	touch $@

tools: .tools/stores  ## Valkey and PostgreSQL for the tests, from conda-forge. Needs micromamba.

.tools/stores:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge valkey-server \
		$(if $(wildcard /usr/lib/postgresql/*/bin/initdb),,postgresql)

# Redis is from conda-forge, which has no PgBouncer. That is unpacked from Debian's packages, and not installed.
.tools/faults:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge redis-server
	cd $@ && apt-get download pgbouncer libevent-2.1-7 libc-ares2 && for deb in *.deb; do dpkg -x $$deb debian; done

.tools/k8s:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge kubernetes-server kubernetes-client etcd \
		bubblewrap docker-compose

.tools/llm:
	micromamba create --quiet --yes --prefix $@ --channel conda-forge 'llama.cpp=*=cpu*'

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-console: install  ## Needs Chromium on the PATH
	$(BIN)/pytest tests/browser

test-llm: install .tools/llm  ## Calls llama.cpp's server on loopback, with a small model from the hub
	$(BIN)/pytest tests/real_llm

check-k8s: install tools .tools/k8s  ## Applies k8s/ to a real API server on loopback
	$(BIN)/pytest tests/k8s

check-deploy: install tools .tools/k8s  ## Runs the images, alerts and backups. Needs root, buildah, debootstrap, prometheus, sqlite3.
	$(BIN)/pytest tests/deploy

faults: install tools .tools/faults  ## Kills, hangs and overloads a deployment on loopback
	$(BIN)/pytest -s tests/faults

bench: install  ## make bench DATA=FOLDER runs botmux beside its peers
	$(BIN)/python -m benchmarks.peers $(DATA) $(OPTIONS)

bench-packs: install  ## make bench-packs DATA=FOLDER measures quality and speed on each pack
	$(BIN)/python benchmarks/packs.py $(DATA) $(OPTIONS)

bench-growth: install  ## make bench-growth DATA=FOLDER measures each bot at three sizes, and each interface
	$(BIN)/python benchmarks/interfaces.py $(DATA)/curekart
	$(BIN)/python benchmarks/graph_scale.py
	$(BIN)/python benchmarks/reader_scale.py $(DATA)/cmrc-zh
	$(BIN)/python benchmarks/faq_scale.py $(DATA)/banking77-10

lint: install check-protos
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy scripts benchmarks examples deploy
	$(BIN)/lint-imports

protos: install  ## Regenerate the stubs after a change to protos/
	$(BIN)/python scripts/generate_stubs.py

check-protos: install  ## Needs Node.js, which fetches buf. tests/test_stubs.py checks that the stubs have not drifted.
	npx --yes @bufbuild/buf@1.76.0 lint protos

lock:  ## Pin the newest versions that pyproject.toml allows, keeping PyTorch's
	$(PYTHON) scripts/lock.py

clean:
	rm -rf $(VENV) build dist examples/*/.botmux
