# A newcomer's first commands.
.PHONY: deps demo

deps: ## Install the packages that the build and the tests need, where they are missing
	@:

# It runs while the makefiles are read, so that no other goal starts first, even with -j.
ifneq ($(filter deps,$(MAKECMDGOALS)),)
$(if $(shell tools/deps build test >&2 || echo failed),$(error the packages could not be installed))
endif

demo: $(BUILD)/earl ## Analyse the example trace
	$(BUILD)/earl analyze examples/stencil
