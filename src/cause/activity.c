#include "cause/activity.h"

static earl_activity activity_of(earl_roles roles) {
  if (!earl_runtime_is_network(roles.runtime))
    return roles.use == EARL_USE_SYNCHRONISATION && roles.runtime != EARL_RUNTIME_DEVICE
               ? EARL_ACTIVITY_THREAD_SYNC
               : EARL_ACTIVITY_WORK;
  if (earl_call_is_between(roles, EARL_CALL_PROBE, EARL_CALL_MATCHED_PROBE))
    return EARL_ACTIVITY_PROBE;
  const bool is_other =
      roles.use == EARL_USE_IO || earl_call_is_between(roles, EARL_CALL_INIT, EARL_CALL_FINALIZE);
  return is_other ? EARL_ACTIVITY_OTHER_MPI : EARL_ACTIVITY_COMMUNICATION;
}

earl_error *earl_find_activities(const earl_trace *trace, earl_activities *ret) {
  EARL_EACH (path, trace->callpaths) EARL_TRY(earl_vec_push(ret, activity_of(path->roles)));
  return NULL;
}
