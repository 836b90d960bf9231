PYTHON ?= python3
STUDENT_PYTHON ?= python3.13
BIN := .venv/bin
# One more than the cores, since some tests wait for a time limit.
WORKERS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 1)

.PHONY: setup demo test students clean-root checks figures

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	$(BIN)/python -m compileall -q src
	touch $@

demo: setup
	$(BIN)/banditgrader demo

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses $(WORKERS) --dist loadfile --no-loadscope-reorder

# Runs each handout where the project is not installed: on Colab's versions, and on the newest.
students: setup
	$(STUDENT_PYTHON) -m venv .envs/colab
	.envs/colab/bin/python -m pip install --quiet -r tests/slow/colab.txt
	$(STUDENT_PYTHON) -m venv .envs/newest
	.envs/newest/bin/python -m pip install --quiet --upgrade -r release/01_testbed/requirements.txt
	$(BIN)/pytest --numprocesses auto tests/slow/test_students_machines.py

# Builds and runs the Gradescope autograder in a new Debian. It needs root and debootstrap.
clean-root: setup
	$(BIN)/pytest tests/slow/test_clean_root.py

# Measures the lessons' checks on the answer bank.
checks: setup
	$(BIN)/python -m tests.bank

# Draws the README's pictures from the lessons' solutions.
figures: setup
	$(BIN)/python -m tests.remake_figures
