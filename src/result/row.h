/* A metric's values at one call path. Evenly spaced locations with one value are stored as one run,
 * so "all workers of a process" or "every rank but one" take no more room than a single value. */
#pragma once

#include "base/vec.h"

/** `count` locations, `stride` apart from `location` on, that have one value other than 0. Times
 *  are in ticks, which a double sums exactly. */
typedef struct {
  double value;
  uint32_t location;
  uint16_t count, stride;
} earl_run;

typedef EARL_VEC(earl_run) earl_runs;

/** It has at least one run. Each starts after the last location of the one before. Metrics share
 *  runs. */
typedef struct {
  uint32_t callpath, run_count;
  const earl_run *runs;
  double sum;
} earl_row;

/** A location's value, and in EARL_EACH_CELL its place in the row. */
typedef struct {
  double value;
  uint32_t location;
  uint32_t left; /* The locations of the run from this one on; 0 past the row's end. */
  const earl_run *run, *end;
} earl_cell;

static inline earl_cell earl_cell_at(const earl_run *run, const earl_run *end) {
  static const earl_run none = {0};
  if (run == end) return (earl_cell){.location = EARL_NONE, .run = &none};
  return (earl_cell){run->value, run->location, run->count, run, end};
}

/** Moves on by up to `cell->left` locations. */
static inline void earl_cell_skip(earl_cell *cell, uint32_t count) {
  cell->location += count * cell->run->stride;
  if (!(cell->left -= count)) *cell = earl_cell_at(cell->run + 1, cell->end);
}

/** Accepts NULL as an empty row. */
static inline earl_cell earl_row_first(const earl_row *row) {
  return row ? earl_cell_at(row->runs, row->runs + row->run_count) : earl_cell_at(NULL, NULL);
}

/** Loops over the values of a row, which may be NULL, by location. */
#define EARL_EACH_CELL(cell, row)                                                                  \
  for (earl_cell cell = earl_row_first(row); (cell).left; earl_cell_skip(&(cell), 1))

/** The number of locations that have a value. */
uint32_t earl_row_count(const earl_row *row);

/** The cell with the largest value; the first among equals. */
earl_cell earl_row_largest(const earl_row *row);

/** The value at a location. Accepts NULL. */
double earl_row_value(const earl_row *row, uint32_t location);

/** Adds the cells of `row`, which may be NULL, to `values`, by location. */
void earl_row_spread(const earl_row *row, double *values);

/** Evenly spaced locations at which two rows each have one value, which may be 0. */
typedef struct {
  uint32_t location, count, stride;
  double left, right;
} earl_overlap;

/** Takes the next such locations off the fronts of two rows; false once both are used up. */
static inline bool earl_cells_next(earl_cell *a, earl_cell *b, earl_overlap *ret) {
  if (a->location == b->location) {
    if (!a->left) return false;
    const uint32_t count = a->run->stride == b->run->stride ? earl_min(a->left, b->left) : 1;
    *ret = (earl_overlap){a->location, count, a->run->stride, a->value, b->value};
    earl_cell_skip(a, count);
    earl_cell_skip(b, count);
    return true;
  }
  const bool is_left = a->location < b->location;
  earl_cell *first = is_left ? a : b;
  const uint32_t gap = (is_left ? b : a)->location - first->location, stride = first->run->stride;
  const uint32_t count = (first->left - 1) * stride < gap ? first->left : (gap - 1) / stride + 1;
  *ret = (earl_overlap){first->location, count, stride, is_left ? a->value : 0,
                        is_left ? 0 : b->value};
  earl_cell_skip(first, count);
  return true;
}

/** Makes rows, by rising call path. */
typedef struct {
  EARL_VEC(earl_row) rows; /* Those with runs of their own have no pointer yet. */
  earl_runs runs;
  size_t first; /* The first run of the row that is being made. */
} earl_row_builder;

static inline earl_row_builder earl_row_builder_empty(earl_space *space) {
  return (earl_row_builder){.rows.space = space, .runs.space = space};
}

void earl_row_builder_deinit(earl_row_builder *builder);

/** Gives `count` locations, `stride` apart, a value. They must follow those given so far. */
EARL_NODISCARD earl_error *earl_row_builder_add(earl_row_builder *builder, uint32_t location,
                                                uint32_t count, uint32_t stride, double value);

/** The row that is being made, until more is added. It may have no runs. */
earl_row earl_row_builder_peek(const earl_row_builder *builder);

/** Ends the row, and drops it if it is all zeros. */
EARL_NODISCARD earl_error *earl_row_builder_end(earl_row_builder *builder, uint32_t callpath);
