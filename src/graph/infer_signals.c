/* Finds the signal that wakes a thread from a condition. No record names the condition, so it is
 * the last signal during the wait, where that follows the release of the mutex. */
#include "graph/infer.h"

/* Adds the Enters of one kind of call, on the finder's location. */
static earl_error *list_calls(const earl_finder *f, earl_call call, earl_timeds *list) {
  bool occurs = false;
  for (uint32_t node = 0; node < f->l->nodes.count; node++)
    occurs |= earl_node_roles(f->trace, f->l, node).call == call;
  for (uint32_t event = 0; occurs && event < earl_event_count(f->l); event++) {
    EARL_POLL_AT(f->worker, event, earl_event_count(f->l));
    if (earl_kind_is_enter(f->l->kind.at[event]) &&
        earl_roles_around(f->trace, f->l, event).call == call)
      EARL_TRY(earl_vec_push(
          list, ((earl_timed){earl_ticks(f->l, event), earl_id_make(f->location, event)})));
  }
  return NULL;
}

static earl_error *link_wait(earl_finder *f, uint32_t enter, const earl_timeds *signals) {
  uint32_t acquire = earl_end_of(f->l, enter);
  while (acquire > enter && f->l->kind.at[acquire] != EARL_KIND_THREAD_ACQUIRE_LOCK) acquire--;
  const earl_timed *signal = earl_timeds_until(signals, earl_ticks(f->l, acquire));
  if (!signal || signal->ticks <= earl_ticks(f->l, enter)) return NULL;
  const earl_id release =
      earl_related(f->trace, earl_id_make(f->location, acquire), EARL_LINK_PREVIOUS_HOLDER);
  if (earl_later_event(f->trace, release, signal->event) == release) return NULL;
  return earl_found(f, acquire, EARL_LINK_AWAITED, signal->event);
}

earl_error *earl_infer_signals(earl_finder *f) {
  const earl_process *process = earl_finder_process(f);
  EARL_CLEANUP(earl_vec_free) earl_timeds signals = {.space = f->trace->job.space};
  EARL_CLEANUP(earl_vec_free) earl_timeds waits = {.space = f->trace->job.space};
  for (uint32_t i = 0; i < process->count; i++) {
    earl_finder_move(f, process->first + i);
    EARL_TRY(list_calls(f, EARL_CALL_CONDITION_SIGNAL, &signals));
    EARL_TRY(list_calls(f, EARL_CALL_CONDITION_WAIT, &waits));
  }
  earl_timeds_sort(&signals);
  EARL_EACH (wait, waits) {
    earl_finder_move(f, earl_id_location(wait->event));
    EARL_TRY(link_wait(f, earl_id_index(wait->event), &signals));
  }
  return NULL;
}
