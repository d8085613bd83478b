# The benchmarks. Their traces are generated once, and take 3.5 GB under $(BUILD)/bench.
.PHONY: bench

BENCH := $(BUILD)/bench
GENERATORS := $(BENCH)/make_trace $(BENCH)/make_hybrid

$(GENERATORS) $(BENCH)/read_floor: $(BENCH)/%: $(BUILD)/obj/tests/bench/%.o
	@mkdir -p $(@D)
	$(LINK) $(call libs_of,otf2)

$(GENERATORS): $(BUILD)/obj/tests/bench/archive.o

$(BENCH)/host $(BENCH)/view: $(BENCH)/%: $(BUILD)/obj/tests/bench/%.o $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) $(LUA_LIBS) $(CORE_LIBS) -lutil

test-programs: $(GENERATORS)

bench: all $(GENERATORS) $(BENCH)/read_floor $(BENCH)/host $(BENCH)/view ## Measure speed and memory; PARTS='main …' picks parts, SCOUT=PATH adds Scalasca
	@SCOUT='$(SCOUT)' $(BENCH)/host tests/bench/bench.lua $(BUILD) $(PARTS)
