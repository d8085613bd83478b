/* The plan of a run: declarations with their names resolved, in an order that meets their needs. */
#pragma once

#include "analysis/declaration.h"
#include "query/matcher.h"
#include "result/result.h"

/** Above it, a value counts as not finite, since its sums might not be. */
#define EARL_VALUE_LIMIT 1e200

typedef enum {
  EARL_STEP_EXECUTION,
  EARL_STEP_VISITS,
  EARL_STEP_DETECTOR,
  EARL_STEP_TALLY,
  EARL_STEP_DERIVED /* Terms, a formula, or the sum of its children. */
} earl_rule;

/** A pattern's part in a run. Its index is that of its metric among the result's `patterns`. */
typedef struct earl_plan_step {
  const earl_pattern *pattern;
  earl_metric *metric;
  earl_rule rule;
  struct earl_plan_step *refines, *unless; /* Or NULL. */
  const struct earl_plan_step *source;     /* The first step that is `on` the same. */
  EARL_VEC(earl_term) terms;
  unsigned stage;               /* It runs after the instances of all earlier stages are settled. */
  bool needed;                  /* By a metric that is reported. */
  bool active;                  /* It is needed, and the trace may hold something for it. */
  bool keeps_instances;         /* Even those that are no waits. */
  bool is_visiting, is_ordered; /* While the order is worked out. */

  earl_stream stream; /* Unless it refines, or is derived and needs none. */
  const earl_type *subject;
  earl_matcher *matcher;
  earl_ids metrics; /* If it takes only the records of a few among many METRIC indices: those. */
  EARL_VEC(earl_field *) fields; /* NULL for the object itself. */
  earl_field *tally_at, *tally_value;
} earl_plan_step;

typedef struct {
  const earl_analysis *analysis;
  earl_result *result;
  EARL_VEC(earl_plan_step) steps;
  EARL_VEC(earl_plan_step *) order; /* Each after those that it needs. */
  const earl_plan_step *built_in[EARL_STEP_VISITS + 1];
  unsigned stages;
  bool seeks_causes;
} earl_plan;

/** Checks the declarations, and adds a metric without values to `result` for each. Free the plan
 *  even if this fails. */
EARL_NODISCARD earl_error *earl_plan_make(earl_plan *plan, const earl_analysis *analysis,
                                          earl_result *result);

void earl_plan_free(earl_plan *plan);

/** Hides the metrics that are not selected, those added since too, and arranges the rest. */
EARL_NODISCARD earl_error *earl_plan_select(const earl_plan *plan);

static inline earl_scope earl_plan_scope(const earl_plan *plan) {
  return (earl_scope){plan->result->trace, plan->result};
}

static inline bool earl_plan_step_has_instances(const earl_plan_step *step) {
  return step->rule == EARL_STEP_DETECTOR || step->rule == EARL_STEP_TALLY;
}

/** Compiles the step's filter and fields, and decides whether it is active. */
EARL_NODISCARD earl_error *earl_plan_compile(const earl_plan *plan, earl_plan_step *step);

/** Sets the window and the excluded call paths of a fresh result. */
EARL_NODISCARD earl_error *earl_analysis_narrow(const earl_analysis *analysis, earl_result *result);

/** Runs the detectors and tallies, which fills their metrics and the waits. In a cluster,
 *  every rank sees all waits, and only the first gets the values. */
EARL_NODISCARD earl_error *earl_plan_detect(const earl_plan *plan);

/** Fills the derived metrics. */
EARL_NODISCARD earl_error *earl_plan_derive(const earl_plan *plan);

/** Errors: EARL_ERR_PATTERN if a compiled step spells out its wait in fields of the wrong types. */
EARL_NODISCARD earl_error *earl_plan_check_wait(const earl_plan_step *step);
