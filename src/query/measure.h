/* Fields as a selection reads them: cut to its window. */
#pragma once

#include "query/selection.h"

#include <math.h>

typedef enum { EARL_CUT_NOT, EARL_CUT_TIME, EARL_CUT_DURATION, EARL_CUT_EXCLUSIVE } earl_cut;

typedef struct {
  const earl_selection *selection;
  earl_field *field;
  earl_cell_type type;
  earl_cut cut;
} earl_measure;

typedef enum {
  EARL_MEASURE_ANY,
  EARL_MEASURE_NUMBER, /* It must be a number or a boolean. */
  EARL_MEASURE_KEY,    /* A region stands for its name. */
  EARL_MEASURE_WHOLE   /* The window does not cut it. */
} earl_measure_use;

/** Call earl_measure_deinit() even if this fails. */
EARL_NODISCARD earl_error *earl_measure_init(earl_measure *measure, const earl_selection *selection,
                                             const char *path, earl_measure_use use);

void earl_measure_deinit(earl_measure *measure);

/** Reads at most EARL_BATCH cells. NaN reads as missing. */
void earl_measure_read(const earl_measure *measure, const earl_id *ids, size_t count,
                       int64_t *cells);

/** "seconds", "bytes" or "". */
const char *earl_measure_unit(const earl_measure *measure);

/** The stretches of time that make up a duration or an exclusive time, inside the window:
 *
 *    for (earl_pieces p = earl_pieces_start(measure, id, start, stop); earl_pieces_next(&p);)
 *      ticks += p.to - p.from;
 */
typedef struct {
  int64_t from, to; /* Timestamps; from < to. */

  const earl_location *l; /* NULL unless callees are left out. */
  uint32_t enter, callee;
  int64_t resume, stop;
} earl_pieces;

earl_pieces earl_pieces_start(const earl_measure *measure, earl_id id, int64_t start, int64_t stop);
bool earl_pieces_next(earl_pieces *pieces);

/** A numeric cell as it is stored: in ticks for a time. */
static inline double earl_cell_raw(earl_cell_type type, int64_t cell) {
  double value = (double)cell;
  if (type == EARL_CELL_NUMBER) memcpy(&value, &cell, sizeof value);
  return value;
}

/** A cell with NaN as missing and -0 as 0, so that equal numbers have equal cells. */
static inline int64_t earl_cell_tidy(earl_cell_type type, int64_t cell) {
  if (type != EARL_CELL_NUMBER || cell == EARL_NIL) return cell;
  double value = earl_cell_raw(type, cell);
  return isnan(value) ? EARL_NIL : earl_number_cell(value + 0.0);
}

/** Turns a numeric cell into an integer that sorts like it, and such an integer back. */
static inline int64_t earl_cell_rank(earl_cell_type type, int64_t cell) {
  return type == EARL_CELL_NUMBER && cell < 0 ? cell ^ INT64_MAX : cell;
}

/** -1, 0 or 1. Text goes by its bytes, objects by their ids, and missing values come last. */
static inline int earl_cell_order(earl_cell_type type, int64_t a, int64_t b) {
  if (a == b) return 0;
  if (a == EARL_NIL || b == EARL_NIL) return a == EARL_NIL ? 1 : -1;
  if (type != EARL_CELL_STRING) return earl_cell_rank(type, a) < earl_cell_rank(type, b) ? -1 : 1;
  int order = strcmp(earl_cell_string(a), earl_cell_string(b));
  return EARL_ORDER(order, 0);
}
