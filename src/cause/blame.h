/* What the search for root causes attaches to a result, and the steps that fill it. */
#pragma once

#include "cause/sync.h"
#include "result/legs.h"

enum { EARL_PHASE_COUNT = EARL_PHASE_SHUTDOWN + 1 };
enum { EARL_ORIGIN_FIGURES = EARL_ORIGIN_GAIN_HALVED + 1 };

struct earl_origin {
  uint32_t callpath, location, location_count;
  const earl_metric *metric;
  double seconds[EARL_ORIGIN_FIGURES];
};

/** The metrics of one kind of waiting. */
typedef struct {
  const earl_metric *aggregate, *short_term;
} earl_kind_metrics;

typedef struct {
  earl_legs legs; /* First, for earl_legs_of(). */
  earl_sync sync;
  EARL_VEC(earl_kind_metrics) kinds;
  earl_metric *critical_path, *delay;
  EARL_VEC(earl_origin) origins[EARL_PHASE_COUNT];
} earl_blame;

/** NULL if the result has no causes. */
static inline earl_blame *earl_blame_of(const earl_result *result) { return result->causes.data; }

/** An EARL_ERR_ARGUMENT unless the result has causes. */
EARL_NODISCARD earl_error *earl_blame_require(const earl_result *result);

/** Lists the legs in `by_time`, backwards and without their `resumed`. */
EARL_NODISCARD earl_error *earl_trace_critical_path(earl_blame *blame, earl_pace *pace);

/** Completes the legs, and adds the metric `critical_path`. */
EARL_NODISCARD earl_error *earl_measure_critical_path(earl_blame *blame, earl_result *result);

/** Adds its child, "critical_path_imbalance". */
EARL_NODISCARD earl_error *earl_find_critical_imbalance(const earl_blame *blame,
                                                        earl_result *result, earl_causes causes,
                                                        earl_pace *pace);

/** Adds the metrics of the delay costs, and fills `kinds` and `delay`. `order` is that of
 *  earl_sync_order(). */
EARL_NODISCARD earl_error *earl_find_delay_costs(earl_blame *blame, earl_result *result,
                                                 const earl_ids *order);

/** Fills `origins` from the delay costs. */
EARL_NODISCARD earl_error *earl_find_origins(earl_blame *blame, const earl_result *result);
