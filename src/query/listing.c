/* Putting a selection in order. Each task sorts what it finds into a run, and the runs are merged.
 * A listing does so for one slab of time after another, so its first objects come at once. */
#include "query/measure.h"

enum { FIRST_SLAB_EVENTS = 1 << 12, LARGEST_SLAB_EVENTS = 1 << 20, EVENTS_PER_LOCATION = 16 };

typedef struct {
  int64_t key;
  int64_t rank; /* Its time, or its place in a list. */
  earl_id id;
} item;

typedef struct {
  EARL_VEC(item) items;
  bool is_full; /* Its first `limit` items are sorted, so a later one must beat the last of them. */
} run;

typedef struct {
  earl_scan scan;
  earl_measure key; /* Without a field, all keys are equal. */
  bool descending;
  size_t limit;
  EARL_VEC(run) runs;
  earl_ids *sorted;
} sorter;

static inline int compare(const void *left, const void *right, void *context) {
  const item *a = left, *b = right;
  const sorter *self = context;
  int order = earl_cell_order(self->key.type, a->key, b->key);
  if (order) return self->descending && a->key != EARL_NIL && b->key != EARL_NIL ? -order : order;
  return a->rank != b->rank ? EARL_ORDER(a->rank, b->rank) : EARL_ORDER(a->id, b->id);
}

static earl_error *trim_run(void *context, size_t task) {
  sorter *self = context;
  run *r = &self->runs.at[task];
  size_t sorted = 1;
  while (sorted < r->items.count &&
         compare(&r->items.at[sorted - 1], &r->items.at[sorted], self) < 0)
    sorted++;
  if (sorted < r->items.count) qsort_r(r->items.at, r->items.count, sizeof(item), compare, self);
  r->is_full = r->items.count >= self->limit;
  if (r->is_full) r->items.count = self->limit;
  return NULL;
}

static earl_error *gather(void *context, const earl_lot *lot) {
  sorter *self = context;
  const earl_selection *s = self->scan.selection;
  run *r = &self->runs.at[lot->task];
  int64_t keys[EARL_BATCH], times[EARL_BATCH];
  bool by_time = !s->is_list && s->timing.time;
  if (self->key.field) earl_measure_read(&self->key, lot->ids, lot->count, keys);
  if (by_time) earl_field_read(s->timing.time, s->scope, lot->ids, lot->count, times);
  EARL_TRY(earl_vec_reserve(&r->items, lot->count));
  for (size_t i = 0; i < lot->count; i++) {
    item found = {self->key.field ? keys[i] : 0, by_time ? times[i] : 0, lot->ids[i]};
    if (s->is_list) found.rank = (int64_t)(lot->position + i);
    if (!r->is_full || compare(&found, &r->items.at[self->limit - 1], self) < 0)
      r->items.at[r->items.count++] = found;
  }
  return r->items.count / 2 > self->limit ? trim_run(self, lot->task) : NULL;
}

/* What the merge has yet to take of a run. */
typedef struct {
  const item *next, *end;
} cursor;

static inline bool comes_first(sorter *self, cursor a, cursor b) {
  bool rank_decides = a.next->key == b.next->key && a.next->rank != b.next->rank;
  return rank_decides ? a.next->rank < b.next->rank : compare(a.next, b.next, self) < 0;
}

static inline void sift_down(sorter *self, cursor *heap, size_t count, size_t parent) {
  cursor moved = heap[parent];
  for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
    child += child + 1 < count && comes_first(self, heap[child + 1], heap[child]);
    if (!comes_first(self, heap[child], moved)) break;
    heap[parent] = heap[child];
  }
  heap[parent] = moved;
}

static earl_error *merge_runs(void *context, size_t task, earl_worker *worker) {
  (void)task;
  sorter *self = context;
  EARL_AUTOVEC(cursor) heap = {0};
  size_t total = 0;
  EARL_EACH (r, self->runs) {
    if (!r->items.count) continue;
    EARL_TRY(earl_vec_push(&heap, ((cursor){r->items.at, r->items.at + r->items.count})));
    total += r->items.count;
  }
  if (total > self->limit) total = self->limit;
  EARL_TRY(earl_vec_reserve(self->sorted, total));
  for (size_t i = heap.count / 2; i--;) sift_down(self, heap.at, heap.count, i);
  for (size_t i = 0; i < total && heap.count; i++) {
    EARL_POLL_AT(worker, i, total);
    cursor *first = heap.at;
    self->sorted->at[self->sorted->count++] = first->next++->id;
    if (first->next == first->end) *first = heap.at[--heap.count];
    sift_down(self, heap.at, heap.count, 0);
  }
  return NULL;
}

static earl_error *sorter_init(sorter *self, const earl_selection *selection) {
  *self = (sorter){.limit = SIZE_MAX};
  EARL_TRY(earl_scan_init(&self->scan, selection, false));
  self->scan.context = self;
  self->scan.visit = gather;
  self->scan.finish = trim_run;
  return earl_vec_fill(&self->runs, self->scan.tasks, 0);
}

static void sorter_deinit(sorter *self) {
  EARL_EACH (r, self->runs) earl_vec_free(&r->items);
  earl_vec_free(&self->runs);
  earl_measure_deinit(&self->key);
  earl_scan_deinit(&self->scan);
}

/* Appends what the scan finds to `sorted`, in order. */
static earl_error *sorter_run(sorter *self, earl_ids *sorted) {
  const earl_job *job = &self->scan.selection->scope.trace->job;
  if (!self->limit) return NULL;
  EARL_EACH (r, self->runs) {
    earl_vec_free(&r->items);
    *r = (run){.items.space = job->space};
  }
  self->sorted = sorted;
  EARL_TRY(earl_scan_run(&self->scan));
  return earl_parallel_for(job, "sorting", 1, merge_runs, self);
}

struct earl_listing {
  earl_selection *selection;
  sorter sorter;
  earl_ids ids;
  int64_t reached;      /* The anchors before this timestamp are done. */
  int64_t width;        /* Of the last slab. */
  uint64_t slab_events; /* About how many events the next should hold. */
};

earl_error *earl_listing_create(const earl_selection *selection, earl_listing **ret) {
  earl_listing *made = malloc(sizeof *made);
  if (!made) return &earl_error_nomem;
  const earl_trace *trace = selection->scope.trace;
  *made = (earl_listing){
      earl_selection_retain(selection), .ids.space = trace->job.space, .reached = -EARL_TICKS_LIMIT,
      .width = 1, .slab_events = FIRST_SLAB_EVENTS + EVENTS_PER_LOCATION * trace->locations.count};
  earl_error *error = sorter_init(&made->sorter, selection);
  if (error) earl_listing_destroy(made);
  else *ret = made;
  return error;
}

void earl_listing_destroy(earl_listing *listing) {
  if (!listing) return;
  sorter_deinit(&listing->sorter);
  earl_vec_free(&listing->ids);
  earl_selection_destroy(listing->selection);
  free(listing);
}

static uint64_t events_before(const earl_trace *trace, int64_t ticks) {
  uint64_t count = 0;
  EARL_EACH (l, trace->locations) count += earl_clock_search(&l->clock, ticks);
  return count;
}

/* Where the next slab ends. Its width doubles and halves until it holds about as many events as
 * it should, which takes few steps since the last slab's is a good guess. */
static int64_t slab_end(earl_listing *self) {
  const earl_selection *s = self->selection;
  const earl_trace *trace = s->scope.trace;
  if (!s->in_step || !self->sorter.scan.tasks) return EARL_TICKS_LIMIT;
  int64_t start = earl_max(earl_max(self->reached, s->from), trace->facts.first_ticks);
  int64_t rest = earl_min(s->to, trace->facts.last_ticks) - start;
  uint64_t done = events_before(trace, start), wanted = self->slab_events;
  while (self->width < rest && events_before(trace, start + self->width) < done + wanted)
    self->width = self->width > rest / 2 ? rest : 2 * self->width;
  if (self->width > rest) self->width = earl_max(rest, 1);
  while (self->width > 1 && events_before(trace, start + self->width) > done + 4 * wanted)
    self->width /= 2;
  return self->width >= rest ? EARL_TICKS_LIMIT : start + self->width;
}

earl_error *earl_listing_next(earl_listing *listing, const earl_id **ids, size_t *count) {
  listing->ids.count = 0;
  if (listing->selection->is_list) {
    *ids = earl_selection_ids(listing->selection, count);
    if (listing->reached == EARL_TICKS_LIMIT) *count = 0;
    listing->reached = EARL_TICKS_LIMIT;
    return NULL;
  }
  while (!listing->ids.count && listing->reached < EARL_TICKS_LIMIT) {
    earl_scan *scan = &listing->sorter.scan;
    scan->from = listing->reached;
    scan->to = slab_end(listing);
    EARL_TRY(sorter_run(&listing->sorter, &listing->ids));
    listing->reached = scan->to;
    if (listing->slab_events < LARGEST_SLAB_EVENTS) listing->slab_events *= 2;
  }
  *ids = listing->ids.at;
  *count = listing->ids.count;
  return NULL;
}

static earl_error *take_first(const earl_selection *selection, size_t limit, earl_ids *taken) {
  EARL_CLEANUP(earl_listing_destroyp) earl_listing *listing = NULL;
  EARL_TRY(earl_listing_create(selection, &listing));
  while (taken->count < limit) {
    const earl_id *ids;
    size_t count;
    listing->sorter.limit = limit - taken->count;
    EARL_TRY(earl_listing_next(listing, &ids, &count));
    if (!count) break;
    if (count > listing->sorter.limit) count = listing->sorter.limit;
    EARL_TRY(earl_vec_reserve(taken, count));
    memcpy(taken->at + taken->count, ids, count * sizeof *ids);
    taken->count += count;
  }
  return NULL;
}

static earl_error *take_sorted(const earl_selection *selection, const char *field, bool descending,
                               size_t limit, earl_ids *taken) {
  EARL_CLEANUP(sorter_deinit) sorter self;
  EARL_TRY(sorter_init(&self, selection));
  EARL_TRY(earl_measure_init(&self.key, selection, field, EARL_MEASURE_KEY));
  self.descending = descending;
  self.limit = limit;
  return sorter_run(&self, taken);
}

earl_error *earl_selection_sort(const earl_selection *selection, const char *field, bool descending,
                                size_t limit, earl_selection **ret) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(earl_selection_empty_like(selection, &made));
  EARL_TRY(field ? take_sorted(selection, field, descending, limit, &made->ids)
                 : take_first(selection, limit, &made->ids));
  *ret = EARL_TAKE(made);
  return NULL;
}
