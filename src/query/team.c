/* The types "team_member" and "team". A team has the id of its leading member. */
#include "query/team.h"

#include "query/type.h"

static inline const earl_team_part *part_of(const earl_reading *at) {
  return &at->l->teams.at[at->index];
}

EARL_GETTER(start) { return earl_here(at, part_of(at)->begin); }
EARL_GETTER(stop) { return earl_here(at, part_of(at)->end); }
EARL_GETTER(visit) { return earl_here(at, part_of(at)->enter); }
EARL_GETTER(leader) { return earl_team_leader(at->trace, at->id); }

EARL_GETTER(rank) {
  return earl_index_cell(earl_comm_position(&at->trace->defs, part_of(at)->comm, at->location));
}

static const earl_field member_members[] = {
    {"start", "Where the thread joins the team.", EARL_LINK(event, start)},
    {"stop", "Where it leaves the team.", EARL_LINK(event, stop)},
    {"visit", "Its visit of the parallel region.", EARL_LINK(visit, visit)},
    {"rank", "Its number in the team.", EARL_INTEGER(rank)},
    {"team", "The team as a whole.", EARL_LINK(team, leader)},
    {0},
};

static bool has_member(earl_scope scope, earl_id id) {
  return earl_id_index(id) < earl_location_of(scope.trace, id)->teams.count;
}

const earl_type earl_type_team_member = {"team_member",
                                         "One thread's part in a team.",
                                         {member_members, earl_place_members},
                                         .has = has_member,
                                         .summary =
                                             "team member{ |rank} at {start.time} on {location}"};

EARL_GETTER(self) { return at->id; }
EARL_GETTER(master) { return part_of(at)->master; }
EARL_GETTER(size) { return earl_team_size(at->trace, at->id); }
EARL_GETTER(communicator) { return earl_index_cell(part_of(at)->comm); }

EARL_GETTER(team_fork) { return earl_team_fork(at->trace, at->id); }
EARL_GETTER(team_join) { return earl_team_join(at->trace, at->id); }

EARL_GETTER(fork_time) {
  earl_id event = team_fork(at);
  return earl_time_cell(at->trace, earl_ticks_of(at->trace, event == EARL_NIL ? start(at) : event));
}

EARL_GETTER(duration) {
  earl_id event = team_join(at);
  if (event == EARL_NIL) return event;
  return earl_time_cell(at->trace, earl_ticks_of(at->trace, event)) - fork_time(at);
}

static void list_members(const earl_reading *at, earl_list *list) {
  uint32_t count = earl_team_size(at->trace, at->id);
  for (uint32_t i = 0; i < count; i++)
    earl_list_offer(list, earl_team_member(at->trace, at->id, i));
}

static const earl_field team_members[] = {
    {"fork", "The master's fork.", EARL_LINK(event, team_fork)},
    {"join", "The master's join.", EARL_LINK(event, team_join)},
    {"time", "The time of the fork, or else of the leader's start.", EARL_SECONDS(fork_time)},
    {"duration", "The time from the fork to the join.", EARL_SECONDS(duration)},
    {"size", "The number of threads that it should have.", EARL_INTEGER(size)},
    {"communicator", "Its group of threads.", EARL_LINK(communicator, communicator)},
    {"members", "The parts that the trace has, by rank.", EARL_LINKS(team_member, list_members)},
    {"leader", "The first of its members.", EARL_LINK(team_member, self)},
    {"master", "The member that forked it.", EARL_LINK(team_member, master)},
    {0},
};

static bool has_team(earl_scope scope, earl_id id) {
  return has_member(scope, id) && earl_team_leader(scope.trace, id) == id;
}

const earl_type earl_type_team = {
    "team",
    "The threads that run one instance of a parallel region.",
    {team_members, earl_place_members},
    .has = has_team,
    .summary = "team of {size} at {time} on {location}{ in |leader.visit.region}"};
