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
} batch;

static const earl_total no_values = {.least = INT64_MAX, .most = INT64_MIN};

static earl_error *add_group(const batch *b, size_t object) {
  for (size_t k = 0; k < b->tally->grouping->key_count; k++)
    EARL_TRY(earl_vec_push(&b->partial->keys, b->keys[k][object]));
  for (size_t f = 0; f < b->tally->fields.count; f++)
    EARL_TRY(earl_vec_push(&b->partial->totals, no_values));
  b->partial->count++;
  return NULL;
}

/* Finds or assigns the number for an object's keys up to the one at `level`. */
static inline earl_error *look_up(const batch *b, size_t level, size_t object, uint32_t *ret) {
  earl_map *numbers = &b->partial->numbers;
  uint64_t prefix = (uint64_t)level << 32 | b->numbers[object];
  uint64_t cell = (uint64_t)b->keys[b->tally->order[level]][object];
  if (EARL_LIKELY((*ret = earl_map_get(numbers, prefix, cell)) != EARL_NONE)) return NULL;
  if (numbers->count >= EARL_NONE) return earl_error_create(EARL_ERR_LIMIT, "too many groups");
  bool is_last = level + 1 == b->tally->grouping->key_count;
  *ret = (uint32_t)(is_last ? b->partial->count : numbers->count);
  if (is_last) EARL_TRY(add_group(b, object));
  return earl_map_put(numbers, prefix, cell, *ret);
}

static earl_error *look_up_all(batch *b, size_t level) {
  const int64_t *cells = b->keys[b->tally->order[level]];
  uint32_t before = 0, found = 0;
  for (size_t i = 0; i < b->lot->count; i++) {
    if (!i || cells[i] != cells[i - 1] || b->numbers[i] != before)
      EARL_TRY(look_up(b, level, i, &found));
    before = b->numbers[i];
    b->numbers[i] = found;
  }
  return NULL;
}

/* Adds a stretch of an object's time to the bins that it covers. */
static earl_error *share_out(batch *b, size_t field, size_t object, int64_t from, int64_t to) {
  size_t level = b->tally->grouping->key_count - 1, key = b->tally->order[level];
  const earl_edges *edges = &b->tally->grouping->keys[key].edges;
  const int64_t own_bin = b->keys[key][object];
  for (size_t bin = earl_bin_of(edges, (double)from, (size_t)own_bin); from < to; bin++) {
    bool ends_here = bin + 2 == edges->count || edges->at[bin + 1] >= (double)to;
    int64_t end = ends_here ? to : (int64_t)ceil(edges->at[bin + 1]);
    if (end == from) continue;
    b->keys[key][object] = (int64_t)bin;
    uint32_t group;
    EARL_TRY(look_up(b, level, object, &group));
    add_whole(&b->partial->totals.at[group * b->tally->fields.count + field], end - from);
    from = end;
  }
  b->keys[key][object] = own_bin;
  return NULL;
}

static earl_error *add_split(batch *b, size_t field) {
  const earl_selection *s = b->tally->grouping->selection;
  const earl_measure *measure = &b->tally->fields.at[field].measure;
  int64_t starts[EARL_BATCH], stops[EARL_BATCH], origin = s->scope.trace->facts.first_ticks;
  earl_field_read(s->timing.start, s->scope, b->lot->ids, b->lot->count, starts);
  earl_field_read(s->timing.stop, s->scope, b->lot->ids, b->lot->count, stops);
  for (size_t i = 0; i < b->lot->count; i++)
    for (earl_pieces p = earl_pieces_start(measure, b->lot->ids[i], starts[i], stops[i]);
         earl_pieces_next(&p);)
      EARL_TRY(share_out(b, field, i, p.from - origin, p.to - origin));
  return NULL;
}

static earl_error *keep_values(const batch *b, earl_kept *kept, earl_cell_type type,
                               const int64_t *values) {
  EARL_TRY(earl_vec_reserve(&kept->values, b->lot->count));
  EARL_TRY(earl_vec_reserve(&kept->groups, b->lot->count));
  size_t count = kept->values.count;
  for (size_t i = 0; i < b->lot->count; i++) {
    kept->values.at[count] = earl_cell_rank(type, values[i]);
    kept->groups.at[count] = b->numbers[i];
    count += values[i] != EARL_NIL;
  }
  kept->values.count = kept->groups.count = count;
  return NULL;
}

static earl_error *add_values(batch *b, size_t field) {
  const earl_tallied *tallied = &b->tally->fields.at[field];
  const size_t count = b->lot->count, stride = b->tally->fields.count;
  const earl_cell_type type = tallied->measure.type;
  const unsigned needs = tallied->needs;
  int64_t cells[EARL_BATCH];
  const int64_t *values = tallied->measure.field ? cells : b->lot->ids;
  if (values == cells) earl_measure_read(&tallied->measure, b->lot->ids, count, cells);
  /* A run of one group is added up in registers. */
  for (size_t i = 0; i < count;) {
    const uint32_t group = b->numbers[i];
    earl_total *stored = &b->partial->totals.at[group * stride + field], total = *stored;
    for (; i < count && b->numbers[i] == group; i++) {
      if (values[i] == EARL_NIL) continue;
      total.count++;
      if (needs & EARL_TALLY_EXTREMES) {
        total.least = earl_min(total.least, earl_cell_rank(type, values[i]));
        total.most = earl_max(total.most, earl_cell_rank(type, values[i]));
      }
      if (!(needs & EARL_TALLY_SUM)) continue;
      if (type == EARL_CELL_NUMBER) total.real += earl_cell_raw(type, values[i]);
      else add_whole(&total, values[i]);
    }
    *stored = total;
  }
  return needs & EARL_TALLY_LINE ? keep_values(b, &b->partial->kept.at[field], type, values) : NULL;
}

static earl_error *tally_lot(void *context, const earl_lot *lot) {
  const earl_tally *self = context;
  size_t key_count = self->grouping->key_count;
  batch b = {self, lot, &self->partials.at[lot->task],
             .keys = (int64_t(*)[EARL_BATCH])self->scratch.at + lot->worker * key_count};
  if (!key_count && !b.partial->count) EARL_TRY(add_group(&b, 0));
  for (size_t k = 0; k < key_count; k++)
    earl_key_read(&self->grouping->keys[k], lot->ids, lot->count, b.keys[k]);
  for (size_t level = 0; level + 1 < key_count; level++) EARL_TRY(look_up_all(&b, level));
  for (size_t f = 0; f < self->fields.count; f++)
    if (self->fields.at[f].needs & EARL_TALLY_SPLIT) EARL_TRY(add_split(&b, f));
  if (self->only_splits) return NULL;
  if (key_count) EARL_TRY(look_up_all(&b, key_count - 1));
  for (size_t f = 0; f < self->fields.count; f++)
    if (!(self->fields.at[f].needs & EARL_TALLY_SPLIT)) EARL_TRY(add_values(&b, f));
  return NULL;
}

static earl_error *finish_partial(void *context, size_t task) {
  earl_map_free(&((earl_tally *)context)->partials.at[task].numbers);
  return NULL;
}

typedef struct {
  const int64_t *keys;
  earl_total *totals;
  size_t task;
} entry;

static int compare_entries(const void *left, const void *right, void *grouping) {
  const entry *a = left, *b = right;
  int order = earl_keys_order(grouping, a->keys, b->keys);
  if (order) return order;
  return a->task != b->task ? EARL_ORDER(a->task, b->task) : EARL_ORDER(a->totals, b->totals);
}

static earl_error *start_group(earl_tally *self, const int64_t *keys) {
  for (size_t k = 0; k < self->grouping->key_count; k++)
    EARL_TRY(earl_vec_push(&self->keys, keys[k]));
  for (size_t f = 0; f < self->fields.count; f++) {
    earl_total empty = no_values;
    const earl_total *before = self->count ? earl_tally_total(self, self->count - 1, f) : &empty;
    empty.first = before->first + before->count;
    EARL_TRY(earl_vec_push(&self->totals, empty));
  }
  self->count++;
  return NULL;
}

static earl_error *merge_entry(earl_tally *self, const entry *e) {
  if (!self->count ||
      earl_keys_order(self->grouping, earl_tally_keys(self, self->count - 1), e->keys))
    EARL_TRY(start_group(self, e->keys));
  earl_total *sum = self->totals.at + self->totals.count - self->fields.count;
  for (earl_total *part = e->totals; part < e->totals + self->fields.count; part++, sum++) {
    part->first = sum->first + sum->count;
    sum->count += part->count;
    sum->real += part->real;
    add_whole(sum, part->whole);
    sum->least = earl_min(sum->least, part->least);
    sum->most = earl_max(sum->most, part->most);
  }
  return NULL;
}

static earl_error *merge_partials(void *context, size_t task, earl_worker *worker) {
  earl_tally *self = context;
  size_t key_count = self->grouping->key_count;
  EARL_AUTOVEC(entry) entries = {.space = self->totals.space};
  for (task = 0; task < self->partials.count; task++) {
    earl_partial *partial = &self->partials.at[task];
    EARL_TRY(earl_worker_poll(worker, 0));
    for (size_t i = 0; i < partial->count; i++) {
      entry found = {key_count ? partial->keys.at + i * key_count : NULL,
                     &partial->totals.at[i * self->fields.count], task};
      EARL_TRY(earl_vec_push(&entries, found));
    }
  }
  if (!entries.count) return key_count ? NULL : start_group(self, NULL);
  qsort_r(entries.at, entries.count, sizeof(entry), compare_entries, (void *)self->grouping);
  for (size_t i = 0; i < entries.count; i++) {
    EARL_POLL_ROW(worker, i, entries.count);
    EARL_TRY(merge_entry(self, &entries.at[i]));
  }
  return NULL;
}

static void partial_deinit(earl_partial *partial) {
  EARL_EACH (kept, partial->kept) {
    earl_vec_free(&kept->values);
    earl_vec_free(&kept->groups);
  }
  earl_vec_free(&partial->kept);
  earl_vec_free(&partial->totals);
  earl_vec_free(&partial->keys);
  earl_map_free(&partial->numbers);
}

static earl_error *line_up(void *context, size_t task, earl_worker *worker) {
  const earl_tally *self = context;
  earl_partial *partial = &self->partials.at[task];
  for (size_t f = 0; f < self->fields.count; f++) {
    const earl_kept *kept = &partial->kept.at[f];
    const uint32_t *groups = kept->groups.at;
    for (size_t i = 0, end = 0, count = kept->values.count; i < count; i = end) {
      uint64_t *place = &partial->totals.at[groups[i] * self->fields.count + f].first;
      int64_t *to = self->fields.at[f].line.at + *place;
      for (; end < count && groups[end] == groups[i]; end++) *to++ = kept->values.at[end];
      *place += end - i;
    }
    EARL_TRY(earl_worker_poll(worker, 0));
  }
  partial_deinit(partial);
  return NULL;
}

/* The key among whose bins a visit's or wait's time is shared out, or the number of keys. */
static size_t time_key(const earl_grouping *grouping) {
  size_t k = 0;
  while (k < grouping->key_count &&
         !(grouping->keys[k].edges.count && grouping->keys[k].measure.cut == EARL_CUT_TIME))
    k++;
  return k;
}

static bool is_same(const earl_tallied *a, const earl_tallied *b) {
  if ((a->needs ^ b->needs) & EARL_TALLY_SPLIT || a->measure.type != b->measure.type) return false;
  return !a->measure.field || !b->measure.field ||
         !strcmp(a->measure.field->name, b->measure.field->name);
}

static void tallied_deinit(earl_tallied *tallied) {
  earl_measure_deinit(&tallied->measure);
  earl_vec_free(&tallied->line);
}

earl_error *earl_tally_add(earl_tally *tally, const char *field, earl_measure_use use,
                           unsigned needs, size_t *ret) {
  const earl_grouping *grouping = tally->grouping;
  EARL_CLEANUP(tallied_deinit)
  earl_tallied made = {.needs = needs, .line.space = grouping->selection->scope.trace->job.space};
  if (field) EARL_TRY(earl_measure_init(&made.measure, grouping->selection, field, use));
  bool is_time = made.measure.cut == EARL_CUT_DURATION || made.measure.cut == EARL_CUT_EXCLUSIVE;
  if (!is_time || time_key(grouping) == grouping->key_count) made.needs &= ~EARL_TALLY_SPLIT;
  for (*ret = 0; *ret < tally->fields.count; ++*ret) {
    if (!is_same(&tally->fields.at[*ret], &made)) continue;
    tally->fields.at[*ret].needs |= made.needs;
    return NULL;
  }
  EARL_TRY(earl_vec_push(&tally->fields, made));
  made.measure.field = NULL;
  return NULL;
}

/* Looks up last the key, if any, among whose bins values are shared out. */
static void order_keys(earl_tally *self) {
  size_t count = self->grouping->key_count, splitting = 0;
  for (size_t k = 0; k < count; k++) self->order[k] = k;
  EARL_EACH (field, self->fields) splitting += (field->needs & EARL_TALLY_SPLIT) != 0;
  if (!splitting) return;
  self->only_splits = splitting == self->fields.count;
  self->order[time_key(self->grouping)] = count - 1;
  self->order[count - 1] = time_key(self->grouping);
}

static earl_error *add_partial(earl_tally *self, earl_space *space) {
  EARL_TRY(earl_vec_push(
      &self->partials,
      ((earl_partial){.totals.space = space, .keys.space = space, .numbers.slots.space = space})));
  for (size_t f = 0; f < self->fields.count; f++)
    EARL_TRY(earl_vec_push(&self->partials.at[self->partials.count - 1].kept,
                           ((earl_kept){.values.space = space, .groups.space = space})));
  return NULL;
}

earl_error *earl_tally_run(earl_tally *tally) {
  const earl_grouping *grouping = tally->grouping;
  const earl_job *job = &grouping->selection->scope.trace->job;
  tally->keys.space = tally->totals.space = job->space;
  order_keys(tally);
  EARL_CLEANUP(earl_scan_deinit) earl_scan scan;
  EARL_TRY(earl_scan_init(&scan, grouping->selection, false));
  EARL_TRY(earl_vec_resize(&tally->scratch, job->threads * grouping->key_count * EARL_BATCH + 1));
  EARL_TRY(earl_vec_reserve(&tally->keys, 1));
  for (size_t i = 0; i < scan.tasks; i++) EARL_TRY(add_partial(tally, job->space));
  scan.context = tally;
  scan.visit = tally_lot;
  scan.finish = finish_partial;
  EARL_TRY(earl_scan_run(&scan));
  EARL_TRY(earl_parallel_for(job, "grouping", 1, merge_partials, tally));
  bool lines_up = false;
  for (size_t f = 0; tally->count && f < tally->fields.count; f++) {
    if (!(tally->fields.at[f].needs & EARL_TALLY_LINE)) continue;
    const earl_total *last = earl_tally_total(tally, tally->count - 1, f);
    EARL_TRY(earl_vec_resize(&tally->fields.at[f].line, last->first + last->count));
    lines_up = true;
  }
  return lines_up ? earl_parallel_for(job, "grouping", scan.tasks, line_up, tally) : NULL;
}

uint64_t earl_tally_weigh(void *tally, size_t group) {
  return earl_tally_total(tally, group, 0)->count;
}

void earl_tally_deinit(earl_tally *tally) {
  EARL_EACH (partial, tally->partials) partial_deinit(partial);
  EARL_EACH (field, tally->fields) tallied_deinit(field);
  earl_vec_free(&tally->partials);
  earl_vec_free(&tally->fields);
  earl_vec_free(&tally->keys);
  earl_vec_free(&tally->totals);
  earl_vec_free(&tally->scratch);
}
