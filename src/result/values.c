/* The values of metrics: a row for each call path that has any. */
#include "base/keys.h"
#include "result/result.h"

enum { CALLPATHS_OF_A_TASK = 2048 };

earl_error *earl_metric_adopt(earl_metric *metric, earl_row_builder *builder) {
  if (!builder->rows.count) return NULL;
  earl_vec_shrink(&builder->runs);
  EARL_TRY(earl_vec_reserve(&metric->runs, 1));
  EARL_TRY(earl_vec_reserve(&metric->rows, builder->rows.count));
  const earl_run *next = builder->runs.at;
  EARL_EACH (row, builder->rows) {
    if (!row->runs) {
      row->runs = next;
      next += row->run_count;
    }
    metric->rows.at[metric->rows.count++] = *row;
  }
  metric->runs.at[metric->runs.count++] = builder->runs;
  earl_vec_free(&builder->rows);
  *builder = earl_row_builder_empty(builder->runs.space);
  earl_space_trim(builder->runs.space);
  return NULL;
}

typedef struct {
  const earl_trace *trace;
  earl_fill_fn fill;
  void *context;
  EARL_VEC(earl_row_builder) builders; /* By task. */
} filler;

static void filler_deinit(filler *f) {
  EARL_EACH (builder, f->builders) earl_row_builder_deinit(builder);
  earl_vec_free(&f->builders);
}

static earl_error *fill_range(void *context, size_t task, earl_worker *worker) {
  const filler *f = context;
  const uint32_t first = (uint32_t)task * CALLPATHS_OF_A_TASK;
  const uint32_t end = earl_min(first + CALLPATHS_OF_A_TASK, (int64_t)f->trace->callpaths.count);
  earl_row_builder own = earl_row_builder_empty(f->trace->job.space);
  earl_error *error = f->fill(f->context, first, end, &own, worker);
  earl_vec_shrink(&own.runs);
  f->builders.at[task] = own;
  return error;
}

earl_error *earl_metric_fill(earl_metric *metric, bool in_parallel, earl_fill_fn fill,
                             void *context) {
  const earl_trace *trace = metric->result->trace;
  EARL_CLEANUP(filler_deinit) filler f = {.trace = trace, .fill = fill, .context = context};
  const size_t tasks = (trace->callpaths.count + CALLPATHS_OF_A_TASK - 1) / CALLPATHS_OF_A_TASK;
  earl_job job = trace->job;
  if (!in_parallel) job.threads = 1;
  EARL_TRY(earl_vec_fill(&f.builders, tasks, 0));
  EARL_TRY(earl_parallel_for(&job, "analysing", tasks, fill_range, &f));
  size_t rows = 0;
  EARL_EACH (builder, f.builders) rows += builder->rows.count;
  if (rows) EARL_TRY(earl_vec_reserve(&metric->rows, rows));
  EARL_EACH (builder, f.builders) EARL_TRY(earl_metric_adopt(metric, builder));
  return NULL;
}

static bool is_counted(const earl_result *result, uint32_t callpath) {
  return callpath != EARL_NONE && !(result->excluded.count && result->excluded.at[callpath]);
}

/* Makes a row of the charges whose indices are the lower halves of `keys`. */
static earl_error *add_charges(earl_row_builder *builder, const earl_charge *charges,
                               const uint64_t *keys, size_t count, earl_keys *order) {
  EARL_TRY(earl_vec_resize(order, count));
  for (size_t i = 0; i < count; i++)
    order->at[i] = (uint64_t)charges[(uint32_t)keys[i]].location << 32 | (uint32_t)keys[i];
  EARL_TRY(earl_keys_sort(order));
  for (size_t i = 0; i < count;) {
    const uint32_t location = order->at[i] >> 32;
    double sum = 0;
    for (; i < count && order->at[i] >> 32 == location; i++)
      sum += charges[(uint32_t)order->at[i]].value;
    EARL_TRY(earl_row_builder_add(builder, location, 1, 1, sum));
  }
  return earl_row_builder_end(builder, keys[0] >> 32);
}

earl_error *earl_metric_charge(earl_result *result, earl_metric *metric, const earl_charge *charges,
                               size_t count) {
  if (!count) return NULL;
  if (count > UINT32_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "'%s' has more than 2^32 values", metric->name);
  earl_space *space = result->trace->job.space;
  EARL_CLEANUP(earl_vec_free) earl_keys keys = {.space = space}, order = {.space = space};
  EARL_CLEANUP(earl_row_builder_deinit) earl_row_builder builder = earl_row_builder_empty(space);
  EARL_TRY(earl_vec_reserve(&keys, count));
  for (size_t i = 0; i < count; i++) {
    if (is_counted(result, charges[i].callpath))
      keys.at[keys.count++] = (uint64_t)charges[i].callpath << 32 | i;
  }
  EARL_TRY(earl_keys_sort(&keys));
  EARL_TRY(earl_vec_reserve(&builder.runs, keys.count));
  for (size_t first = 0, end = 0; first < keys.count; first = end) {
    while (end < keys.count && keys.at[end] >> 32 == keys.at[first] >> 32) end++;
    EARL_TRY(add_charges(&builder, charges, keys.at + first, end - first, &order));
  }
  return earl_metric_adopt(metric, &builder);
}

/* A term's rows that are still to be added. */
typedef struct {
  const earl_row *next, *end;
  double factor;
} addend;

typedef struct {
  EARL_VEC(earl_term) terms; /* Those that have values. */
  const bool *wanted;
} combination;

static earl_error *add_rows(earl_row_builder *into, const earl_row *sum, const earl_row *row,
                            double factor) {
  earl_cell a = earl_row_first(sum), b = earl_row_first(row);
  for (earl_overlap at; earl_cells_next(&a, &b, &at);)
    EARL_TRY(
        earl_row_builder_add(into, at.location, at.count, at.stride, at.left + factor * at.right));
  return NULL;
}

typedef struct {
  earl_row_builder at[2];
} partial_sums;

static void partial_sums_deinit(partial_sums *sums) {
  for (size_t i = 0; i < EARL_COUNT(sums->at); i++) earl_row_builder_deinit(&sums->at[i]);
}

/* Sums the next rows of `present`. A row that nothing is added to is shared. */
static earl_error *combine_row(earl_row_builder *builder, addend *const *present, size_t count,
                               partial_sums *partial) {
  const earl_row *first = present[0]->next;
  const bool starts_whole = present[0]->factor == 1;
  if (count == 1 && starts_whole) return earl_vec_push(&builder->rows, *first);
  earl_row sum = *first;
  for (size_t i = starts_whole; i < count; i++) {
    earl_row_builder *into = i + 1 == count ? builder : &partial->at[i % 2];
    into->runs.count = into->first;
    EARL_TRY(add_rows(into, i ? &sum : NULL, present[i]->next, present[i]->factor));
    if (into != builder) sum = earl_row_builder_peek(into);
  }
  return earl_row_builder_end(builder, first->callpath);
}

static earl_error *combine_range(void *context, uint32_t first, uint32_t end,
                                 earl_row_builder *builder, earl_worker *worker) {
  (void)worker;
  const combination *c = context;
  EARL_CLEANUP(partial_sums_deinit) partial_sums partial = {0};
  EARL_AUTOVEC(addend) addends = {0};
  EARL_AUTOVEC(addend *) present = {0}; /* Those that have a row at the call path. */
  EARL_TRY(earl_vec_reserve(&present, c->terms.count));
  EARL_EACH (term, c->terms) {
    const earl_row *rows = term->metric->rows.at;
    addend made = {rows + earl_rows_before(&term->metric->rows, first),
                   rows + earl_rows_before(&term->metric->rows, end), term->factor};
    if (made.next < made.end) EARL_TRY(earl_vec_push(&addends, made));
  }
  for (;; present.count = 0) {
    uint32_t path = EARL_NONE;
    EARL_EACH (term, addends) {
      if (term->next == term->end || term->next->callpath > path) continue;
      if (term->next->callpath < path) present.count = 0;
      path = term->next->callpath;
      present.at[present.count++] = term;
    }
    if (!present.count) return NULL;
    if (!c->wanted || c->wanted[path])
      EARL_TRY(combine_row(builder, present.at, present.count, &partial));
    EARL_EACH (term, present) (*term)->next++;
  }
}

static bool wants_all(const bool *wanted, const earl_metric *metric) {
  for (size_t i = 0; wanted && i < metric->rows.count; i++) {
    if (!wanted[metric->rows.at[i].callpath]) return false;
  }
  return true;
}

static void combination_deinit(combination *c) { earl_vec_free(&c->terms); }

earl_error *earl_metric_combine(earl_metric *metric, const earl_term *terms, size_t count,
                                const bool *wanted) {
  EARL_CLEANUP(combination_deinit) combination c = {.wanted = wanted};
  size_t rows = 0;
  for (size_t i = 0; i < count; i++) {
    if (terms[i].metric->rows.count) EARL_TRY(earl_vec_push(&c.terms, terms[i]));
    rows += terms[i].metric->rows.count;
  }
  if (!c.terms.count) return NULL;
  const earl_metric *first = c.terms.at[0].metric;
  if (c.terms.count > 1 || c.terms.at[0].factor != 1 || !wants_all(wanted, first))
    return earl_metric_fill(metric, rows > CALLPATHS_OF_A_TASK, combine_range, &c);
  metric->rows.at = first->rows.at; /* Borrowed. */
  metric->rows.count = first->rows.count;
  return NULL;
}

const earl_row *earl_metric_row(const earl_metric *metric, uint32_t callpath) {
  uint32_t row = earl_row_find(&metric->rows, callpath);
  return row == EARL_NONE ? NULL : &metric->rows.at[row];
}

static double row_value(const earl_row *row, uint32_t location) {
  return row && location == EARL_EVERY ? row->sum : earl_row_value(row, location);
}

double earl_metric_value(const earl_metric *metric, uint32_t callpath, uint32_t location) {
  if (callpath != EARL_EVERY)
    return earl_metric_scale(metric, row_value(earl_metric_row(metric, callpath), location));
  double sum = 0;
  EARL_EACH (row, metric->rows) sum += row_value(row, location);
  return earl_metric_scale(metric, sum);
}

void earl_metric_by_location(const earl_metric *metric, uint32_t callpath, double *values) {
  size_t count = metric->result->trace->locations.count;
  for (size_t i = 0; i < count; i++) values[i] = 0;
  if (callpath != EARL_EVERY) earl_row_spread(earl_metric_row(metric, callpath), values);
  else
    EARL_EACH (row, metric->rows) earl_row_spread(row, values);
  for (size_t i = 0; i < count; i++) values[i] = earl_metric_scale(metric, values[i]);
}

void earl_metric_by_callpath(const earl_metric *metric, uint32_t location, double *values) {
  for (size_t i = 0; i < metric->result->trace->callpaths.count; i++) values[i] = 0;
  EARL_EACH (row, metric->rows) {
    values[row->callpath] = earl_metric_scale(metric, row_value(row, location));
  }
}
