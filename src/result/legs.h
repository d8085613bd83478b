/* The critical path, as the search for root causes leaves it in a result. */
#pragma once

#include "result/result.h"

/** A stretch of the critical path on one location. */
typedef struct {
  uint32_t location;
  uint32_t first, last; /* Events. */
  uint32_t row;         /* The wait at `first`, which is not on the path; or EARL_NONE. */
  int64_t resumed;      /* Until then, all time in the wait's node counts as that wait. */
} earl_leg;

/** What a result's `causes` begin with. */
typedef struct {
  EARL_VEC(earl_leg) by_time, by_location;
} earl_legs;

/** NULL if the result has no causes. */
static inline const earl_legs *earl_legs_of(const earl_result *result) {
  return result->causes.data;
}
