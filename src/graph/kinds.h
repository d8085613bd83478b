/* The kinds of edge. Each function hands those that an inquiry asks for to a sink, in any order. */
#pragma once

#include "graph/edges.h"

typedef struct {
  const earl_inquiry *inquiry;
  const earl_trace *trace;
  const earl_location *l;
  earl_edges *edges; /* Without it, only `latest` is kept. */
  earl_id latest;
} earl_sink;

/** Takes an edge, unless it has no source, lies outside the inquiry or is likely and contradicted.
 */
EARL_NODISCARD earl_error *earl_sink_add(earl_sink *sink, earl_edge edge);

typedef earl_error *earl_edge_lister(earl_sink *sink);

earl_edge_lister earl_list_message_edges, earl_list_collective_edges, earl_list_team_edges,
    earl_list_linked_edges, earl_list_declared_edges;

/** The edge of the message that a probe finds, whose posting is given. */
earl_edge earl_probe_edge(const earl_sink *sink, uint32_t probe, uint32_t posting);

/** Adds the edges into the end of a part in a collective. */
EARL_NODISCARD earl_error *earl_add_part_edges(earl_sink *sink, uint32_t row);
