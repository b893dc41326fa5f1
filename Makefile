# The Pythons from 3.11 on that the pinned TensorFlow has builds for. "3.14t" would be free-threaded.
SUPPORTED = 3.11 3.12 3.13 3.14
PRINT_VERSION = -c 'import sys; print("%d.%d" % sys.version_info[:2] + getattr(sys, "abiflags", ""))'
version_of = $(shell "$(1)" $(PRINT_VERSION) 2>/dev/null)
is_supported = $(filter $(SUPPORTED),$(call version_of,$(1)))
# Each one is run, since pyenv leaves commands on the path that only fail.
USABLE = $(foreach each,$(SUPPORTED:%=python%) python3,$(if $(call is_supported,$(each)),$(each)))
PYTHON ?= $(firstword $(USABLE) python3)
INSTALL = .venv/bin/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: run test lint
.DELETE_ON_ERROR:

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
	$(if $(call is_supported,$(PYTHON)),,$(error The harness and TensorFlow need Python \
	  $(firstword $(SUPPORTED)) to $(lastword $(SUPPORTED)), but $(PYTHON) is \
	  $(or $(call version_of,$(PYTHON)),missing). Install one, or name it: make PYTHON=/path/to/python))
	"$(PYTHON)" -m venv .venv

.venv/installed: .venv/pyvenv.cfg pyproject.toml constraints.txt
	@echo "Installing into .venv; TensorFlow makes this take a few minutes."
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/pyvenv.cfg pyproject.toml constraints.txt
	$(INSTALL) ".[dev]"
	touch $@ .venv/installed
