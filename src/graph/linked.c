/* The edges that links stand for: those of threads, locks, tasks, one-sided epochs and devices. */
#include "graph/kinds.h"
#include "link/relations.h"
#include "store/streams.h"

/* A record may be written before its call blocks, or after. So the edge ends at the first event of
 * the call, from that record on, that follows the source; or else at the Leave. */
static uint32_t end_of_blocking(const earl_sink *sink, const earl_link *link) {
  const earl_location *l = sink->l;
  const uint32_t enter = l->link.at[link->event];
  if (enter == EARL_NONE) return link->event;
  const uint32_t after = earl_clock_search(&l->clock, earl_ticks_of(sink->trace, link->target));
  return (uint32_t)earl_min(earl_end_of(l, enter), earl_max(link->event + 1, after));
}

static bool may_block_after(unsigned kind) {
  return kind == EARL_KIND_THREAD_WAIT ||
         (kind >= EARL_KIND_RMA_GROUP_SYNC && kind <= EARL_KIND_RMA_OP_COMPLETE_REMOTE);
}

/* A stream only marks time between its commands. */
static int64_t idle_before(const earl_sink *sink, uint32_t begin) {
  const earl_location *l = sink->l;
  const uint32_t end = earl_command_before(sink->trace, sink->inquiry->location, begin);
  return end == EARL_NONE ? EARL_ALL_SLACK
                          : earl_ticks(l, earl_event_before(l, begin)) - earl_ticks(l, end);
}

/* A command cannot start before the call that launches it is about over. */
static earl_edge command_edge(const earl_sink *sink, const earl_link *link) {
  earl_edge edge = {link->event, EARL_TRUST_LOOSE, .source = link->target};
  const earl_location *host = earl_location_of(sink->trace, link->target);
  const uint32_t call = earl_id_index(link->target);
  if (earl_kind_is_enter(host->kind.at[call]) &&
      earl_roles_around(sink->trace, host, call).call != EARL_CALL_COPY &&
      earl_related(sink->trace,
                   earl_id_make(earl_id_location(link->target), earl_end_of(host, call)),
                   EARL_LINK_AWAITED) == EARL_NIL)
    edge.transit = earl_ticks(host, earl_end_of(host, call)) - earl_ticks(host, call);
  if (!earl_kind_is_leave(sink->l->kind.at[link->event]))
    edge.slack = idle_before(sink, link->event);
  return edge;
}

static earl_error *add_link_edge(earl_sink *sink, const earl_link *link) {
  const unsigned kind = sink->l->kind.at[link->event];
  const bool is_local = earl_id_location(link->target) == sink->inquiry->location;
  earl_edge edge = {link->event, EARL_TRUST_LOOSE, .source = link->target};
  switch (link->relation) {
  case EARL_LINK_PROBED:
    return earl_sink_add(sink, earl_probe_edge(sink, link->event, earl_id_index(link->target)));
  case EARL_LINK_POSTING:
    if (earl_kind_is_leave(kind))
      return earl_add_part_edges(sink,
                                 earl_row_find(&sink->l->meetings, earl_id_index(link->target)));
    break;
  case EARL_LINK_CREATION:
    if (kind >= EARL_KIND_IO_CREATE_HANDLE || kind == EARL_KIND_THREAD_TASK_COMPLETE) return NULL;
    break;
  case EARL_LINK_PREVIOUS_HOLDER: /* Which call of an epoch waits for it is inferred. */
    if (kind == EARL_KIND_RMA_REQUEST_LOCK || kind == EARL_KIND_RMA_ACQUIRE_LOCK) return NULL;
    break;
  case EARL_LINK_LAUNCH:
  case EARL_LINK_AWAITED:
  case EARL_LINK_NEEDS:
    if (earl_is_stream(sink->trace, sink->inquiry->location)) edge = command_edge(sink, link);
    else if (may_block_after(kind)) edge.target = end_of_blocking(sink, link);
    break;
  default:
    return NULL;
  }
  return is_local ? NULL : earl_sink_add(sink, edge);
}

earl_error *earl_list_linked_edges(earl_sink *sink) {
  const earl_location *l = sink->l;
  if (!l->links.count || sink->inquiry->first >= earl_event_count(l)) return NULL;
  const uint32_t first = sink->inquiry->first, call = earl_enter_of(l, first);
  const bool is_in_call =
      call != EARL_NONE && earl_roles_around(sink->trace, l, first).use != EARL_USE_WORK;
  for (uint32_t row = earl_rows_before(&l->links, is_in_call ? call : first);
       row < l->links.count && l->links.at[row].event < sink->inquiry->end; row++)
    EARL_TRY(add_link_edge(sink, &l->links.at[row]));
  return NULL;
}
