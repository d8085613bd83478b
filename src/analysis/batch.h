/* Shows batches of objects to patterns, and takes their reports. */
#pragma once

#include "analysis/yield.h"

/** What a worker holds for one pattern during a task. */
typedef struct {
  EARL_VEC(earl_instance) instances;
  earl_keys order; /* The location and the index of each. */
  bool has_started;
} earl_draft;

/** A worker's state during a task, of which detectors see the current batch. */
struct earl_batch {
  const earl_plan *plan;
  const earl_trace *trace;
  unsigned worker;
  earl_adder adder;
  EARL_VEC(earl_draft) drafts; /* By pattern. */
  EARL_VEC(int64_t) cells;     /* EARL_BATCH for each field. */
  earl_basics basics;

  const earl_plan_step *step;
  earl_draft *draft;
  uint32_t location;
  size_t count;
  earl_id ids[EARL_BATCH];
};

/** Starts a task. The batch is all zeros at first, and keeps its buffers between tasks. */
EARL_NODISCARD earl_error *earl_batch_begin(earl_batch *batch, const earl_plan *plan,
                                            unsigned worker, earl_yield *yield);

/** Filters up to EARL_BATCH objects of one location, and shows the rest to the step's pattern. */
EARL_NODISCARD earl_error *earl_batch_deliver(earl_batch *batch, const earl_plan_step *step,
                                              const earl_id *ids, size_t count);

/** Tells a pattern that keeps state, and has seen any objects, that no more follow. */
EARL_NODISCARD earl_error *earl_batch_finish(earl_batch *batch, const earl_plan_step *step);

/** Reports the current batch for a tally. */
EARL_NODISCARD earl_error *earl_batch_tally(earl_batch *batch);

/** Ends a task, by moving its instances into its yield. */
EARL_NODISCARD earl_error *earl_batch_end(earl_batch *batch);

void earl_batch_free(earl_batch *batch);
