/* Joins and pivots. Both number the distinct keys of rows, on copies whose text is in one pool, so
 * that equal keys are equal cells. */
#include "base/suggest.h"
#include "query/grouping.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ADDED = 1 << 24 }; /* Rows of a join, and empty cells of a pivot. */

typedef EARL_VEC(size_t) places;
typedef EARL_VEC(uint32_t) numbers;

static earl_error *find_column(const earl_table *table, const char *name, size_t *ret) {
  if ((*ret = earl_table_find_column(table, name)) < table->headings.count) return NULL;
  earl_suggestion suggestion = {.typed = name};
  EARL_EACH (heading, table->headings) earl_suggestion_offer(&suggestion, heading->name);
  return earl_error_create(EARL_ERR_ARGUMENT, "the table has no column '%s'" EARL_SUGGESTION_FORMAT,
                           name, EARL_SUGGESTION(suggestion));
}

static earl_error *find_columns(const earl_table *table, const char *const *names, places *ret) {
  for (size_t column; *names; names++) {
    EARL_TRY(find_column(table, *names, &column));
    EARL_TRY(earl_vec_push(ret, column));
  }
  return NULL;
}

static earl_error *to_labels(earl_table *table, size_t column) {
  earl_table_column *heading = &table->headings.at[column];
  if (!heading->target) return NULL;
  heading->type = heading->target == &earl_type_event ? EARL_CELL_INTEGER : EARL_CELL_STRING;
  for (size_t row = 0; row < earl_table_row_count(table); row++) {
    int64_t *cell = &earl_table_row(table, row)[column];
    if (*cell == EARL_NIL) continue;
    char buffer[EARL_DESCRIPTION_SIZE];
    earl_value label;
    EARL_TRY(earl_object_label(table->scope, heading->target, *cell, buffer, &label));
    *cell = label.cell;
    if (heading->type == EARL_CELL_STRING) EARL_TRY(earl_texts_keep(&table->texts, cell));
  }
  heading->target = NULL;
  return NULL;
}

static void to_numbers(earl_table *table, size_t column) {
  for (size_t row = 0; row < earl_table_row_count(table); row++)
    earl_table_row(table, row)[column] =
        earl_cell_tidy(EARL_CELL_NUMBER, earl_number_cell(earl_table_number(table, row, column)));
  table->headings.at[column].type = EARL_CELL_NUMBER;
}

/* Frees a column of its trace. */
static earl_error *detach(earl_table *table, size_t column) {
  if (table->headings.at[column].type == EARL_CELL_SECONDS) to_numbers(table, column);
  return to_labels(table, column);
}

static bool is_empty(const earl_table *table, size_t column) {
  for (size_t row = 0; row < earl_table_row_count(table); row++)
    if (earl_table_row(table, row)[column] != EARL_NIL) return false;
  return true;
}

static bool needs_trace(const earl_table *table) {
  EARL_EACH (heading, table->headings) {
    if (heading->target || heading->type == EARL_CELL_SECONDS) return true;
  }
  return false;
}

/* Numbers keys from 0, as they first occur. */
typedef struct {
  earl_map steps; /* From a cell, and the number for the cells before, to a number. */
  uint32_t count;
} numbering;

static void numbering_deinit(numbering *self) { earl_map_free(&self->steps); }

static earl_error *number_rows(numbering *self, const earl_table *table, const places *keys,
                               numbers *ret) {
  ret->space = self->steps.slots.space = self->count ? self->steps.slots.space : table->cells.space;
  EARL_TRY(earl_vec_fill(ret, earl_table_row_count(table), 0));
  if (!keys->count && ret->count) self->count = 1;
  for (size_t row = 0; row < ret->count; row++) {
    if (row % EARL_POLL_STRIDE == 0) earl_space_trim(ret->space);
    for (size_t k = 0; k < keys->count; k++) {
      const uint64_t prefix = (uint64_t)k << 32 | ret->at[row];
      const uint64_t cell = (uint64_t)earl_table_row(table, row)[keys->at[k]];
      if ((ret->at[row] = earl_map_get(&self->steps, prefix, cell)) != EARL_NONE) continue;
      if (self->steps.count >= EARL_NONE) return earl_error_create(EARL_ERR_LIMIT, "too many keys");
      ret->at[row] = k + 1 == keys->count ? self->count++ : (uint32_t)self->steps.count;
      EARL_TRY(earl_map_put(&self->steps, prefix, cell, ret->at[row]));
    }
  }
  return NULL;
}

enum { LEFT, RIGHT, SIDES };

typedef struct {
  earl_table *tables[SIDES], *made;
  places keys[SIDES];
  places extra; /* The right table's columns that are no keys. */
  numbering numbering;
  numbers numbers[SIDES];
  places starts, rows; /* The right table's rows, by the number of their key. */
} joiner;

static void joiner_deinit(joiner *self) {
  numbering_deinit(&self->numbering);
  earl_vec_free(&self->extra);
  earl_vec_free(&self->starts);
  earl_vec_free(&self->rows);
  for (size_t side = 0; side < SIDES; side++) {
    earl_vec_free(&self->keys[side]);
    earl_vec_free(&self->numbers[side]);
  }
  for (size_t side = 0; side < SIDES; side++) earl_table_destroy(self->tables[side]);
  earl_table_destroy(self->made);
}

/* Gives a key one type on both sides. */
static earl_error *unify(joiner *self, size_t key, bool is_foreign) {
  earl_table **tables = self->tables;
  const size_t columns[SIDES] = {self->keys[LEFT].at[key], self->keys[RIGHT].at[key]};
  earl_table_column *a = &tables[LEFT]->headings.at[columns[LEFT]];
  earl_table_column *b = &tables[RIGHT]->headings.at[columns[RIGHT]];
  const bool by_label = is_foreign || a->target != b->target || a->target == &earl_type_region;
  for (size_t side = 0; by_label && side < SIDES; side++)
    EARL_TRY(detach(tables[side], columns[side]));
  if (is_empty(tables[LEFT], columns[LEFT])) a->type = b->type;
  else if (is_empty(tables[RIGHT], columns[RIGHT])) b->type = a->type;
  if (a->type != b->type && (a->type == EARL_CELL_STRING || b->type == EARL_CELL_STRING))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' holds text in only one table", a->name);
  const bool differ = a->type != b->type;
  for (size_t side = 0; differ && side < SIDES; side++) to_numbers(tables[side], columns[side]);
  for (size_t row = 0; b->type == EARL_CELL_STRING && row < earl_table_row_count(tables[RIGHT]);
       row++)
    EARL_TRY(
        earl_texts_keep(&tables[LEFT]->texts, &earl_table_row(tables[RIGHT], row)[columns[RIGHT]]));
  return NULL;
}

static earl_error *add_extra_column(joiner *self, size_t column, const char *suffix) {
  earl_table_column heading = self->tables[RIGHT]->headings.at[column];
  char *name;
  const bool is_taken =
      earl_table_find_column(self->made, heading.name) < self->made->headings.count;
  if (asprintf(&name, "%s%s", heading.name, is_taken ? suffix : "") < 0) return &earl_error_nomem;
  EARL_AUTOFREE char *own = name;
  heading.name = own;
  if (earl_table_find_column(self->made, name) < self->made->headings.count)
    return earl_error_create(EARL_ERR_ARGUMENT, "two columns are called '%s'; give another suffix",
                             name);
  EARL_TRY(earl_table_add_column(self->made, heading));
  return earl_vec_push(&self->extra, column);
}

static earl_error *lay_columns(joiner *self, const char *suffix) {
  earl_table *left = self->tables[LEFT], *right = self->tables[RIGHT];
  const bool is_foreign = needs_trace(left) && needs_trace(right) &&
                          (left->scope.trace != right->scope.trace ||
                           (right->scope.result && right->scope.result != left->scope.result));
  const earl_scope scope = needs_trace(left) || !needs_trace(right) ? left->scope : right->scope;
  for (size_t k = 0; k < self->keys[LEFT].count; k++) EARL_TRY(unify(self, k, is_foreign));
  EARL_TRY(earl_table_create(scope, &self->made));
  EARL_EACH (heading, left->headings) EARL_TRY(earl_table_add_column(self->made, *heading));
  for (size_t column = 0; column < right->headings.count; column++) {
    bool is_key = false;
    EARL_EACH (key, self->keys[RIGHT]) is_key |= *key == column;
    if (!is_key && is_foreign) EARL_TRY(detach(right, column));
    if (!is_key) EARL_TRY(add_extra_column(self, column, suffix));
  }
  return NULL;
}

static earl_error *index_right(joiner *self) {
  const numbers *of_row = &self->numbers[RIGHT];
  self->starts.space = self->rows.space = of_row->space;
  EARL_TRY(earl_vec_fill(&self->starts, (size_t)self->numbering.count + 2, 0));
  EARL_TRY(earl_vec_resize(&self->rows, of_row->count));
  size_t *starts = self->starts.at;
  EARL_EACH (number, *of_row) starts[*number + 2]++;
  for (size_t i = 2; i < self->starts.count; i++) starts[i] += starts[i - 1];
  for (size_t row = 0; row < of_row->count; row++)
    self->rows.at[starts[of_row->at[row] + 1]++] = row;
  size_t pairs = 0;
  EARL_EACH (number, self->numbers[LEFT]) pairs += starts[*number + 1] - starts[*number];
  if (pairs <= self->numbers[LEFT].count + of_row->count + MOST_ADDED) return NULL;
  return earl_error_create(EARL_ERR_LIMIT, "the keys repeat so often that the join has %zu rows",
                           pairs);
}

/* Either row may be NULL. */
static earl_error *add_pair(joiner *self, const int64_t *left, const int64_t *right) {
  const size_t width = self->tables[LEFT]->headings.count;
  EARL_TRY(earl_vec_reserve(&self->made->cells, self->made->headings.count));
  int64_t *row = self->made->cells.at + self->made->cells.count;
  self->made->cells.count += self->made->headings.count;
  for (size_t c = 0; c < width; c++) row[c] = left ? left[c] : EARL_NIL;
  for (size_t k = 0; !left && right && k < self->keys[LEFT].count; k++)
    row[self->keys[LEFT].at[k]] = right[self->keys[RIGHT].at[k]];
  for (size_t c = 0; c < self->extra.count; c++)
    row[width + c] = right ? right[self->extra.at[c]] : EARL_NIL;
  return NULL;
}

earl_error *earl_table_join(const earl_table *left, const earl_table *right,
                            const char *const *keys, earl_join how, const char *suffix,
                            earl_table **ret) {
  if (!*keys || (unsigned)how > EARL_JOIN_FULL)
    return earl_error_create(EARL_ERR_ARGUMENT, "a join needs a key, and a known way");
  EARL_CLEANUP(joiner_deinit) joiner self = {0};
  for (size_t side = 0; side < SIDES; side++) {
    EARL_TRY(earl_table_copy(side == LEFT ? left : right, &self.tables[side]));
    EARL_TRY(find_columns(self.tables[side], keys, &self.keys[side]));
  }
  EARL_TRY(lay_columns(&self, suffix));
  EARL_TRY(number_rows(&self.numbering, self.tables[LEFT], &self.keys[LEFT], &self.numbers[LEFT]));
  const uint32_t on_left = self.numbering.count;
  EARL_TRY(
      number_rows(&self.numbering, self.tables[RIGHT], &self.keys[RIGHT], &self.numbers[RIGHT]));
  EARL_TRY(index_right(&self));
  for (size_t row = 0; row < self.numbers[LEFT].count; row++) {
    const size_t *start = &self.starts.at[self.numbers[LEFT].at[row]];
    const int64_t *cells = earl_table_row(self.tables[LEFT], row);
    for (size_t i = start[0]; i < start[1]; i++)
      EARL_TRY(add_pair(&self, cells, earl_table_row(self.tables[RIGHT], self.rows.at[i])));
    if (start[0] == start[1] && how != EARL_JOIN_INNER) EARL_TRY(add_pair(&self, cells, NULL));
  }
  for (size_t row = 0; how == EARL_JOIN_FULL && row < self.numbers[RIGHT].count; row++) {
    if (self.numbers[RIGHT].at[row] >= on_left)
      EARL_TRY(add_pair(&self, NULL, earl_table_row(self.tables[RIGHT], row)));
  }
  for (size_t c = 0; c < self.made->headings.count; c++)
    EARL_TRY(earl_table_keep_text(self.made, c, 0));
  *ret = EARL_TAKE(self.made);
  return NULL;
}

/* Pivots. */

typedef struct {
  earl_table *table, *made;
  places keys, across; /* `across` is one column. */
  size_t value;
  numbering row_numbering, column_numbering;
  numbers rows, columns; /* By row of the table. */
  places examples;       /* A row of the table for each new column, in their order. */
} pivoter;

static void pivoter_deinit(pivoter *self) {
  numbering_deinit(&self->row_numbering);
  numbering_deinit(&self->column_numbering);
  earl_vec_free(&self->keys);
  earl_vec_free(&self->across);
  earl_vec_free(&self->rows);
  earl_vec_free(&self->columns);
  earl_vec_free(&self->examples);
  earl_table_destroy(self->table);
  earl_table_destroy(self->made);
}

static int by_heading(const void *a, const void *b, void *context) {
  const pivoter *self = context;
  const size_t column = self->across.at[0];
  return earl_cell_order(self->table->headings.at[column].type,
                         earl_table_cell(self->table, *(const size_t *)a, column),
                         earl_table_cell(self->table, *(const size_t *)b, column));
}

static earl_error *add_spread_column(pivoter *self, size_t example) {
  const size_t column = self->across.at[0];
  const earl_table_column *across = &self->table->headings.at[column];
  earl_value label = {across->type, NULL, earl_table_cell(self->table, example, column)};
  char text[EARL_DESCRIPTION_SIZE];
  if (across->target && label.cell != EARL_NIL)
    EARL_TRY(earl_object_label(self->table->scope, across->target, label.cell, text, &label));
  earl_table_column heading = self->table->headings.at[self->value];
  heading.name = text;
  if (label.cell == EARL_NIL) heading.name = "nil";
  else if (label.type == EARL_CELL_STRING) heading.name = earl_cell_string(label.cell);
  else if (label.type == EARL_CELL_BOOLEAN) heading.name = label.cell ? "true" : "false";
  else if (label.type == EARL_CELL_INTEGER) snprintf(text, sizeof text, "%" PRId64, label.cell);
  else snprintf(text, sizeof text, "%.12g", earl_table_number(self->table, example, column));
  if (earl_lexicon_find(&self->made->texts.copies, 0, heading.name) != EARL_NONE &&
      earl_table_find_column(self->made, heading.name) < self->made->headings.count)
    return earl_error_create(EARL_ERR_ARGUMENT, "two columns would be called '%s'", heading.name);
  return earl_table_add_column(self->made, heading);
}

/* Adds the columns, and says where each number of `columns` goes. */
static earl_error *spread_columns(pivoter *self, places *ret) {
  EARL_EACH (key, self->keys)
    EARL_TRY(earl_table_add_column(self->made, self->table->headings.at[*key]));
  for (size_t row = 0; row < self->columns.count; row++)
    if (self->columns.at[row] == self->examples.count)
      EARL_TRY(earl_vec_push(&self->examples, row));
  if (self->examples.count)
    qsort_r(self->examples.at, self->examples.count, sizeof(size_t), by_heading, self);
  EARL_TRY(earl_vec_resize(ret, self->examples.count));
  EARL_EACH (example, self->examples) {
    ret->at[self->columns.at[*example]] = self->made->headings.count;
    EARL_TRY(add_spread_column(self, *example));
  }
  return NULL;
}

static earl_error *spread_cells(pivoter *self, const places *targets) {
  EARL_AUTOVEC(bool) is_filled = {.space = self->made->cells.space};
  EARL_TRY(earl_table_resize(self->made, self->row_numbering.count));
  EARL_TRY(earl_vec_fill(&is_filled, self->made->cells.count, false));
  EARL_EACH (cell, self->made->cells) *cell = EARL_NIL;
  for (size_t row = 0; row < self->rows.count; row++) {
    const int64_t *from = earl_table_row(self->table, row);
    int64_t *to = earl_table_row(self->made, self->rows.at[row]);
    int64_t *cell = &to[targets->at[self->columns.at[row]]];
    if (is_filled.at[cell - self->made->cells.at])
      return earl_error_create(
          EARL_ERR_ARGUMENT, "row %zu falls into the same cell as an earlier one; aggregate first",
          row + 1);
    is_filled.at[cell - self->made->cells.at] = true;
    *cell = from[self->value];
    for (size_t k = 0; k < self->keys.count; k++) to[k] = from[self->keys.at[k]];
  }
  for (size_t c = 0; c < self->made->headings.count; c++)
    EARL_TRY(earl_table_keep_text(self->made, c, 0));
  return NULL;
}

earl_error *earl_table_pivot(const earl_table *table, const char *const *keys, const char *across,
                             const char *value, earl_table **ret) {
  EARL_CLEANUP(pivoter_deinit) pivoter self = {0};
  EARL_TRY(earl_table_copy(table, &self.table));
  EARL_TRY(find_columns(table, keys, &self.keys));
  EARL_TRY(find_columns(table, (const char *[]){across, NULL}, &self.across));
  EARL_TRY(find_column(table, value, &self.value));
  for (size_t c = 0; c < table->headings.count; c++)
    if (table->headings.at[c].target == &earl_type_region) EARL_TRY(to_labels(self.table, c));
  EARL_TRY(number_rows(&self.row_numbering, self.table, &self.keys, &self.rows));
  EARL_TRY(number_rows(&self.column_numbering, self.table, &self.across, &self.columns));
  if ((size_t)self.row_numbering.count * self.column_numbering.count > self.rows.count + MOST_ADDED)
    return earl_error_create(EARL_ERR_LIMIT,
                             "a pivot of %" PRIu32 " rows and %" PRIu32 " columns is too large",
                             self.row_numbering.count, self.column_numbering.count);
  EARL_TRY(earl_table_create(table->scope, &self.made));
  EARL_CLEANUP(earl_vec_free) places targets = {0};
  EARL_TRY(spread_columns(&self, &targets));
  EARL_TRY(spread_cells(&self, &targets));
  *ret = EARL_TAKE(self.made);
  return NULL;
}
