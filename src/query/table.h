/* Building tables: add the columns, and then the cells row by row. */
#pragma once

#include "query/texts.h"
#include "store/trace.h"

#include <earl/table.h>

static inline earl_table_column earl_count_heading(const char *name) {
  return (earl_table_column){name, "count", EARL_CELL_INTEGER, NULL};
}

struct earl_table {
  earl_scope scope; /* It is retained. */
  EARL_VEC(earl_table_column) headings;
  EARL_VEC(int64_t) cells;
  earl_texts texts; /* Its names and units, and the text that does not last as long as the scope. */
};

EARL_NODISCARD earl_error *earl_table_create(earl_scope scope, earl_table **ret);

/** Adds a column, with copies of its name and unit. */
EARL_NODISCARD earl_error *earl_table_add_column(earl_table *table, earl_table_column heading);

/** Sets the number of rows. New cells are uninitialised. */
EARL_NODISCARD static inline earl_error *earl_table_resize(earl_table *table, size_t rows) {
  return earl_vec_resize(&table->cells, rows * table->headings.count);
}

static inline int64_t *earl_table_row(const earl_table *table, size_t row) {
  return table->cells.at + row * table->headings.count;
}

/** The first column of that name, or else the number of columns. */
static inline size_t earl_table_find_column(const earl_table *table, const char *name) {
  size_t column = 0;
  while (column < table->headings.count && strcmp(table->headings.at[column].name, name) != 0)
    column++;
  return column;
}

/** Makes the text in a column, from the row `first` on, the table's own. */
EARL_NODISCARD earl_error *earl_table_keep_text(earl_table *table, size_t column, size_t first);

/** Makes a copy that has its own text. */
EARL_NODISCARD earl_error *earl_table_copy(const earl_table *table, earl_table **ret);

static inline void earl_table_destroyp(earl_table **table) { earl_table_destroy(*table); }
