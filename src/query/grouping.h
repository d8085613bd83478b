/* The inside of a grouping, and the pass that adds up fields for each group. */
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

/** A group's values of one field. Their sum is `whole`, which is exact, plus `real`, which takes
 *  floating-point values and whatever would overflow. */
typedef struct {
  uint64_t count;
  int64_t whole;
  double real;
  int64_t least, most; /* See earl_cell_rank(). */
  uint64_t first;      /* Where its values go when those of all groups are lined up. */
} earl_total;

typedef EARL_VEC(int64_t) earl_cells;

typedef enum {
  EARL_TALLY_SUM = 1,
  EARL_TALLY_EXTREMES = 2,
  EARL_TALLY_LINE = 4, /* Every value that is not missing is kept. */
  EARL_TALLY_SPLIT =
      8 /* A sum that is shared out among bins of time, so its count means nothing. */
} earl_tally_need;

/** A field that is tallied. */
typedef struct {
  earl_measure measure; /* Without a field, the values are the objects' ids. */
  unsigned needs;
  earl_cells line; /* By group, and then in the order of the scan. Numbers are ranks. */
} earl_tallied;

/** What one task keeps of one field. */
typedef struct {
  earl_cells values;
  EARL_VEC(uint32_t) groups; /* Of each value. */
} earl_kept;

/** The groups that one task has met, in the order met. */
typedef struct {
  size_t count;
  EARL_VEC(earl_total) totals; /* By group, and then by field. */
  earl_cells keys;             /* By group, and then by key. */
  earl_map numbers; /* From a key's cell, and the number for the keys before, to a number. */
  EARL_VEC(earl_kept) kept; /* By field. */
} earl_partial;

/** Start with `{grouping}`, and add the fields. */
typedef struct {
  const earl_grouping *grouping;
  EARL_VEC(earl_tallied) fields;
  size_t order[EARL_MOST_KEYS]; /* In which keys are looked up. */
  bool only_splits;             /* Whether all fields are shared out among the last one's bins. */
  earl_cells scratch;           /* A batch of cells for each worker and key. */
  EARL_VEC(earl_partial) partials;

  /* The outcome, in the order of the keys. Both are laid out like a partial's. */
  size_t count;
  earl_cells keys;
  EARL_VEC(earl_total) totals;
} earl_tally;

/** Adds a field, or NULL for the objects, unless it is there; and yields its number. Only a time
 *  that can be shared out keeps EARL_TALLY_SPLIT. */
EARL_NODISCARD earl_error *earl_tally_add(earl_tally *tally, const char *field,
                                          earl_measure_use use, unsigned needs, size_t *ret);

EARL_NODISCARD earl_error *earl_tally_run(earl_tally *tally);

void earl_tally_deinit(earl_tally *tally);

static inline const earl_total *earl_tally_total(const earl_tally *tally, size_t group,
                                                 size_t field) {
  return &tally->totals.at[group * tally->fields.count + field];
}

static inline const int64_t *earl_tally_keys(const earl_tally *tally, size_t group) {
  return tally->keys.at + group * tally->grouping->key_count;
}

/** The number of values that a group has of the first field; an earl_weigh_fn for a context that
 *  starts with its tally. */
uint64_t earl_tally_weigh(void *tally, size_t group);

/** Makes a table with the columns of the keys. */
EARL_NODISCARD earl_error *earl_tally_start_table(const earl_tally *tally, earl_table **ret);

/** Gives the table, whose columns are complete, a row for each group, and fills in the keys. */
EARL_NODISCARD earl_error *earl_tally_add_rows(const earl_tally *tally, earl_table *table);

/** Reads a key of at most EARL_BATCH objects. */
void earl_key_read(const earl_key *key, const earl_id *ids, size_t count, int64_t *cells);

/** -1, 0 or 1, for the cells of all keys of two groups. */
int earl_keys_order(const earl_grouping *grouping, const int64_t *a, const int64_t *b);

/** A raw value of a measure in its unit: seconds for ticks. */
static inline double earl_measure_scale(const earl_measure *measure, double raw) {
  return measure->type == EARL_CELL_SECONDS ? earl_seconds(measure->selection->scope.trace, raw)
                                            : raw;
}
