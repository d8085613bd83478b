# The Python package, which `pip install .` builds too. Its checks run in an environment that
# micromamba installs once in PYTHON_ROOT.
.PHONY: python test-python test-pip bench-python lint-python format-python

PYTHON ?= python3
PYTHON_PACKAGE := $(BUILD)/python/earl
PYTHON_SOURCES := $(wildcard $(addprefix lang/python/earl/*.,py pyi typed))
PYTHON_OBJECTS := $(call objects,lang/python/*.c)
PYTHON_INCLUDES = -isystem "$$('$(PYTHON)' -c 'import sysconfig; print(sysconfig.get_path("include"))')"

python: $(PYTHON_PACKAGE)/__init__.pyi ## Build the Python package in build/python

$(PYTHON_OBJECTS): INCLUDES += $(PYTHON_INCLUDES)

# The module takes Python's symbols from its host, and exports nothing but its entry.
$(PYTHON_PACKAGE)/_native.abi3.so: $(PYTHON_OBJECTS) $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,--exclude-libs,ALL $(LUA_LIBS) $(CORE_LIBS)

$(PYTHON_PACKAGE)/__init__.pyi: $(PYTHON_PACKAGE)/_native.abi3.so $(PYTHON_SOURCES) tools/python_stubs.lua
	cp $(PYTHON_SOURCES) $(@D)
	PYTHONPATH='$(BUILD)/python' '$(PYTHON)' -B -c 'import earl, sys; sys.stdout.buffer.write(earl.lua(sys.stdin.read()).encode())' \
	  <tools/python_stubs.lua >$@

PYTHON_ROOT ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/earl/python
PYTHON_BIN := $(PYTHON_ROOT)/bin
IN_PYTHON = PATH='$(PYTHON_BIN)':"$$PATH" PYTHONPATH='$(abspath $(BUILD))/python' PYTHONDONTWRITEBYTECODE=1

$(PYTHON_BIN)/pytest:
	micromamba create -q -y -p '$(PYTHON_ROOT)' -c conda-forge python=3.11 pip pytest=9.1 ruff=0.16 mypy=2.3 \
	  pyarrow pandas pandas-stubs polars python-duckdb nbclient ipykernel

test-python: python $(PYTHON_BIN)/pytest $(BUILD)/bench/make_trace ## Test the Python package with pandas, Polars, DuckDB and Jupyter
	@$(IN_PYTHON) pytest -q -p no:cacheprovider tests/python $(if $(ONLY),-k '$(ONLY)')

test-pip: $(PYTHON_BIN)/pytest ## Install the last commit with pip, from a git URL and from a wheel, and use it
	tests/python/pip_install '$(PYTHON_BIN)/python'

bench-python: python $(PYTHON_BIN)/pytest $(BUILD)/bench/make_trace $(BUILD)/bench/read_floor ## Measure how fast visits reach pyarrow
	@$(IN_PYTHON) python tests/bench/arrow.py $(BUILD)/bench

lint-python: python $(PYTHON_BIN)/pytest
	$(PYTHON_BIN)/ruff format -q --no-cache --check lang tests examples
	$(PYTHON_BIN)/ruff check -q --no-cache lang tests examples
	$(PYTHON_BIN)/mypy --cache-dir $(BUILD)/mypy lang/python/backend.py lang/python/earl
	$(PYTHON_BIN)/mypy --cache-dir $(BUILD)/mypy-stub $(PYTHON_PACKAGE)/__init__.pyi

format-python: $(PYTHON_BIN)/pytest ## Format the Python sources
	$(PYTHON_BIN)/ruff format -q --no-cache lang tests examples
