/* Finds the members of collective operations and teams. The n-th part that each member takes on a
 * communicator belongs to one instance, so an instance needs no number of its own: it is named by
 * its leader, the part of its lowest member. Parts are ids of rows in `meetings` or `teams`. */
#pragma once

#include "store/trace.h"

static inline const earl_meeting_part *earl_meeting_at(const earl_trace *trace, earl_id part) {
  return &earl_location_of(trace, part)->meetings.at[earl_id_index(part)];
}

/** The first half of the key that rosters list the part under. The second is its round. */
static inline uint64_t earl_meeting_series(const earl_meeting_part *part) {
  return (uint64_t)part->family << 32 | part->scope;
}

/** How many parts with this part's key the member at `position` has. */
uint32_t earl_meeting_count(const earl_trace *trace, earl_id part, uint32_t position);

/** The COMM index that the part's members come from, or EARL_NONE. */
uint32_t earl_meeting_comm(const earl_trace *trace, earl_id part);

/** The number of members that the part's instance should have; at least 1. */
uint32_t earl_meeting_size(const earl_trace *trace, earl_id part);

/** The part of the member at `position` (see earl_comm_member()), which must be below the size; or
 *  EARL_NIL if it is missing. It is quickest from the leader. */
earl_id earl_meeting_member(const earl_trace *trace, earl_id part, uint32_t position);

/** The parts of the instance by position, if `part` leads it and they are gathered; else NULL. */
static inline const earl_id *earl_meeting_gathered(const earl_trace *trace, earl_id part) {
  const earl_location *l = earl_location_of(trace, part);
  uint32_t first = l->meeting_firsts.count ? l->meeting_firsts.at[earl_id_index(part)] : EARL_NONE;
  return first == EARL_NONE ? NULL : l->meeting_members.at + first;
}

/** The position of the part's own location. */
uint32_t earl_meeting_position(const earl_trace *trace, earl_id part);

earl_id earl_meeting_leader(const earl_trace *trace, earl_id part);

/** The part whose begin or end is `event`, or EARL_NIL. */
earl_id earl_meeting_find(const earl_trace *trace, earl_id event);

static inline const earl_team_part *earl_team_at(const earl_trace *trace, earl_id part) {
  return &earl_location_of(trace, part)->teams.at[earl_id_index(part)];
}

/* The same for teams. */
uint32_t earl_team_size(const earl_trace *trace, earl_id part);
earl_id earl_team_member(const earl_trace *trace, earl_id part, uint32_t position);
earl_id earl_team_leader(const earl_trace *trace, earl_id part);

/** The part in the innermost team that holds `event`, from fork to join; or EARL_NIL. */
earl_id earl_team_around(const earl_trace *trace, earl_id event);
