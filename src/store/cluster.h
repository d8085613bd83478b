/* Several processes that work on one trace, and hand each other their arrays as segment files in a
 * folder that all can see. The core needs only a barrier from whatever launched them. */
#pragma once

#include "store/segment.h"

typedef struct earl_cluster {
  unsigned rank, size;
  /** Names the file that `rank` writes for the exchange now under way. The text lasts until the
   * next call. The launcher removes the files. */
  const char *(*file)(struct earl_cluster *cluster, unsigned rank);
  /** Starts the next exchange. */
  earl_error *(*begin)(struct earl_cluster *cluster);
  /** Returns once every process has called it, or with an error if one has failed instead. */
  earl_error *(*barrier)(struct earl_cluster *cluster);
  bool is_taken; /* By the first analysis. Any that a pattern starts stays on its own rank. */
} earl_cluster;

/** Passes the arrays that `rank` has made. */
typedef earl_error *(*earl_exchange_fn)(earl_segment *segment, unsigned rank, void *context);

/** Writes the own arrays and waits for the others. With `receive`, it then maps theirs. */
EARL_NODISCARD earl_error *earl_cluster_exchange(earl_trace *trace, bool receive,
                                                 earl_exchange_fn pass, void *context);

/** The rank that runs `task` of `count` equal ones. Each has a run of neighbours. */
static inline unsigned earl_cluster_runner(const earl_cluster *cluster, size_t task, size_t count) {
  return (unsigned)(task * cluster->size / count);
}
