/* Counters that have a location of their own, such as a node's energy, attributed to the kernels
 * and regions that ran meanwhile. A meter is one counter on one such location. */
#pragma once

#include "report/formats.h"

enum { EARL_METER_SHARES = 10 };

/** A level's amount is its integral over time, so `amount / seconds` is a level's mean and any
 *  other counter's rate. */
typedef struct {
  uint32_t callpath; /* The first with the name that it stands for; EARL_NONE ends a list. */
  double amount, seconds;
} earl_meter_share;

typedef struct {
  uint32_t location, counter, metric; /* The last two are indices of definitions. */
  uint32_t readings;
  double interval; /* The mean seconds between them. */
  bool is_level;
  bool is_mislabelled;    /* It is a level, though its definition says that it accumulates. */
  uint32_t resets;        /* Of one that accumulates. The time before each is left out. */
  double amount, seconds; /* In the window, as far as the readings cover it. */
  struct {
    earl_meter_share shares[EARL_METER_SHARES]; /* The largest first. */
    earl_meter_share rest;                      /* The time in which nothing ran. */
    bool exists;                                /* Whether its scope has such locations. */
  } sides[EARL_SIDE_DEVICE + 1];
} earl_meter;

/** Whether a counter that is defined to accumulate is a level, by how often it rises and falls. */
static inline bool earl_is_mislabelled(size_t rises, size_t falls) {
  return falls > 1 && 10 * falls > rises;
}

typedef EARL_VEC(earl_meter) earl_meters;

typedef bool (*earl_meter_test)(const earl_trace *trace, const earl_meter *meter);

/** Fills the empty `ret`, over the window of the result's account. `is_wanted` may be NULL, and
 *  sees only a meter's location and definitions. */
EARL_NODISCARD earl_error *earl_read_meters(const earl_result *result, earl_meter_test is_wanted,
                                            earl_meters *ret);
