/* Exact statistics of each group. The values are lined up by group, and the quartiles are then
 * found by partitioning, in linear time. */
#include "query/grouping.h"

/* The columns after the keys. */
enum { COUNT, SUM, MIN, MAX, MEAN, VARIANCE, FIRST_QUARTILE, COLUMNS = FIRST_QUARTILE + 3 };

enum { GROUPS_PER_TASK = 16 };

typedef struct {
  earl_tally tally;
  EARL_VEC(int64_t) ranks; /* See earl_cell_rank(). */
  earl_table *table;
} summary;

static void summary_deinit(summary *self) {
  earl_table_destroy(self->table);
  earl_vec_free(&self->ranks);
  earl_tally_deinit(&self->tally);
}

static earl_error *line_up(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  summary *self = context;
  earl_partial *partial = &self->tally.partials.at[task];
  for (size_t i = 0; i < partial->values.count; i++)
    self->ranks.at[partial->totals.at[partial->groups.at[i]].first++] =
        earl_cell_rank(self->tally.value.type, partial->values.at[i]);
  earl_vec_free(&partial->values);
  earl_vec_free(&partial->groups);
  return NULL;
}

/* Moves the items below `pivot`, or with `or_equal` those up to it, to the start of a range; and
 * advances `*low` past them. */
static earl_error *partition(int64_t *items, size_t *low, size_t high, int64_t pivot, bool or_equal,
                             earl_worker *worker) {
  size_t split = *low;
  for (size_t i = split; i < high; i++) {
    EARL_POLL_AT(worker, i, high);
    int64_t item = items[i];
    items[i] = items[split];
    items[split] = item;
    split += (item < pivot) | (or_equal & (item == pivot));
  }
  *low = split;
  return NULL;
}

/* Puts the item that belongs at `target` there, with none larger before it or smaller after it. */
static earl_error *settle(int64_t *items, size_t low, size_t high, size_t target,
                          earl_worker *worker) {
  for (uint64_t random = high; high - low > 1;) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    int64_t pivot = items[low + (random >> 16) % (high - low)];
    size_t split = low;
    EARL_TRY(partition(items, &split, high, pivot, false, worker));
    if (target < split) {
      high = split;
      continue;
    }
    if (split == low) EARL_TRY(partition(items, &split, high, pivot, true, worker));
    if (target < split) break;
    low = split;
  }
  return NULL;
}

static double raw_of(const summary *self, int64_t rank) {
  earl_cell_type type = self->tally.value.type;
  return earl_cell_raw(type, earl_cell_rank(type, rank));
}

static int64_t number_cell(const summary *self, double raw) {
  return earl_number_cell(earl_measure_scale(&self->tally.value, raw));
}

static earl_error *find_moments(const summary *self, const earl_total *total, int64_t *cells,
                                earl_worker *worker) {
  const int64_t *ranks = self->ranks.at + total->first;
  double count = (double)total->count, mean = (total->real + (double)total->whole) / count;
  double squares = 0;
  int64_t least = ranks[0], most = ranks[0];
  for (size_t i = 0; i < total->count; i++) {
    EARL_POLL_AT(worker, i, total->count);
    double deviation = raw_of(self, ranks[i]) - mean;
    squares += deviation * deviation;
    least = earl_min(least, ranks[i]);
    most = earl_max(most, ranks[i]);
  }
  const earl_measure *value = &self->tally.value;
  cells[MIN] = earl_cell_rank(value->type, least);
  cells[MAX] = earl_cell_rank(value->type, most);
  cells[MEAN] = number_cell(self, mean);
  cells[VARIANCE] =
      number_cell(self, earl_measure_scale(value, count > 1 ? squares / (count - 1) : 0));
  return NULL;
}

static earl_error *find_quartiles(const summary *self, const earl_total *total, int64_t *cells,
                                  earl_worker *worker) {
  int64_t *ranks = self->ranks.at + total->first;
  size_t count = total->count;
  for (size_t quarter = 1, low = 0; quarter <= 3; quarter++) {
    size_t place = (count - 1) * quarter / 4, rest = (count - 1) * quarter % 4;
    EARL_TRY(settle(ranks, low, count, place, worker));
    double value = raw_of(self, ranks[place]);
    if (rest) {
      EARL_TRY(settle(ranks, place + 1, count, place + 1, worker));
      double next = raw_of(self, ranks[place + 1]);
      if (next != value) value += (next - value) * (double)rest / 4;
    }
    cells[FIRST_QUARTILE + quarter - 1] = number_cell(self, value);
    low = place;
  }
  return NULL;
}

static earl_error *summarize(void *context, size_t task, earl_worker *worker) {
  const summary *self = context;
  size_t key_count = self->tally.grouping->key_count;
  size_t end =
      (size_t)earl_min((int64_t)(task + 1) * GROUPS_PER_TASK, (int64_t)self->tally.groups.count);
  for (size_t row = task * GROUPS_PER_TASK; row < end; row++) {
    const earl_total *total = &self->tally.groups.at[row].total;
    int64_t *cells = earl_table_row(self->table, row) + key_count;
    cells[COUNT] = (int64_t)total->count;
    cells[SUM] = earl_tally_sum_cell(&self->tally, self->table, key_count + SUM, total);
    for (size_t column = MIN; column < COLUMNS; column++) cells[column] = EARL_NIL;
    if (!total->count) continue;
    EARL_TRY(find_moments(self, total, cells, worker));
    EARL_TRY(find_quartiles(self, total, cells, worker));
  }
  return NULL;
}

static earl_error *add_columns(summary *self) {
  static const char *const names[COLUMNS] = {[MIN] = "min", "max",    "mean", "variance",
                                             "q1",          "median", "q3"};
  const earl_measure *value = &self->tally.value;
  EARL_TRY(earl_tally_start_table(&self->tally, &self->table));
  EARL_TRY(earl_table_add_column(self->table, earl_count_heading("count")));
  EARL_TRY(earl_tally_add_sum_column(&self->tally, self->table));
  for (size_t i = MIN; i < COLUMNS; i++)
    EARL_TRY(earl_table_add_column(
        self->table, (earl_heading){names[i], i == VARIANCE ? "" : earl_measure_unit(value),
                                    i <= MAX ? value->type : EARL_CELL_NUMBER, NULL}));
  return earl_tally_add_rows(&self->tally, self->table);
}

earl_error *earl_grouping_stats(const earl_grouping *grouping, const char *field,
                                earl_table **ret) {
  const earl_job *job = &grouping->selection->scope.trace->job;
  EARL_CLEANUP(summary_deinit) summary self = {.ranks.space = job->space};
  EARL_TRY(earl_tally_run(&self.tally, grouping, field, EARL_TALLY_VALUES));
  size_t values = 0;
  EARL_EACH (group, self.tally.groups) values += group->total.count;
  EARL_TRY(earl_vec_resize(&self.ranks, values));
  EARL_TRY(earl_parallel_for(job, "grouping", self.tally.partials.count, line_up, &self));
  EARL_TRY(add_columns(&self));
  size_t tasks = (self.tally.groups.count + GROUPS_PER_TASK - 1) / GROUPS_PER_TASK;
  EARL_TRY(earl_parallel_for(job, "statistics", tasks, summarize, &self));
  *ret = EARL_TAKE(self.table);
  return NULL;
}
