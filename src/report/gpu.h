/* The audit of a run's devices, over the window of its account or the regions of `within`. All
 * times are ticks. */
#pragma once

#include "report/formats.h"
#include "store/streams.h"

/** What the host does while a device is idle. */
typedef enum {
  EARL_HOST_WORKS,
  EARL_HOST_CALLS_DEVICE,
  EARL_HOST_AWAITS_DEVICE,
  EARL_HOST_COMMUNICATES,
  EARL_HOST_IN_THREAD_RUNTIME,
  EARL_HOST_IN_IO,
  EARL_HOST_ELSEWHERE, /* In no region, idle, or in the measurement. */
  EARL_HOST_STATES
} earl_host_state;

typedef struct {
  uint64_t count, bytes;
  int64_t ticks, sized_ticks; /* Of all, and of those whose size is known. */
  uint64_t sized_count;
} earl_copies;

/** The figures of one device, or the sums of all. */
typedef struct {
  uint32_t location; /* Its first stream. */
  int64_t total, busy;
  int64_t by_kind[EARL_COMMAND_COLLECTIVE + 1]; /* In which any stream runs such a command. */
  int64_t transferring;                         /* Any copy or collective. */
  int64_t idle[EARL_HOST_STATES];
  int64_t launched_idle; /* The part of all idle time that follows the next command's launch. */
  uint64_t kernels, unlaunched, queued;
  earl_copies copies[EARL_COPY_DIRECTIONS][2]; /* Then by whether the host's memory is pageable. */
} earl_device_use;

typedef struct {
  uint32_t callpath;
  uint64_t count;
  int64_t ticks;
  double gain; /* Seconds of run time, if it were twice as fast; NaN unless predicted. */
} earl_gpu_path;

typedef EARL_VEC(earl_gpu_path) earl_gpu_paths;

typedef struct {
  const earl_result *result;
  EARL_VEC(earl_device_use) devices;
  earl_device_use all;
  earl_gpu_paths kernels, idle_paths; /* The longest first. The second are the host's. */
  /* From the start of a launch to that of its kernel, for those that found their stream empty. */
  uint64_t prompt_launches;
  int64_t median_latency, longest_latency;
} earl_gpu_audit;

/** Fills `*audit`, which starts as all zeros and needs releasing even if this fails. It replays the
 *  run for each of the first few kernels, if the result has causes. */
EARL_NODISCARD earl_error *earl_audit_gpus(const earl_result *result, earl_gpu_audit *audit);
void earl_gpu_audit_deinit(earl_gpu_audit *audit);

/** The part of a device's copies and collectives that its kernels overlap. */
static inline int64_t earl_hidden_ticks(const earl_device_use *use) {
  return use->by_kind[EARL_COMMAND_KERNEL] + use->transferring - use->busy;
}

/** "rank 3", or with the device's own name if its process has several. */
earl_label earl_device_label(const earl_gpu_audit *audit, size_t index);
