/* Sums a location's time by call path, between two of its events. */
#pragma once

#include "store/trace.h"

/** Ticks by call path. It is emptied in time proportional to what it holds. */
typedef struct {
  int64_t *ticks;
  bool *listed;
  uint32_t *callpaths; /* Those that were added to, in order of first use. */
  uint32_t count;
} earl_times;

/** `*times` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_times_init(earl_times *times, const earl_trace *trace);
void earl_times_deinit(earl_times *times);
void earl_times_clear(earl_times *times);

/** Ignores the call path EARL_NONE. */
static inline void earl_times_add(earl_times *times, uint32_t callpath, int64_t ticks) {
  if (EARL_UNLIKELY(callpath == EARL_NONE)) return;
  times->ticks[callpath] += ticks;
  if (EARL_LIKELY(times->listed[callpath])) return;
  times->listed[callpath] = true;
  times->callpaths[times->count++] = callpath;
}

/** A part of a location's time: from one event to another, and between two timestamps. */
typedef struct {
  const earl_location *l;
  uint32_t first, last;
  int64_t from, to;
  bool as_recorded; /* Whether parallel regions keep their own ends, and are not stretched. */
} earl_span;

/** Adds what a walk (store/walk.h) over the span yields, less the location's gaps. */
void earl_times_add_span(earl_times *times, const earl_trace *trace, const earl_span *span);

/** Adds 1 for each visit that starts at the events `first` to `end` - 1. */
void earl_times_add_visits(earl_times *times, const earl_location *l, uint32_t first, uint32_t end);
