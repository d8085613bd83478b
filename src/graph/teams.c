/* The edges of teams: from a fork to each worker's begin, and from each worker's end to the join.
 */
#include "graph/kinds.h"
#include "link/groups.h"

/* What a worker records before its first team says nothing of when that can begin. */
static bool is_first_work(const earl_location *l, uint32_t begin) {
  uint32_t event = earl_event_before(l, begin);
  if (event != EARL_NONE && l->kind.at[event] == EARL_KIND_THREAD_BEGIN)
    event = earl_event_before(l, event);
  return event == EARL_NONE;
}

static earl_error *add_join_edges(earl_sink *sink, earl_id part) {
  const earl_trace *trace = sink->trace;
  for (uint32_t position = 0, size = earl_team_size(trace, part); position < size; position++) {
    const earl_id member = earl_team_member(trace, part, position);
    if (member == EARL_NIL || member == part) continue;
    const earl_id end = earl_id_or_nil(earl_id_location(member), earl_team_at(trace, member)->end);
    EARL_TRY(earl_sink_add(
        sink, (earl_edge){earl_team_at(trace, part)->join, EARL_TRUST_LIKELY, .source = end}));
  }
  return NULL;
}

static earl_error *add_part_edges(earl_sink *sink, uint32_t row) {
  const earl_team_part *part = &sink->l->teams.at[row];
  if (part->join != EARL_NONE)
    return add_join_edges(sink, earl_id_make(sink->inquiry->location, row));
  if (part->master == EARL_NIL || earl_id_location(part->master) == sink->inquiry->location)
    return NULL;
  const earl_id fork =
      earl_id_or_nil(earl_id_location(part->master), earl_team_at(sink->trace, part->master)->fork);
  return earl_sink_add(
      sink, (earl_edge){part->begin, EARL_TRUST_LOOSE, fork,
                        .slack = !row && is_first_work(sink->l, part->begin) ? EARL_ALL_SLACK : 0});
}

earl_error *earl_list_team_edges(earl_sink *sink) {
  const earl_location *l = sink->l;
  const uint32_t first = earl_rows_before(&l->teams, sink->inquiry->first);
  for (uint32_t row = first - 1; row != EARL_NONE; row = l->teams.at[row].outer)
    EARL_TRY(add_part_edges(sink, row));
  for (uint32_t row = first; row < l->teams.count && l->teams.at[row].begin < sink->inquiry->end;
       row++)
    EARL_TRY(add_part_edges(sink, row));
  return NULL;
}
