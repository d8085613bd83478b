#include "report/lanes.h"

enum { STRIDE = 128 }; // The events from one saved sum to the next.

/* Adds time to the activity of a visit, if there is one. */
EARL_INLINE void charge(const earl_lane_index *lanes, const earl_location *l, uint32_t enter,
                        int64_t ticks, earl_lane_sums *sums) {
  if (enter == EARL_NONE) return;
  sums->ticks[lanes->activities.at[l->callpaths.at[l->data.at[enter]]]] += ticks;
}

/* Takes `sums` from the event `first` to the event `last`. */
static void add_events(const earl_lane_index *lanes, const earl_location *l, uint32_t first,
                       uint32_t last, earl_lane_sums *sums) {
  int64_t now = earl_ticks(l, first);
  for (uint32_t event = first; event < last; event++) {
    int64_t next = earl_ticks(l, event + 1);
    sums->visits += earl_kind_is_enter(l->kind.at[event]);
    charge(lanes, l, earl_open_after(l, event), next - now, sums);
    now = next;
  }
}

static int by_start(const void *a, const void *b) {
  const earl_lane_wait *first = a, *second = b;
  int order = EARL_ORDER(first->from, second->from);
  return order ? order : EARL_ORDER(first->row, second->row);
}

static earl_error *add_waits(const earl_lane_index *lanes, uint32_t location, earl_worker *worker) {
  const earl_waits *all = earl_waits_on(lanes->result, location);
  earl_lane *lane = &lanes->lanes.at[location];
  earl_lane_wait *waits = lanes->waits.at + lane->first_wait;
  bool is_sorted = true;
  uint32_t count = 0;
  for (uint32_t row = 0; row < all->count; row++) {
    EARL_POLL_ROW(worker, row, all->count);
    const earl_wait *wait = &all->at[row];
    if (!earl_wait_is_shown(lanes->result, location, wait)) continue;
    is_sorted &= !count || waits[count - 1].from <= wait->from;
    waits[count++] = (earl_lane_wait){wait->from, wait->to, .row = row};
  }
  if (!is_sorted) qsort(waits, count, sizeof *waits, by_start);
  int64_t reach = INT64_MIN, covered = 0;
  for (uint32_t i = 0; i < count; i++) {
    EARL_POLL_AT(worker, i, count);
    waits[i].covered = covered += earl_max(0, waits[i].reach - earl_max(reach, waits[i].from));
    waits[i].reach = reach = earl_max(reach, waits[i].reach);
  }
  lane->wait_count = count;
  return NULL;
}

static earl_error *fill_lane(void *context, size_t location, earl_worker *worker) {
  const earl_lane_index *lanes = context;
  const earl_location *l = &lanes->trace->locations.at[location];
  earl_lane *lane = &lanes->lanes.at[location];
  earl_lane_sums sums = {0};
  size_t count = earl_event_count(l);
  for (size_t i = 0; i * STRIDE < count; i++) {
    EARL_POLL_EVERY(EARL_POLL_STRIDE / STRIDE, worker, i, (double)count / STRIDE);
    if (i) add_events(lanes, l, (uint32_t)(i - 1) * STRIDE, (uint32_t)i * STRIDE, &sums);
    lanes->sums.at[lane->first_sum + i] = sums;
  }
  EARL_TRY(add_waits(lanes, (uint32_t)location, worker));
  return earl_lane_add_tracks(lane, lanes->trace, (uint32_t)location, worker);
}

static uint64_t weigh_lane(void *context, size_t location) {
  return ((const earl_lane_index *)context)->trace->locations.at[location].kind.count;
}

static bool is_active(const earl_location *l) {
  return earl_kind_count(l, EARL_KIND_ENTER) ||
         earl_kind_count(l, EARL_KIND_CALLING_CONTEXT_ENTER) ||
         earl_kind_count(l, EARL_KIND_CALLING_CONTEXT_SAMPLE);
}

static earl_error *list_shown(earl_lane_index *lanes) {
  const earl_trace *trace = lanes->trace;
  for (uint32_t i = 0; i < trace->locations.count; i++)
    if (is_active(&trace->locations.at[i])) EARL_TRY(earl_vec_push(&lanes->shown, i));
  lanes->active = lanes->shown.count;
  for (uint32_t i = 0; i < trace->locations.count; i++)
    if (lanes->lanes.at[i].tracks.count && !is_active(&trace->locations.at[i]))
      EARL_TRY(earl_vec_push(&lanes->shown, i));
  return NULL;
}

earl_error *earl_lane_index_init(earl_lane_index *lanes, const earl_result *result) {
  const earl_trace *trace = lanes->trace = result->trace;
  lanes->result = result;
  lanes->lanes.space = lanes->sums.space = lanes->waits.space = trace->job.space;
  EARL_TRY(earl_vec_resize(&lanes->activities, trace->callpaths.count));
  for (uint32_t i = 0; i < trace->callpaths.count; i++)
    lanes->activities.at[i] = trace->callpaths.at[i].roles.use;
  EARL_TRY(earl_vec_fill(&lanes->lanes, trace->locations.count, 0));
  size_t sums = 0, waits = 0;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    lanes->lanes.at[i] = (earl_lane){.first_sum = sums, .first_wait = waits};
    sums += (trace->locations.at[i].kind.count + STRIDE - 1) / STRIDE;
    waits += earl_waits_on(result, i)->count;
  }
  EARL_TRY(earl_vec_resize(&lanes->sums, sums + 1));
  EARL_TRY(earl_vec_resize(&lanes->waits, waits + 1));
  EARL_TRY(earl_parallel_each(&trace->job, "preparing the timeline", trace->locations.count,
                              weigh_lane, fill_lane, lanes));
  return list_shown(lanes);
}

void earl_lane_index_deinit(earl_lane_index *lanes) {
  EARL_EACH (lane, lanes->lanes) {
    EARL_EACH (track, lane->tracks) earl_vec_free(&track->readings);
    earl_vec_free(&lane->tracks);
  }
  earl_vec_free(&lanes->activities);
  earl_vec_free(&lanes->lanes);
  earl_vec_free(&lanes->sums);
  earl_vec_free(&lanes->waits);
  earl_vec_free(&lanes->shown);
}

/* The number of events before `ticks`, which is at least `low`. It gallops, as the next edge of a
 * bin is mostly near the last. */
static uint32_t events_before(const earl_location *l, uint32_t low, int64_t ticks) {
  size_t count = earl_event_count(l), high = low;
  for (size_t step = 1; high < count && earl_ticks(l, (uint32_t)high) < ticks; step *= 8) {
    low = (uint32_t)high + 1;
    high += step;
  }
  if (high > count) high = count;
  while (low < high) {
    uint32_t middle = (uint32_t)((low + high) / 2);
    if (earl_ticks(l, middle) < ticks) low = middle + 1;
    else high = middle;
  }
  return low;
}

static void seek_events(earl_lane_cursor *c, int64_t ticks) {
  const earl_lane_index *lanes = c->lanes;
  const earl_location *l = &lanes->trace->locations.at[c->location];
  c->events = events_before(l, c->events, ticks);
  if (!c->events) return;
  uint32_t last = c->events - 1;
  if (last / STRIDE > c->passed / STRIDE) {
    c->passed = last - last % STRIDE;
    c->settled = lanes->sums.at[lanes->lanes.at[c->location].first_sum + last / STRIDE];
  }
  add_events(lanes, l, c->passed, last, &c->settled);
  c->passed = last;
  c->sums = c->settled;
  c->sums.visits += earl_kind_is_enter(l->kind.at[last]);
  charge(lanes, l, earl_visit_after(l, c->events), ticks - earl_ticks(l, last), &c->sums);
}

static void seek_waits(earl_lane_cursor *c, int64_t ticks) {
  const earl_lane_wait *waits = earl_lane_waits(c->lanes, c->location);
  for (uint32_t high = c->lanes->lanes.at[c->location].wait_count; c->waits < high;) {
    uint32_t middle = c->waits + (high - c->waits) / 2;
    if (waits[middle].from < ticks) c->waits = middle + 1;
    else high = middle;
  }
  if (!c->waits) return;
  const earl_lane_wait *last = &waits[c->waits - 1];
  c->waited = last->covered - earl_max(0, last->reach - ticks);
}

void earl_lane_seek(earl_lane_cursor *cursor, int64_t ticks) {
  seek_events(cursor, ticks);
  seek_waits(cursor, ticks);
}

uint32_t earl_lane_wait_reaching(const earl_lane_index *lanes, uint32_t location, int64_t ticks) {
  const earl_lane_wait *waits = earl_lane_waits(lanes, location);
  uint32_t low = 0;
  for (uint32_t high = lanes->lanes.at[location].wait_count; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (waits[middle].reach <= ticks) low = middle + 1;
    else high = middle;
  }
  return low;
}
