/* What the two sides of a wait worked on since they last met, within the result's window. */
#pragma once

#include "cause/pace.h"
#include "cause/sync.h"
#include "store/times.h"

/** Adds the execution from the event `first` to the event `last`. */
EARL_NODISCARD earl_error *earl_add_execution(earl_times *profile, const earl_result *result,
                                              const earl_location *l, uint32_t first, uint32_t last,
                                              earl_pace *pace);

/** One side's work in its interval: `work`, and that in the blocks `first_block` to `end_block` - 1
 *  of its location's checkpoints. */
typedef struct {
  earl_times work;
  uint32_t first_block, end_block;
  earl_interval interval;
  uint32_t location;
  bool is_set;
} earl_contrast_side;

/** The work of both sides of a wait. A call path's may be negative, and counts as 0. */
typedef struct {
  earl_contrast_side waiter, cause;
  bool is_group;                /* Whether the wait is a part of a group. */
  earl_contrast_side earlier;   /* The last cause of a wait for which that was otherwise. */
  earl_contrast_side expanded;  /* A recent cause, without blocks. */
  bool is_of_processes;         /* Whether each side is a whole process; see cause/stragglers.h. */
  EARL_VEC(uint32_t) locations; /* Then, by call path, where the cause's work is; */
  int64_t since;                /* and from when. */
} earl_contrast;

/** Like earl_times_init(). */
EARL_NODISCARD earl_error *earl_contrast_init(earl_contrast *contrast, const earl_trace *trace);
void earl_contrast_deinit(earl_contrast *contrast);

/** Makes it that of a wait which has a length, with all of the work in `work`. */
EARL_NODISCARD earl_error *earl_contrast_set(earl_contrast *contrast, const earl_sync *sync,
                                             earl_id wait, earl_pace *pace);

typedef struct {
  uint32_t callpath;
  uint32_t location; /* EARL_NONE for that of the cause. */
  int64_t ticks;
} earl_delay;

/** A wait's delays: all the work in some blocks of its cause's checkpoints, and a list of delays to
 *  add, which may be negative to correct that. So a master's long interval costs a worker's wait
 *  only as much as the worker's own. */
typedef struct {
  uint32_t first_block, end_block, count;
  int64_t ticks; /* Of both parts together. */
} earl_delay_summary;

/** Finds the delays of a wait which has a length, and appends their list to `list`. */
EARL_NODISCARD earl_error *earl_contrast_list(earl_contrast *contrast, const earl_sync *sync,
                                              earl_id wait, earl_pace *pace, earl_bytes *list,
                                              earl_delay_summary *ret);

/** Starts loading what two waits that are about to be set will read. Waits come in backward order
 *  and from all locations in turn, which no processor foresees. */
void earl_contrast_prefetch(const earl_sync *sync, earl_id soon, earl_id later);

/** How much longer the cause worked in a call path than the waiter; never negative. */
static inline int64_t earl_contrast_delay(const earl_contrast *contrast, uint32_t callpath) {
  int64_t waiter = earl_max(0, contrast->waiter.work.ticks[callpath]);
  return earl_max(0, contrast->cause.work.ticks[callpath] - waiter);
}

/** Gives a location its checkpoints. `scratch` has been initialised. */
EARL_NODISCARD earl_error *earl_checkpoints_fill(earl_sync *sync, uint32_t location,
                                                 earl_times *scratch, earl_pace *pace);

/** The part of the time between two timestamps that lies in the result's window. */
static inline int64_t earl_windowed(const earl_result *result, int64_t from, int64_t to) {
  return earl_max(0, earl_min(to, result->to) - earl_max(from, result->from));
}
