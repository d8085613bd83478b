/* The two metrics that all others start from: execution and visits. */
#include "analysis/yield.h"

void earl_basics_free(earl_basics *basics) {
  earl_times_deinit(&basics->execution);
  earl_times_deinit(&basics->visits);
}

earl_error *earl_basics_add(earl_basics *basics, const earl_result *result, earl_range range) {
  const earl_location *l = &result->trace->locations.at[range.location];
  if (!basics->execution.ticks) {
    EARL_TRY(earl_times_init(&basics->execution, result->trace));
    EARL_TRY(earl_times_init(&basics->visits, result->trace));
  }
  uint32_t first = range.first, end = range.end;
  const earl_span span = {
      l, first, end < earl_event_count(l) ? end : end - 1, result->from, result->to, false};
  earl_times_add_span(&basics->execution, result->trace, &span);
  if (earl_ticks(l, first) < result->from) first = earl_clock_search(&l->clock, result->from);
  if (!earl_result_covers(result, earl_max(result->from, earl_ticks(l, end - 1))))
    end = earl_clock_search(&l->clock, result->to);
  earl_times_add_visits(&basics->visits, l, first, end);
  return NULL;
}

static earl_error *charge(earl_times *sums, const earl_plan_step *step, uint32_t location,
                          earl_yield *yield) {
  for (uint32_t i = 0; step->active && i < sums->count; i++) {
    const earl_charge made = {(double)sums->ticks[sums->callpaths[i]], location,
                              sums->callpaths[i]};
    if (made.value != 0) EARL_TRY(earl_yield_charge(yield, step->metric->pattern, made));
  }
  earl_times_clear(sums);
  return NULL;
}

earl_error *earl_basics_charge(earl_basics *basics, const earl_plan *plan, uint32_t location,
                               earl_yield *yield) {
  EARL_TRY(charge(&basics->execution, plan->built_in[EARL_STEP_EXECUTION], location, yield));
  return charge(&basics->visits, plan->built_in[EARL_STEP_VISITS], location, yield);
}
