/* Profiles: a location's time by call path, between two of its events and within the window. */
#pragma once

#include "cause/pace.h"
#include "cause/sync.h"

/** Ticks by call path. It is emptied in time proportional to what it holds. */
typedef struct {
  int64_t *ticks;
  bool *listed;
  uint32_t *callpaths; /* Those that were added to, in order of first use. */
  uint32_t count;
} earl_profile;

/** `*profile` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_profile_init(earl_profile *profile, const earl_trace *trace);
void earl_profile_deinit(earl_profile *profile);
void earl_profile_clear(earl_profile *profile);

/** Ignores the call path EARL_NONE. */
static inline void earl_profile_add(earl_profile *profile, uint32_t callpath, int64_t ticks) {
  if (EARL_UNLIKELY(callpath == EARL_NONE)) return;
  profile->ticks[callpath] += ticks;
  if (profile->listed[callpath]) return;
  profile->listed[callpath] = true;
  profile->callpaths[profile->count++] = callpath;
}

/** Adds the execution from the event `first` to the event `last`. */
EARL_NODISCARD earl_error *earl_profile_add_execution(earl_profile *profile,
                                                      const earl_result *result,
                                                      const earl_location *l, uint32_t first,
                                                      uint32_t last, earl_pace *pace);

/** The work of both sides of a wait in their intervals. Entries may be negative, and count as 0. */
typedef struct {
  earl_profile waiter, cause;
} earl_contrast;

/** Like earl_profile_init(). */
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
  return earl_max(0, contrast->cause.ticks[callpath] - waiter);
}

/** Gives a location its checkpoints, which take about two bytes an event. */
EARL_NODISCARD earl_error *earl_checkpoints_fill(earl_sync *sync, uint32_t location,
                                                 earl_pace *pace);

/** The part of the time between two timestamps that lies in the result's window. */
static inline int64_t earl_windowed(const earl_result *result, int64_t from, int64_t to) {
  return earl_max(0, earl_min(to, result->to) - earl_max(from, result->from));
}
