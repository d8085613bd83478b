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
  const uint8_t *kinds;
  const uint32_t *data, *low;
  uint32_t last, next_node;
  uint32_t stretch;   /* The row of the next stretched event. */
  uint32_t plain_end; /* Events before it need no stretch, and have the upper half `high`. */
  int64_t high;
} earl_walk;

static inline uint32_t earl_walk_node_after(const earl_location *l, uint32_t event) {
  uint32_t enter = earl_open_after(l, event);
  if (EARL_LIKELY(enter != EARL_NONE)) return l->data.at[enter];
  uint32_t base = earl_base_after(l, event);
  return base != EARL_NONE && l->nodes.at[base].type == EARL_NODE_PROGRAM ? base : EARL_NONE;
}

static inline earl_walk earl_walk_start(const earl_trace *trace, const earl_location *l,
                                        uint32_t first, uint32_t last) {
  return (earl_walk){.event = first,
                     .to = earl_stretched_ticks(trace, l, first),
                     .trace = trace,
                     .l = l,
                     .kinds = l->kind.at,
                     .data = l->data.at,
                     .low = l->clock.low.at,
                     .last = last,
                     .next_node = earl_walk_node_after(l, first),
                     .stretch = earl_rows_before(&l->stretches, first + 1)};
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

/** The stretched time of an event at or past `plain_end`, which it moves on. */
static inline int64_t earl_walk_ticks_slowly(earl_walk *w, uint32_t event) {
  const earl_location *l = w->l;
  int64_t ticks = earl_ticks(l, event);
  if (w->stretch < l->stretches.count && l->stretches.at[w->stretch].event == event)
    ticks = earl_ticks_of(w->trace, l->stretches.at[w->stretch++].as);
  w->high = l->clock.high.at[event / EARL_CLOCK_BLOCK];
  w->plain_end = w->high & 1 ? event : event | (EARL_CLOCK_BLOCK - 1);
  if (w->stretch < l->stretches.count && l->stretches.at[w->stretch].event < w->plain_end)
    w->plain_end = l->stretches.at[w->stretch].event;
  return ticks;
}

static inline __attribute__((always_inline)) bool earl_walk_next(earl_walk *w) {
  while (w->event < w->last) {
    uint32_t event = ++w->event, kind = w->kinds[event], next_node = w->data[event];
    if (kind == EARL_KIND_LEAVE && EARL_LIKELY(next_node != EARL_NONE)) {
      next_node = w->data[next_node];
    } else if (kind != EARL_KIND_ENTER) {
      if (!earl_walk_stops_at(kind) && event != w->last) continue;
      next_node = earl_walk_node_after(w->l, event);
    }
    w->from = w->to;
    w->to = EARL_LIKELY(event < w->plain_end) ? w->high | w->low[event]
                                              : earl_walk_ticks_slowly(w, event);
    w->node = w->next_node;
    w->next_node = next_node;
    if (w->node != EARL_NONE && w->from < w->to) return true;
  }
  return false;
}
