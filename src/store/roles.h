/* What a region is, whoever recorded it: its runtime, its operation in one spelling, and what its
 * time is. store/rules.c decides that once, and no other code looks at names to learn it. */
#pragma once

#include "store/numbers.h"

#include <earl/base.h>

// clang-format off

#define EARL_RUNTIMES(X) X(NONE, none) X(MPI, mpi) X(SHMEM, shmem) X(OPENMP, openmp) \
  X(THREADS, threads) X(DEVICE, device) X(IO, io) X(MEASUREMENT, measurement) X(GLOO, gloo)

/* Users know these as a region's `activity`. */
#define EARL_USES(X) X(WORK, work) X(COMMUNICATION, communication) \
  X(SYNCHRONISATION, synchronisation) X(MANAGEMENT, management) X(IO, io) X(IDLE, idle) \
  X(MEASUREMENT, measurement)

#define EARL_AS_RUNTIME(NAME, name) EARL_RUNTIME_##NAME,
typedef enum { EARL_RUNTIMES(EARL_AS_RUNTIME) EARL_RUNTIME_COUNT } earl_runtime;
#define EARL_AS_USE(NAME, name) EARL_USE_##NAME,
typedef enum { EARL_USES(EARL_AS_USE) EARL_USE_COUNT } earl_use;

// clang-format on

extern const char *const earl_runtime_names[EARL_RUNTIME_COUNT],
    *const earl_use_names[EARL_USE_COUNT];

/** The kinds of operation that the core tells apart. */
typedef enum {
  EARL_CALL_OTHER,

  /* MPI. Those from SEND to FILE_COLLECTIVE say whom they concern only through their records. */
  EARL_CALL_INIT,
  EARL_CALL_FINALIZE,
  EARL_CALL_SEND,
  EARL_CALL_SYNCHRONOUS_SEND,
  EARL_CALL_RECEIVE,
  EARL_CALL_MATCHED_RECEIVE,
  EARL_CALL_WAIT,
  EARL_CALL_WAIT_ALL,
  EARL_CALL_WINDOW_SYNC,
  EARL_CALL_WINDOW_START,
  EARL_CALL_WINDOW_POST,
  EARL_CALL_WINDOW_COMPLETE,
  EARL_CALL_WINDOW_WAIT,
  EARL_CALL_COLLECTIVE, /* The region's `collective` says which. */
  EARL_CALL_COLLECTIVE_START,
  EARL_CALL_NEIGHBOURS,
  EARL_CALL_NEIGHBOURS_START,
  EARL_CALL_HANDLE_COLLECTIVE, /* On communicators and windows. */
  EARL_CALL_FILE_COLLECTIVE,
  EARL_CALL_WINDOW_TEST,
  EARL_CALL_TEST,
  EARL_CALL_IMMEDIATE_PROBE,
  EARL_CALL_IMMEDIATE_MATCHED_PROBE,
  EARL_CALL_PROBE,
  EARL_CALL_MATCHED_PROBE,

  /* Threads. */
  EARL_CALL_PARALLEL,
  EARL_CALL_TEAM_BARRIER,
  EARL_CALL_TASKWAIT,
  EARL_CALL_CONDITION_WAIT,
  EARL_CALL_CONDITION_SIGNAL,
  EARL_CALL_WAITING, /* The runtime's own word that the thread waits. */

  /* The host's calls to a device. */
  EARL_CALL_LAUNCH,
  EARL_CALL_COPY_START,
  EARL_CALL_COPY, /* Or a free, which waits for kernels like a blocking copy. */
  EARL_CALL_STREAM_SYNC,
  EARL_CALL_DEVICE_SYNC,

  /* On a device. */
  EARL_CALL_TRANSFER,
  EARL_CALL_DEVICE_COLLECTIVE,

  EARL_CALL_STEP, /* The program's own word for an iteration. */
  EARL_CALL_FRAME /* The producer's own region around a whole program or thread. */
} earl_call;

typedef struct {
  uint8_t runtime, use, call;
  uint8_t collective; /* An earl_collective_op, where `call` is a collective. */
} earl_roles;

static inline bool earl_call_is_between(earl_roles roles, earl_call first, earl_call last) {
  return roles.call >= first && roles.call <= last;
}

/** Whether it is a library that communicates between processes. */
static inline bool earl_runtime_is_network(unsigned runtime) {
  return runtime == EARL_RUNTIME_MPI || runtime == EARL_RUNTIME_SHMEM ||
         runtime == EARL_RUNTIME_GLOO;
}
