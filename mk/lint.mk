# Formatters, linters and type checkers. `tools/deps check` installs Debian's; the rest need npm and
# micromamba, and are installed in the build folder.
.PHONY: lint format lint-format lint-c lint-lua lint-shell

CODE := include src lang stdlib examples tests tools
C_FILES = $(shell find $(CODE) -name '*.[ch]')
LUA_SOURCES = $(shell find $(CODE) -name '*.lua')
SHELL_FILES = $(shell grep -rlI '^#!/.*sh$$' .ci tests tools) tools/completion.bash
STYLUA := npx --yes @johnnymorganz/stylua-bin@2.5.2
LUA_CHECKER := $(BUILD)/lua-tools/bin/lua-language-server

lint: lint-format lint-c lint-lua lint-shell lint-page lint-python ## Run every formatter's check, linter and type checker

format: ## Format the C and Lua sources
	@clang-format -i $(C_FILES)
	@$(STYLUA) $(LUA_SOURCES)

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)
	@$(STYLUA) --check $(LUA_SOURCES)

lint-c: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# The analyser's search of each function is bounded, which keeps a whole run to a few minutes.
$(BUILD)/tidy/%.ok: %.c $(filter %.h,$(C_FILES)) .clang-tidy | $(BUILD)/gen/modules.h
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- -std=gnu11 -D_GNU_SOURCE -fwrapv -Iinclude -Isrc -Ilang -Itests -I$(BUILD)/gen $(PYTHON_INCLUDES) \
	  -Xclang -analyzer-config -Xclang max-nodes=20000 \
	  $(call cflags_of,$(CORE_PACKAGES) lua cmocka mpi-c) >$@.log 2>&1 || { cat $@.log; false; }
	@touch $@

$(LUA_CHECKER):
	micromamba create -q -y -p $(abspath $(BUILD))/lua-tools -c conda-forge lua-language-server=3.17.1

# The source is checked for types too; the tests, which have no annotations, for all else.
lint-lua: $(LUA_CHECKER)
	$(LUA_CHECKER) --check=. --checklevel=Hint --logpath=$(BUILD)/lua-log
	$(LUA_CHECKER) --check=tests --checklevel=Hint --logpath=$(BUILD)/lua-log

lint-shell:
	shellcheck $(SHELL_FILES)
