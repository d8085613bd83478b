/* The parallel pass over a selection. */
#include "query/selection.h"

enum { LIST_SHARE = 1 << 15, BATCHES_PER_POLL = EARL_POLL_STRIDE / EARL_BATCH };

static size_t keep_in_window(const earl_selection *s, earl_id *ids, size_t count) {
  int64_t starts[EARL_BATCH], stops[EARL_BATCH];
  bool has_span = s->timing.start;
  int64_t origin = has_span ? 0 : s->scope.trace->facts.first_ticks;
  earl_field_read(has_span ? s->timing.start : s->timing.time, s->scope, ids, count, starts);
  if (has_span) earl_field_read(s->timing.stop, s->scope, ids, count, stops);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    int64_t start = starts[i] + origin;
    ids[kept] = ids[i];
    kept += starts[i] != EARL_NIL && start < s->to && s->from < s->to &&
            (start >= s->from || (has_span && stops[i] > s->from));
  }
  return kept;
}

static size_t keep_within(const earl_gate *gate, earl_scope scope, earl_id *ids, size_t count) {
  int64_t callpaths[EARL_BATCH];
  earl_field_read(gate->callpath, scope, ids, count, callpaths);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    ids[kept] = ids[i];
    kept += callpaths[i] != EARL_NIL && gate->allowed.at[callpaths[i]];
  }
  return kept;
}

earl_error *earl_selection_sift(const earl_selection *selection, earl_id *ids, size_t *count) {
  for (const earl_gate *gate = selection->gates; gate && *count; gate = gate->next) {
    if (gate->matcher) EARL_TRY(earl_matcher_apply(gate->matcher, ids, count));
    else *count = keep_within(gate, selection->scope, ids, *count);
  }
  if (*count && earl_selection_has_window(selection))
    *count = keep_in_window(selection, ids, *count);
  return NULL;
}

typedef struct {
  const earl_scan *scan;
  earl_worker *worker;
  size_t batches;
  earl_id ids[EARL_BATCH];
} scanner;

/* Hands over those of the scanner's ids that are selected. */
static earl_error *offer(scanner *self, size_t count) {
  if (++self->batches % BATCHES_PER_POLL == 0) EARL_TRY(earl_worker_poll(self->worker, 0));
  EARL_TRY(earl_selection_sift(self->scan->selection, self->ids, &count));
  earl_lot lot = {self->ids, count, 0, self->worker->task, self->worker->index};
  return count ? self->scan->visit(self->scan->context, &lot) : NULL;
}

static earl_error *scan_stream(scanner *self, earl_range range) {
  const earl_selection *s = self->scan->selection;
  earl_cursor cursor = {.range = range};
  size_t count;
  while (range.first < range.end &&
         (count = s->stream.next(&s->stream, s->scope, &cursor, self->ids)))
    EARL_TRY(offer(self, count));
  return NULL;
}

/* Offers the visits that start in the range and are still open before the event `limit`. */
static earl_error *scan_open_visits(scanner *self, earl_range range, uint32_t limit) {
  const earl_trace *trace = self->scan->selection->scope.trace;
  const earl_location *l = &trace->locations.at[range.location];
  EARL_AUTOVEC(uint32_t) stack = {.space = trace->job.space};
  for (uint32_t enter = earl_open_after(l, limit - 1); enter != EARL_NONE && enter >= range.first;
       enter = earl_caller_of(l, enter))
    if (enter < range.end) EARL_TRY(earl_vec_push(&stack, enter));
  while (stack.count) {
    size_t count = 0;
    while (stack.count && count < EARL_BATCH)
      self->ids[count++] = earl_id_make(range.location, stack.at[--stack.count]);
    EARL_TRY(offer(self, count));
  }
  return NULL;
}

static earl_range narrow(const earl_location *l, earl_range range, int64_t from, int64_t to) {
  if (from > earl_ticks(l, range.first)) range.first = earl_clock_search(&l->clock, from);
  if (to <= earl_ticks(l, range.end - 1)) range.end = earl_clock_search(&l->clock, to);
  return range;
}

static earl_error *scan_range(scanner *self, earl_range range) {
  const earl_selection *s = self->scan->selection;
  if (!s->in_step) return scan_stream(self, range);
  const earl_location *l = &s->scope.trace->locations.at[range.location];
  range = narrow(l, range, self->scan->from, earl_min(self->scan->to, s->to));
  if (range.first >= range.end) return NULL;
  earl_range inside = narrow(l, range, s->from, s->to);
  if (inside.first > range.first && s->timing.start)
    EARL_TRY(scan_open_visits(self, range, inside.first));
  return scan_stream(self, inside);
}

static earl_error *scan_share(const earl_scan *scan, size_t task, earl_worker *worker) {
  scanner self = {.scan = scan, .worker = worker};
  earl_share share = scan->shares.at[task];
  for (earl_range range; earl_share_next(scan->selection->scope.trace, &share, &range);)
    EARL_TRY(scan_range(&self, range));
  return NULL;
}

static earl_error *scan_list(const earl_scan *scan, size_t task, earl_worker *worker) {
  const earl_ids *ids = &scan->selection->ids;
  size_t end = task + 1 < scan->tasks ? (task + 1) * LIST_SHARE : ids->count;
  for (size_t first = task * LIST_SHARE; first < end; first += EARL_BATCH) {
    size_t count = (size_t)earl_min(EARL_BATCH, (int64_t)(end - first));
    if (first % EARL_POLL_STRIDE == 0) EARL_TRY(earl_worker_poll(worker, 0));
    EARL_TRY(scan->visit(scan->context,
                         &(earl_lot){ids->at + first, count, first, task, worker->index}));
  }
  return NULL;
}

static earl_error *run_task(void *context, size_t task, earl_worker *worker) {
  const earl_scan *scan = context;
  EARL_TRY(scan->selection->is_list ? scan_list(scan, task, worker)
                                    : scan_share(scan, task, worker));
  return scan->finish ? scan->finish(scan->context, task) : NULL;
}

static bool may_hold_any(const earl_selection *s) {
  for (const earl_gate *gate = s->gates; gate; gate = gate->next)
    if (gate->matcher && !earl_matcher_may_pass(gate->matcher)) return false;
  return s->from < s->to &&
         (!s->stream.may_occur || s->stream.may_occur(&s->stream, s->scope.trace));
}

earl_error *earl_scan_init(earl_scan *scan, const earl_selection *selection, bool whole) {
  *scan = (earl_scan){selection, .from = -EARL_TICKS_LIMIT, .to = EARL_TICKS_LIMIT};
  if (selection->is_list) {
    scan->tasks = whole ? 1 : (selection->ids.count + LIST_SHARE - 1) / LIST_SHARE;
  } else if (may_hold_any(selection)) {
    EARL_TRY(earl_trace_split(selection->scope.trace, whole, &scan->shares));
    scan->tasks = scan->shares.count;
  }
  return NULL;
}

earl_error *earl_scan_run(earl_scan *scan) {
  return earl_parallel_for(&scan->selection->scope.trace->job, "selecting", scan->tasks, run_task,
                           scan);
}

void earl_scan_deinit(earl_scan *scan) { earl_vec_free(&scan->shares); }

static earl_error *count_lot(void *context, const earl_lot *lot) {
  *(atomic_uint_fast64_t *)context += lot->count;
  return NULL;
}

earl_error *earl_selection_count(const earl_selection *selection, uint64_t *ret) {
  EARL_CLEANUP(earl_scan_deinit) earl_scan scan;
  EARL_TRY(earl_scan_init(&scan, selection, false));
  atomic_uint_fast64_t count = 0;
  scan.context = &count;
  scan.visit = count_lot;
  EARL_TRY(earl_scan_run(&scan));
  *ret = count;
  return NULL;
}
