#include "cause/profile.h"

#include "store/walk.h"

earl_error *earl_profile_init(earl_profile *profile, const earl_trace *trace) {
  size_t room = trace->callpaths.count + 1; /* Never 0. */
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

/* The number of stretches before an event. They are spread about evenly, so the search starts from
 * a guess, and mostly stays in one cache line. */
static uint32_t stretches_before(const earl_location *l, uint32_t event) {
  const uint32_t count = (uint32_t)l->stretches.count, reach = 4;
  if (!count) return 0;
  const uint32_t guess = (uint32_t)((uint64_t)event * count / earl_event_count(l));
  const earl_stretch *rows = l->stretches.at;
  uint32_t low = guess >= reach && rows[guess - reach].event < event ? guess - reach : 0;
  uint32_t high =
      count - guess > reach && rows[guess + reach].event >= event ? guess + reach : count;
  return earl_rows_before_raw(rows, sizeof *rows, low, high, event);
}

static uint32_t stretched_event(const earl_location *l, uint32_t row) {
  return row < l->stretches.count ? l->stretches.at[row].event : EARL_NONE;
}

/* Whether the window cuts nothing from `first` to `last`, and the lower halves of the timestamps
 * tell their distances. */
static bool is_plain(const earl_result *result, const earl_location *l, uint32_t first,
                     uint32_t last) {
  const earl_facts *facts = &result->trace->facts;
  const int64_t start = earl_ticks(l, first), stop = earl_ticks(l, last);
  if (stop - start > UINT32_MAX) return false;
  if (l->stretches.count)
    return result->from <= facts->first_ticks && result->to >= facts->last_ticks;
  return result->from <= start && result->to >= stop;
}

/* The walk of store/walk.h for plain events, at a third of its cost: most of the time that root
 * causes take is spent here. It goes on for as long as a region is open, and returns how far. */
static uint32_t add_plain_walk(earl_profile *profile, const earl_trace *trace,
                               const earl_location *l, uint32_t first, uint32_t last) {
  const uint8_t *kinds = l->kind.at;
  const uint32_t *data = l->data.at, *low = l->clock.low.at, *callpaths = l->callpaths.at;
  earl_profile sums = *profile; /* A copy stays in registers, since no store can alias it. */
  const int64_t start = earl_ticks(l, first);
  uint32_t enter = earl_open_after(l, first), row = stretches_before(l, first);
  int64_t since =
      stretched_event(l, row) == first ? earl_ticks_of(trace, l->stretches.at[row++].as) : start;
  uint32_t stretched = stretched_event(l, row);
  for (uint32_t event = first + 1; event <= last && enter != EARL_NONE; event++) {
    const unsigned kind = kinds[event];
    if (kind != EARL_KIND_ENTER && kind != EARL_KIND_LEAVE) {
      if (EARL_UNLIKELY(kind >= EARL_KIND_CALLING_CONTEXT_ENTER)) break;
      continue;
    }
    int64_t ticks = start + (uint32_t)(low[event] - (uint32_t)start);
    if (EARL_UNLIKELY(event == stretched)) {
      ticks = earl_ticks_of(trace, l->stretches.at[row].as);
      stretched = stretched_event(l, ++row);
    }
    earl_profile_add(&sums, callpaths[data[enter]], earl_max(0, ticks - since));
    enter = kind == EARL_KIND_ENTER ? event : data[event];
    since = ticks;
    first = event;
  }
  profile->count = sums.count;
  return first;
}

__attribute__((flatten)) static void add_walk(earl_profile *profile, const earl_result *result,
                                              const earl_location *l, uint32_t first,
                                              uint32_t last) {
  if (is_plain(result, l, first, last))
    first = add_plain_walk(profile, result->trace, l, first, last);
  if (first == last) return;
  for (earl_walk w = earl_walk_start(result->trace, l, first, last); earl_walk_next(&w);)
    earl_profile_add(profile, l->callpaths.at[w.node], earl_windowed(result, w.from, w.to));
}

earl_error *earl_profile_add_execution(earl_profile *profile, const earl_result *result,
                                       const earl_location *l, uint32_t first, uint32_t last,
                                       earl_pace *pace) {
  for (uint32_t stop; first < last; first = stop) {
    stop = last - first > EARL_POLL_STRIDE ? first + EARL_POLL_STRIDE : last;
    while (stop < last && l->stretches.count && !earl_walk_stops_at(l->kind.at[stop])) stop++;
    add_walk(profile, result, l, first, stop);
    EARL_TRY(earl_pace_spend(pace, stop - first));
  }
  return NULL;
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
    uint32_t row = stretches_before(l, interval->since);
    int64_t cut = stretched_event(l, row) == interval->since
                      ? earl_ticks_of(sync->trace, l->stretches.at[row].as)
                      : earl_ticks(l, interval->since);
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

static EARL_PREFETCHER void prefetch_interval(const earl_location *l,
                                              const earl_interval *interval) {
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
  __builtin_prefetch(&earl_location_of(sync->trace, soon)->link.at[wait->event]);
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
