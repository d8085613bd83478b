/* One condition of a filter on a field, compiled for a type and a scope. */
#pragma once

#include "query/filter.h"
#include "query/names.h"
#include "query/stream.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct earl_test earl_test;

/** Decides on each cell. EARL_NIL fails. */
typedef earl_error *earl_judge_fn(const earl_test *test, const int64_t *cells, size_t count,
                                  bool *verdicts);

struct earl_test {
  earl_scope scope;
  earl_field *field, *other;
  size_t step_count;    /* How many of the field's steps lead to the cells that are judged. */
  earl_judge_fn *judge; /* NULL if it compares two fields. */
  const earl_test *alternative; /* See earl_test_join(). */
  bool passes_nil, may_pass, tests_own_kind;
  bool is_idle; /* Its text fits the name of no region. */

  /* What the judges go by. */
  earl_comparison how;
  int64_t low, high;
  bool outside;
  double number;
  char *text;
  pcre2_code *regex;
  bool kinds[EARL_KIND_COUNT];
  EARL_VEC(bool) by_id;
};

/** Fills `test`, which starts as zeros and needs earl_test_deinit() even if this fails. */
EARL_NODISCARD earl_error *earl_test_init(earl_test *test, const earl_condition *condition,
                                          const earl_added_column *columns, const earl_type *type,
                                          earl_scope scope);

void earl_test_deinit(earl_test *test);

/** Keeps, in order, those of at most EARL_BATCH ids that pass, and updates `*count`. */
EARL_NODISCARD earl_error *earl_test_apply(const earl_test *test, earl_id *ids, size_t *count);

/** If both tests judge the same cells, makes `test` pass what `other` does too, with one reading.
 */
bool earl_test_join(earl_test *test, const earl_test *other);
