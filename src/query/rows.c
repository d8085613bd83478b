/* Tables of the user's own, and tables as selections, so that every query applies to them. */
#include "query/measure.h"
#include "query/table.h"

static earl_error *fill(earl_scope scope, const earl_table_column *columns, size_t column_count,
                        const int64_t *cells, size_t row_count, earl_table **ret) {
  EARL_CLEANUP(earl_table_destroyp) earl_table *made = NULL;
  EARL_TRY(earl_table_create(scope, &made));
  for (size_t c = 0; c < column_count; c++) EARL_TRY(earl_table_add_column(made, columns[c]));
  EARL_TRY(earl_table_resize(made, row_count));
  for (size_t i = 0; column_count && i < made->cells.count; i++)
    made->cells.at[i] = earl_cell_tidy(columns[i % column_count].type, cells[i]);
  for (size_t c = 0; c < column_count; c++) EARL_TRY(earl_table_keep_text(made, c, 0));
  *ret = EARL_TAKE(made);
  return NULL;
}

earl_error *earl_table_copy(const earl_table *table, earl_table **ret) {
  return fill(table->scope, table->headings.at, table->headings.count, table->cells.at,
              earl_table_row_count(table), ret);
}

static earl_error *check_column(earl_scope scope, const earl_table_column *column,
                                const int64_t *cells, size_t stride, size_t row_count) {
  const bool is_object = column->type == EARL_CELL_OBJECT;
  if (column->type < EARL_CELL_BOOLEAN || column->type > EARL_CELL_OBJECT ||
      is_object != (column->target != NULL))
    return earl_error_create(EARL_ERR_ARGUMENT, "the column '%s' has no proper type", column->name);
  if (!scope.trace && (is_object || column->type == EARL_CELL_SECONDS))
    return earl_error_create(EARL_ERR_ARGUMENT, "the column '%s' needs a trace", column->name);
  for (size_t row = 0; is_object && row < row_count; row++) {
    if (cells[row * stride] != EARL_NIL &&
        !earl_type_has(column->target, scope, cells[row * stride]))
      return earl_error_create(EARL_ERR_ARGUMENT, "'%s' in row %zu is no %s of this trace",
                               column->name, row + 1, column->target->name);
  }
  return NULL;
}

earl_error *earl_table_make(earl_scope scope, const earl_table_column *columns, size_t column_count,
                            const int64_t *cells, size_t row_count, earl_table **ret) {
  if (!column_count) return earl_error_create(EARL_ERR_ARGUMENT, "a table needs a column");
  EARL_CLEANUP(earl_lexicon_free) earl_lexicon names = {0};
  for (size_t c = 0; c < column_count; c++) {
    if (earl_lexicon_find(&names, 0, columns[c].name) != EARL_NONE)
      return earl_error_create(EARL_ERR_ARGUMENT, "two columns are called '%s'", columns[c].name);
    EARL_TRY(earl_lexicon_add(&names, 0, columns[c].name));
    EARL_TRY(
        check_column(scope, &columns[c], row_count ? cells + c : NULL, column_count, row_count));
  }
  EARL_CLEANUP(earl_trace_closep) earl_trace *empty = NULL;
  if (!scope.trace) EARL_TRY(earl_trace_create(&(earl_job){.threads = earl_cpu_count()}, &empty));
  return fill(empty ? (earl_scope){empty, NULL} : scope, columns, column_count, cells, row_count,
              ret);
}

earl_scope earl_table_scope(const earl_table *table) { return table->scope; }

/* Only its own selection knows which rows exist. */
static bool has_row(earl_scope scope, earl_id id) { return (void)scope, (void)id, false; }

static const earl_type row_type = {"row", "One row of a table.", .has = has_row, .summary = "row"};

/* Past the last column, it reads the row's number. */
static void read_column(const earl_field *member, earl_scope scope, const earl_id *rows,
                        size_t count, int64_t *cells) {
  (void)scope;
  const earl_table *table = member->data;
  for (size_t i = 0; i < count; i++) {
    const bool is_cell = rows[i] != EARL_NIL && member->column < table->headings.count;
    cells[i] = is_cell ? earl_table_row(table, (size_t)rows[i])[member->column] : rows[i];
  }
}

static void destroy_table(void *table) { earl_table_destroy(table); }

earl_error *earl_selection_create_rows(const earl_table *table, earl_selection **ret) {
  static char number[] = "(row)";
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(earl_selection_create_list(table->scope, &row_type, NULL, 0, &made));
  EARL_TRY(earl_vec_resize(&made->ids, earl_table_row_count(table)));
  for (size_t row = 0; row < made->ids.count; row++) made->ids.at[row] = (earl_id)row;
  earl_table *copy;
  EARL_TRY(earl_table_copy(table, &copy));
  earl_field member = {.cell_type = EARL_CELL_INTEGER,
                       .read = read_column,
                       .column = (unsigned)copy->headings.count,
                       .data = copy};
  EARL_TRY(earl_columns_add(
      &made->columns,
      (earl_added_column){.owner = &row_type, number, NULL, member, destroy_table}));
  EARL_EACH (heading, copy->headings) {
    if (!*heading->name) continue;
    member.cell_type = heading->type;
    member.target = heading->target;
    member.unit = heading->unit;
    member.column = (unsigned)(heading - copy->headings.at);
    EARL_TRY(earl_columns_add(
        &made->columns,
        (earl_added_column){.owner = &row_type, (char *)heading->name, NULL, member, NULL}));
  }
  *ret = EARL_TAKE(made);
  return NULL;
}
