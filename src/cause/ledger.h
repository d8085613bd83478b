/* Sums by location and call path, in several columns, on their way to becoming metrics. */
#pragma once

#include "result/result.h"

typedef struct {
  size_t width;
  EARL_VEC(uint32_t) slots; /* A hash table of rows, at most half full. */
  earl_ids keys;            /* By row: a location, and a call path as the index. */
  EARL_VEC(double) sums;
} earl_ledger;

static inline earl_ledger earl_ledger_empty(const earl_trace *trace, size_t width) {
  earl_space *space = trace->job.space;
  return (earl_ledger){width, .slots.space = space, .keys.space = space, .sums.space = space};
}

void earl_ledger_deinit(earl_ledger *ledger);

/** The slot of a key's row, or the free one where it would go. There must be slots. */
static inline uint32_t *earl_ledger_probe(const earl_ledger *ledger, earl_id key) {
  const uint64_t hash = (uint64_t)key * 0x9E3779B97F4A7C15U >> 32;
  for (size_t i = hash * ledger->slots.count >> 32;; i = (i + 1) & (ledger->slots.count - 1)) {
    uint32_t *slot = &ledger->slots.at[i];
    if (*slot == EARL_NONE || ledger->keys.at[*slot] == key) return slot;
  }
}

/** A row's sums, or NULL if it was never asked for. */
static inline double *earl_ledger_find(const earl_ledger *ledger, uint32_t location,
                                       uint32_t callpath) {
  if (!ledger->keys.count) return NULL;
  const size_t row = *earl_ledger_probe(ledger, earl_id_make(location, callpath));
  return row == EARL_NONE ? NULL : ledger->sums.at + row * ledger->width;
}

EARL_NODISCARD earl_error *earl_ledger_add_row(earl_ledger *ledger, earl_id key, double **ret);

/** Gets a row's sums, which start as 0. They move when another row is added. */
EARL_NODISCARD static inline earl_error *earl_ledger_row(earl_ledger *ledger, uint32_t location,
                                                         uint32_t callpath, double **ret) {
  if (EARL_LIKELY(*ret = earl_ledger_find(ledger, location, callpath))) return NULL;
  return earl_ledger_add_row(ledger, earl_id_make(location, callpath), ret);
}

/** Makes a column the values of a metric that has none. */
EARL_NODISCARD earl_error *earl_ledger_post(const earl_ledger *ledger, size_t column,
                                            earl_result *result, earl_metric *metric);

/** Adds a metric of time without values. Errors: EARL_ERR_PATTERN if the name is taken. */
EARL_NODISCARD earl_error *earl_cause_add_metric(earl_result *result, earl_metric model,
                                                 earl_metric **ret);
