PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench browser

run: .venv/installed
	$(BIN)/sigsift serve $(ARGS)

test: .venv/installed-dev browser
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench browser
	$(BIN)/python -m tests.benchmarks.suite $(ARGS)

browser: .venv/installed-dev
	@[ -n "$$CHROMIUM" ] || command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium \
		|| { echo "The tests need Chromium: 'sudo apt-get install chromium', or set CHROMIUM to its path."; exit 1; }

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -r requirements-dev.txt
	touch $@ .venv/installed

.venv/installed-bench: requirements-bench.txt .venv/installed-dev
	$(BIN)/pip install -q -r requirements-bench.txt && touch $@ \
		|| echo "The rivals could not be installed. SigSift will be timed without them."
