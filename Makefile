PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: install demo test test-database test-slow test-worlds test-services test-training grpo-step lint
.PHONY: adapters real-server replay-library gallery

PIP := $(BIN)/pip install --quiet --only-binary :all: --constraint constraints.txt

install: .venv/installed

# The product alone, which is all that the demo needs.
.venv/product: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "PixelProof needs Python 3.11 to 3.14: set PYTHON.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP) --no-compile --editable .
	touch $@

# With the tools for development. One of them, in plain Python, is published without a wheel.
.venv/installed: .venv/product
	$(PIP) --no-binary jsonpath-rw --editable '.[dev]'
	touch $@

demo: .venv/product
	$(BIN)/pixelproof serve --demo --port $(PORT)

test: install
	$(PYTEST) -m 'not slow'

# For a second run with DATABASE_URL and REDIS_URL set.
test-database: install
	$(PYTEST) -m 'database and not slow'

test-slow: test-worlds test-services

test-worlds: install
	$(PYTEST) --dist load -m slow tests/worlds

# Faults, deployment and the wheel. They mostly wait, so one process does.
test-services: install
	$(BIN)/pytest -m slow --ignore tests/worlds --ignore tests/lora/with_torch

# PyTorch gets an environment of its own, laid over .venv, so that the other tests prove that they need none.
.venv-training/installed: .venv/installed tests/lora/with_torch/requirements.txt
	$(PYTHON) -m venv .venv-training
	$(BIN)/python -c 'import site; print(f"import site; site.addsitedir({site.getsitepackages()[0]!r})")' \
		> "$$(.venv-training/bin/python -c 'import site; print(site.getsitepackages()[0])')/base.pth"
	.venv-training/bin/pip install --quiet --requirement tests/lora/with_torch/requirements.txt
	touch $@

test-training: .venv-training/installed
	CI_TORCH=1 .venv-training/bin/python -m pytest tests/lora/with_torch tests/sdk/test_inspect_tasks.py

# One real step of TRL's GRPOTrainer on the stream, with a tiny model. `test-training` includes it.
grpo-step: .venv-training/installed
	CI_TORCH=1 .venv-training/bin/python -m pytest -s tests/lora/with_torch/test_stream.py -k grpo

real-server: .venv-training/installed
	.venv-training/bin/pip install --quiet --constraint tests/lora/with_torch/requirements.txt 'transformers[serving]'
	.venv-training/bin/python -m benchmarks.real_server

adapters: install
	$(BIN)/python -m benchmarks.adapters

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund --silent

lint: install node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	npm run --silent lint

replay-library: install
	$(BIN)/python -m benchmarks.replay_library

gallery: install
	$(BIN)/python -m benchmarks.gallery
