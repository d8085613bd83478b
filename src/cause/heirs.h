/* What waits inherit from the later waits that they held up. A bequest goes to a range of waits,
 * which may be long, so it is kept at the few nodes of a tree that cover the range. Nothing is ever
 * subtracted, and so a wait that inherits nothing reads exactly 0. */
#pragma once

#include "base/vec.h"

enum { EARL_HEIRS_LEVELS = 16, EARL_HEIRS_FAN = 16 };

/** The nodes that share a parent. They take room only from their first bequest until all are
 *  closed, so that a walk through the trace keeps few at a time. */
typedef struct {
  uint32_t place; /* In `rates`, counted in such families; or EARL_NONE. */
  uint32_t open;  /* How many may still be collected from. */
} earl_siblings;

/** A bequest is `width` rates, which apply to each tick of a wait. They add up, except for the
 * last, of which the greatest counts. */
typedef struct {
  size_t width;
  size_t level_start[EARL_HEIRS_LEVELS]; /* In `families`. */
  unsigned levels_used;
  EARL_VEC(earl_siblings) families;
  EARL_VEC(double) rates;
  EARL_VEC(uint32_t) unused; /* Places. It has room for all. */
} earl_heirs;

/** Starts with nothing for `count` waits. It needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_heirs_init(earl_heirs *heirs, size_t count, size_t width,
                                           earl_space *space);

void earl_heirs_deinit(earl_heirs *heirs);

/** Leaves `rates` to the waits with the numbers `first` to `end` - 1. */
EARL_NODISCARD earl_error *earl_heirs_bequeath(earl_heirs *heirs, size_t first, size_t end,
                                               const double *rates);

/** Gets all that was left to a wait. */
void earl_heirs_collect(const earl_heirs *heirs, size_t number, double *rates);

/** Promises, once, that a wait will not be collected from any more. */
static inline void earl_heirs_close(earl_heirs *heirs, size_t number) {
  earl_siblings *family = &heirs->families.at[number / EARL_HEIRS_FAN];
  if (!--family->open && family->place != EARL_NONE)
    heirs->unused.at[heirs->unused.count++] = family->place;
}
