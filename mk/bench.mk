# The benchmarks. Their traces are generated once, and take 5.5 GB under $(BUILD)/bench.
.PHONY: bench

BENCH := $(BUILD)/bench
GENERATORS := $(BENCH)/make_trace $(BENCH)/make_hybrid

$(GENERATORS) $(BENCH)/read_floor: $(BENCH)/%: $(BUILD)/obj/tests/bench/%.o
	@mkdir -p $(@D)
	$(LINK) $(call libs_of,otf2)

$(GENERATORS): $(BUILD)/obj/tests/bench/archive.o

# The generator of the shapes is not earl's. Without its sources, those parts are left out.
SHAPES ?= ../shared/bench/shapes
SHAPE_SOURCES := $(wildcard $(SHAPES)/*.c)

$(BENCH)/make_shape: $(SHAPE_SOURCES)
	@mkdir -p $(@D)
	$(CC) -O2 $(call cflags_of,otf2) -o $@ $^ $(call libs_of,otf2)

$(BENCH)/host $(BENCH)/view: $(BENCH)/%: $(BUILD)/obj/tests/bench/%.o $(LIBRARIES)
	@mkdir -p $(@D)
	$(LINK) $(LUA_LIBS) $(CORE_LIBS) -lutil

test-programs: $(GENERATORS)

bench: all $(GENERATORS) $(BENCH)/read_floor $(BENCH)/host $(BENCH)/view $(if $(SHAPE_SOURCES),$(BENCH)/make_shape) ## Measure speed and memory; PARTS='main …' picks parts, ONLY='gpu …' shapes, SCOUT=PATH adds Scalasca
	@SCOUT='$(SCOUT)' ONLY='$(ONLY)' $(BENCH)/host tests/bench/bench.lua $(BUILD) $(PARTS)
