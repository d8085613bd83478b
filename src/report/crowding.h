/* Finds a node on which more threads are ready to run than ever run at once. */
#pragma once

#include "result/result.h"

typedef struct {
  uint32_t node;    /* A SYSTEM_NODE index, or EARL_NONE. */
  uint32_t threads; /* 0 if no such node was found. */
  uint32_t running; /* The most that run at once. */
  double runnable;  /* The mean number that neither wait nor idle. */
} earl_crowding;

/** It samples a bounded number of events, so it costs little on any trace. */
EARL_NODISCARD earl_error *earl_find_crowding(const earl_result *result, earl_crowding *ret);
