/* The waits of a result, as pictures and exports show them. */
#pragma once

#include "report/names.h"

static inline const earl_waits *earl_waits_on(const earl_result *result, uint32_t location) {
  static const earl_waits none;
  return location < result->waits.count ? &result->waits.at[location] : &none;
}

static inline const earl_metric *earl_wait_metric(const earl_result *result,
                                                  const earl_wait *wait) {
  return result->patterns.at[wait->pattern];
}

/** Whether a row is a wait that takes time, is reported, and repeats no other. */
static inline bool earl_wait_is_shown(const earl_result *result, const earl_wait *wait) {
  return wait->from < wait->to && !(wait->flags & (EARL_WAIT_REFINED | EARL_WAIT_AMOUNT)) &&
         !earl_wait_metric(result, wait)->hidden;
}

/** Fails unless `result` is NULL or belongs to `trace`. */
EARL_NODISCARD static inline earl_error *earl_result_check_trace(const earl_result *result,
                                                                 const earl_trace *trace) {
  if (!result || result->trace == trace) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the result belongs to another trace");
}
