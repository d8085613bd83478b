/* The types "event" and "visit", which share their ids and some getters. */
#include "query/collective.h"
#include "query/logical.h"
#include "query/message.h"

#include "query/recorded.h"
#include "query/team.h"
#include "query/value.h"

static inline unsigned kind_of(const earl_reading *at) { return at->l->kind.at[at->index]; }

EARL_GETTER(kind) { return earl_string_cell(earl_event_schemas[kind_of(at)].name); }
EARL_GETTER(ticks) { return earl_ticks(at->l, at->index); }
EARL_GETTER(seconds) { return earl_time_cell(at->trace, ticks(at)); }
EARL_GETTER(pos) { return (int64_t)earl_order_position(at->trace, at->id); }
EARL_GETTER(self) { return at->id; }
EARL_GETTER(prev) { return at->index ? at->id - 1 : EARL_NIL; }
EARL_GETTER(next) { return at->index + 1 < earl_event_count(at->l) ? at->id + 1 : EARL_NIL; }

/* Nesting. */

EARL_GETTER(enter) { return earl_here(at, earl_enter_of(at->l, at->index)); }

EARL_GETTER(leave) {
  uint32_t start = earl_enter_of(at->l, at->index);
  return start == EARL_NONE ? EARL_NIL : earl_here(at, at->l->link.at[start]);
}

EARL_GETTER(caller) {
  uint32_t start = earl_enter_of(at->l, at->index);
  return start == EARL_NONE ? EARL_NIL : earl_here(at, earl_caller_of(at->l, start));
}

EARL_GETTER(region) {
  uint32_t node = earl_node_of(at->l, at->index);
  if (node == EARL_NONE || at->l->nodes.at[node].type != EARL_NODE_REGION) return EARL_NIL;
  return earl_index_cell(at->l->nodes.at[node].region);
}

EARL_GETTER(callpath) { return earl_index_cell(earl_callpath_of(at->l, at->index)); }

/* Messages. */

/* The row of the receive that matches a send, or the other way round; or EARL_NIL. */
static inline earl_id peer_row(earl_reading *at, const earl_ends *ends, const earl_ids *peers,
                               uint32_t event) {
  uint32_t row = earl_row_find_near(ends, event, &at->hint);
  return row == EARL_NONE ? EARL_NIL : peers->at[row];
}

EARL_GETTER(send) {
  if (!earl_kind_is_receive(kind_of(at))) return earl_kind_is_send(kind_of(at)) ? at->id : EARL_NIL;
  return earl_send_event(at->trace,
                         peer_row(at, &at->l->receives, &at->l->receive_peers, at->index));
}

EARL_GETTER(recv) {
  if (!earl_kind_is_send(kind_of(at))) return earl_kind_is_receive(kind_of(at)) ? at->id : EARL_NIL;
  return earl_receive_event(at->trace, peer_row(at, &at->l->sends, &at->l->send_peers, at->index));
}

/* Collective operations and teams. */

EARL_GETTER(participant) { return earl_meeting_find(at->trace, at->id); }

EARL_GETTER(collective) {
  earl_id part = participant(at);
  return part == EARL_NIL ? part : earl_meeting_leader(at->trace, part);
}

EARL_GETTER(team) {
  earl_id part = earl_team_around(at->trace, at->id);
  return part == EARL_NIL ? part : earl_team_leader(at->trace, part);
}

EARL_GETTER(team_fork) { return earl_team_fork(at->trace, earl_team_around(at->trace, at->id)); }
EARL_GETTER(team_join) { return earl_team_join(at->trace, earl_team_around(at->trace, at->id)); }

static void list_arguments(const earl_reading *at, earl_list *list) {
  if (kind_of(at) != EARL_KIND_PROGRAM_BEGIN) return;
  size_t count = earl_plain_field(at->l, at->index, EARL_AT(ProgramBegin, argument_count));
  for (size_t i = 0; i < count; i++) {
    uint64_t id = earl_plain_field(at->l, at->index, EARL_AT(ProgramBegin, end_) + i);
    earl_list_add(list, earl_recorded_cell(at->trace, EARL_FIELD_STRING, id));
  }
}

static const earl_field event_members[] = {
    {"kind", "The OTF2 record in snake case, such as \"mpi_isend\".", EARL_STRING(kind)},
    {"pos", "Its position in time order, from 1.", EARL_INTEGER(pos),
     .prepare = earl_order_prepare},
    {"ticks", "The timestamp.", EARL_INTEGER(ticks)},
    {"time", "The time since the trace's first event.", EARL_SECONDS(seconds)},
    {"logical_time",
     "If locations meet at it: the most such events on a chain of dependencies up to it.",
     EARL_CELL_INTEGER, .read = earl_read_logical_time, .prepare = earl_logical_prepare},
    {"lateness", "The time since the first event with its logical time.", EARL_CELL_SECONDS,
     .read = earl_read_lateness, .prepare = earl_logical_prepare},
    {"prev", "The event before it on its location.", EARL_LINK(event, prev)},
    {"next", "The event after it on its location.", EARL_LINK(event, next)},
    {"visit", "The innermost visit that holds it; an Enter or Leave belongs to its own.",
     EARL_LINK(visit, enter)},
    {"enter", "The Enter of that visit.", EARL_LINK(event, enter)},
    {"leave", "The Leave of that visit.", EARL_LINK(event, leave)},
    {"caller", "The Enter of the visit around that one.", EARL_LINK(event, caller)},
    {"region", "The region of that visit, or the one in which a sample fell.",
     EARL_LINK(region, region)},
    {"callpath", "Its node in the call tree.", EARL_LINK(callpath, callpath)},
    {"send", "On a receive, its send; on a send, itself.", EARL_LINK(event, send)},
    {"recv", "On a send, its receive; on a receive, itself.", EARL_LINK(event, recv)},
    {"collective", "The collective operation that it begins or ends.",
     EARL_LINK(collective, collective), .prepare = earl_surveys_prepare},
    {"participant", "Its location's part in that operation.", EARL_LINK(participant, participant)},
    {"team", "The innermost team of threads that holds it, from fork to join.",
     EARL_LINK(team, team)},
    {"fork", "The fork of that team.", EARL_LINK(event, team_fork)},
    {"join", "The join of that team.", EARL_LINK(event, team_join)},
    {"arguments", "The arguments of the program that begins.", EARL_CELL_STRING,
     .list = list_arguments},
    {0},
};

#define COUNTER(reader) EARL_CELL_NUMBER, .read = (reader), .prepare = earl_counters_prepare

static const earl_field event_keyed[] = {
    {"attribute", "Its numeric attribute of that name.", EARL_CELL_NUMBER,
     .read = earl_read_attribute},
    {"counter", "The value of the counter of that name on its location.",
     COUNTER(earl_read_counter)},
    {0},
};

static bool has_event(earl_scope scope, earl_id id) {
  return earl_id_index(id) < earl_event_count(earl_location_of(scope.trace, id));
}

const earl_type earl_type_event = {"event",
                                   "One record of the trace.",
                                   {event_members, earl_place_members, earl_relation_members,
                                    earl_device_members, earl_record_members},
                                   .has = has_event,
                                   .keyed = event_keyed,
                                   .summary = "{kind} at {time} on {location}{ in |region}"};

/* Visits. */

static inline int64_t duration_of(const earl_location *l, uint32_t start) {
  return earl_ticks(l, earl_end_of(l, start)) - earl_ticks(l, start);
}

EARL_GETTER(own_region) {
  return earl_index_cell(at->l->nodes.at[at->l->data.at[at->index]].region);
}
EARL_GETTER(own_callpath) { return at->l->callpaths.at[at->l->data.at[at->index]]; }
EARL_GETTER(depth) { return at->trace->callpaths.at[own_callpath(at)].depth; }
EARL_GETTER(stop_ticks) { return earl_ticks(at->l, earl_end_of(at->l, at->index)); }
EARL_GETTER(duration) { return duration_of(at->l, at->index); }

EARL_GETTER(exclusive) {
  int64_t left = duration(at);
  for (uint32_t callee = at->index; earl_next_callee(at->l, at->index, &callee);)
    left -= duration_of(at->l, callee);
  return left;
}

/* The next visit in a direction that has the same caller. */
static inline earl_id sibling(const earl_reading *at, bool later) {
  const earl_location *l = at->l;
  if (later && l->link.at[at->index] == EARL_NONE) return EARL_NIL;
  uint32_t event = later ? l->link.at[at->index] : at->index;
  while ((event += later ? 1 : -1) < earl_event_count(l)) {
    if (earl_kind_is_enter(l->kind.at[event])) return later ? earl_here(at, event) : EARL_NIL;
    if (earl_kind_is_leave(l->kind.at[event]) && l->link.at[event] != EARL_NONE)
      return later ? EARL_NIL : earl_here(at, l->link.at[event]);
  }
  return EARL_NIL;
}

EARL_GETTER(prev_visit) { return sibling(at, false); }
EARL_GETTER(next_visit) { return sibling(at, true); }

static void list_children(const earl_reading *at, earl_list *list) {
  for (uint32_t callee = at->index; earl_next_callee(at->l, at->index, &callee);)
    earl_list_add(list, earl_here(at, callee));
}

static const earl_field visit_members[] = {
    {"enter", "Its Enter.", EARL_LINK(event, self)},
    {"leave", "Its Leave; nil if the region is never left.", EARL_LINK(event, leave)},
    {"region", "The region that is visited.", EARL_LINK(region, own_region)},
    {"callpath", "Its node in the call tree.", EARL_LINK(callpath, own_callpath)},
    {"caller", "The visit around it on its location.", EARL_LINK(visit, caller)},
    {"prev", "The visit before it with the same caller.", EARL_LINK(visit, prev_visit)},
    {"next", "The visit after it with the same caller.", EARL_LINK(visit, next_visit)},
    {"children", "The visits directly inside it, in order.", EARL_LINKS(visit, list_children)},
    {"depth", "The depth of its call path; 0 for a root of the call tree.", EARL_INTEGER(depth)},
    {"time", "The time of its Enter.", EARL_SECONDS(seconds)},
    {"duration", "The time from its Enter to its end.", EARL_SECONDS(duration)},
    {"exclusive", "Its duration without that of the visits inside it.", EARL_SECONDS(exclusive)},
    {"start_ticks", "The timestamp of its Enter.", EARL_INTEGER(ticks)},
    {"stop_ticks", "The timestamp of its Leave, or else of its location's last event.",
     EARL_INTEGER(stop_ticks)},
    {0},
};

static const earl_field visit_keyed[] = {
    {"inclusive", "How much the counter of that name grows in it.", COUNTER(earl_read_inclusive)},
    {"exclusive", "The same without the visits inside it.", COUNTER(earl_read_exclusive)},
    {0},
};

static bool has_visit(earl_scope scope, earl_id id) {
  return has_event(scope, id) &&
         earl_kind_is_enter(earl_location_of(scope.trace, id)->kind.at[earl_id_index(id)]);
}

const earl_type earl_type_visit = {"visit",
                                   "One stay in a region, from its Enter to its Leave.",
                                   {visit_members, earl_place_members, earl_call_members},
                                   .has = has_visit,
                                   .keyed = visit_keyed,
                                   .summary =
                                       "visit{ of |region} at {time} on {location} for {duration}"};
