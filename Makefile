ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
NEW_ENOUGH = -c "import sys; sys.exit(sys.version_info < (3, 14))"

.PHONY: demo test lint types bench

demo: .venv/product
	$(BIN)/tweann train KalyanGrid-v0 --agent neat-behavior --set population=50 \
		--generations 50 --episodes 1000 --test-episodes 10000 --gif

test: .venv/dev
	$(BIN)/pytest -q -n auto --dist worksteal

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

.venv/pyvenv.cfg:
	@$(PYTHON) $(NEW_ENOUGH) || \
		{ echo "tweann needs Python 3.14 or later: name one, as in make PYTHON=python3.14"; false; }
	$(PYTHON) -m venv .venv || { rm -rf .venv; false; }

.venv/product .venv/dev .venv/bench: pyproject.toml | .venv/pyvenv.cfg
	@$(BIN)/python $(NEW_ENOUGH) || \
		{ echo "tweann needs Python 3.14 or later, and .venv has an older one: remove .venv"; false; }
	$(BIN)/python -m pip install --quiet --editable ".$(filter-out [product],[$(@F)])"
	touch $@
