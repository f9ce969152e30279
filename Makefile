PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint types bench

demo: .venv/product
	$(BIN)/tweann train KalyanGrid-v0 --agent neat-behavior --set population=50 \
		--generations 50 --episodes 1000 --test-episodes 10000 --gif

test: .venv/dev
	$(BIN)/pytest -q -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy cannot follow the checkout's layout, so it checks a copy laid out as the wheel is.
types: .venv/dev
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	cp -r src/tweann pyproject.toml "$$copy" && cp -r envs agents train common "$$copy/tweann" && \
	cd "$$copy" && "$(CURDIR)/$(BIN)/mypy" --cache-dir "$(CURDIR)/.mypy_cache" tweann

bench: .venv/bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/product: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev .venv/bench: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$(@F)]"
	touch $@
