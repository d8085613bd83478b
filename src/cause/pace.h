/* Polling, for loops whose steps differ in cost. */
#pragma once

#include "base/parallel.h"

typedef struct {
  earl_worker *worker;
  double fraction; /* How much of the task is done. */
  size_t spent;
} earl_pace;

/** What a step costs that reads far from the last one; a step that reads on costs 1. */
enum { EARL_PACE_JUMP = 256 };

/** What it costs to search the columns of a location with so many events. */
static inline size_t earl_pace_search(size_t events) {
  return events < EARL_POLL_STRIDE / 4 ? events : EARL_POLL_STRIDE / 4;
}

/** Accounts for some steps, and polls when enough have gathered. */
EARL_NODISCARD static inline earl_error *earl_pace_spend(earl_pace *pace, size_t cost) {
  if (EARL_LIKELY((pace->spent += cost) < EARL_POLL_STRIDE)) return NULL;
  pace->spent = 0;
  return earl_worker_poll(pace->worker, pace->fraction);
}

typedef earl_error *(*earl_paced_fn)(void *context, earl_pace *pace);

/** Runs long serial work on the calling thread. */
EARL_NODISCARD earl_error *earl_run_paced(const earl_job *job, const char *phase, earl_paced_fn run,
                                          void *context);
