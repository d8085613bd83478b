/* The state of a replay. Locations run one at a time. One that needs an event which has no new time
 * yet is put on a stack, and the event's location runs. If that is on the stack already, the needs
 * form a circle, and the one that closes it is dropped. */
#pragma once

#include "base/map.h"
#include "cause/replay.h"

/** The new time of an event that others may need. */
typedef struct __attribute__((packed, aligned(4))) {
  uint32_t event;
  int64_t ticks;
} earl_mark;

/** A moment in the recording and in the replay. */
typedef struct {
  int64_t recorded, replayed;
} earl_moment;

/** How time passes in a node. */
typedef struct {
  double factor;
  bool meets; /* Whether its Leaves may need others' events, and others may need its own. */
} earl_tempo;

typedef struct {
  earl_need_finder finder;
  uint32_t first, next, end;      /* Events: those of the window, and the next to get its time. */
  uint32_t goal;                  /* The event that another location waits for, or EARL_NONE. */
  earl_moment last;               /* Of the event before `next`. */
  earl_tempo tempo;               /* Since then. */
  uint32_t blocker, blocker_need; /* That event if its call may block after it, or EARL_NONE. */

  earl_moment ready;     /* Of `next`, by the needs that were met so far. */
  uint32_t looked, need; /* The first need that is not met yet: an event, and which of its needs. */
  bool is_stopped;       /* Whether it waits for that need. */
  EARL_VEC(earl_mark) marks;
} earl_runner;

/** The latest begin among the members of a meeting. */
typedef struct {
  earl_moment latest;
  uint32_t position; /* Those before it are known. */
  uint32_t users;    /* The members that may still ask; in a free entry, the next free one. */
} earl_gathering;

typedef struct {
  const earl_replay *replay;
  EARL_VEC(earl_runner) runners; /* By location. */
  earl_map gathering_index;      /* By leader. */
  EARL_VEC(earl_gathering) gatherings;
  uint32_t free_gathering;
  const earl_runner *running;
  earl_id awaited; /* The event that the last location to stop needs, or EARL_NIL. */
} earl_race;

/** Meets the needs of the runner's next event, in `ready`, until one sets `race->awaited`. */
EARL_NODISCARD earl_error *earl_runner_meet_needs(earl_race *race, earl_runner *runner);
