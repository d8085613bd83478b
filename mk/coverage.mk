# Line coverage of the C code by the tests. It needs gcovr.
.PHONY: coverage

COVERAGE := $(BUILD)/coverage

coverage: ## Report which lines of src/ and lang/ the tests run
	@[ ! -d $(COVERAGE) ] || find $(COVERAGE) -name '*.gcda' -delete
	$(MAKE) BUILD=$(COVERAGE) CFLAGS='-O0 --coverage -fprofile-update=atomic' \
	  LUA_TESTS='$(filter-out %/install.lua,$(LUA_TESTS))' test
	gcovr --root . --filter src/ --filter lang/ $(COVERAGE)/obj --txt $(COVERAGE)/lines.txt --print-summary
	@echo 'The lines that no test runs are listed in $(COVERAGE)/lines.txt.'
