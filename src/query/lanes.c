#include "query/lanes.h"

#include <stdio.h>

static int by_time(const void *left, const void *right) {
  const earl_mark *a = left, *b = right;
  return earl_mark_before(*b, *a) - earl_mark_before(*a, *b);
}

static earl_error *order_lane(void *context, size_t lane, earl_worker *worker) {
  const earl_lanes *self = context;
  const earl_selection *s = self->grouping->selection;
  const earl_total *total = earl_tally_total(&self->tally, lane, 0);
  const size_t first = total->first, end = first + total->count;
  earl_id *ids = self->tally.fields.at[0].line.at;
  for (size_t i = first; i < end; i += EARL_BATCH) {
    if (i > first) EARL_TRY(earl_worker_poll(worker, (double)(i - first) / (double)total->count));
    earl_field_read(s->timing.time, s->scope, ids + i, earl_batch_size(end - i),
                    self->times.at + i);
  }
  size_t sorted = first + 1;
  while (sorted < end &&
         earl_mark_before(earl_lanes_mark(self, sorted - 1), earl_lanes_mark(self, sorted)))
    sorted++;
  if (sorted >= end) return NULL;
  EARL_AUTOVEC(earl_mark) marks = {.space = self->times.space};
  EARL_TRY(earl_vec_resize(&marks, total->count));
  for (size_t i = first; i < end; i++) marks.at[i - first] = earl_lanes_mark(self, i);
  earl_vec_sort(&marks, by_time);
  for (size_t i = first; i < end; i++) {
    self->times.at[i] = marks.at[i - first].time;
    ids[i] = marks.at[i - first].id;
  }
  return NULL;
}

earl_error *earl_lanes_init(earl_lanes *lanes, const earl_selection *selection,
                            const char *const *keys) {
  const earl_job *job = &selection->scope.trace->job;
  if (!selection->timing.time)
    return earl_error_create(EARL_ERR_ARGUMENT, "a %s has no time to order it by",
                             selection->type->name);
  EARL_TRY(earl_grouping_create(selection, &lanes->grouping));
  for (; *keys; keys++) EARL_TRY(earl_grouping_add_key(lanes->grouping, *keys));
  lanes->tally.grouping = lanes->grouping;
  EARL_TRY(earl_tally_add(&lanes->tally, NULL, 0, EARL_TALLY_LINE, &(size_t){0}));
  EARL_TRY(earl_tally_run(&lanes->tally));
  lanes->times.space = job->space;
  EARL_TRY(earl_vec_resize(&lanes->times, lanes->tally.fields.at[0].line.count));
  return earl_parallel_each(job, "ordering", lanes->tally.count, earl_tally_weigh, order_lane,
                            lanes);
}

void earl_lanes_deinit(earl_lanes *lanes) {
  earl_tally_deinit(&lanes->tally);
  earl_grouping_destroy(lanes->grouping);
  earl_vec_free(&lanes->times);
}

void earl_lanes_read_marks(const earl_lanes *lanes, const earl_id *ids, size_t count,
                           earl_mark *marks) {
  const earl_selection *s = lanes->grouping->selection;
  int64_t times[EARL_SEEK_BATCH];
  earl_field_read(s->timing.time, s->scope, ids, count, times);
  for (size_t i = 0; i < count; i++) marks[i] = (earl_mark){times[i], ids[i]};
}

static const earl_total *find_lane(const earl_lanes *self, const int64_t *keys) {
  const earl_tally *tally = &self->tally;
  for (size_t k = 0; k < self->grouping->key_count; k++)
    if (keys[k] == EARL_NIL) return NULL;
  size_t lane = EARL_FIRST_NOT(
      n, 0, tally->count, earl_keys_order(self->grouping, earl_tally_keys(tally, n), keys) < 0);
  if (lane == tally->count || earl_keys_order(self->grouping, earl_tally_keys(tally, lane), keys))
    return NULL;
  return earl_tally_total(tally, lane, 0);
}

/* The first place from `low` to `high` that is not before `start`. It is mostly just past `guess`.
 */
static size_t find_place(const earl_lanes *self, size_t low, size_t high, size_t guess,
                         earl_mark start) {
  enum { NEAR = 4 };
  if (guess > low && guess <= high && earl_mark_before(earl_lanes_mark(self, guess - 1), start))
    low = guess;
  for (int i = 0; i < NEAR; i++, low++)
    if (low == high || !earl_mark_before(earl_lanes_mark(self, low), start)) return low;
  return EARL_FIRST_NOT(n, low, high, earl_mark_before(earl_lanes_mark(self, n), start));
}

void earl_lanes_seek(const earl_lanes *lanes, const earl_mark *starts, size_t count, bool later,
                     size_t *places) {
  enum { REMEMBERED = 16 }; /* Neighbouring objects take turns among a few lanes. */
  const size_t key_count = lanes->grouping->key_count;
  int64_t cells[key_count + 1][EARL_SEEK_BATCH], *ids = cells[key_count];
  for (size_t i = 0; i < count; i++) ids[i] = starts[i].id;
  for (size_t k = 0; k < key_count; k++)
    earl_key_read(&lanes->grouping->keys[k], ids, count, cells[k]);
  struct {
    size_t object, place; /* The object counts from 1. */
    const earl_total *lane;
  } recent[REMEMBERED] = {0};
  for (size_t i = 0; i < count; i++) {
    places[i] = EARL_NOWHERE;
    if (ids[i] == EARL_NIL) continue;
    int64_t keys[EARL_MOST_KEYS];
    uint64_t hash = 0;
    for (size_t k = 0; k < key_count; k++)
      hash = (hash + (uint64_t)(keys[k] = cells[k][i])) * 0x9E3779B97F4A7C15U;
    __auto_type last = &recent[(hash >> 48) % REMEMBERED];
    bool is_known = last->object;
    for (size_t k = 0; is_known && k < key_count; k++)
      is_known = cells[k][last->object - 1] == keys[k];
    if (!is_known) last->lane = find_lane(lanes, keys);
    last->object = i + 1;
    if (!last->lane) continue;
    const size_t first = last->lane->first, end = first + last->lane->count;
    size_t place = last->place = find_place(lanes, first, end, last->place, starts[i]);
    while (later && place < end && earl_lanes_mark(lanes, place).id == ids[i]) place++;
    if (later ? place < end : place > first) places[i] = later ? place : place - 1;
  }
}

earl_error *earl_anchor_open(const earl_selection *selection, const char *rest, earl_field **ret) {
  static const char *const routes[][2] = {{"event", "event"},
                                          {"enter", "enter"},
                                          {"send", "send"},
                                          {"leader", "leader.start"},
                                          {"start", "start"}};
  const earl_namespace members = {0};
  if (selection->type == &earl_type_event)
    return *rest ? earl_field_open(members, selection->scope, selection->type, rest + 1, ret)
                 : NULL;
  for (size_t i = 0; i < EARL_COUNT(routes); i++) {
    if (!earl_member_find(selection->type, routes[i][0])) continue;
    char path[64];
    snprintf(path, sizeof path, "%s%s", routes[i][1], rest);
    return earl_field_open(members, selection->scope, selection->type, path, ret);
  }
  return earl_error_create(EARL_ERR_ARGUMENT, "a %s lies at no event", selection->type->name);
}
