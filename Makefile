PYTHON ?= $(shell command -v python3.11 || command -v python3)
INSTALL = .venv/bin/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint

run: .venv/installed
	.venv/bin/harness evaluate --plugin dgcnn

test: .venv/installed-dev
	.venv/bin/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

.venv/pyvenv.cfg:
	"$(PYTHON)" -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@echo "Installing into .venv; TensorFlow makes this take a few minutes."
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) ".[dev]"
	touch $@ .venv/installed
