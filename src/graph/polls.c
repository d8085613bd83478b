#include "graph/polls.h"

#include "graph/edges.h"
#include "graph/infer.h"
#include "link/messages.h"
#include "store/walk.h"

/* Loops are at least so long. One failed test before a wait is none. */
enum { LEAST_FAILURES = 2 };

static bool is_poll(earl_roles roles) {
  return earl_call_is_between(roles, EARL_CALL_TEST, EARL_CALL_IMMEDIATE_MATCHED_PROBE);
}

static bool succeeds(const earl_finder *f, uint32_t enter, const earl_keys *completions) {
  const earl_location *l = f->l;
  const uint32_t end = earl_end_of(l, enter);
  for (uint32_t event = enter + 1; event < end; event++) {
    if (earl_kind_completes(l->kind.at[event]) && l->kind.at[event] != EARL_KIND_MPI_REQUEST_TEST)
      return true;
  }
  return earl_keys_hold(completions, end) ||
         earl_related(f->trace, earl_id_make(f->location, enter), EARL_LINK_PROBED) != EARL_NIL;
}

/* Any other call that communicates ends a loop. */
earl_error *earl_infer_polls(earl_finder *f) {
  enum { OTHER, POLL, BREAK };
  const earl_location *l = f->l;
  EARL_AUTOVEC(uint8_t) types = {0};
  bool any = false;
  for (uint32_t node = 0; node < l->nodes.count; node++) {
    const earl_roles roles = earl_node_roles(f->trace, l, node);
    const bool breaks = roles.runtime == EARL_RUNTIME_MPI && roles.use != EARL_USE_MANAGEMENT;
    EARL_TRY(earl_vec_push(&types, is_poll(roles) ? POLL : breaks ? BREAK : OTHER));
    any |= is_poll(roles);
  }
  if (!any) return NULL;
  EARL_CLEANUP(earl_vec_free) earl_keys completions = {0};
  EARL_TRY(earl_list_inferred_completions(f, &completions));
  uint32_t first = 0, failures = 0;
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    EARL_POLL_AT(f->worker, event, earl_event_count(l));
    const unsigned type =
        earl_kind_is_enter(l->kind.at[event]) ? types.at[l->data.at[event]] : OTHER;
    if (type == OTHER) continue;
    if (type == POLL && !succeeds(f, event, &completions)) {
      if (!failures++) first = event;
      continue;
    }
    if (type == POLL && failures >= LEAST_FAILURES)
      EARL_TRY(earl_found(f, event, EARL_LINK_FIRST_POLL, earl_id_make(f->location, first)));
    failures = 0;
  }
  return NULL;
}

bool earl_poll_loop_of(const earl_trace *trace, earl_id enter, earl_poll_loop *ret) {
  const earl_id first = earl_related(trace, enter, EARL_LINK_FIRST_POLL);
  if (first == EARL_NIL) return false;
  *ret = (earl_poll_loop){earl_id_index(first), .awaited = earl_awaited_by(trace, enter)};
  if (ret->awaited == EARL_NIL) return false;
  const earl_location *l = earl_location_of(trace, enter),
                      *other = earl_location_of(trace, ret->awaited);
  const uint32_t last = earl_id_index(enter),
                 call = earl_enter_of(other, earl_id_index(ret->awaited));
  ret->until = earl_min(earl_ticks(l, last),
                        earl_ticks(other, call == EARL_NONE ? earl_id_index(ret->awaited) : call));
  uint32_t nodes[EARL_POLL_LEVELS], levels = 0;
  for (uint32_t node = l->data.at[last]; levels < EARL_POLL_LEVELS && node != EARL_NONE &&
                                         l->nodes.at[node].type != EARL_NODE_INHERITED;
       node = l->nodes.at[node].parent)
    nodes[levels++] = node;
  int64_t work = 0;
  for (earl_walk w = earl_walk_start(trace, l, ret->first, last); earl_walk_next(&w);) {
    uint32_t level = 0;
    while (level < levels && nodes[level] != w.node) level++;
    if (level < levels) ret->ticks[level] += earl_max(0, earl_min(w.to, ret->until) - w.from);
    else if (earl_node_roles(trace, l, w.node).runtime != EARL_RUNTIME_MPI) work += w.to - w.from;
  }
  ret->other_ticks = work;
  return 2 * work < earl_ticks(l, last) - earl_ticks(l, ret->first);
}
