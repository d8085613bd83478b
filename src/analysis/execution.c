/* The two metrics that all others start from: execution and visits. */
#include "analysis/yield.h"
#include "store/walk.h"

/* Charges the sums by node, and leaves them 0. */
static earl_error *charge(const earl_location *l, uint32_t location, const earl_plan_step *step,
                          int64_t *sums, earl_yield *yield) {
  for (size_t node = 0; node < l->nodes.count; node++) {
    if (!sums[node]) continue;
    earl_charge made = {(double)sums[node], location, l->callpaths.at[node]};
    sums[node] = 0;
    if (step->active) EARL_TRY(earl_yield_charge(yield, step->metric->pattern, made));
  }
  return NULL;
}

earl_error *earl_charge_profile(const earl_plan *plan, earl_range range, earl_node_sums *scratch,
                                earl_yield *yield) {
  const earl_result *result = plan->result;
  const earl_location *l = &result->trace->locations.at[range.location];
  if (scratch->count <= l->nodes.count) EARL_TRY(earl_vec_fill(scratch, l->nodes.count + 1, 0));
  int64_t *sums = scratch->at;
  const int64_t from = result->from, to = result->to;

  uint32_t last = range.end < earl_event_count(l) ? range.end : range.end - 1;
  earl_walk w = earl_walk_start(result->trace, l, range.first, last);
  if (earl_result_is_whole(result)) {
    while (earl_walk_next(&w)) sums[w.node] += w.to - w.from;
  } else {
    while (earl_walk_next(&w))
      sums[w.node] += earl_max(0, earl_min(w.to, to) - earl_max(w.from, from));
  }
  EARL_TRY(charge(l, range.location, plan->built_in[EARL_STEP_EXECUTION], sums, yield));

  uint32_t first = range.first, end = range.end;
  if (earl_ticks(l, first) < from) first = earl_clock_search(&l->clock, from);
  if (!earl_result_covers(result, earl_max(from, earl_ticks(l, end - 1))))
    end = earl_clock_search(&l->clock, to);
  for (uint32_t i = first; i < end; i++) {
    unsigned kind = l->kind.at[i];
    if (earl_kind_is_enter(kind)) sums[l->data.at[i]]++;
    else if (EARL_UNLIKELY(kind == EARL_KIND_PROGRAM_BEGIN)) sums[earl_base_after(l, i)]++;
  }
  return charge(l, range.location, plan->built_in[EARL_STEP_VISITS], sums, yield);
}
