/* What waits inherit from the later waits that they held up. A bequest goes to a range of waits,
 * which may be long, so it is kept at the few nodes of a tree that cover the range. Nothing is ever
 * subtracted, and so a wait that inherits nothing reads exactly 0. */
#pragma once

#include "base/vec.h"

enum { EARL_HEIRS_LEVELS = 16 };

/** A bequest is `width` rates, which apply to each tick of a wait. They add up, except for the
 * last, of which the greatest counts. */
typedef struct {
  size_t width;
  size_t level_start[EARL_HEIRS_LEVELS];
  unsigned levels_used;
  EARL_VEC(double) rates;
} earl_heirs;

/** Starts with nothing for `count` waits. Release it with earl_vec_free() on `rates`. */
EARL_NODISCARD earl_error *earl_heirs_init(earl_heirs *heirs, size_t count, size_t width,
                                           earl_space *space);

/** Leaves `rates` to the waits with the numbers `first` to `end` - 1. */
void earl_heirs_bequeath(earl_heirs *heirs, size_t first, size_t end, const double *rates);

/** Starts loading what a wait has inherited. */
void earl_heirs_prefetch(const earl_heirs *heirs, size_t number);

/** Gets all that was left to a wait. */
void earl_heirs_collect(const earl_heirs *heirs, size_t number, double *rates);
