PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test test-all lint docs

install: .venv/.installed

demo: install
	$(BIN)/ua-statute demo

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow" $(TESTS)

test-all: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(TESTS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/reference.py

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[celery,dev]'
	touch $@
