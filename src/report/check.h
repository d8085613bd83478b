/* Limits, and the verdicts on them. */
#pragma once

#include "report/summary.h"

typedef enum { EARL_AS_PLAIN, EARL_AS_SECONDS, EARL_AS_PERCENT } earl_notation;

typedef struct {
  char *name; /* It owns `written` too. */
  const char *written;
  earl_limit_kind kind;
  earl_notation notation;
  bool is_change;
  double amount; /* Seconds, a fraction, or as written. */
} earl_limit;

typedef struct {
  const earl_limit *limit;
  const earl_quantity *quantity;
  double bound, base;     /* The base is NaN for an absolute limit. */
  const char *unmeasured; /* Why the value, or else the baseline's, may be wrong; or NULL. */
  bool is_baseline_unmeasured;
  bool is_beyond; /* The value lies beyond the bound. */
  bool is_broken;
  bool is_diluted; /* The limit is a share of all time, of which much is start-up or shutdown. */
} earl_limit_verdict;

typedef struct {
  const earl_summary *run, *baseline; /* The baseline may be NULL. */
  EARL_VEC(earl_limit_verdict) verdicts;
} earl_checked;

EARL_NODISCARD earl_error *earl_checked_write(const earl_checked *checked, earl_format format,
                                              earl_style style, FILE *stream);
