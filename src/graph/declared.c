/* The edges that users' patterns declare. Those of the standard patterns come from the links. */
#include "graph/kinds.h"
#include "result/result.h"

/* A wait ends at the first event that follows it. */
static earl_edge wait_edge(const earl_sink *sink, const earl_wait *wait) {
  const earl_location *l = sink->l;
  earl_edge edge = {wait->event, EARL_TRUST_LOOSE, .source = wait->cause};
  if (wait->flags & EARL_WAIT_DEPENDS) return edge;
  edge.target = earl_clock_search(&l->clock, wait->from < wait->to ? wait->to : wait->from + 1);
  if (!edge.target || edge.target >= earl_event_count(l)) return (earl_edge){.source = EARL_NIL};
  edge.slack = earl_ticks(l, edge.target - 1) - wait->from;
  edge.transit = earl_max(0, wait->to - earl_ticks_of(sink->trace, wait->cause));
  return edge;
}

earl_error *earl_list_declared_edges(earl_sink *sink) {
  const earl_result *result = sink->inquiry->result;
  if (!result) return NULL;
  EARL_EACH (wait, result->waits.at[sink->inquiry->location]) {
    if (wait->cause != EARL_NIL && earl_id_location(wait->cause) != sink->inquiry->location &&
        !(wait->flags & (EARL_WAIT_REFINED | EARL_WAIT_REMAINDER)) &&
        !earl_metric_is_standard(result->patterns.at[wait->pattern]))
      EARL_TRY(earl_sink_add(sink, wait_edge(sink, wait)));
  }
  return NULL;
}
