#include "replay/scenario.h"

#include "store/landmarks.h"

earl_error *earl_change_init(earl_change *change, const earl_trace *trace, double factor) {
  EARL_TRY(earl_vec_fill(&change->callpaths, trace->callpaths.count, false));
  EARL_TRY(earl_vec_resize(&change->factors, trace->locations.count));
  EARL_EACH (own, change->factors) *own = factor;
  return NULL;
}

void earl_change_deinit(earl_change *change) {
  earl_vec_free(&change->callpaths);
  earl_vec_free(&change->factors);
  EARL_EACH (steps, change->steps) earl_vec_free(steps);
  earl_vec_free(&change->steps);
}

void earl_scenario_deinit(earl_scenario *scenario) {
  EARL_EACH (change, scenario->changes) earl_change_deinit(change);
  earl_vec_free(&scenario->changes);
}

earl_error *earl_scenario_add(earl_scenario *scenario, earl_change *change) {
  EARL_TRY(earl_vec_push(&scenario->changes, *change));
  *change = (earl_change){0};
  return NULL;
}

bool earl_is_replayed(const earl_trace *trace, uint32_t location) {
  return earl_is_thread(trace, location) ||
         (earl_is_stream(trace, location) && trace->locations.at[location].kind.count);
}
