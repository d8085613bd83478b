#include "cause/contrast.h"

#include "store/walk.h"

earl_error *earl_add_execution(earl_times *profile, const earl_result *result,
                               const earl_location *l, uint32_t first, uint32_t last,
                               earl_pace *pace) {
  for (uint32_t stop; first < last; first = stop) {
    stop = last - first > EARL_POLL_STRIDE ? first + EARL_POLL_STRIDE : last;
    while (stop < last && l->stretches.count && !earl_walk_stops_at(l->kind.at[stop])) stop++;
    earl_times_add_span(profile, result->trace,
                        &(earl_span){l, first, stop, result->from, result->to, false});
    EARL_TRY(earl_pace_spend(pace, stop - first));
  }
  return NULL;
}

static void take_waits(earl_times *profile, const earl_sync *sync, uint32_t location,
                       uint32_t first_row, uint32_t end_row) {
  const size_t first = sync->first_number.at[location];
  for (size_t number = first + first_row; number < first + end_row; number++) {
    const int64_t length = earl_sync_length_of(sync, number);
    if (length) earl_times_add(profile, sync->callpaths.at[number], -length);
  }
}

/* Adds the work between two places on a location. */
static earl_error *add_work(earl_times *profile, const earl_sync *sync, uint32_t location,
                            earl_checkpoint from, earl_checkpoint to, earl_pace *pace) {
  take_waits(profile, sync, location, from.row, to.row);
  return earl_add_execution(profile, sync->result, &sync->trace->locations.at[location], from.event,
                            to.event, pace);
}

static earl_error *add_long_work(earl_times *profile, const earl_sync *sync, uint32_t location,
                                 earl_checkpoint from, earl_checkpoint to, earl_pace *pace) {
  const earl_checkpoints *known = &sync->checkpoints.at[location];
  if (EARL_LIKELY(!known->at.count)) return add_work(profile, sync, location, from, to, pace);
  uint32_t first = earl_rows_before(&known->at, from.event);
  uint32_t end = earl_rows_before(&known->at, to.event + 1);
  while (first < end && known->at.at[first].row < from.row) first++;
  if (first + 1 >= end) return add_work(profile, sync, location, from, to, pace);
  const earl_location *l = &sync->trace->locations.at[location];
  const int64_t *before = known->totals.at + first * l->nodes.count;
  const int64_t *after = known->totals.at + (end - 1) * l->nodes.count;
  for (size_t node = 0; node < l->nodes.count; node++) {
    if (after[node] != before[node])
      earl_times_add(profile, l->callpaths.at[node], after[node] - before[node]);
  }
  EARL_TRY(earl_pace_spend(pace, l->nodes.count + EARL_PACE_JUMP));
  EARL_TRY(add_work(profile, sync, location, from, known->at.at[first], pace));
  return add_work(profile, sync, location, known->at.at[end - 1], to, pace);
}

static earl_error *set_interval(earl_times *profile, const earl_sync *sync, uint32_t location,
                                const earl_interval *interval, earl_pace *pace) {
  earl_times_clear(profile);
  if (interval->resume != EARL_NIL) {
    const earl_location *l = &sync->trace->locations.at[location];
    int64_t cut = earl_stretched_ticks(sync->trace, l, interval->since);
    earl_times_add(profile, earl_callpath_of(l, interval->since),
                   -earl_windowed(sync->result, cut, interval->resume));
  }
  return add_long_work(profile, sync, location,
                       (earl_checkpoint){interval->since, interval->first_row},
                       (earl_checkpoint){interval->until, interval->end_row}, pace);
}

earl_error *earl_contrast_init(earl_contrast *contrast, const earl_trace *trace) {
  EARL_TRY(earl_times_init(&contrast->waiter, trace));
  EARL_TRY(earl_times_init(&contrast->cause.work, trace));
  return earl_times_init(&contrast->earlier.work, trace);
}

void earl_contrast_deinit(earl_contrast *contrast) {
  earl_times_deinit(&contrast->waiter);
  earl_times_deinit(&contrast->cause.work);
  earl_times_deinit(&contrast->earlier.work);
}

static bool is_side(const earl_contrast_side *side, uint32_t location,
                    const earl_interval *interval) {
  return side->is_set && side->location == location &&
         memcmp(&side->interval, interval, sizeof *interval) == 0;
}

/* The members of a group mostly ask for the same interval of its cause, with other waits between.
 */
earl_error *earl_contrast_set(earl_contrast *contrast, const earl_sync *sync, earl_id wait,
                              earl_pace *pace) {
  const earl_sides *sides = &sync->sides.at[earl_sync_number(sync, wait)];
  const earl_wait *row = earl_wait_at(sync->result, wait);
  const uint32_t location = earl_id_location(row->cause);
  EARL_TRY(set_interval(&contrast->waiter, sync, earl_id_location(wait), &sides->waiter, pace));
  earl_contrast_side *cause = &contrast->cause;
  const bool is_group = row->flags & EARL_WAIT_GROUP;
  if (is_group != contrast->is_group) {
    const earl_contrast_side other = contrast->earlier;
    contrast->earlier = *cause;
    *cause = other;
    contrast->is_group = is_group;
  }
  if (is_side(cause, location, &sides->cause)) return NULL;
  cause->is_set = false;
  EARL_TRY(set_interval(&cause->work, sync, location, &sides->cause, pace));
  *cause = (earl_contrast_side){cause->work, sides->cause, location, true};
  return NULL;
}

EARL_INLINE void prefetch_interval(const earl_location *l, const earl_interval *interval) {
  const uint32_t events_per_line = 16, most = 128;
  for (uint32_t done = 0; done < most && interval->since + done <= interval->until;
       done += events_per_line) {
    __builtin_prefetch(&l->kind.at[interval->since + done]);
    __builtin_prefetch(&l->data.at[interval->since + done]);
    __builtin_prefetch(&l->clock.low.at[interval->since + done]);
  }
  __builtin_prefetch(&l->clock.high.at[interval->since / EARL_CLOCK_BLOCK]);
}

void earl_contrast_prefetch(const earl_sync *sync, earl_id soon, earl_id later) {
  const earl_sides *far = &sync->sides.at[earl_sync_number(sync, later)];
  __builtin_prefetch(earl_wait_at(sync->result, later));
  __builtin_prefetch(&far->waiter);
  __builtin_prefetch(&far->cause.resume);
  const earl_wait *wait = earl_wait_at(sync->result, soon);
  const earl_sides *sides = &sync->sides.at[earl_sync_number(sync, soon)];
  __builtin_prefetch(&sync->callpaths.at[earl_sync_number(sync, soon)]);
  const size_t heir = sync->first_number.at[earl_id_location(wait->cause)] + sides->cause.first_row;
  __builtin_prefetch(sync->waited.at + heir);
  __builtin_prefetch(sync->callpaths.at + heir);
  __builtin_prefetch(&sync->waited.at[earl_sync_number(sync, soon)]);
  prefetch_interval(earl_location_of(sync->trace, soon), &sides->waiter);
  prefetch_interval(earl_location_of(sync->trace, wait->cause), &sides->cause);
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
