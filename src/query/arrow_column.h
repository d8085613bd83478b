/* One column in Arrow's layout: its schema, its dictionary, and its array in each batch. */
#pragma once

#include "base/map.h"

#include <earl/arrow.h>

/** All zeros is a column that earl_arrow_column_deinit() accepts. */
typedef struct {
  char *name, *unit;
  earl_cell_type type;
  const earl_type *target;
  earl_field *position; /* For events, which stand as their positions. */

  earl_map indices; /* Of each distinct cell in the dictionary. */
  struct earl_arrow_dictionary *dictionary;
} earl_arrow_column;

/** Copies the name and the unit. Only times and objects need `scope`, here and below. */
EARL_NODISCARD earl_error *earl_arrow_column_init(earl_arrow_column *column, earl_scope scope,
                                                  const char *name, const char *unit,
                                                  earl_cell_type type, const earl_type *target);

void earl_arrow_column_deinit(earl_arrow_column *column);

static inline bool earl_arrow_column_is_text(const earl_arrow_column *column) {
  return column->type == EARL_CELL_STRING || (column->target && !column->position);
}

/** Makes the dictionary of a column of text, once `indices` has a key (cell, 0) for each cell. */
EARL_NODISCARD earl_error *earl_arrow_column_seal(earl_arrow_column *column, earl_scope scope);

/** Describes a batch of these columns. */
EARL_NODISCARD earl_error *earl_arrow_schema_create(const earl_arrow_column *columns, size_t count,
                                                    struct ArrowSchema *ret);

/** Allocates a batch. Its cells are then set with earl_arrow_fill(). */
EARL_NODISCARD earl_error *earl_arrow_batch_create(const earl_arrow_column *columns, size_t count,
                                                   size_t rows, struct ArrowArray *ret);

/** Stores `count` cells, which it may change, from the row `first` on. That is a multiple of 8, so
 *  that threads can fill parts of one array. */
void earl_arrow_fill(const earl_arrow_column *column, earl_scope scope, int64_t *cells,
                     size_t count, size_t first, struct ArrowArray *array);

/** Counts the nulls of a batch that is filled. */
void earl_arrow_batch_finish(struct ArrowArray *batch);

static inline void earl_arrow_array_release(struct ArrowArray *array) {
  if (array->release) array->release(array);
}
