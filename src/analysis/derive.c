/* Metrics that are made of others, one call path at a time. */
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

static earl_error *apply_formula(const earl_plan *plan, const earl_plan_step *step,
                                 const bool *wanted, earl_worker *worker) {
  const earl_trace *trace = plan->result->trace;
  size_t locations = trace->locations.count, terms = step->terms.count;
  EARL_AUTOVEC(double) numbers = {0}; /* The values, and then the inputs. */
  EARL_AUTOVEC(const double *) inputs = {0};
  EARL_AUTOVEC(earl_charge) charges = {.space = trace->job.space};
  EARL_TRY(earl_vec_resize(&inputs, terms));
  for (uint32_t path = 0; path < trace->callpaths.count; path++) {
    if (!wanted[path]) continue;
    EARL_TRY(earl_worker_poll(worker, 1));
    EARL_TRY(earl_vec_fill(&numbers, (terms + 1) * locations, 0));
    for (size_t i = 0; i < terms; i++) {
      double *input = numbers.at + (i + 1) * locations;
      earl_row_spread(plan->result, earl_metric_row(step->terms.at[i].metric, path), input);
      inputs.at[i] = input;
    }
    EARL_TRY(step->pattern->formula(step->pattern->formula_data, earl_plan_scope(plan), path,
                                    inputs.at, numbers.at));
    for (uint32_t location = 0; location < locations; location++) {
      earl_charge charge = {numbers.at[location], location, path};
      if (!(fabs(charge.value) < EARL_VALUE_LIMIT))
        return earl_error_create(EARL_ERR_PATTERN, "it computes a value that is not finite");
      if (charge.value != 0) EARL_TRY(earl_vec_push(&charges, charge));
    }
  }
  return earl_metric_charge(plan->result, step->metric, charges.at, charges.count);
}

static earl_error *derive_step(const earl_plan *plan, const earl_plan_step *step,
                               earl_worker *worker) {
  const earl_pattern *pattern = step->pattern;
  EARL_CLEANUP(earl_vec_free) callpath_set wanted = {0};
  if (!plan->result->trace->callpaths.count) return NULL;
  if (step->matcher || pattern->classify || pattern->formula)
    EARL_TRY(classify(plan, step, &wanted));
  if (pattern->formula) return apply_formula(plan, step, wanted.at, worker);
  return earl_metric_combine(plan->result, step->metric, step->terms.at, step->terms.count,
                             wanted.at);
}

static earl_error *derive(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const earl_plan *plan = context;
  EARL_EACH (step, plan->order) {
    if ((*step)->active && (*step)->rule == EARL_STEP_DERIVED)
      EARL_TRY(earl_pattern_blame((*step)->pattern, derive_step(plan, *step, worker)));
  }
  return NULL;
}

earl_error *earl_plan_derive(const earl_plan *plan) {
  return earl_parallel_for(&plan->result->trace->job, "analysing", 1, derive, (void *)plan);
}
