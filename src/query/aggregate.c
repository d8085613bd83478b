/* Aggregates of groups, any number of them in one pass. Each is a column of cells by group, and
 * what the user writes is an expression over those columns. */
#include "query/statistics.h"

typedef enum { COUNT, SUM, MEAN, MIN, MAX, VARIANCE, STDDEV, MEDIAN, QUANTILE, DISTINCT } function;

static const struct {
  const char *name;
  earl_measure_use use;
  unsigned needs;
} functions[] = {
    [COUNT] = {"count", EARL_MEASURE_ANY, 0},
    [SUM] = {"sum", EARL_MEASURE_NUMBER, EARL_TALLY_SUM | EARL_TALLY_SPLIT},
    [MEAN] = {"mean", EARL_MEASURE_NUMBER, EARL_TALLY_SUM},
    [MIN] = {"min", EARL_MEASURE_NUMBER, EARL_TALLY_EXTREMES},
    [MAX] = {"max", EARL_MEASURE_NUMBER, EARL_TALLY_EXTREMES},
    [VARIANCE] = {"variance", EARL_MEASURE_NUMBER, EARL_TALLY_SUM | EARL_TALLY_LINE},
    [STDDEV] = {"stddev", EARL_MEASURE_NUMBER, EARL_TALLY_SUM | EARL_TALLY_LINE},
    [MEDIAN] = {"median", EARL_MEASURE_NUMBER, EARL_TALLY_LINE},
    [QUANTILE] = {"quantile", EARL_MEASURE_NUMBER, EARL_TALLY_LINE},
    [DISTINCT] = {"distinct", EARL_MEASURE_KEY, EARL_TALLY_LINE},
};

enum { MOST_AGGREGATES = 256 };

typedef struct {
  function function;
  size_t field; /* Of the tally. */
  double share;
  earl_cell_type type;
  const char *unit;
  earl_cells cells;
} aggregate;

typedef struct {
  earl_tally tally;
  EARL_VEC(aggregate) aggregates;
  earl_table *table;
} summary;

static void summary_deinit(summary *self) {
  earl_table_destroy(self->table);
  EARL_EACH (a, self->aggregates) earl_vec_free(&a->cells);
  earl_vec_free(&self->aggregates);
  earl_tally_deinit(&self->tally);
}

/* Appends an aggregate of a field that is tallied. */
static earl_error *add(summary *self, function f, size_t field, double share) {
  const earl_tallied *tallied = &self->tally.fields.at[field];
  const earl_measure *measure = &tallied->measure;
  aggregate made = {
      f, field, share, EARL_CELL_INTEGER, "count", .cells.space = tallied->line.space};
  if (f != COUNT && f != DISTINCT) {
    made.unit = f == VARIANCE ? "" : earl_measure_unit(measure);
    if (f != SUM || measure->type != EARL_CELL_BOOLEAN)
      made.type = f == SUM || f == MIN || f == MAX ? measure->type : EARL_CELL_NUMBER;
  }
  if (self->aggregates.count < MOST_AGGREGATES) return earl_vec_push(&self->aggregates, made);
  return earl_error_create(EARL_ERR_LIMIT, "one pass takes at most %d aggregates", MOST_AGGREGATES);
}

static earl_error *add_of(summary *self, function f, const char *text, double share) {
  size_t field;
  EARL_TRY(earl_tally_add(&self->tally, text, functions[f].use, functions[f].needs, &field));
  return add(self, f, field, share);
}

/* Sets `*cell` for a group that has values. */
static earl_error *find_statistic(const summary *self, const aggregate *a, const earl_total *total,
                                  earl_sample *sample, int64_t *cell) {
  const earl_measure *measure = &self->tally.fields.at[a->field].measure;
  double raw = (total->real + (double)total->whole) / (double)total->count;
  switch (a->function) {
  case MIN:
    return *cell = earl_cell_rank(a->type, total->least), NULL;
  case MAX:
    return *cell = earl_cell_rank(a->type, total->most), NULL;
  case DISTINCT:
    return earl_sample_distinct(sample, a->cells.space, cell);
  case MEAN:
    break;
  case VARIANCE:
  case STDDEV:
    EARL_TRY(earl_sample_variance(sample, raw, &raw));
    raw = a->function == STDDEV ? sqrt(raw) : earl_measure_scale(measure, raw);
    break;
  default:
    EARL_TRY(earl_sample_quantile(sample, a->share, &raw));
  }
  *cell = earl_number_cell(earl_measure_scale(measure, raw));
  return NULL;
}

static earl_error *summarize(void *context, size_t group, earl_worker *worker) {
  const summary *self = context;
  for (size_t field = 0; field < self->tally.fields.count; field++) {
    const earl_tallied *tallied = &self->tally.fields.at[field];
    const earl_total *total = earl_tally_total(&self->tally, group, field);
    earl_sample sample = {tallied->measure.type,
                          tallied->line.at ? tallied->line.at + total->first : NULL, total->count,
                          worker, 0};
    EARL_EACH (a, self->aggregates) {
      if (a->field != field) continue;
      int64_t *cell = &a->cells.at[group];
      if (a->function == COUNT) *cell = (int64_t)total->count;
      else if (a->function == SUM && a->type != EARL_CELL_NUMBER) *cell = total->whole;
      else if (a->function == SUM)
        *cell = earl_number_cell(
            earl_measure_scale(&tallied->measure, total->real + (double)total->whole));
      else if (!total->count) *cell = a->function == DISTINCT ? 0 : EARL_NIL;
      else EARL_TRY(find_statistic(self, a, total, &sample, cell));
    }
  }
  return NULL;
}

static earl_error *run(summary *self) {
  earl_tally *tally = &self->tally;
  if (!tally->fields.count) EARL_TRY(earl_tally_add(tally, NULL, 0, 0, &(size_t){0}));
  EARL_TRY(earl_tally_run(tally));
  EARL_EACH (a, self->aggregates) {
    EARL_TRY(earl_vec_resize(&a->cells, tally->count));
    for (size_t group = 0; a->function == SUM && group < tally->count; group++)
      if (earl_tally_total(tally, group, a->field)->real != 0) a->type = EARL_CELL_NUMBER;
  }
  EARL_TRY(earl_parallel_each(&tally->grouping->selection->scope.trace->job, "statistics",
                              tally->count, earl_tally_weigh, summarize, self));
  return earl_tally_start_table(tally, &self->table);
}

/* Runs the aggregates, and yields a column for each. */
static earl_error *tabulate(summary *self, const char *const *names, earl_table **ret) {
  EARL_TRY(run(self));
  size_t column = self->table->headings.count;
  EARL_EACH (a, self->aggregates)
    EARL_TRY(
        earl_table_add_column(self->table, (earl_table_column){*names++, a->unit, a->type, NULL}));
  EARL_TRY(earl_tally_add_rows(&self->tally, self->table));
  EARL_EACH (a, self->aggregates) {
    for (size_t row = 0; row < a->cells.count; row++)
      earl_table_row(self->table, row)[column] = a->cells.at[row];
    column++;
  }
  *ret = EARL_TAKE(self->table);
  return NULL;
}

earl_error *earl_grouping_sum(const earl_grouping *grouping, const char *field, earl_table **ret) {
  EARL_CLEANUP(summary_deinit) summary self = {.tally.grouping = grouping};
  const function f = field ? SUM : COUNT;
  EARL_TRY(add_of(&self, f, field, 0));
  return tabulate(&self, &functions[f].name, ret);
}

earl_error *earl_grouping_count(const earl_grouping *grouping, earl_table **ret) {
  return earl_grouping_sum(grouping, NULL, ret);
}

earl_error *earl_grouping_stats(const earl_grouping *grouping, const char *field,
                                earl_table **ret) {
  static const char *const names[] = {"count",    "sum", "min",    "max", "mean",
                                      "variance", "q1",  "median", "q3"};
  static const function plain[] = {COUNT, SUM, MIN, MAX, MEAN, VARIANCE};
  EARL_CLEANUP(summary_deinit) summary self = {.tally.grouping = grouping};
  size_t only;
  EARL_TRY(earl_tally_add(&self.tally, field, EARL_MEASURE_NUMBER,
                          EARL_TALLY_SUM | EARL_TALLY_EXTREMES | EARL_TALLY_LINE, &only));
  for (size_t i = 0; i < EARL_COUNT(plain); i++) EARL_TRY(add(&self, plain[i], only, 0));
  for (int quarter = 1; quarter <= 3; quarter++)
    EARL_TRY(add(&self, QUANTILE, only, quarter / 4.0));
  return tabulate(&self, names, ret);
}

/* Expressions are parsed twice: to learn their aggregates, and again once those have their types,
 * since a sum that overflows becomes a floating-point one. */
typedef struct {
  summary *summary;
  size_t calls; /* So far in this round. */
} reader;

static earl_error *read_share(const summary *self, const char *text, double *ret) {
  static const earl_type memberless = {.name = "a share"};
  const earl_scope scope = self->tally.grouping->selection->scope;
  EARL_CLEANUP(earl_field_destroyp) earl_field *field = NULL;
  earl_error *error = earl_field_create(&memberless, text, &field);
  if (error) return earl_error_wrap(error, "a quantile's share is a number from 0 to 1");
  int64_t cell;
  earl_field_read(field, scope, &(earl_id){0}, 1, &cell);
  *ret = earl_cell_number(scope.trace, field->cell_type, cell);
  if (*ret >= 0 && *ret <= 1) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "a quantile's share lies from 0 to 1, as in quantile(duration, 0.99)");
}

static earl_error *add_call(summary *self, function f, char *const *arguments, size_t count) {
  if (count != (f == QUANTILE ? 2 : 1) && (f != COUNT || count))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' takes %s", functions[f].name,
                             f == QUANTILE ? "a field and a share, as in quantile(duration, 0.99)"
                             : f == COUNT  ? "one field or none"
                                           : "one field");
  const bool is_of_objects = f == COUNT && (!count || !strcmp(arguments[0], "*"));
  double share = 0.5;
  if (f == QUANTILE) EARL_TRY(read_share(self, arguments[1], &share));
  EARL_TRY(add_of(self, f, is_of_objects ? NULL : arguments[0], share));
  aggregate *a = &self->aggregates.at[self->aggregates.count - 1];
  earl_tallied *tallied = &self->tally.fields.at[a->field];
  if (f == COUNT && tallied->measure.type == EARL_CELL_BOOLEAN) { /* It counts where that holds. */
    a->function = SUM;
    tallied->needs |= EARL_TALLY_SUM;
  }
  return NULL;
}

static void read_aggregate(const earl_field *member, earl_scope scope, const earl_id *groups,
                           size_t count, int64_t *cells) {
  (void)scope;
  const aggregate *a = member->data;
  for (size_t i = 0; i < count; i++) cells[i] = a->cells.at[groups[i]];
}

static earl_error *resolve_call(void *context, const char *name, char *const *arguments,
                                size_t count, earl_field **ret) {
  reader *r = context;
  function f = 0;
  while (f < EARL_COUNT(functions) && strcmp(functions[f].name, name) != 0) f++;
  if (f == EARL_COUNT(functions) || ((f == MIN || f == MAX) && count > 1)) return NULL;
  if (r->calls == r->summary->aggregates.count) EARL_TRY(add_call(r->summary, f, arguments, count));
  const aggregate *a = &r->summary->aggregates.at[r->calls++];
  return earl_field_wrap(
      name, &(earl_field){name, "", a->type, .read = read_aggregate, .unit = a->unit, .data = a},
      ret);
}

typedef EARL_VEC(earl_field *) fields;

static void fields_deinit(fields *all) {
  EARL_EACH (field, *all) earl_field_destroy(*field);
  earl_vec_free(all);
}

static earl_error *parse_all(summary *self, const char *const *expressions, fields *ret) {
  reader r = {self, 0};
  for (; *expressions; expressions++) {
    EARL_TRY(earl_vec_push(ret, NULL));
    EARL_TRY(earl_field_compile((earl_namespace){.call = resolve_call, .context = &r},
                                self->tally.grouping->selection->type, *expressions,
                                &ret->at[ret->count - 1]));
  }
  return NULL;
}

static earl_error *fill_column(earl_table *table, size_t column, const earl_field *field) {
  for (size_t first = 0, rows = earl_table_row_count(table); first < rows; first += EARL_BATCH) {
    int64_t cells[EARL_BATCH];
    const size_t count = earl_batch_size(rows - first);
    for (size_t i = 0; i < count; i++) cells[i] = (int64_t)(first + i);
    earl_field_read(field, table->scope, cells, count, cells);
    for (size_t i = 0; i < count; i++) earl_table_row(table, first + i)[column] = cells[i];
  }
  return earl_table_keep_text(table, column, 0);
}

earl_error *earl_grouping_aggregate(const earl_grouping *grouping, const char *const *names,
                                    const char *const *expressions, earl_table **ret) {
  if (!*expressions)
    return earl_error_create(EARL_ERR_ARGUMENT, "name an aggregate, such as count()");
  EARL_CLEANUP(summary_deinit) summary self = {.tally.grouping = grouping};
  EARL_CLEANUP(fields_deinit) fields columns = {0};
  EARL_TRY(parse_all(&self, expressions, &columns));
  fields_deinit(&columns);
  EARL_TRY(run(&self));
  EARL_TRY(parse_all(&self, expressions, &columns));
  EARL_EACH (field, columns) {
    earl_table_column heading = {*names++, earl_field_unit(*field), (*field)->cell_type, NULL};
    if (earl_table_find_column(self.table, heading.name) < self.table->headings.count)
      return earl_error_create(EARL_ERR_ARGUMENT, "two columns are called '%s'", heading.name);
    EARL_TRY(earl_table_add_column(self.table, heading));
  }
  EARL_TRY(earl_tally_add_rows(&self.tally, self.table));
  for (size_t i = 0; i < columns.count; i++)
    EARL_TRY(fill_column(self.table, grouping->key_count + i, columns.at[i]));
  *ret = EARL_TAKE(self.table);
  return NULL;
}
