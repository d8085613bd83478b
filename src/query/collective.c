/* The types "participant" and "collective". A collective has the id of its leading participant. */
#include "query/collective.h"

#include "graph/collectives.h"
#include "query/recorded.h"

static inline const earl_meeting_part *part_of(const earl_reading *at) {
  return &at->l->meetings.at[at->index];
}

static inline int64_t arrival(const earl_trace *trace, earl_id part) {
  return earl_ticks(earl_location_of(trace, part), earl_meeting_at(trace, part)->begin);
}

static inline int64_t departure(const earl_trace *trace, earl_id part) {
  return earl_ticks(earl_location_of(trace, part), earl_meeting_at(trace, part)->end);
}

EARL_GETTER(start) { return earl_here(at, part_of(at)->begin); }
EARL_GETTER(stop) { return earl_here(at, part_of(at)->end); }
EARL_GETTER(rank) { return earl_index_cell(earl_meeting_position(at->trace, at->id)); }
EARL_GETTER(bytes_sent) { return earl_part_read(at->trace, at->id, EARL_PART_SENT); }
EARL_GETTER(bytes_received) { return earl_part_read(at->trace, at->id, EARL_PART_RECEIVED); }
EARL_GETTER(is_root) { return earl_meeting_root(at->trace, at->id) == at->id; }
EARL_GETTER(leader) { return earl_meeting_leader(at->trace, at->id); }
EARL_GETTER(own_time) { return earl_time_cell(at->trace, arrival(at->trace, at->id)); }
EARL_GETTER(own_duration) { return departure(at->trace, at->id) - arrival(at->trace, at->id); }

static const earl_field participant_members[] = {
    {"start", "Where it arrives: the Begin record or request, or else the call's Enter.",
     EARL_LINK(event, start)},
    {"stop", "Where it departs: the End record or completion, or else the call's Leave.",
     EARL_LINK(event, stop)},
    {"time", "The time of its arrival.", EARL_SECONDS(own_time)},
    {"duration", "The time from its arrival to its departure.", EARL_SECONDS(own_duration)},
    {"rank", "Its rank; an intercommunicator's second group follows its first.",
     EARL_INTEGER(rank)},
    {"bytes_sent", "What it sends.", EARL_INTEGER(bytes_sent)},
    {"bytes_received", "What it receives.", EARL_INTEGER(bytes_received)},
    {"is_root", "Whether it is the operation's root.", EARL_BOOLEAN(is_root)},
    {"collective", "The operation as a whole.", EARL_LINK(collective, leader),
     .prepare = earl_surveys_prepare},
    {0},
};

static bool has_participant(earl_scope scope, earl_id id) {
  return earl_id_index(id) < earl_location_of(scope.trace, id)->meetings.count;
}

const earl_type earl_type_participant = {
    "participant",
    "One location's part in a collective operation.",
    {participant_members, earl_place_members},
    .has = has_participant,
    .summary = "rank {rank} in {collective.operation} at {time} on {location} for {duration}"};

static const char *const call_operations[] = {"init", "finalize"};

EARL_GETTER(operation) {
  uint32_t family = part_of(at)->family;
  if (family == EARL_MEETING_INIT || family == EARL_MEETING_FINALIZE)
    return earl_string_cell(call_operations[family == EARL_MEETING_FINALIZE]);
  const int64_t op = part_of(at)->operation;
  return earl_recorded_cell(at->trace, EARL_FIELD_COLLECTIVE_OP, (uint64_t)op);
}

static const char *operation_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)member, (void)scope;
  if (index < EARL_COUNT(call_operations)) return call_operations[index];
  return earl_enum_choice(EARL_FIELD_COLLECTIVE_OP, index - EARL_COUNT(call_operations));
}

EARL_GETTER(blocking) { return earl_meeting_is_blocking(at->trace, at->id); }
EARL_GETTER(is_inferred) { return part_of(at)->family == EARL_MEETING_CALL; }
EARL_GETTER(is_neighbourhood) { return earl_meeting_is_neighbourhood(at->trace, at->id); }
EARL_GETTER(communicator) { return earl_index_cell(earl_meeting_comm(at->trace, at->id)); }

EARL_GETTER(window) {
  return part_of(at)->family == EARL_MEETING_RMA ? earl_index_cell(part_of(at)->scope) : EARL_NIL;
}

EARL_GETTER(size) { return earl_meeting_size(at->trace, at->id); }
EARL_GETTER(self) { return at->id; }

static void list_members(const earl_reading *at, earl_list *list) {
  for (earl_roll roll = earl_roll_start(at->trace, at->id); earl_roll_next(&roll);)
    earl_list_add(list, roll.part);
}

static void list_awaited(const earl_reading *at, earl_list *list) {
  earl_awaited_memo memo = {0};
  for (earl_roll roll = earl_roll_start(at->trace, at->id); earl_roll_next(&roll);) {
    const earl_id awaited = earl_member_awaited(at->trace, at->id, roll.part, &memo);
    earl_list_add(list, awaited == EARL_NIL ? roll.part : awaited);
  }
}

EARL_GETTER(root) {
  if (earl_part_read(at->trace, at->id, EARL_PART_ROOT) != EARL_ROOT_IN_OWN_GROUP)
    return earl_meeting_root(at->trace, at->id);
  for (earl_roll roll = earl_roll_start(at->trace, at->id); earl_roll_next(&roll);) {
    if (earl_part_read(at->trace, roll.part, EARL_PART_ROOT) == EARL_ROOT_SELF) return roll.part;
  }
  return EARL_NIL;
}

static inline earl_survey survey(const earl_reading *at) {
  return earl_survey_of(at->trace, at->id);
}

EARL_GETTER(complete) { return survey(at).present == size(at); }
EARL_GETTER(first) { return survey(at).first; }
EARL_GETTER(last) { return survey(at).last; }
EARL_GETTER(first_time) { return earl_time_cell(at->trace, survey(at).from.ticks); }
EARL_GETTER(bytes) { return is_inferred(at) ? EARL_NIL : earl_collective_bytes(at->trace, at->id); }

EARL_GETTER(duration) {
  earl_survey whole = survey(at);
  return whole.to.ticks - whole.from.ticks;
}

static const earl_field collective_members[] = {
    {"operation", "The operation, such as \"allreduce\", \"barrier\", \"init\" or \"finalize\".",
     EARL_STRING(operation), .choice = operation_choice},
    {"is_blocking", "False for a non-blocking collective.", EARL_BOOLEAN(blocking)},
    {"is_inferred", "Whether its calls hold no records, and were matched by their order.",
     EARL_BOOLEAN(is_inferred)},
    {"is_neighbourhood", "Whether each member exchanges only with its neighbours.",
     EARL_BOOLEAN(is_neighbourhood)},
    {"communicator", "The communicator or team.", EARL_LINK(communicator, communicator)},
    {"window", "The window of a one-sided operation.", EARL_LINK(window, window)},
    {"size", "The number of members that it should have.", EARL_INTEGER(size)},
    {"is_complete", "Whether the trace has every member's part.", EARL_BOOLEAN(complete)},
    {"members", "The parts that the trace has, by rank.", EARL_LINKS(participant, list_members)},
    {"awaited",
     "For each member, the last to arrive of those that it needs; itself if it needs none.",
     EARL_LINKS(participant, list_awaited)},
    {"leader", "The first of its members.", EARL_LINK(participant, self)},
    {"root", "The root of a broadcast, gather, scatter or reduce.", EARL_LINK(participant, root)},
    {"first", "The first to arrive; the lowest rank among equals.", EARL_LINK(participant, first)},
    {"last", "The last to arrive; the lowest rank among equals.", EARL_LINK(participant, last)},
    {"time", "The time of the first arrival.", EARL_SECONDS(first_time)},
    {"duration", "The time from the first arrival to the last departure.", EARL_SECONDS(duration)},
    {"bytes", "What all members send together.", EARL_INTEGER(bytes)},
    {0},
};

static bool has_collective(earl_scope scope, earl_id id) {
  return has_participant(scope, id) && earl_meeting_leader(scope.trace, id) == id;
}

const earl_type earl_type_collective = {
    "collective",
    "One instance of a collective operation or team barrier.",
    {collective_members},
    .has = has_collective,
    .summary = "{operation} of {size} at {time}{ on communicator |communicator} for {duration}"};
