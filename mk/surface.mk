.PHONY: surface test-surface

LAST_RELEASE ?= b7d3bf9

surface: $(BUILD)/earl ## Add new public names to the list that the tests hold earl to
	@EARL_EXTEND_SURFACE=1 $(MAKE) --no-print-directory test ONLY=surface

test-surface: ## Check that the list of public names is current, and has lost none since LAST_RELEASE
	@$(MAKE) --no-print-directory test ONLY=surface
	@git show $(LAST_RELEASE):tests/surface.txt >$(BUILD)/released.txt
	@! grep -vxFf tests/surface.txt $(BUILD)/released.txt | sed 's/^/lost: /' | grep .
	@echo "All $$(wc -l <$(BUILD)/released.txt) names of $(LAST_RELEASE) are there, and $$(grep -c '^python ' tests/surface.txt) of Python's."
