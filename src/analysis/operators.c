#include "analysis/operators.h"

/* Rows of ones, for sets of locations. */
enum { EVERYONE, FIRST_THREADS, WORKERS, SETS };

typedef struct application application;
typedef earl_error *(*operator_fn)(const application *a, const earl_row *row,
                                   earl_row_builder *into);

struct application {
  operator_fn apply;
  const earl_trace *trace;
  const earl_metric *input;
  const bool *wanted;
  earl_row_builder builders[SETS];
  earl_row sets[SETS];
  EARL_VEC(uint32_t) first_workers; /* By process, and one more: its first run of WORKERS. */
};

static void application_deinit(application *a) {
  for (size_t i = 0; i < SETS; i++) earl_row_builder_deinit(&a->builders[i]);
  earl_vec_free(&a->first_workers);
}

static earl_error *find_sets(application *a) {
  const earl_definitions *defs = &a->trace->defs;
  earl_row_builder *workers = &a->builders[WORKERS];
  EARL_TRY(earl_row_builder_add(&a->builders[EVERYONE], 0, (uint32_t)defs->places.count, 1, 1));
  EARL_EACH (process, defs->processes) {
    workers->first = workers->runs.count; /* No run spans two processes. */
    EARL_TRY(earl_vec_push(&a->first_workers, (uint32_t)workers->first));
    for (uint32_t i = process->first; i < process->first + process->count; i++) {
      const earl_place *place = &defs->places.at[i];
      if (!place->thread) EARL_TRY(earl_row_builder_add(&a->builders[FIRST_THREADS], i, 1, 1, 1));
      else if (place->type != EARL_LOCATION_STREAM && place->type != EARL_LOCATION_METRIC)
        EARL_TRY(earl_row_builder_add(workers, i, 1, 1, 1));
    }
  }
  workers->first = 0;
  for (size_t i = 0; i < SETS; i++) a->sets[i] = earl_row_builder_peek(&a->builders[i]);
  return earl_vec_push(&a->first_workers, (uint32_t)workers->runs.count);
}

/* On a serial call path, only the processes' first threads are compared. */
static earl_error *beyond_mean(const application *a, const earl_row *row, double side,
                               earl_row_builder *into) {
  const bool is_parallel = a->trace->callpaths.at[row->callpath].is_parallel;
  const earl_row *compared = &a->sets[is_parallel ? EVERYONE : FIRST_THREADS];
  earl_cell member = earl_row_first(compared), cell = earl_row_first(row);
  earl_overlap at;
  double sum = 0;
  while (cell.left && earl_cells_next(&member, &cell, &at)) sum += at.left * at.right * at.count;
  const double mean = sum / compared->sum;
  member = earl_row_first(compared);
  for (cell = earl_row_first(row); earl_cells_next(&member, &cell, &at);) {
    const double distance = side * (at.right - mean);
    if (at.left != 0 && distance > 0)
      EARL_TRY(earl_row_builder_add(into, at.location, at.count, at.stride, distance));
  }
  return NULL;
}

static earl_error *above_mean(const application *a, const earl_row *row, earl_row_builder *into) {
  return beyond_mean(a, row, 1, into);
}

static earl_error *below_mean(const application *a, const earl_row *row, earl_row_builder *into) {
  return beyond_mean(a, row, -1, into);
}

static earl_error *to_workers(const application *a, const earl_row *row, earl_row_builder *into) {
  EARL_EACH_CELL (cell, row) {
    const earl_place *place = &a->trace->defs.places.at[cell.location];
    const uint32_t *first = &a->first_workers.at[place->process];
    for (uint32_t i = first[0]; !place->thread && i < first[1]; i++) {
      const earl_run *run = &a->sets[WORKERS].runs[i];
      EARL_TRY(earl_row_builder_add(into, run->location, run->count, run->stride, cell.value));
    }
  }
  return NULL;
}

static operator_fn find_operator(const char *name) {
  static const struct {
    const char *name;
    operator_fn apply;
  } operators[] = {
      {"above_mean", above_mean}, {"below_mean", below_mean}, {"to_workers", to_workers}};
  for (size_t i = 0; i < EARL_COUNT(operators); i++) {
    if (strcmp(name, operators[i].name) == 0) return operators[i].apply;
  }
  return NULL;
}

earl_error *earl_check_operator(const char *name) {
  if (find_operator(name)) return NULL;
  return earl_error_create(EARL_ERR_PATTERN,
                           "no operator is called '%s'; there are above_mean, below_mean and "
                           "to_workers",
                           name);
}

static earl_error *apply_range(void *context, uint32_t first, uint32_t end, earl_row_builder *into,
                               earl_worker *worker) {
  (void)worker;
  const application *a = context;
  const uint32_t end_row = earl_rows_before(&a->input->rows, end);
  for (uint32_t i = earl_rows_before(&a->input->rows, first); i < end_row; i++) {
    const earl_row *row = &a->input->rows.at[i];
    if (!a->wanted[row->callpath]) continue;
    EARL_TRY(a->apply(a, row, into));
    EARL_TRY(earl_row_builder_end(into, row->callpath));
  }
  return NULL;
}

earl_error *earl_apply_operator(const char *name, earl_metric *metric, const earl_metric *input,
                                const bool *wanted) {
  EARL_TRY(earl_check_operator(name));
  EARL_CLEANUP(application_deinit)
  application a = {find_operator(name), metric->result->trace, input, .wanted = wanted};
  EARL_TRY(find_sets(&a));
  return earl_metric_fill(metric, true, apply_range, &a);
}
