PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1

.PHONY: setup demo test lint

setup: .venv/.synced

demo: setup
	$(BIN)/rondo demo

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv==0.13.15

.venv/.synced: pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --python .tools/bin/python
	touch $@
