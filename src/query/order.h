/* The order of all events: by time, then location, then index. Among ids, that is time, then id. */
#pragma once

#include "query/type.h"

/** An event with its timestamp, so that it compares without a look-up. */
typedef struct {
  int64_t ticks;
  earl_id event;
} earl_moment;

static inline earl_moment earl_moment_of(const earl_trace *trace, earl_id event) {
  return (earl_moment){earl_ticks_of(trace, event), event};
}

static inline bool earl_moment_before(earl_moment a, earl_moment b) {
  return a.ticks < b.ticks || (a.ticks == b.ticks && a.event < b.event);
}

/** A qsort comparison for items that start with an earl_moment. */
int earl_moment_compare(const void *a, const void *b);

/** Builds what earl_order_position() needs, unless it exists. */
EARL_NODISCARD earl_error *earl_order_prepare(earl_scope scope);

/** The position of an event, from 1. */
uint64_t earl_order_position(const earl_trace *trace, earl_id event);
