/* The figures of a profile, before they become a table. */
#pragma once

#include "query/measure.h"

/* A call path's figures: its visits, and then a pair for time and one for each counter. */
enum { EARL_PROFILE_VISITS, EARL_PROFILE_INCLUSIVE, EARL_PROFILE_EXCLUSIVE, EARL_PROFILE_COUNTER };

typedef struct {
  const earl_selection *selection;
  bool is_tree;
  earl_ids counters;
  EARL_VEC(uint32_t) firsts; /* By call path: the first call path of the same name. */
  size_t width;              /* The number of figures of a call path. */
  /* By call path. An inclusive figure is what the call path adds to those of its callers in a tree,
   * and to that of its name in a flat profile. Times are in ticks, which a double sums exactly. */
  EARL_VEC(double) figures;
} earl_profile;

static inline double *earl_profile_at(const earl_profile *profile, size_t callpath) {
  return profile->figures.at + callpath * profile->width;
}

/** Adds the selection's objects to the figures. An event counts 1, as if it were a visit in a tree.
 */
EARL_NODISCARD earl_error *earl_profile_add_up(earl_profile *profile);
