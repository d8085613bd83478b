#include "result/helpers.h"

#include "link/relations.h"
#include "store/landmarks.h"

static bool was_issued(const earl_trace *trace, uint32_t location) {
  return earl_related(trace, earl_id_make(location, 0), EARL_LINK_LAUNCH) != EARL_NIL;
}

bool earl_is_helper(const earl_trace *trace, uint32_t location) {
  const earl_location *l = &trace->locations.at[location];
  if (!earl_has_process_groups(&trace->defs) || !trace->defs.places.at[location].thread)
    return false;
  for (uint32_t node = 0; node < l->nodes.count; node++) {
    const earl_roles roles = earl_node_roles(trace, l, node);
    const bool helps = roles.runtime == EARL_RUNTIME_GLOO
                           ? was_issued(trace, location)
                           : roles.runtime == EARL_RUNTIME_DEVICE && roles.call == EARL_CALL_OTHER;
    if (l->nodes.at[node].parent == EARL_NONE && !helps) return false;
  }
  return true;
}

bool earl_is_watchdog(const earl_trace *trace, uint32_t location) {
  return earl_is_helper(trace, location) && !was_issued(trace, location);
}

static bool stands_in(const earl_trace *trace, uint32_t location, uint32_t master) {
  const earl_location *l = &trace->locations.at[location], *waiter = &trace->locations.at[master];
  int64_t until = INT64_MIN, ticks[2] = {0}; /* Outside those waits, and inside. */
  for (uint32_t enter = 0; enter < earl_event_count(l); enter = earl_end_of(l, enter) + 1) {
    const earl_id pause = earl_related(trace, earl_id_make(location, enter), EARL_LINK_LAUNCH);
    if (pause != EARL_NIL && earl_id_location(pause) == master &&
        earl_is_autograd_wait(earl_roles_around(trace, waiter, earl_id_index(pause))))
      until = earl_ticks(waiter, earl_end_of(waiter, earl_id_index(pause)));
    if (!earl_kind_is_enter(l->kind.at[enter])) return false;
    const int64_t left = earl_ticks(l, earl_end_of(l, enter));
    ticks[left <= until] += left - earl_ticks(l, enter);
  }
  return ticks[0] < ticks[1] / 20;
}

uint32_t earl_stand_in_of(const earl_trace *trace, uint32_t master) {
  if (!earl_has_process_groups(&trace->defs) || !earl_is_master(trace, master)) return EARL_NONE;
  const uint32_t end = master + trace->defs.processes.at[earl_process_of(trace, master)].count;
  for (uint32_t location = master + 1; location < end; location++) {
    if (earl_is_thread(trace, location) && stands_in(trace, location, master)) return location;
  }
  return EARL_NONE;
}
