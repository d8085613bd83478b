/* What the two sides of a wait worked on since they last met, within the result's window. */
#pragma once

#include "cause/pace.h"
#include "cause/sync.h"
#include "store/times.h"

/** Adds the execution from the event `first` to the event `last`. */
EARL_NODISCARD earl_error *earl_add_execution(earl_times *profile, const earl_result *result,
                                              const earl_location *l, uint32_t first, uint32_t last,
                                              earl_pace *pace);

typedef struct {
  earl_times work;
  earl_interval interval;
  uint32_t location;
  bool is_set;
} earl_contrast_side;

/** The work of both sides of a wait in their intervals. Entries may be negative, and count as 0. */
typedef struct {
  earl_times waiter;
  earl_contrast_side cause;
  bool is_group;              /* Whether the wait is a part of a group. */
  earl_contrast_side earlier; /* The last cause of a wait for which that was otherwise. */
} earl_contrast;

/** Like earl_times_init(). */
EARL_NODISCARD earl_error *earl_contrast_init(earl_contrast *contrast, const earl_trace *trace);
void earl_contrast_deinit(earl_contrast *contrast);

/** Makes it that of a wait which has a length. */
EARL_NODISCARD earl_error *earl_contrast_set(earl_contrast *contrast, const earl_sync *sync,
                                             earl_id wait, earl_pace *pace);

/** Starts loading what two waits that are about to be set will read. Waits come in backward order
 *  and from all locations in turn, which no processor foresees. */
void earl_contrast_prefetch(const earl_sync *sync, earl_id soon, earl_id later);

/** How much longer the cause worked in a call path than the waiter; never negative. */
static inline int64_t earl_contrast_delay(const earl_contrast *contrast, uint32_t callpath) {
  int64_t waiter = earl_max(0, contrast->waiter.ticks[callpath]);
  return earl_max(0, contrast->cause.work.ticks[callpath] - waiter);
}

/** Gives a location its checkpoints, which take about two bytes an event. */
EARL_NODISCARD earl_error *earl_checkpoints_fill(earl_sync *sync, uint32_t location,
                                                 earl_pace *pace);

/** The part of the time between two timestamps that lies in the result's window. */
static inline int64_t earl_windowed(const earl_result *result, int64_t from, int64_t to) {
  return earl_max(0, earl_min(to, result->to) - earl_max(from, result->from));
}
