# The examples in C, which see the public headers alone.
.PHONY: examples

C_EXAMPLES := $(patsubst examples/c/%.c,$(BUILD)/examples/%,$(wildcard examples/c/*.c))

$(BUILD)/obj/examples/%.o: INCLUDES = $(call cflags_of,lua)

$(BUILD)/examples/%: $(BUILD)/obj/examples/c/%.o $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) $(LUA_LIBS) $(CORE_LIBS)

examples: $(C_EXAMPLES) ## Build the examples in C

test-programs: $(if $(filter %/c_api.lua,$(LUA_TESTS)),examples)
