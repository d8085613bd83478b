#include "cause/profile.h"

#include "store/walk.h"

earl_error *earl_profile_init(earl_profile *profile, const earl_trace *trace) {
  size_t room = trace->callpaths.count + 1; /* earl_profile_add() writes ahead. */
  profile->ticks = calloc(room, sizeof *profile->ticks);
  profile->listed = calloc(room, sizeof *profile->listed);
  profile->callpaths = calloc(room, sizeof *profile->callpaths);
  return profile->ticks && profile->listed && profile->callpaths ? NULL : &earl_error_nomem;
}

void earl_profile_deinit(earl_profile *profile) {
  free(profile->ticks);
  free(profile->listed);
  free(profile->callpaths);
}

void earl_profile_clear(earl_profile *profile) {
  for (uint32_t i = 0; i < profile->count; i++) {
    profile->ticks[profile->callpaths[i]] = 0;
    profile->listed[profile->callpaths[i]] = false;
  }
  profile->count = 0;
}

earl_error *earl_profile_add_execution(earl_profile *profile, const earl_result *result,
                                       const earl_location *l, uint32_t first, uint32_t last,
                                       earl_pace *pace) {
  if (first >= last) return NULL;
  earl_profile sums = *profile; /* Copies stay in registers, since no store can alias them. */
  const earl_location columns = *l;
  const int64_t from = result->from, to = result->to;
  earl_error *error = NULL;
  uint32_t polled = first;
  for (earl_walk w = earl_walk_start(result->trace, &columns, first, last); earl_walk_next(&w);) {
    int64_t ticks = earl_max(0, earl_min(w.to, to) - earl_max(w.from, from));
    earl_profile_add(&sums, columns.callpaths.at[w.node], ticks);
    if (EARL_LIKELY(w.event - polled < EARL_POLL_STRIDE)) continue;
    if ((error = earl_pace_spend(pace, w.event - polled))) break;
    polled = w.event;
  }
  *profile = sums;
  return error ? error : earl_pace_spend(pace, last - polled);
}

static void take_waits(earl_profile *profile, const earl_sync *sync, uint32_t location,
                       uint32_t first_row, uint32_t end_row) {
  const earl_location *l = &sync->trace->locations.at[location];
  for (uint32_t row = first_row; row < end_row; row++) {
    const earl_wait *wait = &sync->result->waits.at[location].at[row];
    int64_t length = earl_sync_length(sync, wait);
    if (length) earl_profile_add(profile, earl_callpath_of(l, wait->event), -length);
  }
}

/* Adds the work between two places on a location. */
static earl_error *add_work(earl_profile *profile, const earl_sync *sync, uint32_t location,
                            earl_checkpoint from, earl_checkpoint to, earl_pace *pace) {
  take_waits(profile, sync, location, from.row, to.row);
  return earl_profile_add_execution(profile, sync->result, &sync->trace->locations.at[location],
                                    from.event, to.event, pace);
}

static earl_error *add_long_work(earl_profile *profile, const earl_sync *sync, uint32_t location,
                                 earl_checkpoint from, earl_checkpoint to, earl_pace *pace) {
  const earl_checkpoints *known = &sync->checkpoints.at[location];
  uint32_t first = earl_rows_before(&known->at, from.event);
  uint32_t end = earl_rows_before(&known->at, to.event + 1);
  while (first < end && known->at.at[first].row < from.row) first++;
  if (first + 1 >= end) return add_work(profile, sync, location, from, to, pace);
  const earl_location *l = &sync->trace->locations.at[location];
  const int64_t *before = known->totals.at + first * l->nodes.count;
  const int64_t *after = known->totals.at + (end - 1) * l->nodes.count;
  for (size_t node = 0; node < l->nodes.count; node++) {
    if (after[node] != before[node])
      earl_profile_add(profile, l->callpaths.at[node], after[node] - before[node]);
  }
  EARL_TRY(earl_pace_spend(pace, l->nodes.count + EARL_PACE_JUMP));
  EARL_TRY(add_work(profile, sync, location, from, known->at.at[first], pace));
  return add_work(profile, sync, location, known->at.at[end - 1], to, pace);
}

static earl_error *set_interval(earl_profile *profile, const earl_sync *sync, uint32_t location,
                                const earl_interval *interval, earl_pace *pace) {
  earl_profile_clear(profile);
  if (interval->resume != EARL_NIL) {
    const earl_location *l = &sync->trace->locations.at[location];
    int64_t cut = earl_stretched_ticks(sync->trace, l, interval->since);
    earl_profile_add(profile, earl_callpath_of(l, interval->since),
                     -earl_windowed(sync->result, cut, interval->resume));
  }
  return add_long_work(profile, sync, location,
                       (earl_checkpoint){interval->since, interval->first_row},
                       (earl_checkpoint){interval->until, interval->end_row}, pace);
}

earl_error *earl_contrast_init(earl_contrast *contrast, const earl_trace *trace) {
  EARL_TRY(earl_profile_init(&contrast->waiter, trace));
  return earl_profile_init(&contrast->cause, trace);
}

void earl_contrast_deinit(earl_contrast *contrast) {
  earl_profile_deinit(&contrast->waiter);
  earl_profile_deinit(&contrast->cause);
}

earl_error *earl_contrast_set(earl_contrast *contrast, const earl_sync *sync, earl_id wait,
                              earl_pace *pace) {
  const earl_sides *sides = &sync->sides.at[earl_sync_number(sync, wait)];
  uint32_t cause = earl_id_location(earl_wait_at(sync->result, wait)->cause);
  EARL_TRY(set_interval(&contrast->waiter, sync, earl_id_location(wait), &sides->waiter, pace));
  return set_interval(&contrast->cause, sync, cause, &sides->cause, pace);
}

earl_error *earl_checkpoints_fill(earl_sync *sync, uint32_t location, earl_pace *pace) {
  const earl_location *l = &sync->trace->locations.at[location];
  const earl_waits *waits = &sync->result->waits.at[location];
  earl_checkpoints *known = &sync->checkpoints.at[location];
  known->at.space = known->totals.space = sync->trace->job.space;
  const size_t nodes = l->nodes.count, stride = 4 * nodes + 32;
  EARL_AUTOVEC(int64_t) totals = {0};
  EARL_TRY(earl_vec_fill(&totals, nodes, 0));
  earl_checkpoint last = {0, 0};
  for (earl_walk w = earl_walk_start(sync->trace, l, 0, earl_event_count(l) - 1);
       earl_walk_next(&w);) {
    totals.at[w.node] += earl_windowed(sync->result, w.from, w.to);
    if (w.event - last.event < stride) continue;
    EARL_TRY(earl_pace_spend(pace, w.event - last.event));
    last.event = w.event;
    for (; last.row < waits->count && waits->at[last.row].event < w.event; last.row++) {
      uint32_t node = earl_node_of(l, waits->at[last.row].event);
      if (node != EARL_NONE) totals.at[node] -= earl_sync_length(sync, &waits->at[last.row]);
    }
    EARL_TRY(earl_vec_push(&known->at, last));
    EARL_TRY(earl_vec_reserve(&known->totals, nodes));
    memcpy(known->totals.at + known->totals.count, totals.at, nodes * sizeof *totals.at);
    known->totals.count += nodes;
  }
  return NULL;
}
