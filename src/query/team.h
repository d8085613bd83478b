/* The ends of a team, as seen from any of its parts. */
#pragma once

#include "link/groups.h"

/** The master's fork, or else its join; EARL_NIL if that is missing, or `part` is EARL_NIL. */
static inline earl_id earl_team_end(const earl_trace *trace, earl_id part, bool fork) {
  earl_id master = part == EARL_NIL ? part : earl_team_at(trace, part)->master;
  if (master == EARL_NIL) return master;
  const earl_team_part *own = earl_team_at(trace, master);
  return earl_id_or_nil(earl_id_location(master), fork ? own->fork : own->join);
}

static inline earl_id earl_team_fork(const earl_trace *trace, earl_id part) {
  return earl_team_end(trace, part, true);
}

static inline earl_id earl_team_join(const earl_trace *trace, earl_id part) {
  return earl_team_end(trace, part, false);
}
