/* The values of metrics: a sparse row of cells for each call path. */
#include "result/result.h"

/* Sums values by location, for one call path at a time. */
typedef struct {
  EARL_VEC(double) sums; /* By location; all 0 between rows. */
  EARL_VEC(bool) touched;
  EARL_VEC(uint32_t) locations; /* Those that are touched. */
} row_builder;

static void release(row_builder *row) {
  earl_vec_free(&row->sums);
  earl_vec_free(&row->touched);
  earl_vec_free(&row->locations);
}

static earl_error *prepare(row_builder *row, const earl_trace *trace) {
  if (row->locations.at) return NULL;
  EARL_TRY(earl_vec_fill(&row->sums, trace->locations.count, 0));
  EARL_TRY(earl_vec_fill(&row->touched, trace->locations.count, 0));
  return earl_vec_reserve(&row->locations, trace->locations.count);
}

static inline void add(row_builder *row, uint32_t location, double value) {
  if (!row->touched.at[location]) row->locations.at[row->locations.count++] = location;
  row->touched.at[location] = true;
  row->sums.at[location] += value;
}

static int by_number(const void *a, const void *b) {
  return EARL_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Appends what was added as the metric's row, unless it is all zeros. */
static earl_error *finish(row_builder *row, earl_result *result, earl_metric *metric,
                          uint32_t callpath) {
  if (row->locations.count > row->touched.count / 16) { /* A scan is quicker than sorting. */
    row->locations.count = 0;
    for (uint32_t i = 0; i < row->touched.count; i++) {
      if (row->touched.at[i]) row->locations.at[row->locations.count++] = i;
    }
  } else {
    earl_vec_sort(&row->locations, by_number);
  }
  EARL_TRY(earl_vec_reserve(&result->cells, row->locations.count));
  earl_row made = {.callpath = callpath, .first = result->cells.count};
  EARL_EACH (location, row->locations) {
    double value = row->sums.at[*location];
    row->sums.at[*location] = 0;
    row->touched.at[*location] = false;
    if (value == 0) continue;
    result->cells.at[made.first + made.count++] = (earl_cell){value, *location, 0};
    made.sum += value;
  }
  row->locations.count = 0;
  result->cells.count += made.count;
  if (made.count > 256) earl_space_trim(result->cells.space);
  return made.count ? earl_vec_push(&metric->rows, made) : NULL;
}

static bool is_counted(const earl_result *result, uint32_t callpath) {
  return callpath != EARL_NONE && !(result->excluded.count && result->excluded.at[callpath]);
}

earl_error *earl_metric_charge(earl_result *result, earl_metric *metric, const earl_charge *charges,
                               size_t count) {
  if (!count) return NULL;
  const earl_trace *trace = result->trace;
  EARL_AUTOVEC(size_t) ends = {0}; /* By call path, in `order`. */
  EARL_AUTOVEC(const earl_charge *) order = {.space = trace->job.space};
  EARL_CLEANUP(release) row_builder row = {0};
  EARL_TRY(prepare(&row, trace));
  EARL_TRY(earl_vec_fill(&ends, trace->callpaths.count + 1, 0));
  EARL_TRY(earl_vec_resize(&order, count));
  for (size_t i = 0; i < count; i++) {
    if (is_counted(result, charges[i].callpath)) ends.at[charges[i].callpath + 1]++;
  }
  for (size_t path = 1; path < ends.count; path++) ends.at[path] += ends.at[path - 1];
  for (size_t i = 0; i < count; i++) {
    if (is_counted(result, charges[i].callpath))
      order.at[ends.at[charges[i].callpath]++] = &charges[i];
  }
  size_t next = 0;
  for (uint32_t path = 0; path < trace->callpaths.count; path++) {
    if (next == ends.at[path]) continue;
    for (; next < ends.at[path]; next++) add(&row, order.at[next]->location, order.at[next]->value);
    EARL_TRY(finish(&row, result, metric, path));
  }
  return NULL;
}

/* The lowest call path at which a term has a row that is not used up, or EARL_NONE. */
static uint32_t next_callpath(const earl_term *terms, const size_t *used, size_t count) {
  uint32_t lowest = EARL_NONE;
  for (size_t i = 0; i < count; i++) {
    const earl_metric *metric = terms[i].metric;
    if (used[i] < metric->rows.count && metric->rows.at[used[i]].callpath < lowest)
      lowest = metric->rows.at[used[i]].callpath;
  }
  return lowest;
}

earl_error *earl_metric_combine(earl_result *result, earl_metric *metric, const earl_term *terms,
                                size_t count, const bool *wanted) {
  EARL_CLEANUP(release) row_builder row = {0};
  EARL_AUTOVEC(size_t) used = {0};
  EARL_AUTOVEC(size_t) present = {0}; /* The terms that have a row at the call path. */
  EARL_TRY(earl_vec_fill(&used, count, 0));
  EARL_TRY(earl_vec_reserve(&present, count));
  for (uint32_t path; (path = next_callpath(terms, used.at, count)) != EARL_NONE;) {
    present.count = 0;
    for (size_t i = 0; i < count; i++) {
      const earl_metric *term = terms[i].metric;
      if (used.at[i] == term->rows.count || term->rows.at[used.at[i]].callpath != path) continue;
      present.at[present.count++] = i;
      used.at[i]++;
    }
    if (wanted && !wanted[path]) continue;
    bool is_shared = present.count == 1 && terms[present.at[0]].factor == 1;
    if (!is_shared) EARL_TRY(prepare(&row, result->trace));
    EARL_EACH (i, present) {
      const earl_row *source = &terms[*i].metric->rows.at[used.at[*i] - 1];
      const earl_cell *cells = earl_row_cells(result, source);
      if (is_shared) EARL_TRY(earl_vec_push(&metric->rows, *source));
      for (uint32_t n = 0; !is_shared && n < source->count; n++)
        add(&row, cells[n].location, terms[*i].factor * cells[n].value);
    }
    if (!is_shared) EARL_TRY(finish(&row, result, metric, path));
  }
  return NULL;
}

const earl_row *earl_metric_row(const earl_metric *metric, uint32_t callpath) {
  uint32_t row = earl_row_find(&metric->rows, callpath);
  return row == EARL_NONE ? NULL : &metric->rows.at[row];
}

static int by_location(const void *location, const void *cell) {
  return EARL_ORDER(*(const uint32_t *)location, ((const earl_cell *)cell)->location);
}

static double row_value(const earl_metric *metric, const earl_row *row, uint32_t location) {
  if (!row || location == EARL_EVERY) return row ? row->sum : 0;
  const earl_cell *cell = bsearch(&location, earl_row_cells(metric->result, row), row->count,
                                  sizeof *cell, by_location);
  return cell ? cell->value : 0;
}

double earl_metric_value(const earl_metric *metric, uint32_t callpath, uint32_t location) {
  if (callpath != EARL_EVERY)
    return earl_metric_scale(metric,
                             row_value(metric, earl_metric_row(metric, callpath), location));
  double sum = 0;
  EARL_EACH (row, metric->rows) sum += row_value(metric, row, location);
  return earl_metric_scale(metric, sum);
}

void earl_row_spread(const earl_result *result, const earl_row *row, double *values) {
  for (uint32_t i = 0; row && i < row->count; i++)
    values[earl_row_cells(result, row)[i].location] += earl_row_cells(result, row)[i].value;
}

void earl_metric_by_location(const earl_metric *metric, uint32_t callpath, double *values) {
  const earl_result *result = metric->result;
  size_t count = result->trace->locations.count;
  for (size_t i = 0; i < count; i++) values[i] = 0;
  if (callpath != EARL_EVERY) earl_row_spread(result, earl_metric_row(metric, callpath), values);
  else
    EARL_EACH (row, metric->rows) earl_row_spread(result, row, values);
  for (size_t i = 0; i < count; i++) values[i] = earl_metric_scale(metric, values[i]);
}

void earl_metric_by_callpath(const earl_metric *metric, uint32_t location, double *values) {
  for (size_t i = 0; i < metric->result->trace->callpaths.count; i++) values[i] = 0;
  EARL_EACH (row, metric->rows) {
    values[row->callpath] = earl_metric_scale(metric, row_value(metric, row, location));
  }
}
