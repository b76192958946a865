PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: install demo test test-database test-slow lint replay-library gallery

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("PixelProof needs Python 3.11 or newer: set PYTHON." if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/pixelproof serve --demo --port $(PORT)

test: install
	$(PYTEST) -m 'not slow'

# For a second run with DATABASE_URL and REDIS_URL set.
test-database: install
	$(PYTEST) -m 'database and not slow'

test-slow: install
	$(PYTEST) --dist load -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

replay-library: install
	$(BIN)/python -m benchmarks.replay_library

gallery: install
	$(BIN)/python -m benchmarks.gallery
