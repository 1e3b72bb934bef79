PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test test-all lint benchmark

run:
	$(PYTHON) app/launch.py

test: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not slow"

test-all: test node_modules/installed
	$(BIN)/python -m pytest -n 2 --dist loadfile -m slow

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome lint --error-on-warnings
	node_modules/.bin/tsc

benchmark: .venv/installed-dev
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/heads_page.py
	$(BIN)/python benchmarks/live_training.py
	$(BIN)/python benchmarks/races.py
	$(BIN)/python benchmarks/inspection.py
	$(BIN)/python benchmarks/classroom.py
	$(BIN)/python benchmarks/start.py
	$(BIN)/python benchmarks/in_a_browser.py
	$(BIN)/python benchmarks/grading.py

.venv/installed-dev: pyproject.toml constraints.txt
	$(PYTHON) app/launch.py --dev

node_modules/installed: package.json
	@command -v npm >/dev/null || { echo "Checking the JavaScript needs Node.js 18.20 or later, with npm."; exit 1; }
	npm install --include=dev --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@
