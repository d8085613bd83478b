/* The parallel-for that every phase runs on, with progress, cancellation and the memory budget. */
#pragma once

#include "base/space.h"

#include <earl/trace.h>

/** The resources of a trace, for all work on it. */
typedef struct {
  unsigned threads; /* At least 1. */
  earl_space *space;
  earl_progress_fn progress;
  void *progress_data;
} earl_job;

typedef struct {
  unsigned index; /* Below job->threads. Worker 0 is the calling thread. */
  size_t task;
  struct earl_loop *loop;
} earl_worker;

/** One task. It writes only its own output, and scratch that is kept by worker->index. */
typedef earl_error *(*earl_task_fn)(void *context, size_t task, earl_worker *worker);

/** Runs the tasks 0 to count - 1, starting them in order. If some fail, it returns the error of the
 *  first among them, whatever the number of threads. Long serial work is a loop of one task. */
EARL_NODISCARD earl_error *earl_parallel_for(const earl_job *job, const char *phase, size_t count,
                                             earl_task_fn run, void *context);

/** The number of events that an item of work has. */
typedef uint64_t (*earl_weigh_fn)(void *context, size_t item);

/** The same for items that may be very many and small, such as locations. Light neighbours share a
 *  task. */
EARL_NODISCARD earl_error *earl_parallel_each(const earl_job *job, const char *phase, size_t count,
                                              earl_weigh_fn weigh, earl_task_fn run, void *context);

/** How many events or rows a task handles between two polls, when it reads them in order. */
enum { EARL_POLL_STRIDE = 1 << 15 };

/** Reports that the task is `fraction` done, and keeps the memory budget. If it returns an error,
 *  the task should stop and return it. */
EARL_NODISCARD earl_error *earl_worker_poll(earl_worker *worker, double fraction);

/** For a tight loop over `count` events that has come to `done`: polls, unless that is the first,
 *  and sets `*end` to where it should poll next. */
EARL_NODISCARD static inline earl_error *earl_worker_stride(earl_worker *worker, uint32_t done,
                                                            uint32_t count, uint32_t *end) {
  *end = count - done > EARL_POLL_STRIDE ? done + EARL_POLL_STRIDE : count;
  return done ? earl_worker_poll(worker, (double)done / count) : NULL;
}

/** Polls now and then, from step `done` of a loop over `count` events, and returns on an error. */
#define EARL_POLL_AT(worker, done, count) EARL_POLL_EVERY(EARL_POLL_STRIDE, worker, done, count)

/** The same for a loop over rows, each of which may touch far-off memory. */
#define EARL_POLL_ROW(worker, done, count) EARL_POLL_EVERY(1024, worker, done, count)

#define EARL_POLL_EVERY(stride, worker, done, count)                                               \
  do {                                                                                             \
    if (EARL_UNLIKELY((done) % (stride) == (stride)-1))                                            \
      EARL_TRY(earl_worker_poll(worker, (double)(done) / (double)(count)));                        \
  } while (0)

/** The number of CPUs that the process may use. */
unsigned earl_cpu_count(void);
