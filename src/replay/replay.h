/* Gives every event a new time, under several scenarios at once.
 *
 * An event is ready at the later of its predecessor and the sources of its edges. What the
 * recording shows beyond that is its own time, which a replay scales and puts after the new ready
 * time. Times are kept as shifts from the recording, so with nothing changed each event stays,
 * exactly. */
#pragma once

#include "graph/edges.h"
#include "replay/scenario.h"

#include <math.h>

enum { EARL_LANES = 8 };

/** A number for each scenario. */
typedef struct {
  double at[EARL_LANES];
} earl_lanes;

/** Rounds a shift the same way whatever whole number is added to it. */
static inline double earl_whole_ticks(double shift) { return floor(shift + 0.5 + 0x1p-10); }

typedef EARL_VEC(int64_t) earl_timestamps;

/** A timestamp for each event, by location. */
typedef EARL_VEC(earl_timestamps) earl_timetable;

/** Starts with the recorded times. `*table` starts as all zeros, and needs releasing in any case.
 */
EARL_NODISCARD earl_error *earl_timetable_init(earl_timetable *table, const earl_trace *trace);
void earl_timetable_deinit(earl_timetable *table);

/** Makes a view with these times. An event that would follow its successor moves back to that. */
EARL_NODISCARD earl_error *earl_timetable_view(earl_timetable *table, const earl_trace *trace,
                                               earl_trace **ret);

typedef struct {
  const earl_trace *trace;
  const earl_result *result; /* Adds the edges that users' patterns declare; or NULL. */
  const earl_scenario *scenarios[EARL_LANES];
  size_t count;
  /* The last scenario, if its network is ideal, holds only between these timestamps. */
  int64_t from, to;
  bool repairs;          /* Whether strict edges overrule the recording, and no event moves back. */
  earl_timetable *times; /* If not NULL, gets the new times of the only scenario. */
  earl_cluster *cluster; /* The ranks that all make this call, and share its slices; or NULL. */
} earl_replay;

/** How many ticks later than recorded these come, in each scenario. */
typedef struct {
  earl_lanes end, main_start, main_stop;
  double window_end; /* In the ideal scenario. */
} earl_outcome;

/** Errors: EARL_ERR_LIMIT if a time outgrows EARL_TICKS_LIMIT. */
EARL_NODISCARD earl_error *earl_replay_run(const earl_replay *replay, earl_outcome *ret);

static inline bool earl_replay_has_window(const earl_replay *replay) {
  return replay->scenarios[replay->count - 1]->network == EARL_NETWORK_IDEAL;
}

/** `result` if any of its users' patterns reports waits or dependencies, and else NULL. */
const earl_result *earl_result_with_edges(const earl_result *result);
