.PHONY: stubs

stubs: $(BUILD)/earl ## Rewrite the type stubs of the event model's members
	$< run tools/stubs.lua examples/stencil >$(BUILD)/gen/model.lua
	cp $(BUILD)/gen/model.lua lang/stubs/earl/model.lua
