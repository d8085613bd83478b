#include "graph/collectives.h"

#include "graph/kinds.h"
#include "link/relations.h"
#include "link/topology.h"

static earl_id related_to_leader(const earl_trace *trace, earl_id part, earl_relation relation) {
  return earl_related(trace, earl_begin_of(trace, earl_meeting_leader(trace, part)), relation);
}

bool earl_meeting_is_withheld(const earl_trace *trace, earl_id part) {
  return earl_meeting_at(trace, part)->family == EARL_MEETING_CALL &&
         related_to_leader(trace, part, EARL_LINK_WITHHELD) != EARL_NIL;
}

bool earl_meeting_is_neighbourhood(const earl_trace *trace, earl_id part) {
  const earl_roles roles =
      earl_roles_around(trace, earl_location_of(trace, part), earl_meeting_at(trace, part)->begin);
  return earl_call_is_between(roles, EARL_CALL_NEIGHBOURS, EARL_CALL_NEIGHBOURS_START);
}

bool earl_meeting_is_blocking(const earl_trace *trace, earl_id part) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const earl_location *l = earl_location_of(trace, part);
  if (own->family == EARL_MEETING_CALL) return own->end == earl_end_of(l, own->begin);
  return l->kind.at[own->end] != EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE;
}

earl_id earl_meeting_root(const earl_trace *trace, earl_id part) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  if (!earl_op_is_one_to_all(own->operation) && !earl_op_is_all_to_one(own->operation))
    return EARL_NIL;
  if (own->family == EARL_MEETING_CALL) return related_to_leader(trace, part, EARL_LINK_ROOT);
  const unsigned field = own->family == EARL_MEETING_RMA ? EARL_AT(RmaCollectiveEnd, root_rank)
                                                         : EARL_AT(MpiCollectiveEnd, root_rank);
  const uint64_t rank = earl_plain_field(earl_location_of(trace, part), own->end, field);
  if (rank == EARL_ROOT_SELF) return part;
  const uint32_t comm = earl_meeting_comm(trace, part);
  const uint32_t location = earl_comm_peer(&trace->defs, comm, earl_id_location(part), rank);
  const uint32_t position =
      location == EARL_NONE ? location : earl_comm_position(&trace->defs, comm, location);
  return position == EARL_NONE ? EARL_NIL : earl_meeting_member(trace, part, position);
}

/* On an intercommunicator a member needs only the other group. */
static earl_needed everybody(const earl_trace *trace, earl_id part, earl_trust trust) {
  const earl_definitions *defs = &trace->defs;
  const uint32_t comm = earl_meeting_comm(trace, part), size = earl_meeting_size(trace, part);
  if (!earl_comm_is_inter(defs, comm) || defs->comm_groups.at[comm][0] == EARL_NONE)
    return (earl_needed){trust, 0, size, false};
  const uint32_t border = defs->parties.at[defs->comm_groups.at[comm][0]].count;
  return earl_meeting_position(trace, part) < border ? (earl_needed){trust, border, size, false}
                                                     : (earl_needed){trust, 0, border, false};
}

/* Without data from each member, an operation may return before all have come. */
earl_needed earl_members_needed(const earl_trace *trace, earl_id part) {
  static const earl_needed nobody = {EARL_TRUST_NONE, 0, 0, false};
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const bool is_recorded = own->family == EARL_MEETING_MPI;
  if (!is_recorded && own->family != EARL_MEETING_CALL)
    return everybody(trace, part,
                     own->family == EARL_MEETING_BARRIER ? EARL_TRUST_STRICT : EARL_TRUST_LIKELY);
  if (earl_meeting_is_neighbourhood(trace, part))
    return (earl_needed){EARL_TRUST_LIKELY, 0, 0, true};
  const unsigned operation = own->operation;
  if (operation == EARL_OP_BARRIER)
    return everybody(trace, part, is_recorded ? EARL_TRUST_STRICT : EARL_TRUST_LIKELY);
  const bool receives = !is_recorded || earl_plain_field(earl_location_of(trace, part), own->end,
                                                         EARL_AT(MpiCollectiveEnd, bytes_received));
  const bool is_inter = earl_comm_is_inter(&trace->defs, earl_meeting_comm(trace, part));
  const bool is_irregular = operation == EARL_OP_GATHERV || operation == EARL_OP_ALLTOALLV ||
                            operation == EARL_OP_ALLTOALLW || operation == EARL_OP_ALLGATHERV ||
                            operation >= EARL_OP_FIRST_ON_HANDLE;
  const earl_trust trust =
      is_recorded && receives && !is_inter && !is_irregular ? EARL_TRUST_STRICT : EARL_TRUST_LIKELY;
  if (operation == EARL_OP_SCAN || operation == EARL_OP_EXSCAN)
    return (earl_needed){trust, 0, earl_meeting_position(trace, part) + 1, false};
  if (earl_op_is_all_to_one(operation))
    return (is_inter ? receives : earl_meeting_root(trace, part) == part)
               ? everybody(trace, part, trust)
               : nobody;
  if (!earl_op_is_one_to_all(operation)) return everybody(trace, part, trust);
  const earl_id root = earl_meeting_root(trace, part);
  if (root == EARL_NIL || root == part) return nobody;
  const uint32_t position = earl_meeting_position(trace, root);
  return (earl_needed){trust, position, position + 1, false};
}

earl_id earl_ready_of(const earl_trace *trace, earl_id part) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const earl_location *l = earl_location_of(trace, part);
  uint32_t event = own->family == EARL_MEETING_BARRIER ? own->end : own->begin;
  while (event > own->begin && (event == own->end || !earl_kind_is_leave(l->kind.at[event])))
    event--;
  return earl_id_make(earl_id_location(part), event);
}

static earl_id later_of(const earl_trace *trace, earl_id known, earl_id other) {
  if (known == EARL_NIL || other == EARL_NIL) return known == EARL_NIL ? other : known;
  return earl_begin_ticks(trace, other) > earl_begin_ticks(trace, known) ? other : known;
}

earl_id earl_latest_arrival(const earl_trace *trace, earl_id leader, uint32_t first, uint32_t end,
                            earl_id known) {
  for (uint32_t position = first; position < end; position++)
    known = later_of(trace, known, earl_meeting_member(trace, leader, position));
  return known;
}

/* Gets the parts of a member's neighbours, and returns their number. Without a topology, the last
 * to arrive before the member ends stands for them. */
static uint32_t neighbours_of(const earl_trace *trace, earl_id leader, earl_id part,
                              earl_id ret[EARL_MOST_NEIGHBOURS]) {
  uint32_t ranks[EARL_MOST_NEIGHBOURS];
  const uint32_t count = earl_neighbours(&trace->defs, earl_meeting_comm(trace, part),
                                         earl_meeting_position(trace, part), ranks);
  if (count != EARL_NONE) {
    for (uint32_t i = 0; i < count; i++) ret[i] = earl_meeting_member(trace, leader, ranks[i]);
    return count;
  }
  size_t low = 0, high = 0;
  const earl_link *order =
      earl_links_from(trace, earl_begin_of(trace, leader), EARL_LINK_ARRIVAL, &high);
  for (*ret = EARL_NIL; low < high;) {
    const size_t middle = (low + high) / 2;
    const earl_id member = earl_meeting_member(trace, leader, earl_id_index(order[middle].target));
    if (earl_begin_ticks(trace, member) > earl_end_ticks(trace, part)) high = middle;
    else low = middle + 1, *ret = member;
  }
  return 1;
}

earl_id earl_member_awaited(const earl_trace *trace, earl_id leader, earl_id part,
                            earl_awaited_memo *memo) {
  const earl_needed needed = earl_members_needed(trace, part);
  if (needed.is_neighbourhood) {
    earl_id neighbours[EARL_MOST_NEIGHBOURS], latest = EARL_NIL;
    for (uint32_t i = neighbours_of(trace, leader, part, neighbours); i--;) {
      if (neighbours[i] != EARL_NIL &&
          earl_begin_ticks(trace, neighbours[i]) <= earl_end_ticks(trace, part))
        latest = later_of(trace, latest, neighbours[i]);
    }
    return latest;
  }
  if (!needed.trust) return EARL_NIL;
  if (!memo->end || memo->first != needed.first || memo->end > needed.end)
    *memo = (earl_awaited_memo){needed.first, needed.first, EARL_NIL};
  memo->latest = earl_latest_arrival(trace, leader, memo->end, needed.end, memo->latest);
  memo->end = needed.end;
  return memo->latest;
}

static earl_error *add_member_edge(earl_sink *sink, earl_edge edge, earl_id member) {
  if (member == EARL_NIL || earl_id_location(member) == sink->inquiry->location) return NULL;
  edge.source = earl_begin_of(sink->trace, member);
  return earl_sink_add(sink, edge);
}

earl_error *earl_add_part_edges(earl_sink *sink, uint32_t row) {
  const earl_trace *trace = sink->trace;
  const earl_id part = earl_id_or_nil(sink->inquiry->location, row);
  if (part == EARL_NIL || earl_meeting_size(trace, part) == 1 ||
      earl_meeting_is_withheld(trace, part))
    return NULL;
  const earl_needed needed = earl_members_needed(trace, part);
  if (!needed.trust) return NULL;
  const earl_id leader = earl_meeting_leader(trace, part);
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  earl_edge edge = {own->end, needed.trust, .source = leader};
  if (own->family != EARL_MEETING_BARRIER)
    edge.earliest =
        1 + (earl_meeting_is_blocking(trace, part) ? own->begin : sink->l->link.at[own->end]);
  if (needed.is_neighbourhood) {
    earl_id neighbours[EARL_MOST_NEIGHBOURS];
    for (uint32_t i = neighbours_of(trace, leader, part, neighbours); i--;)
      EARL_TRY(add_member_edge(sink, edge, neighbours[i]));
    return NULL;
  }
  if (needed.first + 1 == needed.end &&
      earl_meeting_at(trace, part)->family != EARL_MEETING_BARRIER)
    return add_member_edge(sink, edge, earl_meeting_member(trace, leader, needed.first));
  edge.first = needed.first;
  edge.end = needed.end;
  return earl_sink_add(sink, edge);
}

/* Those that do not block come with the requests and the links. The part that has begun before the
 * inquiry may hold one more, as a task in a barrier can. */
earl_error *earl_list_collective_edges(earl_sink *sink) {
  const earl_location *l = sink->l;
  for (uint32_t row =
           (uint32_t)earl_max(2, earl_rows_before(&l->meetings, sink->inquiry->first)) - 2;
       row < l->meetings.count && l->meetings.at[row].begin < sink->inquiry->end; row++) {
    if (l->meetings.at[row].end >= sink->inquiry->first &&
        earl_meeting_is_blocking(sink->trace, earl_id_make(sink->inquiry->location, row)))
      EARL_TRY(earl_add_part_edges(sink, row));
  }
  return NULL;
}
