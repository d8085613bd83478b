#include "base/keys.h"
#include "graph/collectives.h"
#include "graph/kinds.h"
#include "graph/polls.h"
#include "link/messages.h"
#include "link/relations.h"

static earl_id latest_source(const earl_trace *trace, const earl_edge *edge) {
  if (!edge->end) return edge->source;
  const earl_id last = earl_latest_arrival(trace, edge->source, edge->first, edge->end, EARL_NIL);
  return last == EARL_NIL ? last : earl_begin_of(trace, last);
}

static void keep_latest(earl_sink *sink, const earl_edge *edge) {
  const earl_id source = latest_source(sink->trace, edge);
  if (source == EARL_NIL || earl_id_location(source) == sink->inquiry->location) return;
  const int64_t ticks = earl_ticks_of(sink->trace, source);
  if (ticks <= earl_ticks(sink->l, edge->target) &&
      (sink->latest == EARL_NIL || ticks > earl_ticks_of(sink->trace, sink->latest)))
    sink->latest = source;
}

/* A call blocks before it reads its counters and writes its completions, so the edge ends at the
 * first of those records that follows the source. Of a call with very many, it looks at the first.
 */
static uint32_t landing(const earl_sink *sink, uint32_t target, int64_t source_ticks) {
  const earl_location *l = sink->l;
  const uint8_t *kinds = l->kind.at;
  const uint32_t after_enter = l->link.at[target] + 1;
  if (earl_kind_completes(kinds[target]) && after_enter > sink->inquiry->first &&
      earl_kind_completes(kinds[after_enter]) && earl_ticks(l, after_enter) >= source_ticks)
    return after_enter;
  while (target > sink->inquiry->first && kinds[target - 1] == EARL_KIND_METRIC &&
         earl_ticks(l, target - 1) == earl_ticks(l, target))
    target--;
  return target;
}

earl_error *earl_sink_add(earl_sink *sink, earl_edge edge) {
  const earl_inquiry *inquiry = sink->inquiry;
  if (edge.source == EARL_NIL || edge.target < inquiry->first || edge.target >= inquiry->end)
    return NULL;
  if (EARL_UNLIKELY(!sink->edges)) return keep_latest(sink, &edge), NULL;
  const int64_t ticks = earl_ticks(sink->l, edge.target);
  edge.source_ticks = edge.end ? ticks : earl_ticks_of(sink->trace, edge.source);
  if (edge.trust == EARL_TRUST_LIKELY && edge.source_ticks > ticks) return NULL;
  if (inquiry->is_literal) edge.earliest = 0;
  else edge.target = landing(sink, edge.target, edge.source_ticks);
  if (!edge.end) earl_edge_land(sink->l, inquiry->first, &edge);
  if (sink->edges->count % 64 == 63) earl_space_trim(sink->edges->space);
  return earl_vec_push(sink->edges, edge);
}

static earl_error *sort_edges(earl_edges *edges) {
  size_t sorted = 1;
  while (sorted < edges->count && edges->at[sorted - 1].target <= edges->at[sorted].target)
    sorted++;
  if (sorted >= edges->count) return NULL;
  EARL_CLEANUP(earl_vec_free) earl_keys order = {.space = edges->space};
  EARL_CLEANUP(earl_vec_free) earl_edges unsorted = *edges;
  *edges = (earl_edges){.space = unsorted.space};
  EARL_TRY(earl_vec_resize(&order, unsorted.count));
  for (size_t i = 0; i < order.count; i++) order.at[i] = (uint64_t)unsorted.at[i].target << 32 | i;
  EARL_TRY(earl_keys_sort(&order));
  EARL_TRY(earl_vec_resize(edges, order.count));
  for (size_t i = 0; i < order.count; i++) edges->at[i] = unsorted.at[(uint32_t)order.at[i]];
  return NULL;
}

/* A loop of polls that only waits would have ended as soon as its edges allowed. */
static void slacken_polls(const earl_sink *sink) {
  const earl_location *l = sink->l;
  const earl_edges *edges = sink->edges;
  for (uint32_t row = earl_rows_before(&l->links, sink->inquiry->first);
       row < l->links.count && l->links.at[row].event < sink->inquiry->end; row++) {
    if (l->links.at[row].relation != EARL_LINK_FIRST_POLL) continue;
    const uint32_t enter = l->links.at[row].event, first = earl_rows_before(edges, enter + 1);
    earl_poll_loop loop;
    if (first < edges->count && edges->at[first].target <= earl_end_of(l, enter) &&
        earl_poll_loop_of(sink->trace, earl_id_make(sink->inquiry->location, enter), &loop))
      edges->at[first].slack =
          earl_ticks(l, edges->at[first].target - 1) - earl_ticks(l, loop.first) - loop.other_ticks;
  }
}

earl_error *earl_edges_into(const earl_inquiry *inquiry, earl_edges *ret) {
  earl_sink sink = {inquiry, inquiry->trace, &inquiry->trace->locations.at[inquiry->location], ret,
                    EARL_NIL};
  ret->count = 0;
  EARL_TRY(earl_list_message_edges(&sink));
  EARL_TRY(earl_list_collective_edges(&sink));
  EARL_TRY(earl_list_team_edges(&sink));
  EARL_TRY(earl_list_linked_edges(&sink));
  EARL_TRY(earl_list_declared_edges(&sink));
  EARL_TRY(sort_edges(ret));
  slacken_polls(&sink);
  return NULL;
}

/* A sink that keeps no edges cannot fail. */
earl_id earl_awaited_by(const earl_trace *trace, earl_id enter) {
  const earl_location *l = earl_location_of(trace, enter);
  const earl_inquiry inquiry = {trace, earl_id_location(enter), earl_id_index(enter),
                                earl_end_of(l, earl_id_index(enter)) + 1, .is_literal = true};
  earl_sink sink = {&inquiry, trace, l, NULL, EARL_NIL};
  earl_error_destroy(earl_list_message_edges(&sink));
  earl_error_destroy(earl_list_collective_edges(&sink));
  earl_error_destroy(earl_list_linked_edges(&sink));
  return sink.latest;
}

bool earl_edge_is_inferred(const earl_trace *trace, earl_id event, earl_id cause) {
  const earl_location *l = earl_location_of(trace, event);
  const unsigned kind = l->kind.at[earl_id_index(event)];
  if (earl_kind_is_enter(kind)) return earl_related(trace, event, EARL_LINK_FIRST_POLL) != EARL_NIL;
  if (kind == EARL_KIND_THREAD_TASK_SWITCH || kind == EARL_KIND_OMP_TASK_SWITCH ||
      kind == EARL_KIND_THREAD_ACQUIRE_LOCK)
    return earl_related(trace, event, EARL_LINK_AWAITED) == cause &&
           earl_related(trace, event, EARL_LINK_CREATION) != cause;
  if (!earl_kind_is_leave(kind) ||
      earl_roles_around(trace, l, earl_id_index(event)).runtime != EARL_RUNTIME_MPI)
    return false;
  const earl_id part = earl_meeting_find(trace, event);
  return part != EARL_NIL ? earl_meeting_at(trace, part)->family == EARL_MEETING_CALL
                          : earl_related(trace, event, EARL_LINK_POSTING) != EARL_NIL;
}
