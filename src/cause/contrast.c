#include "cause/contrast.h"

#include "cause/holdups.h"
#include "cause/stragglers.h"

#include "store/walk.h"

enum {
  BLOCK_EVENTS = 24,
  FEW_PATHS = 16,     /* So many are always listed one by one. */
  LOOKUP_EVENTS = 16, /* A walk over so many costs as much as looking up one path's total. */
};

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
  for (uint32_t row = first_row; row < end_row; row++) {
    const int64_t length = earl_sync_length_of(sync, first + row);
    if (length) earl_times_add(profile, sync->rows.at[location].callpaths.at[row], -length);
  }
}

/* Adds the work between two places on a location. */
static earl_error *add_work(earl_times *profile, const earl_sync *sync, uint32_t location,
                            earl_checkpoint from, earl_checkpoint to, earl_pace *pace) {
  take_waits(profile, sync, location, from.row, to.row);
  EARL_TRY(earl_add_execution(profile, sync->result, &sync->trace->locations.at[location],
                              from.event, to.event, pace));
  for (uint32_t i = 0; sync->has_idle_paths && i < profile->count; i++) {
    if (sync->trace->callpaths.at[profile->callpaths[i]].roles.use == EARL_USE_IDLE)
      profile->ticks[profile->callpaths[i]] = 0;
  }
  return NULL;
}

static const earl_checkpoints *checkpoints_of(const earl_sync *sync,
                                              const earl_contrast_side *side) {
  return &sync->checkpoints.at[side->location];
}

static bool has_blocks(const earl_contrast_side *side) {
  return side->first_block < side->end_block;
}

/* Leaves the whole blocks of the interval to the checkpoints. `work` then starts with the overdrawn
 * call paths. */
static void find_blocks(earl_contrast_side *side, const earl_checkpoints *known) {
  const earl_interval *interval = &side->interval;
  if (interval->until < interval->since + 4 * BLOCK_EVENTS) return;
  uint32_t first = earl_rows_before(&known->at, interval->since);
  const uint32_t end = earl_rows_before(&known->at, interval->until + 1);
  while (first < end && known->at.at[first].row < interval->first_row) first++;
  if (first + 1 >= end ||
      known->overdrawn.count * LOOKUP_EVENTS > interval->until - interval->since)
    return;
  side->first_block = first;
  side->end_block = end - 1;
  EARL_EACH (callpath, known->overdrawn) earl_times_add(&side->work, *callpath, 0);
}

static int64_t within_window(const earl_result *result, int64_t ticks) {
  return earl_max(result->from, earl_min(ticks, result->to));
}

static earl_error *set_side(earl_contrast_side *side, const earl_sync *sync, uint32_t location,
                            const earl_interval *interval, earl_pace *pace) {
  earl_times *work = &side->work;
  earl_times_clear(work);
  *side = (earl_contrast_side){*work, 0, 0, *interval, location, false};
  const earl_checkpoints *known = checkpoints_of(sync, side);
  if (EARL_UNLIKELY(known->at.count)) find_blocks(side, known);
  if (interval->resume != EARL_NIL) { /* Clocks that disagree can put it before the cut. */
    const earl_location *l = &sync->trace->locations.at[location];
    const int64_t cut = earl_stretched_ticks(sync->trace, l, interval->since);
    earl_times_add(work, earl_callpath_of(l, interval->since),
                   within_window(sync->result, cut) -
                       within_window(sync->result, interval->resume));
  }
  earl_checkpoint from = {interval->since, interval->first_row};
  if (has_blocks(side)) {
    EARL_TRY(add_work(work, sync, location, from, known->at.at[side->first_block], pace));
    from = known->at.at[side->end_block];
  }
  EARL_TRY(add_work(work, sync, location, from,
                    (earl_checkpoint){interval->until, interval->end_row}, pace));
  side->is_set = true;
  return NULL;
}

static size_t block_events(const earl_checkpoints *known, const earl_contrast_side *side) {
  return known->at.at[side->end_block].event - known->at.at[side->first_block].event;
}

/* What it costs to expand a side, in events. */
static size_t expansion_cost(const earl_sync *sync, const earl_contrast_side *side) {
  if (!has_blocks(side)) return 0;
  const earl_checkpoints *known = checkpoints_of(sync, side);
  return earl_min((int64_t)block_events(known, side), (int64_t)known->paths.count * LOOKUP_EVENTS);
}

/* Moves the work of a side's blocks into its `work`. */
static earl_error *expand(earl_contrast_side *side, const earl_sync *sync, earl_pace *pace) {
  if (!has_blocks(side)) return NULL;
  const earl_checkpoints *known = checkpoints_of(sync, side);
  const uint32_t first = side->first_block, end = side->end_block;
  const size_t cost = expansion_cost(sync, side);
  const bool walks = cost == block_events(known, side);
  side->first_block = side->end_block = 0;
  if (walks)
    return add_work(&side->work, sync, side->location, known->at.at[first], known->at.at[end],
                    pace);
  for (uint32_t row = 0; row + 1 < known->paths.count; row++) {
    const int64_t ticks = earl_checkpoints_work(known, row, first, end);
    if (ticks) earl_times_add(&side->work, known->paths.at[row].callpath, ticks);
  }
  return earl_pace_spend(pace, cost + EARL_PACE_JUMP);
}

static int64_t work_in_blocks(const earl_sync *sync, const earl_contrast_side *side,
                              uint32_t callpath) {
  if (!has_blocks(side)) return 0;
  const earl_checkpoints *known = checkpoints_of(sync, side);
  return earl_checkpoints_work(known, earl_row_find(&known->paths, callpath), side->first_block,
                               side->end_block);
}

earl_error *earl_contrast_init(earl_contrast *contrast, const earl_trace *trace) {
  EARL_TRY(earl_times_init(&contrast->waiter.work, trace));
  EARL_TRY(earl_times_init(&contrast->cause.work, trace));
  EARL_TRY(earl_times_init(&contrast->expanded.work, trace));
  return earl_times_init(&contrast->earlier.work, trace);
}

void earl_contrast_deinit(earl_contrast *contrast) {
  earl_times_deinit(&contrast->waiter.work);
  earl_times_deinit(&contrast->cause.work);
  earl_times_deinit(&contrast->earlier.work);
  earl_times_deinit(&contrast->expanded.work);
  earl_vec_free(&contrast->locations);
}

static bool is_side(const earl_contrast_side *side, uint32_t location,
                    const earl_interval *interval) {
  return side->is_set && side->location == location &&
         memcmp(&side->interval, interval, sizeof *interval) == 0;
}

/* The members of a group mostly ask for the same interval of its cause, with other waits between.
 */
static earl_error *set_sides(earl_contrast *contrast, const earl_sync *sync, earl_id wait,
                             earl_pace *pace) {
  const earl_sides *sides = earl_sync_sides(sync, wait);
  const earl_wait *row = earl_wait_at(sync->result, wait);
  const uint32_t location = earl_id_location(row->cause);
  if ((contrast->is_of_processes = earl_is_straggler_wait(sync->trace, wait, row->cause)))
    return earl_contrast_stragglers(contrast, sync, wait, pace);
  EARL_TRY(set_side(&contrast->waiter, sync, earl_id_location(wait), &sides->waiter, pace));
  earl_contrast_side *cause = &contrast->cause;
  const bool is_group = row->flags & EARL_WAIT_GROUP;
  if (is_group != contrast->is_group) {
    const earl_contrast_side other = contrast->earlier;
    contrast->earlier = *cause;
    *cause = other;
    contrast->is_group = is_group;
  }
  if (is_side(cause, location, &sides->cause)) return NULL;
  return set_side(cause, sync, location, &sides->cause, pace);
}

earl_error *earl_contrast_set(earl_contrast *contrast, const earl_sync *sync, earl_id wait,
                              earl_pace *pace) {
  EARL_TRY(set_sides(contrast, sync, wait, pace));
  EARL_TRY(expand(&contrast->waiter, sync, pace));
  return expand(&contrast->cause, sync, pace);
}

/* `cause` itself stays as it is, so that no wait's delays depend on the waits before it. */
static earl_error *expand_cause(earl_contrast *contrast, const earl_sync *sync, earl_pace *pace,
                                const earl_contrast_side **cause) {
  const earl_contrast_side *plain = &contrast->cause;
  if (!has_blocks(plain)) return NULL;
  *cause = &contrast->expanded;
  if (is_side(&contrast->expanded, plain->location, &plain->interval)) return NULL;
  EARL_TRY(set_side(&contrast->expanded, sync, plain->location, &plain->interval, pace));
  return expand(&contrast->expanded, sync, pace);
}

/* Whether it is cheaper to look up the call paths of `other` in the blocks of `side`. */
static bool keeps_blocks(const earl_sync *sync, const earl_contrast_side *side,
                         const earl_contrast_side *other) {
  return expansion_cost(sync, side) >
         (size_t)earl_max(FEW_PATHS, other->work.count) * LOOKUP_EVENTS;
}

/* Leaves blocks to at most one side. */
static earl_error *expand_cheaper(earl_contrast *contrast, const earl_sync *sync, earl_pace *pace,
                                  const earl_contrast_side **cause) {
  earl_contrast_side *waiter = &contrast->waiter;
  if (expansion_cost(sync, *cause) > expansion_cost(sync, waiter)) {
    EARL_TRY(expand(waiter, sync, pace));
    return keeps_blocks(sync, *cause, waiter) ? NULL : expand_cause(contrast, sync, pace, cause);
  }
  EARL_TRY(expand_cause(contrast, sync, pace, cause));
  return keeps_blocks(sync, waiter, *cause) ? NULL : expand(waiter, sync, pace);
}

static inline void list_delay(earl_delay *list, earl_delay_summary *summary, uint32_t callpath,
                              int64_t ticks) {
  list[summary->count] = (earl_delay){callpath, EARL_NONE, ticks};
  summary->count += ticks != 0;
  summary->ticks += ticks;
}

/* The work in the cause's blocks is all delay, unless the waiter has the call path too, or some of
 * the path's work is negative. */
static void list_corrections(const earl_contrast *contrast, const earl_sync *sync, earl_delay *list,
                             earl_delay_summary *summary) {
  const earl_times *cause = &contrast->cause.work, *waiter = &contrast->waiter.work;
  const earl_checkpoints *known = checkpoints_of(sync, &contrast->cause);
  summary->ticks = known->before.at[summary->end_block] - known->before.at[summary->first_block];
  for (uint32_t i = 0; i < cause->count + waiter->count; i++) {
    const bool is_own = i < cause->count;
    const uint32_t path = is_own ? cause->callpaths[i] : waiter->callpaths[i - cause->count];
    if (!is_own && cause->listed[path]) continue;
    const int64_t excess = cause->ticks[path] - earl_max(0, waiter->ticks[path]);
    const bool is_plain = excess >= 0 && i >= known->overdrawn.count;
    list_delay(list, summary, path,
               is_plain ? excess : earl_max(excess, -work_in_blocks(sync, &contrast->cause, path)));
  }
}

static int64_t gaps_in(const earl_sync *sync, const earl_contrast_side *side) {
  const earl_location *l = &sync->trace->locations.at[side->location];
  if (EARL_LIKELY(!l->gaps.count)) return 0;
  return earl_gaps_between(l, earl_ticks(l, side->interval.since),
                           earl_ticks(l, side->interval.until));
}

/* A buffer flush takes its share of the blame, which no call path gets. */
earl_error *earl_contrast_list(earl_contrast *contrast, const earl_sync *sync, earl_id wait,
                               earl_pace *pace, earl_bytes *list, earl_delay_summary *ret) {
  const earl_contrast_side *cause = &contrast->cause, *waiter = &contrast->waiter;
  EARL_TRY(set_sides(contrast, sync, wait, pace));
  if (has_blocks(cause) || has_blocks(waiter))
    EARL_TRY(expand_cheaper(contrast, sync, pace, &cause));
  EARL_TRY(earl_vec_reserve(list, (cause->work.count + waiter->work.count) * sizeof(earl_delay)));
  earl_delay *room = (earl_delay *)(list->at + list->count);
  earl_delay_summary summary = {cause->first_block, cause->end_block, 0, 0};
  if (has_blocks(cause)) list_corrections(contrast, sync, room, &summary);
  for (uint32_t i = 0; !has_blocks(cause) && i < cause->work.count; i++) {
    const uint32_t path = cause->work.callpaths[i];
    const int64_t other = waiter->work.ticks[path] + work_in_blocks(sync, waiter, path);
    list_delay(room, &summary, path, earl_max(0, cause->work.ticks[path] - earl_max(0, other)));
  }
  for (uint32_t i = 0; contrast->is_of_processes && i < summary.count; i++)
    room[i].location = contrast->locations.at[room[i].callpath];
  list->count += summary.count * sizeof(earl_delay);
  summary.ticks += earl_max(0, gaps_in(sync, cause) - gaps_in(sync, waiter));
  *ret = summary;
  const bool may_be_held =
      earl_is_stream(sync->trace, cause->location) && !contrast->is_of_processes;
  return may_be_held ? earl_list_holdups(sync, cause, list, ret) : NULL;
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
  const earl_sides *far = earl_sync_sides(sync, later);
  __builtin_prefetch(earl_wait_at(sync->result, later));
  __builtin_prefetch(&far->waiter);
  __builtin_prefetch(&far->cause.resume);
  const earl_wait *wait = earl_wait_at(sync->result, soon);
  const earl_sides *sides = earl_sync_sides(sync, soon);
  __builtin_prefetch(earl_sync_callpath(sync, soon));
  const earl_id heir = earl_id_make(earl_id_location(wait->cause), sides->cause.first_row);
  __builtin_prefetch(sync->waited.at + earl_sync_number(sync, heir));
  if (sides->cause.first_row < sides->cause.end_row)
    __builtin_prefetch(earl_sync_callpath(sync, heir));
  __builtin_prefetch(&sync->waited.at[earl_sync_number(sync, soon)]);
  prefetch_interval(earl_location_of(sync->trace, soon), &sides->waiter);
  prefetch_interval(earl_location_of(sync->trace, wait->cause), &sides->cause);
}

/* A checkpoint stands at an Enter, so that a call and its waits mostly share a block. */
earl_error *earl_checkpoints_fill(earl_sync *sync, uint32_t location, earl_times *scratch,
                                  earl_pace *pace) {
  const earl_location *l = &sync->trace->locations.at[location];
  const earl_waits *waits = &sync->result->waits.at[location];
  earl_checkpoints *known = &sync->checkpoints.at[location];
  *known = earl_checkpoints_empty(sync->trace->job.space);
  EARL_AUTOVEC(earl_block_work) entries = {.space = sync->trace->job.space};
  int64_t total = 0;
  for (earl_checkpoint next = {0, 0};; next.event += BLOCK_EVENTS) {
    while (next.event < earl_event_count(l) && !earl_kind_is_enter(l->kind.at[next.event]))
      next.event++;
    if (next.event >= earl_event_count(l)) break;
    while (next.row < waits->count && waits->at[next.row].event < next.event) next.row++;
    const uint32_t block = (uint32_t)known->at.count - 1;
    earl_times_clear(scratch);
    if (known->at.count)
      EARL_TRY(add_work(scratch, sync, location, known->at.at[block], next, pace));
    for (uint32_t i = 0; i < scratch->count; i++) {
      const uint32_t path = scratch->callpaths[i];
      EARL_TRY(earl_vec_push(&entries, ((earl_block_work){path, block, scratch->ticks[path]})));
      total += scratch->ticks[path];
    }
    EARL_TRY(earl_vec_push(&known->at, next));
    EARL_TRY(earl_vec_push(&known->before, total));
  }
  return earl_checkpoints_index(known, entries.at, entries.count);
}
