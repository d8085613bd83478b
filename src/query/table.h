/* Building tables: add the columns, and then the cells row by row. */
#pragma once

#include "store/trace.h"

#include <earl/table.h>

typedef struct {
  const char *name;
  const char *unit; /* It must last as long as the scope. */
  earl_cell_type type;
  const earl_type *target;
} earl_heading;

static inline earl_heading earl_count_heading(const char *name) {
  return (earl_heading){name, "count", EARL_CELL_INTEGER, NULL};
}

struct earl_table {
  earl_scope scope; /* It is retained. */
  EARL_VEC(earl_heading) headings;
  EARL_VEC(int64_t) cells;
};

EARL_NODISCARD earl_error *earl_table_create(earl_scope scope, earl_table **ret);

/** Adds a column, with a copy of its name. */
EARL_NODISCARD earl_error *earl_table_add_column(earl_table *table, earl_heading heading);

/** Sets the number of rows. New cells are uninitialised. */
EARL_NODISCARD static inline earl_error *earl_table_resize(earl_table *table, size_t rows) {
  return earl_vec_resize(&table->cells, rows * table->headings.count);
}

static inline int64_t *earl_table_row(const earl_table *table, size_t row) {
  return table->cells.at + row * table->headings.count;
}

static inline void earl_table_destroyp(earl_table **table) { earl_table_destroy(*table); }
