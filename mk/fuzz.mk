# Bad input: libFuzzer on the parsers that earl has of its own, and the long forms of some tests.
# A target's folder in $(FUZZ) keeps its corpus from run to run, and any input that made it fail.
.PHONY: fuzz fuzz-quick fuzz-programs test-damage test-allocations test-scale

FUZZ := $(abspath $(BUILD))/fuzz
FUZZ_TARGETS ?= expressions events definitions index results kineto
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
DAMAGED_COPIES ?= 2000
IN_TEMP = export TMPDIR="$$(mktemp -d)" EARL_BUILD='$(abspath $(BUILD))'; trap 'rm -rf "$$TMPDIR"' EXIT;
HARNESS = $(BUILD)/tests/lua tests/harness.lua

$(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/obj/tests/fuzz/fuzz.o $(BUILD)/libearl.a
	$(LINK) -fsanitize=fuzzer $(CORE_LIBS)

fuzz-programs: $(BUILD)/tests/lua $(BUILD)/earl
	$(MAKE) BUILD='$(FUZZ)' CC='$(FUZZ_CC)' SANITIZE=address,undefined \
	  CFLAGS='-O1 -g -fsanitize=fuzzer-no-link' $(FUZZ_TARGETS:%='$(FUZZ)'/fuzz-%)
	@$(IN_TEMP) EARL_FUZZ='$(FUZZ)' $(HARNESS) tests/fuzz/seeds.lua

# The targets run side by side. The entropic schedule would take half of their time.
run_fuzzers = @printf '%s\n' $(FUZZ_TARGETS) | xargs -P 0 -I NAME sh -c 'cd "$(FUZZ)"/NAME && \
  ../fuzz-NAME -timeout=60 -entropic=0 $(1) >log 2>&1 && echo "NAME: $$(tail -n 1 log)" || { tail -n 60 log; exit 1; }' 

fuzz: fuzz-programs ## Fuzz each parser for FUZZ_SECONDS
	$(call run_fuzzers,-max_total_time=$(FUZZ_SECONDS) corpus seeds)

fuzz-quick: fuzz-programs ## Fuzz each parser briefly, with a fixed seed
	$(call run_fuzzers,-seed=1 -runs=3000 seeds)

test-damage: $(BUILD)/tests/lua $(BUILD)/earl ## Analyse DAMAGED_COPIES damaged copies of the fixtures
	@$(IN_TEMP) EARL_DAMAGED_COPIES=$(DAMAGED_COPIES) $(HARNESS) tests/lua/damaged_copies.lua

test-scale: $(BUILD)/tests/lua $(BUILD)/earl ## Try the limits, and awkward traces of a million steps
	@$(IN_TEMP) EARL_SCALE=1048576 $(HARNESS) tests/lua/limits.lua

test-allocations: $(BUILD)/tests/out_of_memory ## Fail every one of earl's allocations in turn
	@$(IN_TEMP) EARL_STRIDE=1 $<

WRAPPED := malloc calloc realloc strdup strndup asprintf open_memstream free unlink pthread_mutex_lock
$(BUILD)/tests/out_of_memory: TEST_LDFLAGS = $(WRAPPED:%=-Wl,--wrap=%)
