/* Seeded random archives: every kind of record and definition, attributes, id maps and clock
 * offsets. Their events are well-formed records that make no sense together. */
#pragma once

#include "base/vec.h"
#include "store/schema.h"

/** The next of a sequence of random numbers, which the first `*state` seeds. */
uint64_t random_next(uint64_t *state);

static inline uint64_t random_below(uint64_t *state, uint64_t bound) {
  return random_next(state) % bound;
}

/** Location n has this id. */
static inline uint64_t random_location_id(uint32_t n) { return (uint64_t)n * 0x100000003U; }

typedef struct {
  uint64_t seed;
  uint32_t locations, events; /* Events on each location. */

  /* Filled by random_trace_write(), and to be freed: what a reader should find. Location by
   * location, each event has its kind, its ticks, the number of its fields, those fields, and then
   * its attributes as the store lays them out. Each definition has its kind, its id, the number of
   * its values, and those. */
  EARL_VEC(uint64_t) expected_events, expected_definitions;
} random_trace;

/** Writes the archive into `folder`. */
EARL_NODISCARD earl_error *random_trace_write(random_trace *trace, const char *folder);

void random_trace_free(random_trace *trace);
