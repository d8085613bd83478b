/* The changes between two summaries. */
#pragma once

#include "report/summary.h"

typedef struct {
  earl_change change;
  uint32_t quantity; /* Numbers the quantities of both runs together. */
  bool is_line;      /* Of an account. */
  bool is_time;
  bool is_main;     /* It is part of all time, and no other view of it such as the delay costs. */
  double explained; /* The part of it that the children of its metric account for. */
} earl_difference;

struct earl_diff {
  const earl_summary *before, *after;
  earl_named_paths callpaths; /* Those of both runs. */
  EARL_VEC(earl_difference) differences;
  earl_space *space; /* Theirs; NULL unless a run had a budget. */
};
