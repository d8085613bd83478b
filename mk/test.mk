# The tests: cmocka programs in tests/c, and Lua files in tests/lua.
.PHONY: test test-programs

TEST_SUPPORT := $(call objects,tests/support/*.c)
C_TESTS := $(patsubst tests/c/%.c,$(BUILD)/tests/%,$(call picked,tests/c,c))

$(BUILD)/obj/tests/%.o: INCLUDES += -Itests $(call cflags_of,cmocka lua)

$(BUILD)/tests/%: $(BUILD)/obj/tests/c/%.o $(TEST_SUPPORT) $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) $(TEST_LDFLAGS) $(call libs_of,cmocka) $(LUA_LIBS) $(CORE_LIBS)

$(BUILD)/tests/lua: $(BUILD)/obj/tests/lua_host.o $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) -rdynamic $(LUA_LIBS) $(CORE_LIBS)

test-programs: $(C_TESTS) $(if $(LUA_TESTS),$(BUILD)/tests/lua $(BUILD)/earl)

test: test-programs ## Run the tests
	@EARL_BUILD='$(abspath $(BUILD))' EARL_SANITIZE='$(SANITIZE)' EARL_EMULATOR='$(EMULATOR)' \
	  tests/run $(C_TESTS) $(LUA_TESTS)
