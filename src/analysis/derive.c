/* Metrics that are made of others, one call path at a time. */
#include "analysis/operators.h"
#include "analysis/plan.h"

#include <math.h>

typedef EARL_VEC(bool) callpath_set;

/* Marks the call paths that have a term's value, and belong to the step's class. */
static earl_error *classify(const earl_plan *plan, const earl_plan_step *step,
                            callpath_set *wanted) {
  const earl_pattern *pattern = step->pattern;
  size_t callpaths = plan->result->trace->callpaths.count;
  EARL_TRY(earl_vec_fill(wanted, callpaths, false));
  EARL_EACH (term, step->terms) {
    EARL_EACH (row, term->metric->rows) wanted->at[row->callpath] = true;
  }
  for (size_t next = 0; next < callpaths;) {
    earl_id ids[EARL_BATCH];
    size_t count = 0;
    for (; next < callpaths && count < EARL_BATCH; wanted->at[next++] = false) {
      if (wanted->at[next]) ids[count++] = (earl_id)next;
    }
    if (step->matcher) EARL_TRY(earl_matcher_apply(step->matcher, ids, &count));
    for (size_t i = 0; i < count; i++) {
      wanted->at[ids[i]] = true;
      if (pattern->classify)
        EARL_TRY(pattern->classify(pattern->classify_data, earl_plan_scope(plan), (uint32_t)ids[i],
                                   &wanted->at[ids[i]]));
    }
  }
  return NULL;
}

typedef struct {
  const earl_plan *plan;
  const earl_plan_step *step;
  const bool *wanted;
} formula_run;

static earl_error *apply_formula(void *context, uint32_t first, uint32_t end,
                                 earl_row_builder *into, earl_worker *worker) {
  const formula_run *run = context;
  const earl_plan_step *step = run->step;
  size_t locations = run->plan->result->trace->locations.count, terms = step->terms.count;
  EARL_AUTOVEC(double) numbers = {0}; /* The values, and then the inputs. */
  EARL_AUTOVEC(const double *) inputs = {0};
  EARL_TRY(earl_vec_resize(&inputs, terms));
  for (uint32_t path = first; path < end; path++) {
    if (!run->wanted[path]) continue;
    EARL_TRY(earl_worker_poll(worker, 1));
    EARL_TRY(earl_vec_fill(&numbers, (terms + 1) * locations, 0));
    for (size_t i = 0; i < terms; i++) {
      double *input = numbers.at + (i + 1) * locations;
      earl_row_spread(earl_metric_row(step->terms.at[i].metric, path), input);
      inputs.at[i] = input;
    }
    EARL_TRY(step->pattern->formula(step->pattern->formula_data, earl_plan_scope(run->plan), path,
                                    inputs.at, numbers.at));
    for (uint32_t location = 0; location < locations; location++) {
      if (!(fabs(numbers.at[location]) < EARL_VALUE_LIMIT))
        return earl_error_create(EARL_ERR_PATTERN, "it computes a value that is not finite");
      EARL_TRY(earl_row_builder_add(into, location, 1, 1, numbers.at[location]));
    }
    EARL_TRY(earl_row_builder_end(into, path));
  }
  return NULL;
}

static earl_error *derive_step(const earl_plan *plan, const earl_plan_step *step) {
  const earl_pattern *pattern = step->pattern;
  const char *operator_name = pattern->texts[EARL_PATTERN_OPERATOR];
  EARL_CLEANUP(earl_vec_free) callpath_set wanted = {0};
  if (!plan->result->trace->callpaths.count) return NULL;
  if (step->matcher || pattern->classify || pattern->formula || operator_name)
    EARL_TRY(classify(plan, step, &wanted));
  if (operator_name)
    return earl_apply_operator(operator_name, step->metric, step->terms.at[0].metric, wanted.at);
  if (pattern->formula)
    return earl_metric_fill(step->metric, false, apply_formula,
                            &(formula_run){plan, step, wanted.at});
  return earl_metric_combine(step->metric, step->terms.at, step->terms.count, wanted.at);
}

earl_error *earl_plan_derive(const earl_plan *plan) {
  EARL_EACH (step, plan->order) {
    if ((*step)->active && (*step)->rule == EARL_STEP_DERIVED)
      EARL_TRY(earl_pattern_blame((*step)->pattern, derive_step(plan, *step)));
  }
  return NULL;
}
