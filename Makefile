PYTHON ?= python3
# With `make test EXTRAS=dev,lab,lm`, PsychoPy and a pretrained model are tested too.
EXTRAS ?= dev
QUICK_TESTS := --numprocesses auto --maxprocesses 4 -m 'not slow'
# With `make test SLOW=1`. Many slow tests wait for a screen, so three workers suit even two cores.
ALL_TESTS := --numprocesses 3
BIN := .venv/bin

.PHONY: demo test lint docs gpu

demo: .venv/installed
	$(BIN)/python -m simulations.phrase --input word2vec
	$(BIN)/python -m simulations.phrase --study human --input word2vec --runs 10
	$(BIN)/cogmodel simulate-participants
	$(BIN)/cogmodel report results/simulated-participants.csv \
		results/phrase-human-paper results/phrase-generalization-paper

test: .venv/installed-$(EXTRAS)
	$(BIN)/python -m pytest --dist loadfile $(if $(SLOW),$(ALL_TESTS),$(QUICK_TESTS))

lint: .venv/installed-$(EXTRAS) node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

# To read and search the site in a browser: .venv/bin/mkdocs serve
docs: .venv/installed-$(EXTRAS)
	$(BIN)/python -m tools.reference
	$(BIN)/mkdocs build

# This installs nothing, so that it runs wherever a GPU comes with torch and the scientific packages.
gpu: PYTHON = $(firstword $(wildcard $(BIN)/python) python3)
gpu: export PYTHONPATH := $(CURDIR)
gpu: export NUMBA_CACHE_DIR ?= $(CURDIR)/.numba_cache
gpu:
	$(PYTHON) -m pytest -q -m gpu $$(grep -rlw --include='test_*.py' cuda tests)
	$(PYTHON) -m benchmarks.gpu

# The package allows a range of torch versions. This is the one that it is tested with.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-$(EXTRAS): .venv/installed
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
