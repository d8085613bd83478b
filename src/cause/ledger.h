/* Sums by location and call path, in several columns, on their way to becoming metrics. */
#pragma once

#include "base/map.h"
#include "result/result.h"

typedef struct {
  size_t width;
  earl_map rows;
  earl_ids keys; /* By row: a location, and a call path as the index. */
  EARL_VEC(double) sums;
} earl_ledger;

static inline earl_ledger earl_ledger_empty(const earl_trace *trace, size_t width) {
  earl_space *space = trace->job.space;
  return (earl_ledger){width, .rows.slots.space = space, .keys.space = space, .sums.space = space};
}

void earl_ledger_deinit(earl_ledger *ledger);

EARL_NODISCARD earl_error *earl_ledger_add_row(earl_ledger *ledger, earl_id key);

/** Gets a row's sums, which start as 0. They move when another row is added. */
EARL_NODISCARD static inline earl_error *earl_ledger_row(earl_ledger *ledger, uint32_t location,
                                                         uint32_t callpath, double **ret) {
  earl_id key = earl_id_make(location, callpath);
  size_t row = earl_map_get(&ledger->rows, (uint64_t)key, 0);
  if (EARL_UNLIKELY(row == EARL_NONE)) {
    row = ledger->keys.count;
    EARL_TRY(earl_ledger_add_row(ledger, key));
  }
  *ret = ledger->sums.at + row * ledger->width;
  return NULL;
}

/** A row's sums, or NULL if it was never asked for. */
static inline const double *earl_ledger_find(const earl_ledger *ledger, uint32_t location,
                                             uint32_t callpath) {
  size_t row = earl_map_get(&ledger->rows, (uint64_t)earl_id_make(location, callpath), 0);
  return row == EARL_NONE ? NULL : ledger->sums.at + row * ledger->width;
}

/** Makes a column the values of a metric that has none. */
EARL_NODISCARD earl_error *earl_ledger_post(const earl_ledger *ledger, size_t column,
                                            earl_result *result, earl_metric *metric);

/** Adds a metric of time without values. Errors: EARL_ERR_PATTERN if the name is taken. */
EARL_NODISCARD earl_error *earl_cause_add_metric(earl_result *result, earl_metric model,
                                                 earl_metric **ret);
