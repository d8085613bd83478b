/* Running totals of a location's work, which spare long intervals most of their walk. Checkpoints
 * cut the location into blocks of a few dozen events. A call path has a total only for the blocks
 * in which it occurs, so they take a few bytes an event however many call paths there are. */
#pragma once

#include "store/segment.h"

/** A place on a location: an event, and the number of its waits that count as before it. */
typedef struct {
  uint32_t event, row;
} earl_checkpoint;

typedef struct {
  uint32_t callpath;
  uint32_t first; /* In `blocks` and `totals`. */
} earl_checkpoint_path;

/** Work is execution less waits. All zeros is a location without checkpoints. */
typedef struct {
  EARL_VEC(earl_checkpoint) at;         /* Block n runs from checkpoint n to checkpoint n + 1. */
  EARL_VEC(int64_t) before;             /* By checkpoint: the work in all call paths. */
  EARL_VEC(earl_checkpoint_path) paths; /* By call path, and then one for EARL_NONE. */
  EARL_VEC(uint32_t) blocks;            /* Each path's, in order. */
  EARL_VEC(int64_t) totals;             /* The path's work up to the end of that block. */
  EARL_VEC(uint32_t) overdrawn;         /* The call paths whose work is negative in some block. */
} earl_checkpoints;

/** A call path's work in a block. */
typedef struct {
  uint32_t callpath, block;
  int64_t ticks;
} earl_block_work;

/** Fills all but `at` and `before`. The entries are by block. */
EARL_NODISCARD earl_error *earl_checkpoints_index(earl_checkpoints *known,
                                                  const earl_block_work *entries, size_t count);

earl_checkpoints earl_checkpoints_empty(earl_space *space);
void earl_checkpoints_deinit(earl_checkpoints *known);

EARL_NODISCARD earl_error *earl_checkpoints_pass(earl_segment *segment, earl_checkpoints *known);

/** The work in the blocks `first` to `end` - 1 of the call path in a row of `paths`. The row
 *  EARL_NONE has none. */
int64_t earl_checkpoints_work(const earl_checkpoints *known, uint32_t path_row, uint32_t first,
                              uint32_t end);
