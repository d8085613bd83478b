/* Each task adds up its own groups. These are then sorted by their keys and merged in the order of
 * the tasks, so even floating-point sums do not depend on the number of threads. */
#include "query/grouping.h"

#include <math.h>

static void add_whole(earl_total *total, int64_t value) {
  int64_t sum;
  if (EARL_UNLIKELY(__builtin_add_overflow(total->whole, value, &sum) || sum == EARL_NIL))
    total->real += (double)value;
  else total->whole = sum;
}

/* A batch of objects on its way into a partial. */
typedef struct {
  const earl_tally *tally;
  const earl_lot *lot;
  earl_partial *partial;
  int64_t (*keys)[EARL_BATCH];
  uint32_t numbers[EARL_BATCH]; /* For the keys so far; after the last, the group. */
  int64_t values[EARL_BATCH];
} batch;

static earl_error *add_group(const batch *b, size_t object) {
  for (size_t k = 0; k < b->tally->grouping->key_count; k++)
    EARL_TRY(earl_vec_push(&b->partial->keys, b->keys[k][object]));
  return earl_vec_push(&b->partial->totals, (earl_total){0});
}

/* Finds or assigns the number for an object's keys up to the one at `level`. */
static inline earl_error *look_up(const batch *b, size_t level, size_t object, uint32_t *ret) {
  earl_map *numbers = &b->partial->numbers;
  uint64_t prefix = (uint64_t)level << 32 | b->numbers[object];
  uint64_t cell = (uint64_t)b->keys[b->tally->order[level]][object];
  if (EARL_LIKELY((*ret = earl_map_get(numbers, prefix, cell)) != EARL_NONE)) return NULL;
  if (numbers->count >= EARL_NONE) return earl_error_create(EARL_ERR_LIMIT, "too many groups");
  bool is_last = level + 1 == b->tally->grouping->key_count;
  *ret = (uint32_t)(is_last ? b->partial->totals.count : numbers->count);
  if (is_last) EARL_TRY(add_group(b, object));
  return earl_map_put(numbers, prefix, cell, *ret);
}

static void read_key(const earl_key *key, const earl_lot *lot, int64_t *cells) {
  earl_measure_read(&key->measure, lot->ids, lot->count, cells);
  for (size_t i = 0, bin = 0; key->edges.count && i < lot->count; i++) {
    if (cells[i] == EARL_NIL) continue;
    bin = earl_bin_of(&key->edges, earl_cell_raw(key->measure.type, cells[i]), bin);
    cells[i] = (int64_t)bin;
  }
}

/* Adds a stretch of an object's time to the bins that it covers. */
static earl_error *share_out(batch *b, size_t object, int64_t from, int64_t to) {
  size_t level = b->tally->grouping->key_count - 1, key = b->tally->order[level];
  const earl_edges *edges = &b->tally->grouping->keys[key].edges;
  for (size_t bin = earl_bin_of(edges, (double)from, (size_t)b->keys[key][object]); from < to;
       bin++) {
    bool ends_here = bin + 2 == edges->count || edges->at[bin + 1] >= (double)to;
    int64_t end = ends_here ? to : (int64_t)ceil(edges->at[bin + 1]);
    if (end == from) continue;
    b->keys[key][object] = (int64_t)bin;
    uint32_t group;
    EARL_TRY(look_up(b, level, object, &group));
    add_whole(&b->partial->totals.at[group], end - from);
    from = end;
  }
  return NULL;
}

static earl_error *add_split(batch *b) {
  const earl_selection *s = b->tally->grouping->selection;
  int64_t starts[EARL_BATCH], stops[EARL_BATCH], origin = s->scope.trace->facts.first_ticks;
  earl_field_read(s->timing.start, s->scope, b->lot->ids, b->lot->count, starts);
  earl_field_read(s->timing.stop, s->scope, b->lot->ids, b->lot->count, stops);
  for (size_t i = 0; i < b->lot->count; i++)
    for (earl_pieces p = earl_pieces_start(&b->tally->value, b->lot->ids[i], starts[i], stops[i]);
         earl_pieces_next(&p);)
      EARL_TRY(share_out(b, i, p.from - origin, p.to - origin));
  return NULL;
}

static earl_error *add_values(batch *b) {
  const earl_measure *value = &b->tally->value;
  earl_partial *partial = b->partial;
  size_t count = b->lot->count;
  if (value->field) earl_measure_read(value, b->lot->ids, count, b->values);
  else memset(b->values, 0, count * sizeof *b->values);
  for (size_t i = 0; i < count; i++) {
    if (b->values[i] == EARL_NIL) continue;
    earl_total *total = &partial->totals.at[b->numbers[i]];
    total->count++;
    if (value->type == EARL_CELL_NUMBER) total->real += earl_cell_raw(value->type, b->values[i]);
    else add_whole(total, b->values[i]);
  }
  for (size_t i = 0; b->tally->mode == EARL_TALLY_VALUES && i < count; i++) {
    if (b->values[i] == EARL_NIL) continue;
    EARL_TRY(earl_vec_push(&partial->values, b->values[i]));
    EARL_TRY(earl_vec_push(&partial->groups, b->numbers[i]));
  }
  return NULL;
}

static earl_error *tally_lot(void *context, const earl_lot *lot) {
  const earl_tally *self = context;
  size_t key_count = self->grouping->key_count;
  batch b = {self, lot, &self->partials.at[lot->task],
             .keys = (int64_t(*)[EARL_BATCH])self->scratch.at + lot->worker * key_count};
  if (!key_count && !b.partial->totals.count) EARL_TRY(add_group(&b, 0));
  for (size_t k = 0; k < key_count; k++) read_key(&self->grouping->keys[k], lot, b.keys[k]);
  for (size_t level = 0; level + self->splits < key_count; level++)
    for (size_t i = 0; i < lot->count; i++) EARL_TRY(look_up(&b, level, i, &b.numbers[i]));
  return self->splits ? add_split(&b) : add_values(&b);
}

static earl_error *finish_partial(void *context, size_t task) {
  earl_map_free(&((earl_tally *)context)->partials.at[task].numbers);
  return NULL;
}

typedef struct {
  const int64_t *keys;
  earl_total *total;
  size_t task;
} entry;

static int compare_keys(const earl_grouping *grouping, const int64_t *a, const int64_t *b) {
  for (size_t k = 0; k < grouping->key_count; k++) {
    const earl_key *key = &grouping->keys[k];
    int order =
        earl_cell_order(key->edges.count ? EARL_CELL_INTEGER : key->measure.type, a[k], b[k]);
    if (order) return order;
  }
  return 0;
}

static int compare_entries(const void *left, const void *right, void *grouping) {
  const entry *a = left, *b = right;
  int order = compare_keys(grouping, a->keys, b->keys);
  if (order) return order;
  return a->task != b->task ? EARL_ORDER(a->task, b->task) : EARL_ORDER(a->total, b->total);
}

static earl_error *merge_entry(earl_tally *self, const entry *e) {
  earl_group added = {e->keys, *e->total};
  if (!self->groups.count) return earl_vec_push(&self->groups, added);
  earl_group *last = &self->groups.at[self->groups.count - 1];
  added.total.first = e->total->first = last->total.first + last->total.count;
  if (compare_keys(self->grouping, last->keys, e->keys)) return earl_vec_push(&self->groups, added);
  last->total.count += e->total->count;
  last->total.real += e->total->real;
  add_whole(&last->total, e->total->whole);
  return NULL;
}

static earl_error *merge_partials(void *context, size_t task, earl_worker *worker) {
  earl_tally *self = context;
  size_t key_count = self->grouping->key_count;
  EARL_AUTOVEC(entry) entries = {.space = self->groups.space};
  for (task = 0; task < self->partials.count; task++) {
    earl_partial *partial = &self->partials.at[task];
    EARL_TRY(earl_worker_poll(worker, 0));
    for (size_t i = 0; i < partial->totals.count; i++) {
      entry found = {key_count ? partial->keys.at + i * key_count : NULL, &partial->totals.at[i],
                     task};
      EARL_TRY(earl_vec_push(&entries, found));
    }
  }
  if (!entries.count) return key_count ? NULL : earl_vec_push(&self->groups, (earl_group){0});
  qsort_r(entries.at, entries.count, sizeof(entry), compare_entries, (void *)self->grouping);
  for (size_t i = 0; i < entries.count; i++) {
    EARL_POLL_ROW(worker, i, entries.count);
    EARL_TRY(merge_entry(self, &entries.at[i]));
  }
  return NULL;
}

/* Looks up last the key, if any, among whose bins the values are shared out. */
static void order_keys(earl_tally *self) {
  size_t count = self->grouping->key_count;
  for (size_t k = 0; k < count; k++) self->order[k] = k;
  bool is_time = self->value.cut == EARL_CUT_DURATION || self->value.cut == EARL_CUT_EXCLUSIVE;
  for (size_t k = 0; is_time && self->mode == EARL_TALLY_SUM && !self->splits && k < count; k++) {
    const earl_key *key = &self->grouping->keys[k];
    if (!key->edges.count || key->measure.cut != EARL_CUT_TIME) continue;
    self->splits = true;
    self->order[k] = count - 1;
    self->order[count - 1] = k;
  }
}

earl_error *earl_tally_run(earl_tally *tally, const earl_grouping *grouping, const char *field,
                           earl_tally_mode mode) {
  const earl_selection *selection = grouping->selection;
  const earl_job *job = &selection->scope.trace->job;
  *tally = (earl_tally){grouping, .mode = mode, .groups.space = job->space};
  if (field) EARL_TRY(earl_measure_init(&tally->value, selection, field, EARL_MEASURE_NUMBER));
  order_keys(tally);
  EARL_CLEANUP(earl_scan_deinit) earl_scan scan;
  EARL_TRY(earl_scan_init(&scan, selection, false));
  EARL_TRY(earl_vec_resize(&tally->scratch, job->threads * grouping->key_count * EARL_BATCH + 1));
  const earl_partial empty = {.totals.space = job->space,
                              .keys.space = job->space,
                              .values.space = job->space,
                              .groups.space = job->space};
  for (size_t i = 0; i < scan.tasks; i++) EARL_TRY(earl_vec_push(&tally->partials, empty));
  scan.context = tally;
  scan.visit = tally_lot;
  scan.finish = finish_partial;
  EARL_TRY(earl_scan_run(&scan));
  return earl_parallel_for(job, "grouping", 1, merge_partials, tally);
}

void earl_tally_deinit(earl_tally *tally) {
  EARL_EACH (partial, tally->partials) {
    earl_vec_free(&partial->totals);
    earl_vec_free(&partial->keys);
    earl_map_free(&partial->numbers);
    earl_vec_free(&partial->values);
    earl_vec_free(&partial->groups);
  }
  earl_vec_free(&tally->partials);
  earl_vec_free(&tally->groups);
  earl_vec_free(&tally->scratch);
  earl_measure_deinit(&tally->value);
}
