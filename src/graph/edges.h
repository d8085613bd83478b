/* The dependency graph. An edge says that an event cannot happen before another, or before the
 * members of a collective have arrived. Edges are computed from the links when they are asked for.
 */
#pragma once

#include "store/trace.h"

#include <earl/result.h>

/** How far an edge holds where the timestamps contradict it. */
typedef enum {
  EARL_TRUST_NONE,
  EARL_TRUST_LIKELY, /* It is taken not to exist. */
  EARL_TRUST_LOOSE,  /* It exists, but its records may be written out of order. */
  EARL_TRUST_STRICT  /* The clocks are wrong. */
} earl_trust;

typedef struct {
  uint32_t target; /* An event of the location that was asked about. */
  uint32_t trust;
  /* An event; or the leader of a collective, whose members from `first` to `end` - 1 must arrive.
   */
  earl_id source;
  uint32_t first, end; /* `end` is 0 for an event. */
  int64_t transit;     /* The least time from the source to the target. */
  /* How much of the time before the target's predecessor was spent waiting for this edge, as in a
   * loop of polls. It is negative if the wait began only after the predecessor. */
  int64_t slack;
  uint32_t
      earliest; /* If not 0, the target may be any event from this one on: see earl_edge_land(). */
  int64_t source_ticks; /* Of a source that is an event. */
} earl_edge;

/** The slack of an edge before which its location did nothing that matters. */
#define EARL_ALL_SLACK EARL_TICKS_LIMIT

typedef EARL_VEC(earl_edge) earl_edges;

/** Moves an edge whose `source_ticks` is known to the first event that it may end at and that
 * follows its source, since that is where the call has blocked. */
static inline void earl_edge_land(const earl_location *l, uint32_t first, earl_edge *edge) {
  const uint32_t earliest = (uint32_t)earl_max(edge->earliest, first);
  if (edge->earliest && earliest < edge->target &&
      earl_ticks(l, edge->target - 1) >= edge->source_ticks)
    edge->target = (uint32_t)earl_max(earliest, earl_clock_search(&l->clock, edge->source_ticks));
}

/** Which edges are wanted: those into the events `first` to `end` - 1 of one location. */
typedef struct {
  const earl_trace *trace;
  uint32_t location, first, end;
  const earl_result *result;            /* Adds those that users' patterns declare; or NULL. */
  const struct earl_transits *transits; /* NULL if messages take no time. */
  bool is_literal; /* Whether each edge ends at its very record, and not where its call blocks. */
} earl_inquiry;

/** Replaces the content of `ret` by those edges, in the order of their targets. */
EARL_NODISCARD earl_error *earl_edges_into(const earl_inquiry *inquiry, earl_edges *ret);

/** The latest event on another location that a visit of MPI needs and that precedes its end; or
 *  EARL_NIL. */
earl_id earl_awaited_by(const earl_trace *trace, earl_id enter);

/** Whether it follows from order and time alone, and from no record, that `event` needs `cause`. */
bool earl_edge_is_inferred(const earl_trace *trace, earl_id event, earl_id cause);

/** The event before `event`, passing over the counters that are read together with it; or
 * EARL_NONE. */
static inline uint32_t earl_event_before(const earl_location *l, uint32_t event) {
  while (event-- && l->kind.at[event] == EARL_KIND_METRIC) continue;
  return event;
}
