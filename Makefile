# Builds earl. `make help` lists the targets; mk/ holds those beyond the build itself.
BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SUFFIXES:
.SECONDARY:
.PHONY: all clean help FORCE

VERSION := $(shell sed -n 's/^\#define EARL_VERSION "\(.*\)"/\1/p' include/earl/base.h)
SONAME_VERSION := 0

# In this order, so that `make deps all` sees the new packages.
FIRST_INCLUDED := mk/deps.mk mk/libraries.mk
include $(FIRST_INCLUDED)

CORE_PACKAGES := otf2 libpcre2-8 jansson libarchive yajl zlib
CORE_LIBS = $(call libs_of,$(CORE_PACKAGES)) -lm
LUA_LIBS = $(call libs_of,lua)
CLI_LIBS = $(LUA_LIBS) $(call libs_of,readline $(HTTP_PACKAGE)) $(CORE_LIBS)

# `earl view` is built where libmicrohttpd is found. `make HTTP_PACKAGE=` leaves it out.
OPTIONAL_PACKAGES += libmicrohttpd
HTTP_PACKAGE ?= $(if $(call problems_of,libmicrohttpd),,libmicrohttpd)
LEFT_OUT += $(if $(HTTP_PACKAGE),,'earl view is left out: it needs libmicrohttpd.')

# Sums of damaged timestamps may wrap, and figures must not depend on fused multiplication.
EARL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wshadow -pthread -fPIC -fvisibility=hidden \
  -fno-semantic-interposition -fwrapv -ffp-contract=off -fno-math-errno -fno-plt -Iinclude $(if $(WERROR),-Werror)
EARL_LDFLAGS = -pthread
# GCC 8 takes some designated initializers for incomplete ones.
GCC8_CFLAGS := -Wno-missing-field-initializers
EARL_CFLAGS += $(if $(filter 8 8.%,$(CC_VERSION)),$(GCC8_CFLAGS))
CC_VERSION := $(shell $(CC) -dumpversion)
ifdef SANITIZE
EARL_CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -DEARL_SANITIZE
EARL_LDFLAGS += -fsanitize=$(SANITIZE)
endif
INCLUDES = -Isrc $(call cflags_of,$(CORE_PACKAGES))
COMPILE = $(REQUIRE)$(CC) $(EARL_CFLAGS) $(INCLUDES) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK = $(CC) $(EARL_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(sort $(wildcard $(1))))
LAYERS := base store otf2 link kineto result graph query analysis cause replay report api
CORE_OBJECTS := $(call objects,$(LAYERS:%=src/%/*.c)) $(BUILD)/gen/page_files.o
LANG_OBJECTS := $(call objects,lang/*.c lang/modules/*.c) $(BUILD)/gen/lua_files.o
VIEW_OBJECTS := $(call objects,$(patsubst %,src/cli/view/%.c,$(if $(HTTP_PACKAGE),server view,absent)))
CLI_OBJECTS := $(call objects,src/cli/*.c) $(VIEW_OBJECTS)
LIBRARIES := $(BUILD)/libearl-lua.a $(BUILD)/libearl.a
LUA_FILES := $(sort $(shell find stdlib lang/stubs -name '*.lua'))
PAGE_FILES := $(sort $(wildcard $(addprefix src/report/page/*.,html css js)))
MODULES := $(sort $(basename $(notdir $(wildcard lang/modules/*.c))))

# The test files whose names hold any of the words in ONLY.
picked = $(sort $(wildcard $(if $(ONLY),$(foreach word,$(ONLY),$(1)/*$(word)*.$(2)),$(1)/*.$(2))))
LUA_TESTS := $(call picked,tests/lua,lua)

all: $(BUILD)/earl $(BUILD)/libearl.so $(BUILD)/libearl-lua.so $(BUILD)/lua/earl.so ## Build the program and the libraries
	@$(if $(LEFT_OUT),printf '%s\n' $(LEFT_OUT))

$(BUILD)/earl: $(CLI_OBJECTS) $(LIBRARIES)
	$(LINK) -rdynamic $(CLI_LIBS)

$(BUILD)/libearl.a: $(CORE_OBJECTS)
$(BUILD)/libearl-lua.a: $(LANG_OBJECTS)
$(LIBRARIES):
	rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/libearl.so: $(CORE_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(@F).$(SONAME_VERSION) $(CORE_LIBS)

$(BUILD)/libearl-lua.so: $(LANG_OBJECTS) $(BUILD)/libearl.so
	$(LINK) -shared -Wl,-soname,$(@F).$(SONAME_VERSION),-rpath,'$$ORIGIN' -L$(BUILD) -learl $(LUA_LIBS) -lm

# The module takes Lua's symbols from its host.
$(BUILD)/lua/earl.so: $(LANG_OBJECTS) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-Bsymbolic,-z,nodelete $(CORE_LIBS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c
	$(COMPILE)

$(VIEW_OBJECTS): INCLUDES += $(call cflags_of,$(HTTP_PACKAGE))

# lang/ sees the core through its public headers alone.
$(BUILD)/obj/lang/%.o: INCLUDES = -Ilang -I$(BUILD)/gen $(call cflags_of,lua)
$(call objects,lang/*.c): | $(BUILD)/gen/modules.h

# Lists of files are rewritten only if they differ, so that adding or removing one rebuilds.
update = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' >$@
HASH := \#
$(BUILD)/gen/modules.h: FORCE
	$(call update,$(HASH)define EARL_LUA_MODULES(X) $(foreach name,$(MODULES),X($(name))))
$(BUILD)/gen/embedded.txt: FORCE
	$(call update,$(LUA_FILES) $(PAGE_FILES))

$(BUILD)/gen/lua_files.c: $(LUA_FILES) $(BUILD)/gen/embedded.txt tools/embed.lua
	@$(REQUIRE)$(LUA) tools/embed.lua earl_lua_files $(LUA_FILES) >$@
$(BUILD)/gen/page_files.c: $(PAGE_FILES) $(BUILD)/gen/embedded.txt tools/embed.lua
	@$(REQUIRE)$(LUA) tools/embed.lua earl_page_files $(PAGE_FILES) >$@

clean: ## Remove everything that was built
	rm -rf $(BUILD)

help: ## List the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile mk/*.mk | sort | expand -t 16

include $(filter-out $(FIRST_INCLUDED),$(sort $(wildcard mk/*.mk)))
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
