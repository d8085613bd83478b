# Finding the libraries. Each is looked for once, when its flags are first needed.
.PHONY: libraries

PKG_CONFIG ?= pkg-config
ifndef LUA
LUA := $(firstword $(shell for name in lua5.4 lua-5.4 lua54 lua; do command -v $$name; done))
endif

define NEWLINE


endef
COMMA := ,
CLOSING := )

# make before 4.4 does not pass its own variables on to $(shell).
FIND_SETTINGS := CC CPPFLAGS LDFLAGS LUA LUA_PACKAGE PKG_CONFIG PKG_CONFIG_PATH
find_library = $(if $(sought_$(1)),,$(eval sought_$(1) := yes)$(eval $(subst ;,$(NEWLINE),$(shell \
  $(FIND_ENVIRONMENT) tools/find-library $(1)))))
FIND_ENVIRONMENT := $(foreach name,$(FIND_SETTINGS),$(name)='$($(name))')

# $(call library_facts,KIND,NAMES) lists what tools/find-library says of some libraries.
library_facts = $(strip $(foreach each,$(2),$(call find_library,$(each))$($(1)_$(each))))
problems_of = $(subst $(CLOSING) ,$(CLOSING)$(COMMA) ,$(call library_facts,problem,$(1)))
refuse = $(if $(1),$(error earl needs $(1); see doc/installing.md))
cflags_of = $(call refuse,$(call problems_of,$(1)))$(call library_facts,cflags,$(1))
libs_of = $(call refuse,$(call problems_of,$(1)))$(call library_facts,libs,$(1))

# Every recipe that compiles starts with this, so one line names all that is missing.
REQUIRED = $(CORE_PACKAGES) lua $(if $(filter python,$(MAKECMDGOALS)),,readline)
REQUIRE = $(call refuse,$(call problems_of,$(REQUIRED)))$(call refuse,$(if $(LUA),,the program lua on PATH))

libraries: ## Show where each library is found
	@printf '%-14s %s\n' $(foreach name,$(REQUIRED) $(OPTIONAL_PACKAGES),$(name) \
	  '$(or $(call problems_of,$(name)),$(strip $(call cflags_of,$(name)) $(call libs_of,$(name))))')
