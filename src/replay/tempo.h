/* How fast time passes in each scenario. Call paths that all scenarios treat alike form a class. */
#pragma once

#include "replay/replay.h"

/* The classes that every replay has. The first is changed by no scenario. */
enum { EARL_CLASS_PLAIN, EARL_CLASS_OUTSIDE, EARL_CLASS_TEAMS, EARL_FIRST_PATH_CLASS };

typedef struct {
  const earl_replay *replay;
  EARL_VEC(uint32_t) classes; /* By call path. */
  EARL_VEC(uint32_t) samples; /* By class: one of its call paths, or EARL_NONE. */
  earl_lanes keeps_transit;   /* 1 or 0. */
} earl_tempo;

/** `*tempo` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_tempo_init(earl_tempo *tempo, const earl_replay *replay);
void earl_tempo_deinit(earl_tempo *tempo);

/** Fills `stretch`, by class, with each scenario's factor less 1, for the time before `event`. With
 *  `only_steps`, it renews just what changes along a location. Returns the next event for which it
 * must be called, or EARL_NONE. */
uint32_t earl_tempo_tune(const earl_tempo *tempo, uint32_t location, uint32_t event,
                         bool only_steps, earl_lanes *stretch);
