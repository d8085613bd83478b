/* The time that a result's `within` leaves to a process. */
#pragma once

#include "result/result.h"
#include "store/streams.h"

/** Fills the empty `ret` with the periods between two timestamps in which a process is within the
 *  result's regions, by the first of its threads that enters any. Without `within`, that is one
 *  period. */
EARL_NODISCARD earl_error *earl_periods_within(const earl_result *result, uint32_t process,
                                               int64_t from, int64_t to, earl_periods *ret);
