#include "result/within.h"

#include "store/landmarks.h"

static earl_error *list_visits(const earl_result *result, const earl_location *l, int64_t from,
                               int64_t to, earl_periods *ret) {
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    const unsigned kind = l->kind.at[event];
    if (!earl_kind_is_enter(kind) && kind != EARL_KIND_PROGRAM_BEGIN) continue;
    const uint32_t callpath = earl_callpath_of(l, event);
    if (callpath == EARL_NONE || result->excluded.at[callpath]) continue;
    const uint32_t end = earl_kind_is_enter(kind) ? earl_end_of(l, event) : earl_event_count(l) - 1;
    const earl_period visit = {earl_max(from, earl_ticks(l, event)),
                               earl_min(to, earl_ticks(l, end))};
    if (visit.from < visit.to) EARL_TRY(earl_vec_push(ret, visit));
    event = end;
  }
  return NULL;
}

earl_error *earl_periods_within(const earl_result *result, uint32_t process, int64_t from,
                                int64_t to, earl_periods *ret) {
  if (!result->excluded.count) return earl_vec_push(ret, ((earl_period){from, to}));
  const earl_trace *trace = result->trace;
  const earl_process *p = &trace->defs.processes.at[process];
  for (uint32_t location = p->first; location < p->first + p->count && !ret->count; location++) {
    if (earl_is_thread(trace, location))
      EARL_TRY(list_visits(result, &trace->locations.at[location], from, to, ret));
  }
  return NULL;
}
