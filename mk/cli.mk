# The pages that are written from the source. They stay in the tree, and a test holds them current.
.PHONY: docs

$(BUILD)/manual: $(BUILD)/obj/tools/manual.o $(filter-out %/main.o,$(CLI_OBJECTS)) $(LIBRARIES)
	$(LINK) $(CLI_LIBS)

test-programs: $(if $(filter %/manual.lua,$(LUA_TESTS)),$(BUILD)/manual)

docs: $(BUILD)/manual $(BUILD)/earl ## Write the reference, the man page and bash completion anew
	$(BUILD)/manual markdown >doc/commands.md
	$(BUILD)/manual man >doc/earl.1
	$(BUILD)/manual bash >tools/completion.bash
	$(BUILD)/earl run tools/reference.lua -o doc/reference.md

# The test of the prompt runs the program.
$(BUILD)/tests/repl: | $(BUILD)/earl
$(BUILD)/tests/repl: private TEST_LDFLAGS = -lutil
