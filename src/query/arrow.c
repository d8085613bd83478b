/* Arrow streams. That of a selection reads each batch on demand; the others are made whole at once,
 * so that they need nothing of their source. */
#include "query/arrow_column.h"
#include "query/measure.h"
#include "query/table.h"

#include <errno.h>

enum { BATCH_ROWS = 1 << 18, TASK_ROWS = 1 << 13 };

typedef struct {
  EARL_VEC(earl_arrow_column) columns;
  earl_error *error; /* The first failure, which ends the stream. */

  /* Either batches that are ready, */
  EARL_VEC(struct ArrowArray) batches;
  size_t taken;

  /* or a selection to read them from. */
  earl_selection *selection;
  EARL_VEC(earl_measure) measures;
  earl_listing *listing; /* NULL until the dictionaries are made. */
  const earl_id *ids;    /* Those that are listed, and not yet in a batch. */
  size_t id_count;
} stream;

static void stream_destroy(stream *self) {
  if (!self) return;
  EARL_EACH (column, self->columns) earl_arrow_column_deinit(column);
  EARL_EACH (batch, self->batches) earl_arrow_array_release(batch);
  EARL_EACH (measure, self->measures) earl_measure_deinit(measure);
  earl_vec_free(&self->columns);
  earl_vec_free(&self->batches);
  earl_vec_free(&self->measures);
  earl_listing_destroy(self->listing);
  earl_selection_destroy(self->selection);
  earl_error_destroy(self->error);
  free(self);
}

static earl_error *add_column(stream *self, earl_scope scope, earl_table_column heading) {
  EARL_TRY(earl_vec_reserve(&self->columns, 1));
  return earl_arrow_column_init(&self->columns.at[self->columns.count++], scope, heading.name,
                                heading.unit, heading.type, heading.target);
}

static earl_error *note_cell(earl_map *seen, int64_t cell) {
  bool is_new = cell != EARL_NIL && earl_map_get(seen, (uint64_t)cell, 0) == EARL_NONE;
  return is_new ? earl_map_put(seen, (uint64_t)cell, 0, 0) : NULL;
}

/* A selection's dictionaries take a pass of their own: pyarrow cannot group by a column whose
 * dictionary changes between batches. */

typedef struct {
  earl_scan scan;
  const earl_measure *measure;
  EARL_VEC(earl_map) seen; /* By worker. */
} survey;

static void survey_deinit(survey *self) {
  EARL_EACH (seen, self->seen) earl_map_free(seen);
  earl_vec_free(&self->seen);
  earl_scan_deinit(&self->scan);
}

static earl_error *survey_lot(void *context, const earl_lot *lot) {
  survey *self = context;
  int64_t cells[EARL_BATCH];
  earl_measure_read(self->measure, lot->ids, lot->count, cells);
  for (size_t i = 0; i < lot->count; i++)
    EARL_TRY(note_cell(&self->seen.at[lot->worker], cells[i]));
  return NULL;
}

static earl_error *make_dictionary(const earl_selection *selection, const earl_measure *measure,
                                   earl_arrow_column *column) {
  EARL_CLEANUP(survey_deinit) survey self = {.measure = measure};
  EARL_TRY(earl_vec_fill(&self.seen, selection->scope.trace->job.threads, 0));
  EARL_TRY(earl_scan_init(&self.scan, selection, false));
  self.scan.context = &self;
  self.scan.visit = survey_lot;
  EARL_TRY(earl_scan_run(&self.scan));
  EARL_EACH (seen, self.seen) {
    EARL_EACH (slot, seen->slots)
      if (slot->used) EARL_TRY(note_cell(&column->indices, (int64_t)slot->a));
  }
  return earl_arrow_column_seal(column, selection->scope);
}

static earl_error *start_listing(stream *self) {
  for (size_t i = 0; i < self->columns.count; i++) {
    if (earl_arrow_column_is_text(&self->columns.at[i]))
      EARL_TRY(make_dictionary(self->selection, &self->measures.at[i], &self->columns.at[i]));
  }
  return earl_listing_create(self->selection, &self->listing);
}

typedef struct {
  const stream *stream;
  struct ArrowArray *batch;
} filling;

static earl_error *fill_rows(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  const filling *job = context;
  const stream *self = job->stream;
  size_t end = (size_t)earl_min(job->batch->length, (int64_t)(task + 1) * TASK_ROWS);
  for (size_t first = task * TASK_ROWS; first < end; first += EARL_BATCH) {
    size_t count = (size_t)earl_min(EARL_BATCH, (int64_t)(end - first));
    for (size_t i = 0; i < self->columns.count; i++) {
      int64_t cells[EARL_BATCH];
      earl_measure_read(&self->measures.at[i], self->ids + first, count, cells);
      earl_arrow_fill(&self->columns.at[i], self->selection->scope, cells, count, first,
                      job->batch->children[i]);
    }
  }
  return NULL;
}

static earl_error *read_batch(stream *self, struct ArrowArray *ret) {
  if (!self->listing) EARL_TRY(start_listing(self));
  if (!self->id_count) EARL_TRY(earl_listing_next(self->listing, &self->ids, &self->id_count));
  if (!self->id_count) return NULL;
  size_t rows = (size_t)earl_min(BATCH_ROWS, (int64_t)self->id_count);
  EARL_TRY(earl_arrow_batch_create(self->columns.at, self->columns.count, rows, ret));
  earl_error *error =
      earl_parallel_for(&self->selection->scope.trace->job, "listing",
                        (rows + TASK_ROWS - 1) / TASK_ROWS, fill_rows, &(filling){self, ret});
  if (error) return earl_arrow_array_release(ret), error;
  earl_arrow_batch_finish(ret);
  self->ids += rows;
  self->id_count -= rows;
  return NULL;
}

/* Arrow's callbacks */

static int error_number(const earl_error *error) {
  if (!error) return 0;
  earl_error_code code = earl_error_get_code(error);
  return code == EARL_ERR_NOMEM ? ENOMEM : code == EARL_ERR_CANCELLED ? EINTR : EIO;
}

static int get_schema(struct ArrowArrayStream *exported, struct ArrowSchema *ret) {
  stream *self = exported->private_data;
  if (!self->error)
    self->error = earl_arrow_schema_create(self->columns.at, self->columns.count, ret);
  return error_number(self->error);
}

static int get_next(struct ArrowArrayStream *exported, struct ArrowArray *ret) {
  stream *self = exported->private_data;
  *ret = (struct ArrowArray){0};
  if (self->error) return error_number(self->error);
  if (self->selection) self->error = read_batch(self, ret);
  else if (self->taken < self->batches.count) {
    *ret = self->batches.at[self->taken];
    self->batches.at[self->taken++].release = NULL;
  }
  return error_number(self->error);
}

static const char *get_last_error(struct ArrowArrayStream *exported) {
  const stream *self = exported->private_data;
  return self->error ? earl_error_message(self->error) : NULL;
}

static void release(struct ArrowArrayStream *exported) {
  stream_destroy(exported->private_data);
  exported->release = NULL;
}

/* Exports a stream, or destroys it if setting it up has failed with `error`. */
static earl_error *hand_over(stream *self, earl_error *error, struct ArrowArrayStream *ret) {
  if (!error && !self->columns.count)
    error = earl_error_create(EARL_ERR_ARGUMENT, "rows need at least one column");
  if (error) stream_destroy(self);
  else *ret = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, self};
  return error;
}

static earl_error *follow(stream *self, const earl_selection *selection,
                          const char *const *fields) {
  self->selection = earl_selection_retain(selection);
  for (; *fields; fields++) {
    EARL_TRY(earl_vec_reserve(&self->measures, 1));
    earl_measure *measure = &self->measures.at[self->measures.count++];
    EARL_TRY(earl_measure_init(measure, selection, *fields, EARL_MEASURE_ANY));
    EARL_TRY(add_column(self, selection->scope,
                        (earl_table_column){*fields, earl_measure_unit(measure), measure->type,
                                            earl_field_target(measure->field)}));
  }
  return NULL;
}

earl_error *earl_selection_to_arrow(const earl_selection *selection, const char *const *fields,
                                    struct ArrowArrayStream *ret) {
  stream *self = calloc(1, sizeof *self);
  return self ? hand_over(self, follow(self, selection, fields), ret) : &earl_error_nomem;
}

/* Rows that are in memory */

typedef struct {
  earl_scope scope;
  size_t count;
  int64_t (*cell)(const void *source, const stream *self, size_t row, size_t column);
  const void *source;
} rows;

static earl_error *copy_batch(stream *self, const rows *all, size_t start, size_t length) {
  EARL_TRY(earl_vec_reserve(&self->batches, 1));
  struct ArrowArray *batch = &self->batches.at[self->batches.count];
  EARL_TRY(earl_arrow_batch_create(self->columns.at, self->columns.count, length, batch));
  self->batches.count++;
  for (size_t first = 0; first < length; first += EARL_BATCH) {
    size_t count = (size_t)earl_min(EARL_BATCH, (int64_t)(length - first));
    for (size_t c = 0; c < self->columns.count; c++) {
      int64_t cells[EARL_BATCH];
      for (size_t i = 0; i < count; i++)
        cells[i] = all->cell(all->source, self, start + first + i, c);
      earl_arrow_fill(&self->columns.at[c], all->scope, cells, count, first, batch->children[c]);
    }
  }
  earl_arrow_batch_finish(batch);
  return NULL;
}

static earl_error *copy_rows(stream *self, const rows *all) {
  for (size_t c = 0; c < self->columns.count; c++) {
    earl_arrow_column *column = &self->columns.at[c];
    if (!earl_arrow_column_is_text(column)) continue;
    for (size_t row = 0; row < all->count; row++)
      EARL_TRY(note_cell(&column->indices, all->cell(all->source, self, row, c)));
    EARL_TRY(earl_arrow_column_seal(column, all->scope));
  }
  for (size_t start = 0; start < all->count; start += BATCH_ROWS)
    EARL_TRY(
        copy_batch(self, all, start, (size_t)earl_min(BATCH_ROWS, (int64_t)(all->count - start))));
  return NULL;
}

static int64_t table_cell(const void *table, const stream *self, size_t row, size_t column) {
  (void)self;
  return earl_table_row(table, row)[column];
}

static earl_error *copy_table(stream *self, const earl_table *table) {
  EARL_EACH (heading, table->headings) EARL_TRY(add_column(self, table->scope, *heading));
  return copy_rows(self, &(rows){table->scope, earl_table_row_count(table), table_cell, table});
}

earl_error *earl_table_to_arrow(const earl_table *table, struct ArrowArrayStream *ret) {
  stream *self = calloc(1, sizeof *self);
  return self ? hand_over(self, copy_table(self, table), ret) : &earl_error_nomem;
}

static int64_t value_cell(const void *values, const stream *self, size_t row, size_t column) {
  const earl_value *value = (const earl_value *)values + row * self->columns.count + column;
  bool is_widened = value->cell != EARL_NIL && value->type != self->columns.at[column].type;
  return is_widened ? earl_number_cell((double)value->cell) : value->cell;
}

/* Sets the type of a heading to that of every `stride`-th value. */
static earl_error *infer_type(const earl_value *values, size_t stride, size_t count,
                              earl_table_column *heading) {
  const unsigned integer = 1U << EARL_CELL_INTEGER, number = 1U << EARL_CELL_NUMBER;
  unsigned types = 0;
  for (size_t i = 0; i < count; i++)
    if (values[i * stride].cell != EARL_NIL) types |= 1U << values[i * stride].type;
  if (!types) heading->type = *heading->unit ? EARL_CELL_NUMBER : EARL_CELL_STRING;
  else if (types == integer) heading->type = EARL_CELL_INTEGER;
  else if (types == number || types == (integer | number)) heading->type = EARL_CELL_NUMBER;
  else if (types == 1U << EARL_CELL_BOOLEAN) heading->type = EARL_CELL_BOOLEAN;
  else if (types == 1U << EARL_CELL_STRING) heading->type = EARL_CELL_STRING;
  else
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the column '%s' must hold only numbers, only text or only booleans",
                             heading->name);
  return NULL;
}

static earl_error *copy_values(stream *self, const char *const *names, const char *const *units,
                               const earl_value *values, size_t row_count) {
  size_t columns = 0;
  while (names[columns]) columns++;
  for (size_t i = 0; i < columns; i++) {
    earl_table_column heading = {.name = names[i], .unit = units[i]};
    EARL_TRY(infer_type(row_count ? values + i : NULL, columns, row_count, &heading));
    EARL_TRY(add_column(self, (earl_scope){0}, heading));
  }
  return copy_rows(self, &(rows){{0}, row_count, value_cell, values});
}

earl_error *earl_values_to_arrow(const char *const *names, const char *const *units,
                                 const earl_value *values, size_t row_count,
                                 struct ArrowArrayStream *ret) {
  stream *self = calloc(1, sizeof *self);
  if (!self) return &earl_error_nomem;
  return hand_over(self, copy_values(self, names, units, values, row_count), ret);
}
