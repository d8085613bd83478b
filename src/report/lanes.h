/* Running sums over each location's time. A timeline takes their differences at the edges of its
 * bins, so its cost follows its pixels, and not the events between them. */
#pragma once

#include "report/instances.h"

/** What a location did before some moment. Visits count between their recorded timestamps. */
typedef struct {
  int64_t ticks[EARL_USE_COUNT]; /* By the activity of the innermost visit. */
  int64_t visits;                /* Those that were entered. */
} earl_lane_sums;

/** One of the waits that pictures show. A location's are in the order of their starts. */
typedef struct {
  int64_t from;
  int64_t reach;   /* The latest end of this wait and those before it. */
  int64_t covered; /* The ticks that they cover together. */
  uint32_t row;    /* In the result. */
} earl_lane_wait;

/** From `ticks` until the next reading, a counter has the value `level`. */
typedef struct {
  int64_t ticks;
  double level;
  double area; /* The integral of the levels over the ticks before. */
} earl_reading_sum;

/** The readings of one counter on one location. */
typedef struct {
  uint32_t counter;
  uint32_t mode; /* OTF2's. */
  bool is_rate;  /* The counter counts, and its levels are its growth per second. */
  EARL_VEC(earl_reading_sum) readings;
} earl_track;

typedef struct {
  size_t first_sum, first_wait; /* In the arrays of all lanes. */
  uint32_t wait_count;
  EARL_VEC(earl_track) tracks;
} earl_lane;

typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  EARL_VEC(uint8_t) activities;  /* By call path. */
  EARL_VEC(earl_lane) lanes;     /* By location. */
  EARL_VEC(earl_lane_sums) sums; /* Those before every so many events. */
  EARL_VEC(earl_lane_wait) waits;
  /* The locations that have something to show: first the `active` ones, with visits or samples, and
   * then those that only hold counters. */
  EARL_VEC(uint32_t) shown;
  size_t active;
} earl_lane_index;

/** `*lanes` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_lane_index_init(earl_lane_index *lanes, const earl_result *result);
void earl_lane_index_deinit(earl_lane_index *lanes);

/** Goes forward through a location's time. Start with `{lanes, location}`. */
typedef struct {
  const earl_lane_index *lanes;
  uint32_t location;
  uint32_t events, waits; /* How many come before the moment. */
  earl_lane_sums sums;    /* Up to the moment. */
  int64_t waited;         /* Likewise. Overlapping waits count once. */

  uint32_t passed; /* The event up to which `settled` goes. */
  earl_lane_sums settled;
} earl_lane_cursor;

enum { EARL_SEEKS_PER_POLL = 32 }; /* Each may touch far-off memory. */

/** Moves on to the moment `ticks`. */
void earl_lane_seek(earl_lane_cursor *cursor, int64_t ticks);

/** The innermost visit that is open after the first `events` events, or EARL_NONE. */
static inline uint32_t earl_visit_after(const earl_location *l, uint32_t events) {
  return events && events < earl_event_count(l) ? earl_open_after(l, events - 1) : EARL_NONE;
}

static inline const earl_lane_wait *earl_lane_waits(const earl_lane_index *lanes,
                                                    uint32_t location) {
  return lanes->waits.at + lanes->lanes.at[location].first_wait;
}

/** The first of a location's waits from which on any may last beyond `ticks`. */
uint32_t earl_lane_wait_reaching(const earl_lane_index *lanes, uint32_t location, int64_t ticks);

/** Fills a lane's tracks from its location's records. */
EARL_NODISCARD earl_error *earl_lane_add_tracks(earl_lane *lane, const earl_trace *trace,
                                                uint32_t location, earl_worker *worker);

/** The number of a track's readings at or before `ticks`. */
size_t earl_track_search(const earl_track *track, int64_t ticks);

/** The mean level from `from` to `to`, as far as readings cover that time; else NaN. */
double earl_track_mean(const earl_track *track, int64_t from, int64_t to);

/** Where the bin at `index`, of `count` equal ones, begins. */
static inline int64_t earl_bin_edge(int64_t from, int64_t to, size_t index, size_t count) {
  return from + (int64_t)((__int128)(to - from) * index / count);
}
