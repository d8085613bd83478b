/* Puts a file's tracks and slices in order. doc/trace-events.md states the rules. */
#include "kineto/recording.h"

enum { NANOSECONDS = 1000000000 };

/* Processes */

/* A merged file has no header, and a rank in every slice. Otherwise PyTorch's file is one process
 * with its devices, and any other file has one for each pid. */
static earl_error *tell_processes(earl_recording *r) {
  bool is_merged = r->rank == EARL_NONE, is_one = r->is_pytorch;
  uint32_t host = EARL_NONE, ranks[2] = {EARL_NONE, 0};
  bool all_ranked = true;
  EARL_EACH (track, r->tracks) {
    if (track->latest == INT64_MIN) continue;
    all_ranked &= track->rank != EARL_NONE;
    ranks[0] = (uint32_t)earl_min(ranks[0], track->rank);
    ranks[1] = (uint32_t)earl_max(ranks[1], track->rank);
    if (!track->has_operators) continue;
    is_one &= host == EARL_NONE || host == track->pid;
    host = track->pid;
  }
  is_merged = all_ranked && (is_merged || ranks[0] < ranks[1]);
  EARL_EACH (track, r->tracks) {
    track->process = is_merged ? track->rank : is_one ? 0 : track->pid;
    if (!is_merged) track->rank = is_one ? r->rank : EARL_NONE;
  }
  if (is_merged || is_one || !r->is_pytorch) return NULL;
  return earl_defects_note(&r->defects, EARL_DEFECT_UNTOLD_RANKS, EARL_NIL);
}

/* Ids that are numbers come in their order. */
static int by_label(const earl_recording *r, uint32_t a, uint32_t b) {
  const int order = strverscmp(earl_interner_at(&r->labels, a), earl_interner_at(&r->labels, b));
  return order ? order : EARL_ORDER(a, b);
}

static int by_identity(const earl_recording *r, const earl_track *a, const earl_track *b) {
  if (a->process != b->process) return EARL_ORDER(a->process, b->process);
  if (a->is_stream != b->is_stream) return EARL_ORDER(a->is_stream, b->is_stream);
  if (a->has_steps != b->has_steps) return EARL_ORDER(b->has_steps, a->has_steps);
  const int mains = EARL_ORDER(b->pid == b->tid, a->pid == a->tid);
  if (mains && !a->is_stream) return mains;
  return a->pid != b->pid ? by_label(r, a->pid, b->pid) : by_label(r, a->tid, b->tid);
}

static int by_track(const void *left, const void *right, void *recording) {
  const earl_recording *r = recording;
  return by_identity(r, &r->tracks.at[*(const uint32_t *)left],
                     &r->tracks.at[*(const uint32_t *)right]);
}

/* Tracks that differ only by a rank in some arguments, which has proved to mean nothing, are one.
 */
static earl_error *renumber_tracks(earl_recording *r) {
  EARL_AUTOVEC(uint32_t) order = {0};
  EARL_AUTOVEC(uint32_t) twins = {0};
  EARL_AUTOVEC(earl_track) sorted = {0};
  EARL_AUTOMAP firsts = {0};
  for (uint32_t i = 0; i < r->tracks.count; i++) {
    const earl_track *track = &r->tracks.at[i];
    const uint64_t ids = (uint64_t)track->pid << 32 | track->tid,
                   kind = 2 * (uint64_t)track->process + track->is_stream;
    if (earl_map_get(&firsts, ids, kind) == EARL_NONE) {
      EARL_TRY(earl_map_put(&firsts, ids, kind, i));
      EARL_TRY(earl_vec_push(&order, i));
    }
    EARL_TRY(earl_vec_push(&twins, earl_map_get(&firsts, ids, kind)));
    r->tracks.at[twins.at[i]].has_steps |= track->has_steps;
  }
  if (!order.count) return NULL;
  qsort_r(order.at, order.count, sizeof *order.at, by_track, r);
  EARL_EACH (old, order) {
    EARL_TRY(earl_vec_push(&sorted, r->tracks.at[*old]));
    r->tracks.at[*old].first = (uint32_t)sorted.count - 1;
  }
  EARL_EACH (twin, twins) *twin = r->tracks.at[*twin].first;
  EARL_EACH (slice, r->slices) slice->track = twins.at[slice->track];
  EARL_EACH (sync, r->syncs) sync->track = twins.at[sync->track];
  EARL_EACH (flow, r->flows) flow->track = twins.at[flow->track];
  memcpy(r->tracks.at, sorted.at, sorted.count * sizeof *sorted.at);
  r->tracks.count = sorted.count;
  return NULL;
}

/* Slices */

/* PyTorch sometimes loses a time and writes 0. A slice that is never ended lasts to the end. */
static earl_error *mend_times(earl_recording *r) {
  int64_t first = INT64_MAX, last = INT64_MIN;
  EARL_EACH (slice, r->slices) {
    if (slice->start) first = earl_min(first, slice->start);
    last = earl_max(last, earl_max(slice->start, slice->stop));
  }
  const bool drops_zeros = r->is_pytorch && first != INT64_MAX && first > INT64_C(60) * NANOSECONDS;
  size_t kept = 0;
  EARL_EACH (slice, r->slices) {
    if (slice->stop == EARL_NIL) {
      slice->stop = last;
      EARL_TRY(earl_defects_note(&r->defects, EARL_DEFECT_OPEN_REGION, EARL_NIL));
    }
    if (slice->start || !drops_zeros || slice->stop >= first) r->slices.at[kept++] = *slice;
    else EARL_TRY(earl_defects_note(&r->defects, EARL_DEFECT_UNTIMED_SLICE, EARL_NIL));
  }
  r->slices.count = kept;
  return NULL;
}

/* Of two that start together, a thread has the longer around the other, and a stream runs the
 * shorter first. */
static int by_start(const void *left, const void *right) {
  const earl_slice *a = left, *b = right;
  if (a->track != b->track) return EARL_ORDER(a->track, b->track);
  if (a->start != b->start) return EARL_ORDER(a->start, b->start);
  const bool is_work = a->category >= EARL_SLICE_KERNEL;
  if (a->stop != b->stop)
    return is_work ? EARL_ORDER(a->stop, b->stop) : EARL_ORDER(b->stop, a->stop);
  if (a->category != b->category && !is_work) return EARL_ORDER(a->category, b->category);
  return EARL_ORDER(a->position, b->position);
}

static earl_error *note_crossing(earl_recording *r, int64_t ticks) {
  return earl_defects_add(&r->defects,
                          (earl_defect){1, EARL_NIL, ticks, EARL_DEFECT_CROSSING_SLICE});
}

/* Work that starts before its predecessor ends is waiting for it. */
static earl_error *line_up(earl_recording *r, earl_slice *slice, const earl_slice *previous) {
  const int64_t overlap = previous ? previous->stop - slice->start : 0;
  slice->parent = EARL_NONE;
  if (overlap <= 0) return NULL;
  slice->start = previous->stop;
  slice->stop = earl_max(slice->stop, slice->start);
  return note_crossing(r, overlap);
}

/* Where two cross, either the earlier ends as the later starts, or the later ends with the earlier:
 * whichever cuts less. */
static earl_error *nest(earl_recording *r, earl_slice *slice, const earl_slice *previous) {
  uint32_t open = previous ? (uint32_t)(previous - r->slices.at) : EARL_NONE;
  while (open != EARL_NONE) {
    earl_slice *outer = &r->slices.at[open];
    const int64_t inside = outer->stop - slice->start, outside = slice->stop - outer->stop;
    if (inside > 0 && outside > 0) {
      EARL_TRY(note_crossing(r, earl_min(inside, outside)));
      if (inside <= outside) outer->stop = slice->start;
      else slice->stop = outer->stop;
    }
    if (outer->stop > slice->start) break;
    open = outer->parent;
  }
  slice->parent = open;
  return NULL;
}

static earl_error *nest_all(earl_recording *r, earl_worker *worker) {
  EARL_EACH (track, r->tracks) track->first = track->count = 0;
  for (uint32_t i = 0; i < r->slices.count; i++) {
    EARL_POLL_AT(worker, i, r->slices.count);
    earl_slice *slice = &r->slices.at[i];
    earl_track *track = &r->tracks.at[slice->track];
    if (!track->count++) track->first = i;
    EARL_TRY((track->is_stream ? line_up : nest)(r, slice, track->count > 1 ? slice - 1 : NULL));
  }
  return NULL;
}

/* Correlations */

static uint32_t call_of(const earl_recording *r, const earl_map *calls, uint32_t track,
                        int64_t correlation) {
  return earl_map_get(calls, (uint64_t)correlation, r->tracks.at[track].process);
}

static earl_error *correlate(earl_recording *r, earl_worker *worker) {
  EARL_AUTOMAP calls = {.slots.space = r->slices.space};
  /* Threads precede their streams. Of a runtime's call and the driver's inside it, the outer
   * counts. */
  for (uint32_t i = 0; i < r->slices.count; i++) {
    EARL_POLL_AT(worker, i, r->slices.count);
    earl_slice *slice = &r->slices.at[i];
    const int64_t correlation = slice->correlation;
    const uint32_t call =
        correlation == EARL_NIL ? EARL_NONE : call_of(r, &calls, slice->track, correlation);
    slice->launch = slice->category >= EARL_SLICE_KERNEL ? call : EARL_NONE;
    if (slice->category == EARL_SLICE_CALL && correlation != EARL_NIL && call == EARL_NONE)
      EARL_TRY(earl_map_put(&calls, (uint64_t)correlation, r->tracks.at[slice->track].process, i));
  }
  EARL_EACH (sync, r->syncs) {
    const uint32_t call = call_of(r, &calls, sync->track, sync->call),
                   record = call_of(r, &calls, sync->track, sync->record);
    sync->call = call == EARL_NONE ? EARL_NIL : call;
    sync->record = record == EARL_NONE ? EARL_NIL : record;
  }
  return NULL;
}

static int by_call(const void *left, const void *right) {
  const earl_sync_record *a = left, *b = right;
  if (a->call != b->call) return EARL_ORDER(a->call, b->call);
  return a->awaited_stream != b->awaited_stream ? EARL_ORDER(a->awaited_stream, b->awaited_stream)
                                                : EARL_ORDER(a->record, b->record);
}

earl_error *earl_recording_arrange(earl_recording *r, earl_worker *worker) {
  EARL_TRY(tell_processes(r));
  EARL_TRY(renumber_tracks(r));
  EARL_TRY(mend_times(r));
  earl_vec_shrink(&r->slices);
  earl_vec_sort(&r->slices, by_start);
  EARL_TRY(nest_all(r, worker));
  EARL_TRY(correlate(r, worker));
  earl_vec_sort(&r->syncs, by_call);
  return NULL;
}
