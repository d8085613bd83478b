#include "store/times.h"

#include "store/walk.h"

earl_error *earl_times_init(earl_times *times, const earl_trace *trace) {
  size_t room = trace->callpaths.count + 1; /* Never 0. */
  times->ticks = calloc(room, sizeof *times->ticks);
  times->listed = calloc(room, sizeof *times->listed);
  times->callpaths = calloc(room, sizeof *times->callpaths);
  return times->ticks && times->listed && times->callpaths ? NULL : &earl_error_nomem;
}

void earl_times_deinit(earl_times *times) {
  free(times->ticks);
  free(times->listed);
  free(times->callpaths);
}

void earl_times_clear(earl_times *times) {
  const earl_times old = *times;
  for (uint32_t i = 0; i < old.count; i++) {
    old.ticks[old.callpaths[i]] = 0;
    old.listed[old.callpaths[i]] = false;
  }
  times->count = 0;
}

static inline void list(earl_times *times, size_t callpath) {
  times->listed[callpath] = true;
  times->callpaths[times->count++] = (uint32_t)callpath;
}

/* Takes the walk on towards `end`, and stops before any event that needs more care. An analysis
 * runs this loop several times over the trace. It stands apart to have the registers to itself. */
__attribute__((noinline)) static void add_plain(earl_times *times, earl_walk *w, size_t end) {
  const uint8_t *kinds = w->l->kind.at;
  const uint32_t *data = w->l->data.at, *low = w->l->clock.low.at, *callpaths = w->l->callpaths.at;
  const bool *listed = times->listed;
  int64_t *ticks = times->ticks;
  size_t event = w->event + 1, node = w->next_node;
  uint32_t since = (uint32_t)w->to;
  for (; event < end; event++) {
    size_t enter = event;
    if (kinds[event] == EARL_KIND_LEAVE) {
      if (EARL_UNLIKELY((enter = data[event]) == EARL_NONE)) break;
    } else if (kinds[event] != EARL_KIND_ENTER) {
      if (EARL_UNLIKELY(kinds[event] >= EARL_KIND_CALLING_CONTEXT_ENTER)) break;
      continue;
    }
    const size_t callpath = callpaths[node];
    ticks[callpath] += low[event] - since;
    if (EARL_UNLIKELY(!listed[callpath])) list(times, callpath);
    since = low[event];
    node = data[enter];
  }
  w->event = (uint32_t)event - 1;
  w->next_node = (uint32_t)node;
  w->to = (w->to & ~(int64_t)UINT32_MAX) | since;
}

/* The end of the plain events that lie ahead. Those need no stretch, lie within the span, and have
 * timestamps that follow the walk's and share its upper half. */
static uint32_t plain_end(const earl_walk *w, const earl_span *span) {
  const earl_location *l = w->l;
  uint32_t end = w->last;
  if (w->stretch < l->stretches.count)
    end = (uint32_t)earl_min(end, l->stretches.at[w->stretch].event);
  if (w->event + 1 >= end || w->next_node == EARL_NONE || w->to < span->from ||
      w->to > earl_ticks(l, w->event + 1))
    return 0;
  const int64_t latest = earl_min(span->to, w->to | UINT32_MAX);
  if (EARL_LIKELY(earl_ticks(l, end - 1) <= latest)) return end;
  return earl_ticks(l, w->event + 1) > latest ? 0 : earl_clock_search(&l->clock, latest + 1);
}

static void subtract_gaps(earl_times *times, const earl_span *span) {
  const earl_location *l = span->l;
  for (uint32_t row = earl_rows_before(&l->gaps, span->first);
       row < l->gaps.count && l->gaps.at[row].event < span->last; row++) {
    const uint32_t node = earl_walk_node_after(l, l->gaps.at[row].event);
    if (node != EARL_NONE)
      earl_times_add(times, l->callpaths.at[node],
                     -earl_gap_overlap(l, &l->gaps.at[row], span->from, span->to));
  }
}

void earl_times_add_span(earl_times *times, const earl_trace *trace, const earl_span *span) {
  earl_walk w = earl_walk_start(trace, span->l, span->first, span->last);
  if (EARL_UNLIKELY(span->l->gaps.count)) subtract_gaps(times, span);
  if (span->as_recorded) earl_walk_unstretch(&w);
  for (;;) {
    const uint32_t end = plain_end(&w, span);
    if (end) add_plain(times, &w, end);
    if (!earl_walk_next(&w)) return;
    const int64_t ticks = earl_min(w.to, span->to) - earl_max(w.from, span->from);
    earl_times_add(times, span->l->callpaths.at[w.node], earl_max(0, ticks));
  }
}

void earl_times_add_visits(earl_times *times, const earl_location *l, uint32_t first,
                           uint32_t end) {
  const uint8_t *kinds = l->kind.at;
  const uint32_t *data = l->data.at, *callpaths = l->callpaths.at;
  int64_t *visits = times->ticks;
  for (size_t event = first; event < end; event++) {
    const unsigned kind = kinds[event];
    if (kind == EARL_KIND_ENTER) {
      if (EARL_UNLIKELY(!visits[callpaths[data[event]]]++)) list(times, callpaths[data[event]]);
    } else if (EARL_UNLIKELY(kind >= EARL_KIND_CALLING_CONTEXT_ENTER)) {
      if (kind == EARL_KIND_CALLING_CONTEXT_ENTER) earl_times_add(times, callpaths[data[event]], 1);
      if (kind == EARL_KIND_PROGRAM_BEGIN)
        earl_times_add(times, callpaths[earl_base_after(l, (uint32_t)event)], 1);
    }
  }
}
