/* The one definition of `execution`: which node is innermost on a location, and for how long. */
#pragma once

#include "store/trace.h"

/** The time at which an event counts. On each thread of a team the parallel region is stretched to
 *  run from the fork to the join, so this differs from the timestamp for its Enter and Leave. */
static inline int64_t earl_stretched_ticks(const earl_trace *trace, const earl_location *l,
                                           uint32_t event) {
  uint32_t row = earl_row_find(&l->stretches, event);
  return row == EARL_NONE ? earl_ticks(l, event) : earl_ticks_of(trace, l->stretches.at[row].as);
}

/** A stretch of time in which `node` is innermost. The walk is
 *
 *    for (earl_walk w = earl_walk_start(trace, l, first, last); earl_walk_next(&w);)
 *      ticks[w.node] += w.to - w.from;
 *
 *  It covers the time from the event `first` to the event `last`, both stretched, and skips time
 *  that belongs to no node. Walks that meet at an enter or a leave add up exactly. */
typedef struct {
  uint32_t node;
  uint32_t event;   /* The event that ends the stretch. */
  int64_t from, to; /* from < to */

  const earl_trace *trace;
  const earl_location *l;
  uint32_t last, next_node;
  uint32_t stretch; /* The row of the next stretched event. */
} earl_walk;

static inline uint32_t earl_walk_node_after(const earl_location *l, uint32_t event) {
  uint32_t enter = earl_open_after(l, event);
  if (EARL_LIKELY(enter != EARL_NONE)) return l->data.at[enter];
  uint32_t base = earl_base_after(l, event);
  return base != EARL_NONE && l->nodes.at[base].type == EARL_NODE_PROGRAM ? base : EARL_NONE;
}

/** Whether the innermost node can change at an event of this kind. */
static inline bool earl_walk_stops_at(unsigned kind) {
  static const bool stops[EARL_KIND_COUNT] = {[EARL_KIND_ENTER] = true,
                                              [EARL_KIND_LEAVE] = true,
                                              [EARL_KIND_CALLING_CONTEXT_ENTER] = true,
                                              [EARL_KIND_CALLING_CONTEXT_LEAVE] = true,
                                              [EARL_KIND_PROGRAM_BEGIN] = true,
                                              [EARL_KIND_PROGRAM_END] = true};
  return stops[kind];
}

EARL_INLINE void earl_walk_arrive(earl_walk *w, uint32_t event) {
  const earl_location *l = w->l;
  w->event = event;
  w->next_node = earl_walk_node_after(l, event);
  if (w->stretch < l->stretches.count && l->stretches.at[w->stretch].event == event)
    w->to = earl_ticks_of(w->trace, l->stretches.at[w->stretch++].as);
  else w->to = earl_ticks(l, event);
}

EARL_INLINE earl_walk earl_walk_start(const earl_trace *trace, const earl_location *l,
                                      uint32_t first, uint32_t last) {
  earl_walk w = {
      .trace = trace, .l = l, .last = last, .stretch = earl_rows_before(&l->stretches, first)};
  earl_walk_arrive(&w, first);
  return w;
}

/** Makes a walk that has just started go by the timestamps as they were recorded. */
EARL_INLINE void earl_walk_unstretch(earl_walk *w) {
  w->stretch = EARL_NONE;
  earl_walk_arrive(w, w->event);
}

EARL_INLINE bool earl_walk_next(earl_walk *w) {
  while (w->event < w->last) {
    if (++w->event < w->last && !earl_walk_stops_at(w->l->kind.at[w->event])) continue;
    w->node = w->next_node;
    w->from = w->to;
    earl_walk_arrive(w, w->event);
    if (w->node != EARL_NONE && w->from < w->to) return true;
  }
  return false;
}
