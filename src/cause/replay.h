/* Gives every event a new time, location by location, waiting where one event needs another.
 *
 * An event is "ready" at the later of its predecessor and all that it needs. What the recording
 * shows beyond that is its own time, which a replay scales and puts after the new ready time. With
 * nothing changed, each event so gets its recorded time again, exactly. */
#pragma once

#include "cause/activity.h"
#include "cause/needs.h"

/** A number for each node of each location, and after those for its time outside any region. */
typedef struct {
  EARL_VEC(size_t) first; /* By location. */
  EARL_VEC(double) values;
} earl_factors;

/** Makes them all 1. `*factors` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_factors_init(earl_factors *factors, const earl_trace *trace);
void earl_factors_deinit(earl_factors *factors);

static inline double *earl_factors_of(const earl_factors *factors, uint32_t location) {
  return factors->values.at + factors->first.at[location];
}

typedef struct {
  const earl_trace *trace;
  const earl_activities *activities;
  const earl_factors *factors;   /* NULL for no change. */
  const earl_transits *transits; /* NULL if messages take no time. */
  unsigned instant;              /* The set of activities that take no time. */
  bool repairs;     /* Whether needs overrule the recording, and no event may move back. */
  int64_t from, to; /* Only this time is replayed. All locations start together at `from`. */
  earl_trace *view; /* If not NULL, gets the new times, for which the window must hold all. */
} earl_replay;

/** Fills `ends`, by location, with the new time of `to`, or of the last event if that is earlier.
 *  Locations that are not active (store/landmarks.h) are left out unless it repairs.
 *  Errors: EARL_ERR_LIMIT if a time outgrows EARL_TICKS_LIMIT. */
EARL_NODISCARD earl_error *earl_replay_run(const earl_replay *replay, int64_t *ends);

/** The same from within a task. */
EARL_NODISCARD earl_error *earl_replay_run_paced(const earl_replay *replay, int64_t *ends,
                                                 earl_pace *pace);

/** Completes a view whose clocks are filled. */
EARL_NODISCARD earl_error *earl_replay_finish_view(earl_trace *view);
