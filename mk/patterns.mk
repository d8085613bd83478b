# The page of the standard library's patterns. It is kept in the tree, and a test holds it current.
.PHONY: pattern-reference

pattern-reference: $(BUILD)/earl
	$(BUILD)/earl run tools/patterns.lua -o doc/patterns.md

docs: pattern-reference
