/* Sync points: the two ends of every wait that root causes follow, and the intervals that lead up
 * to them. doc/causes.md has the rules. A wait's own end is its row in the result. */
#pragma once

#include "cause/cause.h"
#include "cause/checkpoints.h"
#include "cause/pace.h"
#include "store/cluster.h"

/** What a pattern's rule comes to in one run. */
typedef struct {
  uint32_t family; /* Numbered from 1; 0 stands for any. */
  bool followed, scalasca;
} earl_rule;

/** What one side of a wait did since the two sides last met. */
typedef struct {
  uint32_t since, until;       /* The events at the two cuts. */
  uint32_t first_row, end_row; /* The location's waits that lie strictly inside. */
  int64_t resume;              /* When it went on after they met; EARL_NIL if they never did. */
} earl_interval;

typedef struct {
  earl_interval waiter, cause;
} earl_sides;

/** What belongs to a location's waits, by row. It is set where earl_sync_length() is not 0. */
typedef struct {
  EARL_VEC(earl_sides) sides;
  EARL_VEC(uint32_t) callpaths; /* Never EARL_NONE. */
} earl_sync_rows;

/** Waits are numbered location by location. */
typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  bool has_idle_paths;
  unsigned ignored_flags;                 /* A wait with any of them counts as work. */
  EARL_VEC(earl_rule) rules;              /* By pattern. */
  EARL_VEC(size_t) first_number;          /* By location, and one more. */
  EARL_VEC(int64_t) waited;               /* By number, and one more: the ticks waited before. */
  EARL_VEC(earl_sync_rows) rows;          /* By location. */
  EARL_VEC(earl_checkpoints) checkpoints; /* By location; mostly empty. */
} earl_sync;

/** The parts of one group operation. */
typedef struct {
  size_t first; /* In `parts`. */
  uint32_t count;
  uint32_t party; /* The first group with the same locations. */
} earl_group;

/** The end of a wait at its cause. */
typedef struct {
  uint32_t event;
  uint32_t location, row; /* Of the wait; or EARL_NONE, and the group that waits. */
} earl_cause_point;

/** Who waits for whom, seen from the causes. */
typedef struct {
  EARL_VEC(earl_group) groups;
  earl_ids parts;                    /* Waits, by group and then location. */
  EARL_VEC(uint32_t) group_of;       /* By number; set for the parts of groups. */
  EARL_VEC(earl_cause_point) points; /* By location, then event. */
  EARL_VEC(size_t) first_point;      /* By location, and one more. */
} earl_peers;

/** Fills both, which start as all zeros and need releasing even if this fails. In a cluster, the
 *  first rank does the work for all. */
EARL_NODISCARD earl_error *earl_sync_init(earl_sync *sync, earl_peers *peers,
                                          const earl_result *result, earl_causes causes);

void earl_sync_deinit(earl_sync *sync);
void earl_peers_deinit(earl_peers *peers);

/** Fills `rows` and `checkpoints`. */
EARL_NODISCARD earl_error *earl_sync_find_intervals(earl_sync *sync, const earl_peers *peers);

/** Lists the waits that have a length, each after all those whose cause it may have held up. Where
 *  bad clocks make that a circle, one wait of the circle comes too early. */
EARL_NODISCARD earl_error *earl_sync_order(const earl_sync *sync, const earl_peers *peers,
                                           earl_pace *pace, earl_ids *ret);

/** The event at which the profiles of the waiter, or of the cause, are cut. */
uint32_t earl_sync_waiter_cut(const earl_sync *sync, const earl_location *l, const earl_wait *wait);
uint32_t earl_sync_cause_cut(const earl_sync *sync, const earl_wait *wait);

/** The timestamp of the cause's cut. */
static inline int64_t earl_sync_came_at(const earl_sync *sync, const earl_wait *wait) {
  return earl_ticks(earl_location_of(sync->trace, wait->cause), earl_sync_cause_cut(sync, wait));
}

/** Where the interval before a wait ends: at its cut, or at the first of the polls that lead to
 * that. */
uint32_t earl_sync_waiter_start(const earl_sync *sync, const earl_location *l,
                                const earl_wait *wait);

static inline bool earl_sync_follows(const earl_sync *sync, const earl_wait *wait) {
  return sync->rules.at[wait->pattern].followed && wait->cause != EARL_NIL &&
         earl_wait_counts(wait) && !(wait->flags & sync->ignored_flags);
}

/** The ticks that a wait lasts; 0 for one that is not followed, and so counts as work. */
static inline int64_t earl_sync_length(const earl_sync *sync, const earl_wait *wait) {
  return earl_sync_follows(sync, wait) ? earl_max(0, wait->to - wait->from) : 0;
}

static inline size_t earl_sync_number(const earl_sync *sync, earl_id wait) {
  return sync->first_number.at[earl_id_location(wait)] + earl_id_index(wait);
}

static inline size_t earl_sync_count(const earl_sync *sync) { return sync->waited.count - 1; }

static inline earl_sides *earl_sync_sides(const earl_sync *sync, earl_id wait) {
  return &sync->rows.at[earl_id_location(wait)].sides.at[earl_id_index(wait)];
}

static inline uint32_t *earl_sync_callpath(const earl_sync *sync, earl_id wait) {
  return &sync->rows.at[earl_id_location(wait)].callpaths.at[earl_id_index(wait)];
}

/** earl_sync_length() by a wait's number. */
static inline int64_t earl_sync_length_of(const earl_sync *sync, size_t number) {
  return sync->waited.at[number + 1] - sync->waited.at[number];
}

/** The ticks waited strictly inside an interval. */
static inline int64_t earl_sync_waited(const earl_sync *sync, uint32_t location,
                                       const earl_interval *interval) {
  const int64_t *before = sync->waited.at + sync->first_number.at[location];
  return before[interval->end_row] - before[interval->first_row];
}

/** The waits that end at a cause point. A single one is stored in `*one`. */
static inline const earl_id *earl_peers_waits(const earl_peers *peers,
                                              const earl_cause_point *point, earl_id *one,
                                              uint32_t *count) {
  if (point->location != EARL_NONE) {
    *one = earl_id_make(point->location, point->row);
    *count = 1;
    return one;
  }
  *count = peers->groups.at[point->row].count;
  return peers->parts.at + peers->groups.at[point->row].first;
}
