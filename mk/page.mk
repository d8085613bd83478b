# Checks and tests of the HTML report. They need Node; building earl does not.
.PHONY: lint-page format-page test-page

PAGE := src/report/page
PAGE_PACKAGES := typescript@5.9.3 eslint@10.17.0 @eslint/js@10.0.1 prettier@3.10.3 \
  puppeteer-core@24.43.1
PAGE_TOOLS := $(BUILD)/page-tools
PAGE_BIN := $(PAGE_TOOLS)/node_modules/.bin
PRETTIER := $(PAGE_BIN)/prettier --print-width 100 --log-level warn

$(PAGE_TOOLS)/installed: mk/page.mk
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix $(@D) $(PAGE_PACKAGES)
	touch $@

lint-page: $(PAGE_TOOLS)/installed ## Check the types, style and format of the HTML report's sources
	$(PAGE_BIN)/tsc --project $(PAGE)/jsconfig.json
	NODE_PATH=$(PAGE_TOOLS)/node_modules $(PAGE_BIN)/eslint --config $(PAGE)/eslint.config.cjs $(PAGE)/*.js
	$(PRETTIER) --check $(PAGE) tests/page

format-page: $(PAGE_TOOLS)/installed ## Format the HTML report's sources
	$(PRETTIER) --write $(PAGE) tests/page

test-page: $(PAGE_TOOLS)/installed $(BUILD)/earl $(BUILD)/bench/make_trace ## Test the page in Chromium and Firefox; ONLY=REGEX picks tests
	@EARL_BUILD='$(abspath $(BUILD))' NODE_PATH=$(PAGE_TOOLS)/node_modules \
	  node --test-reporter=spec $(if $(ONLY),--test-name-pattern='$(ONLY)') tests/page/page.test.cjs
