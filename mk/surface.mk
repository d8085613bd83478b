.PHONY: surface

surface: $(BUILD)/earl ## Add new public names to the list that the tests hold earl to
	@EARL_EXTEND_SURFACE=1 $(MAKE) --no-print-directory test ONLY=surface
