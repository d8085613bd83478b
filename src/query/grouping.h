/* The inside of a grouping, and the pass that adds up a field for each group. */
#pragma once

#include "base/map.h"
#include "query/bins.h"
#include "query/table.h"

enum { EARL_MOST_KEYS = 16 };

typedef struct {
  char *name;
  earl_measure measure;
  earl_edges edges; /* Empty unless the key has bins. Its cells are then their numbers. */
} earl_key;

struct earl_grouping {
  earl_selection *selection;
  size_t key_count;
  earl_key keys[EARL_MOST_KEYS];
};

/** A group's values. Their sum is `whole`, which is exact, plus `real`, which takes floating-point
 *  values and whatever would overflow. */
typedef struct {
  uint64_t count;
  int64_t whole;
  double real;
  uint64_t first; /* Where its values go when those of all groups are lined up. */
} earl_total;

/** The groups that one task has met, in the order met. */
typedef struct {
  EARL_VEC(earl_total) totals;
  EARL_VEC(int64_t) keys; /* The cells of all keys, for one group after another. */
  earl_map numbers;       /* From a key's cell, and the number for the keys before, to a number. */
  EARL_VEC(int64_t) values;
  EARL_VEC(uint32_t) groups; /* Of each value. */
} earl_partial;

typedef struct {
  const int64_t *keys;
  earl_total total;
} earl_group;

typedef enum {
  EARL_TALLY_SUM,   /* Times are shared out among bins of time, so counts mean nothing. */
  EARL_TALLY_VALUES /* The partials keep every value that is not missing. */
} earl_tally_mode;

typedef struct {
  const earl_grouping *grouping;
  earl_measure value; /* Without a field, objects are only counted. */
  earl_tally_mode mode;
  size_t order[EARL_MOST_KEYS]; /* In which keys are looked up. */
  bool splits;                  /* Whether values are shared out among the last one's bins. */
  EARL_VEC(int64_t) scratch;    /* A batch of cells for each worker and key. */
  EARL_VEC(earl_partial) partials;
  EARL_VEC(earl_group) groups; /* The outcome, in the order of the keys. */
} earl_tally;

/** Adds up `field`, which may be NULL. Call earl_tally_deinit() even if this fails. */
EARL_NODISCARD earl_error *earl_tally_run(earl_tally *tally, const earl_grouping *grouping,
                                          const char *field, earl_tally_mode mode);

void earl_tally_deinit(earl_tally *tally);

/** Makes a table with the columns of the keys. */
EARL_NODISCARD earl_error *earl_tally_start_table(const earl_tally *tally, earl_table **ret);

/** Adds the column "sum". */
EARL_NODISCARD earl_error *earl_tally_add_sum_column(const earl_tally *tally, earl_table *table);

/** Gives the table, whose columns are complete, a row for each group, and fills in the keys. */
EARL_NODISCARD earl_error *earl_tally_add_rows(const earl_tally *tally, earl_table *table);

/** A total's sum, for the column "sum" at `column`. */
int64_t earl_tally_sum_cell(const earl_tally *tally, const earl_table *table, size_t column,
                            const earl_total *total);

/** A raw value of a measure in its unit: seconds for ticks. */
static inline double earl_measure_scale(const earl_measure *measure, double raw) {
  return measure->type == EARL_CELL_SECONDS ? earl_seconds(measure->selection->scope.trace, raw)
                                            : raw;
}
