/* Waits and stretches of time, as pictures and exports show them. */
#pragma once

#include "report/names.h"
#include "store/walk.h"

static inline const earl_waits *earl_waits_on(const earl_result *result, uint32_t location) {
  static const earl_waits none;
  return location < result->waits.count ? &result->waits.at[location] : &none;
}

static inline const earl_metric *earl_wait_metric(const earl_result *result,
                                                  const earl_wait *wait) {
  return result->patterns.at[wait->pattern];
}

/** Whether a wait lies in the regions that the analysis was narrowed to. */
static inline bool earl_wait_is_within(const earl_result *result, uint32_t location,
                                       const earl_wait *wait) {
  if (!result->excluded.count) return true;
  uint32_t callpath = earl_wait_callpath(&result->trace->locations.at[location], wait);
  return callpath != EARL_NONE && !result->excluded.at[callpath];
}

/** Whether a row is a wait that takes time, is reported, and repeats no other. A pause is drawn
 * even if the thread that it waits for reports the wait. */
static inline bool earl_wait_is_shown(const earl_result *result, uint32_t location,
                                      const earl_wait *wait) {
  return wait->from < wait->to && earl_wait_counts(wait) &&
         (!earl_wait_metric(result, wait)->hidden ||
          earl_roles_around(result->trace, &result->trace->locations.at[location], wait->event)
                  .call == EARL_CALL_WAITING) &&
         earl_wait_is_within(result, location, wait);
}

/** A walk to the end of a location that has events. It starts shortly before the time `from`. */
static inline earl_walk earl_walk_from(const earl_trace *trace, const earl_location *l,
                                       int64_t from) {
  uint32_t first = earl_clock_search(&l->clock, from);
  // A parallel region's Leave may count later than the events that follow it.
  uint32_t row = earl_rows_before(&l->stretches, first);
  while (row && earl_ticks_of(trace, l->stretches.at[row - 1].as) > from)
    first = l->stretches.at[--row].event;
  return earl_walk_start(trace, l, first ? first - 1 : 0, earl_event_count(l) - 1);
}

/** Fails unless `result` is NULL or belongs to `trace`. */
EARL_NODISCARD static inline earl_error *earl_result_check_trace(const earl_result *result,
                                                                 const earl_trace *trace) {
  if (!result || result->trace == trace) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the result belongs to another trace");
}
