/* What a call path's time is spent on, as far as replays and efficiencies care. */
#pragma once

#include "store/trace.h"

/** Those from EARL_ACTIVITY_PROBE on can wait without any record but their Enter and Leave. */
typedef enum {
  EARL_ACTIVITY_WORK,
  EARL_ACTIVITY_COMMUNICATION,
  EARL_ACTIVITY_PROBE,
  EARL_ACTIVITY_OTHER_MPI,   /* Starting, stopping, and files. */
  EARL_ACTIVITY_THREAD_SYNC, /* Barriers, locks and joins. */
  EARL_ACTIVITY_COUNT
} earl_activity;

/* Sets of activities, with a bit for each. */
enum {
  EARL_ACTIVITIES_NETWORK = 1 << EARL_ACTIVITY_COMMUNICATION | 1 << EARL_ACTIVITY_PROBE,
  EARL_ACTIVITIES_MPI = EARL_ACTIVITIES_NETWORK | 1 << EARL_ACTIVITY_OTHER_MPI
};

typedef EARL_VEC(uint8_t) earl_activities;

/** Fills `ret` by call path. What an MPI call calls is part of it. */
EARL_NODISCARD earl_error *earl_find_activities(const earl_trace *trace, earl_activities *ret);

/** The activity of a node; EARL_NONE stands for the time outside any region. */
static inline earl_activity earl_activity_of(const earl_activities *activities,
                                             const earl_location *l, uint32_t node) {
  uint32_t callpath = node == EARL_NONE ? node : l->callpaths.at[node];
  return callpath == EARL_NONE ? EARL_ACTIVITY_WORK : activities->at[callpath];
}
