/* Tables, and selections as tables. */
#include "query/table.h"

#include "query/measure.h"
#include "result/result.h"

#include <math.h>

earl_error *earl_table_create(earl_scope scope, earl_table **ret) {
  earl_table *made = malloc(sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = (earl_table){earl_scope_retain(scope), .cells.space = scope.trace->job.space};
  *ret = made;
  return NULL;
}

void earl_table_destroy(earl_table *table) {
  if (!table) return;
  earl_texts_free(&table->texts);
  earl_vec_free(&table->headings);
  earl_vec_free(&table->cells);
  earl_scope_release(table->scope);
  free(table);
}

earl_error *earl_table_add_column(earl_table *table, earl_table_column heading) {
  int64_t name = earl_string_cell(heading.name), unit = earl_string_cell(heading.unit);
  EARL_TRY(earl_texts_keep(&table->texts, &name));
  EARL_TRY(earl_texts_keep(&table->texts, &unit));
  heading.name = earl_cell_string(name);
  heading.unit = heading.unit ? earl_cell_string(unit) : "";
  return earl_vec_push(&table->headings, heading);
}

earl_error *earl_table_keep_text(earl_table *table, size_t column, size_t first) {
  if (table->headings.at[column].type != EARL_CELL_STRING) return NULL;
  for (size_t row = first, rows = earl_table_row_count(table); row < rows; row++)
    EARL_TRY(earl_texts_keep(&table->texts, &earl_table_row(table, row)[column]));
  return NULL;
}

size_t earl_table_row_count(const earl_table *table) {
  return table->headings.count ? table->cells.count / table->headings.count : 0;
}

const char *earl_table_column_name(const earl_table *table, size_t column) {
  return column < table->headings.count ? table->headings.at[column].name : NULL;
}

earl_cell_type earl_table_cell_type(const earl_table *table, size_t column) {
  return table->headings.at[column].type;
}

const earl_type *earl_table_target(const earl_table *table, size_t column) {
  return table->headings.at[column].target;
}

const char *earl_table_unit(const earl_table *table, size_t column) {
  return table->headings.at[column].unit;
}

int64_t earl_table_cell(const earl_table *table, size_t row, size_t column) {
  if (column >= table->headings.count || row >= earl_table_row_count(table)) return EARL_NIL;
  return earl_table_row(table, row)[column];
}

double earl_table_number(const earl_table *table, size_t row, size_t column) {
  int64_t cell = earl_table_cell(table, row, column);
  if (cell == EARL_NIL) return NAN;
  return earl_cell_number(table->scope.trace, earl_table_cell_type(table, column), cell);
}

/* Fills a table with the objects of a selection. With a sheet, it is emptied after each batch. */
typedef struct {
  earl_table *table;
  EARL_VEC(earl_measure) measures;
  earl_sheet *sheet;
  const earl_id *ids;
  size_t count;
} tabulator;

static void tabulator_deinit(tabulator *self) {
  EARL_EACH (measure, self->measures) earl_measure_deinit(measure);
  earl_vec_free(&self->measures);
  earl_table_destroy(self->table);
}

static earl_error *add_field(tabulator *self, const earl_selection *selection, const char *path) {
  EARL_TRY(earl_vec_reserve(&self->measures, 1));
  earl_measure *measure = &self->measures.at[self->measures.count++];
  EARL_TRY(earl_measure_init(measure, selection, path, EARL_MEASURE_ANY));
  return earl_table_add_column(self->table,
                               (earl_table_column){path, earl_measure_unit(measure), measure->type,
                                                   earl_field_target(measure->field)});
}

static earl_error *add_rows(tabulator *self, const earl_id *ids, size_t count) {
  earl_table *table = self->table;
  size_t first = earl_table_row_count(table), columns = self->measures.count;
  EARL_TRY(earl_vec_reserve(&table->cells, count * columns));
  table->cells.count += count * columns;
  for (size_t column = 0; column < columns; column++) {
    int64_t cells[EARL_BATCH];
    earl_measure_read(&self->measures.at[column], ids, count, cells);
    for (size_t i = 0; i < count; i++) earl_table_row(table, first + i)[column] = cells[i];
    if (earl_field_owns_text(self->measures.at[column].field))
      EARL_TRY(earl_table_keep_text(table, column, first));
  }
  if (!self->sheet) return NULL;
  EARL_TRY(earl_sheet_put_table(self->sheet, table));
  table->cells.count = 0;
  return NULL;
}

static earl_error *add_listed(void *context, size_t task, earl_worker *worker) {
  (void)task;
  tabulator *self = context;
  for (size_t first = 0; first < self->count; first += EARL_BATCH) {
    EARL_TRY(earl_worker_poll(worker, (double)first / (double)self->count));
    EARL_TRY(add_rows(self, self->ids + first,
                      (size_t)earl_min(EARL_BATCH, (int64_t)(self->count - first))));
  }
  return NULL;
}

static earl_error *tabulate(tabulator *self, const earl_selection *selection,
                            const char *const *fields) {
  if (!*fields) return earl_error_create(EARL_ERR_ARGUMENT, "a table needs at least one field");
  EARL_TRY(earl_table_create(selection->scope, &self->table));
  for (; *fields; fields++) EARL_TRY(add_field(self, selection, *fields));
  EARL_CLEANUP(earl_listing_destroyp) earl_listing *listing = NULL;
  EARL_TRY(earl_listing_create(selection, &listing));
  for (;;) {
    EARL_TRY(earl_listing_next(listing, &self->ids, &self->count));
    if (!self->count) return NULL;
    EARL_TRY(earl_parallel_for(&selection->scope.trace->job, "listing", 1, add_listed, self));
  }
}

earl_error *earl_selection_table(const earl_selection *selection, const char *const *fields,
                                 earl_table **ret) {
  EARL_CLEANUP(tabulator_deinit) tabulator self = {0};
  EARL_TRY(tabulate(&self, selection, fields));
  *ret = EARL_TAKE(self.table);
  return NULL;
}

earl_error *earl_selection_write(const earl_selection *selection, const char *const *fields,
                                 earl_sheet *sheet) {
  EARL_CLEANUP(tabulator_deinit) tabulator self = {.sheet = sheet};
  return tabulate(&self, selection, fields);
}
