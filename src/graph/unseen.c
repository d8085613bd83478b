/* Counts the calls that may have waited for others, but lack the records to tell. */
#include "graph/infer.h"
#include "link/bare.h"

earl_error *earl_add_unseen(earl_finder *f, earl_id enter) {
  if (enter == EARL_NIL) return NULL;
  const earl_location *l = earl_location_of(f->trace, enter);
  const uint32_t event = earl_id_index(enter), callpath = earl_callpath_of(l, event);
  const int64_t ticks = earl_ticks(l, earl_end_of(l, event)) - earl_ticks(l, event);
  enum { RECENT = 16 }; /* Rows of one call path are added up later in any case. */
  for (size_t back = 1; back <= RECENT && back <= f->l->unseen.count; back++) {
    earl_unseen *row = &f->l->unseen.at[f->l->unseen.count - back];
    if (row->callpath != callpath) continue;
    row->count++;
    row->ticks += ticks;
    return NULL;
  }
  return earl_vec_push(&f->l->unseen, ((earl_unseen){callpath, 0, 1, ticks}));
}

static bool has_kinds(const earl_location *l, earl_kind first, earl_kind last) {
  const uint32_t row = earl_rows_before(&l->census, first);
  return row < l->census.count && l->census.at[row].event <= last;
}

static bool process_has_stream(const earl_finder *f) {
  const earl_process *process = earl_finder_process(f);
  for (uint32_t location = process->first + process->count; location-- > process->first;)
    if (earl_is_stream(f->trace, location)) return true;
  return false;
}

static bool holds_messages(const earl_trace *trace, uint32_t callpath) {
  for (uint32_t path = callpath; path < trace->callpaths.at[callpath].end; path++)
    if (trace->callpaths.at[path].holds & EARL_HOLDS_MESSAGE) return true;
  return false;
}

/* Whether none of a call path's visits has the records that it should. */
static bool is_blind(const earl_finder *f, uint32_t callpath) {
  const earl_location *l = f->l;
  const earl_callpath *path = &f->trace->callpaths.at[callpath];
  const earl_roles roles = path->roles;
  if (roles.use == EARL_USE_WORK ||
      (path->parent != EARL_NONE && f->trace->callpaths.at[path->parent].roles.call == roles.call &&
       f->trace->callpaths.at[path->parent].roles.runtime == roles.runtime))
    return false;
  if (earl_call_is_between(roles, EARL_CALL_SEND, EARL_CALL_WAIT_ALL))
    return !holds_messages(f->trace, callpath);
  if (roles.use != EARL_USE_SYNCHRONISATION || roles.call == EARL_CALL_WAITING) return false;
  switch (roles.runtime) {
  case EARL_RUNTIME_MPI:
    if (!earl_call_is_between(roles, EARL_CALL_WINDOW_SYNC, EARL_CALL_WINDOW_WAIT)) return false;
    __attribute__((fallthrough));
  case EARL_RUNTIME_SHMEM:
    return !has_kinds(l, EARL_KIND_RMA_COLLECTIVE_BEGIN, EARL_KIND_RMA_OP_COMPLETE_REMOTE);
  case EARL_RUNTIME_DEVICE:
    return !process_has_stream(f);
  case EARL_RUNTIME_OPENMP:
    if (!l->teams.count) return earl_finder_process(f)->count > 1;
    return !strcmp(earl_text(&f->trace->defs, path->operation), "ordered");
  case EARL_RUNTIME_THREADS:
    return !has_kinds(l, EARL_KIND_THREAD_ACQUIRE_LOCK, EARL_KIND_THREAD_END) ||
           !strcmp(earl_text(&f->trace->defs, path->operation), "pthread_barrier_wait");
  default:
    return false;
  }
}

/* The reader of PyTorch's traces gives no records to an operation whose partners it cannot find. */
static bool lacks_partners(const earl_trace *trace) {
  EARL_EACH (defect, trace->definition_defects) {
    if (defect->kind >= EARL_DEFECT_ABSENT_RANK && defect->kind <= EARL_DEFECT_UNMATCHED_MESSAGE)
      return true;
  }
  return false;
}

/* Where anything is blind, a wait without records may have completed that, and not a null request.
 */
earl_error *earl_count_unseen(earl_finder *f) {
  enum { SEEN, BLIND, WAIT, PROBE, OPERATION };
  const earl_location *l = f->l;
  EARL_AUTOVEC(uint8_t) types = {0};
  EARL_TRY(earl_vec_fill(&types, l->nodes.count, SEEN));
  bool any_blind = false, any_probe = false;
  const bool has_loners = lacks_partners(f->trace);
  for (uint32_t node = 0; node < l->nodes.count; node++) {
    if (l->nodes.at[node].region == EARL_NONE || l->callpaths.at[node] == EARL_NONE) continue;
    const earl_roles roles = earl_node_roles(f->trace, l, node);
    const bool blind = is_blind(f, l->callpaths.at[node]);
    if (earl_call_is_between(roles, EARL_CALL_WAIT, EARL_CALL_WAIT_ALL)) types.at[node] = WAIT;
    else if (earl_call_is_between(roles, EARL_CALL_PROBE, EARL_CALL_MATCHED_PROBE))
      types.at[node] = PROBE;
    else if (blind) types.at[node] = BLIND;
    else if (has_loners &&
             ((roles.runtime == EARL_RUNTIME_GLOO && roles.call != EARL_CALL_WAITING) ||
              roles.call == EARL_CALL_DEVICE_COLLECTIVE))
      types.at[node] = OPERATION;
    any_blind |= blind;
    any_probe |= types.at[node] == PROBE;
  }
  if (!any_blind && !any_probe && !has_loners) return NULL;
  EARL_CLEANUP(earl_vec_free) earl_keys completions = {0};
  EARL_TRY(earl_list_inferred_completions(f, &completions));
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    EARL_POLL_AT(f->worker, event, earl_event_count(l));
    const unsigned type =
        earl_kind_is_enter(l->kind.at[event]) ? types.at[l->data.at[event]] : SEEN;
    const earl_id enter = earl_id_make(f->location, event);
    if (type == BLIND || (type == OPERATION && earl_visit_is_bare(l, event)) ||
        (type == PROBE && earl_related(f->trace, enter, EARL_LINK_PROBED) == EARL_NIL) ||
        (type == WAIT && any_blind && earl_visit_is_bare(l, event) &&
         !earl_keys_hold(&completions, earl_end_of(l, event))))
      EARL_TRY(earl_add_unseen(f, enter));
  }
  return NULL;
}
