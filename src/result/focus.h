/* The part of a result's metrics that lies in the main phase. */
#pragma once

#include "result/result.h"

/** Fills `main_shares`, for a result that has its account and its execution. */
EARL_NODISCARD earl_error *earl_result_focus(earl_result *result);

/** How much of a metric at a call path lies in the main phase. The waiting in MPI_Finalize does, as
 *  it ends when the last process arrives there. */
static inline double earl_main_share(const earl_metric *metric, uint32_t callpath) {
  const earl_result *result = metric->result;
  const bool finalizes = result->trace->callpaths.at[callpath].roles.call == EARL_CALL_FINALIZE;
  return finalizes && metric->has_waits ? 1 : result->main_shares.at[callpath];
}

/** A row's sum in the main phase, in its metric's unit. */
static inline double earl_row_main_value(const earl_metric *metric, const earl_row *row) {
  return earl_metric_scale(metric, row->sum) * earl_main_share(metric, row->callpath);
}

/** The process that only hands work out to the others, and else waits for them; or EARL_NONE. */
uint32_t earl_dedicated_master(const earl_result *result);
