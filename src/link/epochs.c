/* The epochs of one-sided communication: between two fences, from a start to its complete, from a
 * post to its wait, and from a lock to its release. */
#include "base/map.h"
#include "link/notes.h"

#define EVERY_TARGET UINT32_MAX /* The rank in the records of MPI_Win_lock_all. */

earl_error *earl_note_window(const earl_trace *trace, earl_id event, earl_notes *notes) {
  unsigned kind = earl_kind_of(trace, event), field = 0;
  if (kind == EARL_KIND_RMA_COLLECTIVE_END) {
    if (earl_field_of(trace, event, EARL_AT(RmaCollectiveEnd, operation)) != EARL_OP_BARRIER)
      return NULL;
    field = EARL_AT(RmaCollectiveEnd, window);
  } else if (kind == EARL_KIND_RMA_GROUP_SYNC) {
    field = EARL_AT(RmaGroupSync, window);
  } else if (kind != EARL_KIND_RMA_REQUEST_LOCK && kind != EARL_KIND_RMA_ACQUIRE_LOCK &&
             kind != EARL_KIND_RMA_RELEASE_LOCK &&
             (kind < EARL_KIND_RMA_PUT || kind > EARL_KIND_RMA_ATOMIC)) {
    return NULL;
  }
  earl_note note = {EARL_TOPIC_WINDOW, .a = earl_field_of(trace, event, field), .event = event};
  return earl_note_add(trace, notes, note);
}

/* One process's state on one window. Each epoch is known by the record that opened it. */
typedef struct {
  earl_trace *trace;
  earl_run run;
  earl_notes *shared;
  earl_id fence, start, post;
  earl_map locks;  /* By target and lock: the note's place in the run. */
  earl_map locked; /* The same by target alone. */
} window;

static void release_window(window *w) {
  earl_map_free(&w->locks);
  earl_map_free(&w->locked);
}

static earl_id event_at(earl_run run, uint32_t place) {
  return place == EARL_NONE ? EARL_NIL : run.first[place].event;
}

static earl_error *close_epoch(window *w, earl_id opening, earl_id closing) {
  EARL_TRY(earl_link_add(w->trace, closing, EARL_LINK_EPOCH, opening));
  return earl_link_add(w->trace, opening, EARL_LINK_EPOCH_END, closing);
}

static earl_error *add_transfer(window *w, earl_id event) {
  uint64_t target = earl_field_of(w->trace, event, EARL_AT(RmaPut, peer_rank));
  earl_id epoch = event_at(w->run, earl_map_get(&w->locked, target, 0));
  if (epoch == EARL_NIL) epoch = event_at(w->run, earl_map_get(&w->locked, EVERY_TARGET, 0));
  if (epoch == EARL_NIL) epoch = w->start != EARL_NIL ? w->start : w->fence;
  EARL_TRY(earl_link_add(w->trace, event, EARL_LINK_EPOCH, epoch));
  return earl_link_add(w->trace, epoch, EARL_LINK_TRANSFER, event);
}

/* Notes `event` once for each process in the group of `opening`. The key tells the opening calls
 * from the closing ones, and names the origin and the target. */
static earl_error *note_partners(window *w, earl_id event, earl_id opening, bool is_origin) {
  if (opening == EARL_NIL) return NULL;
  const earl_definitions *defs = &w->trace->defs;
  uint32_t group = earl_def_find(defs, EARL_DEF_GROUP,
                                 earl_field_of(w->trace, opening, EARL_AT(RmaGroupSync, group)));
  if (group == EARL_NONE) return NULL;
  const earl_party *party = &defs->parties.at[group];
  uint32_t here = earl_id_location(event);
  for (uint32_t rank = 0; rank < party->count; rank++) {
    uint32_t member = party->is_self ? here : defs->members.at[party->first + rank];
    if (member == EARL_NONE) continue;
    uint64_t own = earl_process_of(w->trace, here), other = earl_process_of(w->trace, member);
    earl_note note = {EARL_TOPIC_RMA_PAIR, is_origin ? EARL_OPENS : EARL_CLOSES,
                      w->run.first->a * 2 + (event != opening),
                      is_origin ? own << 32 | other : other << 32 | own, .event = event};
    EARL_TRY(earl_note_add(w->trace, w->shared, note));
  }
  return NULL;
}

/* The record is the same for all four calls, so only the call tells which it is. */
static earl_error *add_group_sync(window *w, earl_id event) {
  const earl_roles roles =
      earl_roles_around(w->trace, earl_location_of(w->trace, event), earl_id_index(event));
  const bool starts = roles.call == EARL_CALL_WINDOW_START;
  const bool opens = starts || roles.call == EARL_CALL_WINDOW_POST;
  const bool is_origin = starts || roles.call == EARL_CALL_WINDOW_COMPLETE;
  if (!opens && !is_origin && roles.call != EARL_CALL_WINDOW_WAIT &&
      roles.call != EARL_CALL_WINDOW_TEST)
    return NULL;
  earl_id *open = is_origin ? &w->start : &w->post, opening = opens ? event : *open;
  *open = opens ? event : EARL_NIL;
  EARL_TRY(note_partners(w, event, opening, is_origin));
  return opens ? earl_link_add(w->trace, event, EARL_LINK_EPOCH, event)
               : close_epoch(w, opening, event);
}

static earl_error *add_lock(window *w, const earl_note *note) {
  earl_trace *trace = w->trace;
  earl_id event = note->event;
  uint64_t target = earl_field_of(trace, event, EARL_AT(RmaRequestLock, peer_rank));
  uint64_t lock = earl_field_of(trace, event, EARL_AT(RmaRequestLock, lock_id));
  earl_id opening = event_at(w->run, earl_map_get(&w->locks, target, lock));
  unsigned kind = earl_kind_of(trace, event);
  if (kind == EARL_KIND_RMA_RELEASE_LOCK) {
    if (opening == EARL_NIL) return NULL;
    earl_map_take(&w->locks, target, lock);
    earl_map_take(&w->locked, target, 0);
    EARL_TRY(close_epoch(w, opening, event));
    EARL_TRY(earl_link_add(trace, event, EARL_LINK_ACQUIRE, opening));
    EARL_TRY(earl_link_add(trace, opening, EARL_LINK_RELEASE, event));
    return earl_note_add(
        trace, w->shared,
        (earl_note){EARL_TOPIC_RMA_LOCK, EARL_CLOSES, note->a, lock, event, .other = opening});
  }
  if (kind == EARL_KIND_RMA_ACQUIRE_LOCK && opening != EARL_NIL) {
    EARL_TRY(earl_link_add(trace, event, EARL_LINK_ACQUIRE, opening));
    return earl_link_add(trace, event, EARL_LINK_EPOCH, opening);
  }
  EARL_TRY(earl_map_put(&w->locks, target, lock, (uint32_t)(note - w->run.first)));
  EARL_TRY(earl_map_put(&w->locked, target, 0, (uint32_t)(note - w->run.first)));
  return earl_link_add(trace, event, EARL_LINK_EPOCH, event);
}

earl_error *earl_link_epochs(earl_trace *trace, earl_run run, earl_notes *shared,
                             earl_worker *worker) {
  EARL_CLEANUP(release_window)
  window w = {trace, run, shared, .fence = EARL_NIL, .start = EARL_NIL, .post = EARL_NIL};
  for (const earl_note *note = run.first; note < run.end; note++) {
    EARL_POLL_ROW(worker, note - run.first, run.end - run.first);
    unsigned kind = earl_kind_of(trace, note->event);
    if (kind == EARL_KIND_RMA_COLLECTIVE_END) {
      EARL_TRY(close_epoch(&w, w.fence, note->event));
      w.fence = note->event;
    } else if (kind == EARL_KIND_RMA_GROUP_SYNC) EARL_TRY(add_group_sync(&w, note->event));
    else if (kind >= EARL_KIND_RMA_PUT) EARL_TRY(add_transfer(&w, note->event));
    else EARL_TRY(add_lock(&w, note));
  }
  return NULL;
}

/* The process that a lock's record names, or EVERY_TARGET. */
static uint32_t target_of(const earl_trace *trace, earl_id event) {
  const earl_definitions *defs = &trace->defs;
  uint32_t index = earl_def_find(defs, EARL_DEF_RMA_WIN,
                                 earl_field_of(trace, event, EARL_AT(RmaRequestLock, window)));
  uint32_t comm = earl_def_follow(defs, EARL_DEF_RMA_WIN, index, EARL_AT(RMA_WIN, communicator));
  uint64_t rank = earl_field_of(trace, event, EARL_AT(RmaRequestLock, peer_rank));
  uint32_t location = earl_comm_peer(defs, comm, earl_id_location(event), rank);
  return location == EARL_NONE ? (uint32_t)rank : earl_process_of(trace, location);
}

/* Producers need not record when a lock is granted, so its holders are taken in the order of their
 * releases. Two holds conflict if they share a target and one of them is exclusive. */
earl_error *earl_link_rma_locks(earl_trace *trace, earl_run run) {
  const uint64_t some_target = UINT64_MAX;
  EARL_AUTOMAP latest = {0}; /* By target, and by whether only exclusive holds count: a place. */
  for (const earl_note *note = run.first; note < run.end; note++) {
    uint32_t target = target_of(trace, note->other), place = (uint32_t)(note - run.first);
    if (place % 64 == 63) earl_space_trim(trace->job.space);
    bool exclusive = earl_field_of(trace, note->other, EARL_AT(RmaRequestLock, lock_type)) ==
                     EARL_LOCK_EXCLUSIVE;
    uint32_t here =
        earl_map_get(&latest, target == EVERY_TARGET ? some_target : target, !exclusive);
    uint32_t everywhere = earl_map_get(&latest, EVERY_TARGET, !exclusive);
    uint32_t previous =
        (uint32_t)earl_max(here + 1, everywhere + 1) - 1; /* EARL_NONE wraps to 0. */
    EARL_TRY(earl_link_add(trace, note->other, EARL_LINK_PREVIOUS_HOLDER, event_at(run, previous)));
    for (unsigned only_exclusive = 0; only_exclusive <= exclusive; only_exclusive++) {
      EARL_TRY(earl_map_put(&latest, target, only_exclusive, place));
      EARL_TRY(earl_map_put(&latest, some_target, only_exclusive, place));
    }
  }
  return NULL;
}
