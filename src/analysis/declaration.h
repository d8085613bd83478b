/* Patterns as they are declared, before they meet a trace. */
#pragma once

#include "base/lexicon.h"
#include "query/names.h"

#include <earl/pattern.h>

enum { EARL_PATTERN_TEXTS = EARL_PATTERN_OPERATOR + 1 };

enum { EARL_WAIT_ARGUMENTS = 6 }; /* Of earl_pattern_set_wait(). */

typedef EARL_VEC(char *) earl_names;

struct earl_pattern {
  char *name;
  char *texts[EARL_PATTERN_TEXTS]; /* By earl_pattern_text; NULL if unset. */
  unsigned flags;
  earl_filter *filter; /* Or NULL. */
  earl_names fields, terms;
  EARL_VEC(double) factors;                /* By term. */
  earl_names computed;                     /* Each name, and then its expression. */
  earl_selection *lender;                  /* Of further fields, or NULL. */
  size_t wait_fields[EARL_WAIT_ARGUMENTS]; /* Among `fields`, or SIZE_MAX. */
  earl_detect_fn detect, finish;
  earl_classify_fn classify;
  earl_formula_fn formula;
  void *detect_data, *classify_data, *formula_data;
};

typedef struct {
  earl_prepare_fn prepare;
  earl_conclude_fn conclude;
  void (*release)(void *data);
  void *data;
} earl_hook;

struct earl_analysis {
  EARL_VEC(earl_pattern *) patterns;
  earl_lexicon names; /* Theirs. */
  earl_names selected;
  double from, to;
  bool is_main_phase;
  char *within;
  earl_causes causes;
  EARL_VEC(earl_hook) hooks;
};

/** Removes all patterns but the first `count`. */
void earl_analysis_truncate(earl_analysis *analysis, size_t count);

/** Lists the fields that the pattern adds to the type that it is on.
 *  Ownership: release `*ret` with earl_columns_release(), even if this fails. */
EARL_NODISCARD earl_error *earl_pattern_columns(const earl_pattern *pattern,
                                                const earl_trace *trace, const earl_type *subject,
                                                earl_added_column **ret);

/** Puts the pattern's source and name before the message of `error`, which may be NULL. */
EARL_NODISCARD earl_error *earl_pattern_blame(const earl_pattern *pattern, earl_error *error);
