/* A location's timestamps, in four bytes each. The upper halves rarely differ between neighbours,
 * so a block of events shares one, and only the blocks that cannot do so spell theirs out. */
#pragma once

#include "base/vec.h"

enum { EARL_CLOCK_BLOCK = 64 };

typedef struct {
  EARL_VEC(uint32_t) low; /* Per event. */
  EARL_VEC(int64_t) high; /* Per block: the upper half in place; or, if odd, 2 * spill index + 1. */
  EARL_VEC(int32_t) spill;
} earl_clock;

static inline int64_t earl_clock_at(const earl_clock *clock, uint32_t index) {
  int64_t high = clock->high.at[index / EARL_CLOCK_BLOCK];
  if (EARL_UNLIKELY(high & 1))
    high = clock->spill.at[high / 2 + index % EARL_CLOCK_BLOCK] * (INT64_C(1) << 32);
  return high | clock->low.at[index];
}

/** Appends timestamps, which must not decrease. */
EARL_NODISCARD earl_error *earl_clock_append(earl_clock *clock, const int64_t *ticks, size_t count);

/** Makes room for `count` timestamps in all. */
EARL_NODISCARD earl_error *earl_clock_reserve(earl_clock *clock, size_t count);

/** The number of events before `ticks`, which is the index of the first at or after it. */
uint32_t earl_clock_search(const earl_clock *clock, int64_t ticks);

/** The same, searching outwards from `guess`. It reads fewer far-off pages. */
uint32_t earl_clock_search_near(const earl_clock *clock, int64_t ticks, uint32_t guess);

/** An empty clock in `space`. */
static inline earl_clock earl_clock_empty(earl_space *space) {
  return (earl_clock){.low.space = space, .high.space = space, .spill.space = space};
}
