/* The edges of point-to-point messages: from a send to its receive, and back where the send blocks.
 */
#include "link/messages.h"

#include "graph/kinds.h"
#include "graph/transits.h"
#include "link/relations.h"

/* From this length on, MPI libraries do not buffer a message for a receive that is yet to come. */
enum { RENDEZVOUS_BYTES = 1 << 16 };

/* Below this length they all do. */
enum { EAGER_BYTES = 1 << 10 };

static inline earl_edge receive_edge(const earl_sink *sink, uint32_t row) {
  earl_edge edge = {sink->l->receives.at[row].event, EARL_TRUST_STRICT,
                    .source = earl_send_event(sink->trace, sink->l->receive_peers.at[row])};
  if (edge.source != EARL_NIL && sink->inquiry->transits)
    edge.transit = *earl_transit_of(sink->inquiry->transits, sink->trace, edge.source,
                                    sink->inquiry->location);
  return edge;
}

earl_edge earl_probe_edge(const earl_sink *sink, uint32_t probe, uint32_t posting) {
  const earl_location *l = sink->l;
  const uint32_t receive =
      earl_kind_is_receive(l->kind.at[posting]) ? posting : earl_pair_find(&l->requests, posting);
  const uint32_t row = earl_row_find(&l->receives, receive);
  if (row == EARL_NONE) return (earl_edge){.source = EARL_NIL};
  earl_edge edge = receive_edge(sink, row);
  edge.target = earl_end_of(l, probe);
  edge.earliest = probe + 1;
  edge.trust = EARL_TRUST_LIKELY;
  return edge;
}

static inline uint64_t bytes_of(const earl_location *l, uint32_t send) {
  return earl_plain_field(l, send, EARL_AT(MpiSend, bytes));
}

static inline bool is_synchronous(const earl_sink *sink, uint32_t send) {
  return earl_roles_around(sink->trace, sink->l, send).call == EARL_CALL_SYNCHRONOUS_SEND;
}

/* A send waits for its receive if it must, or if it was seen to. A blocking receive counts as
 * posted at the event before its record. `done` is a record in the call that completes the send. */
static earl_error *add_send_edge(earl_sink *sink, uint32_t row, uint32_t done, uint32_t target) {
  const earl_location *l = sink->l;
  const earl_id receive = l->send_peers.at[row];
  const uint32_t call = l->link.at[done], send = l->sends.at[row].event;
  if (receive == EARL_NIL || call == EARL_NONE) return NULL;
  const earl_location *receiver = earl_location_of(sink->trace, receive);
  const earl_end end = receiver->receives.at[earl_id_index(receive)];
  const earl_id posting = earl_id_or_nil(earl_id_location(receive),
                                         end.request == end.event ? end.event - 1 : end.request);
  if (posting == EARL_NIL || (earl_ticks_of(sink->trace, posting) <= earl_ticks(l, call) &&
                              bytes_of(l, send) < RENDEZVOUS_BYTES && !is_synchronous(sink, send)))
    return NULL;
  return earl_sink_add(sink, (earl_edge){target, EARL_TRUST_LIKELY, .source = posting});
}

/* If a call completes several requests, it was not a short send that it waited for. */
static earl_error *add_completion_edge(earl_sink *sink, uint32_t event, uint32_t send) {
  const earl_location *l = sink->l;
  const bool has_company =
      earl_kind_completes(l->kind.at[event - 1]) ||
      (event + 1 < earl_event_count(l) && earl_kind_completes(l->kind.at[event + 1]));
  if (has_company && bytes_of(l, send) < EAGER_BYTES && !is_synchronous(sink, send)) return NULL;
  const uint32_t row = earl_row_find(&l->sends, send);
  return row == EARL_NONE ? NULL : add_send_edge(sink, row, event, event);
}

earl_error *earl_list_message_edges(earl_sink *sink) {
  const earl_location *l = sink->l;
  const uint32_t first = sink->inquiry->first, end = sink->inquiry->end;
  for (uint32_t row = earl_rows_before(&l->receives, first);
       row < l->receives.count && l->receives.at[row].event < end; row++)
    EARL_TRY(earl_sink_add(sink, receive_edge(sink, row)));
  for (uint32_t row = earl_rows_before(&l->sends, first - (first > 0));
       row < l->sends.count && l->sends.at[row].event < end; row++) {
    const earl_end send = l->sends.at[row];
    if (send.request == send.event) EARL_TRY(add_send_edge(sink, row, send.event, send.event + 1));
  }
  for (uint32_t row = earl_rows_before(&l->requests, first);
       row < l->requests.count && l->requests.at[row].event < end; row++) {
    const earl_pair request = l->requests.at[row];
    const unsigned kind = l->kind.at[request.event];
    if (kind == EARL_KIND_MPI_ISEND_COMPLETE)
      EARL_TRY(add_completion_edge(sink, request.event, request.value));
    else if (kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE)
      EARL_TRY(earl_add_part_edges(sink, earl_row_find(&l->meetings, request.value)));
  }
  return NULL;
}
