/* Loops that wait by polling: tests or immediate probes that fail until one succeeds. */
#pragma once

#include "store/trace.h"

enum { EARL_POLL_LEVELS = 8 };

typedef struct {
  uint32_t first;  /* The Enter of its first poll. */
  earl_id awaited; /* The event that makes the last poll succeed. */
  int64_t until;   /* When the waiting ends: at that event, or at the last poll's Enter. */
  /* The ticks up to then in the polls, in their caller, in its caller, and so on. */
  int64_t ticks[EARL_POLL_LEVELS];
  int64_t other_ticks; /* Those in any other region, before the last poll. */
} earl_poll_loop;

/** Describes the loop that ends with the poll at `enter`. False if there is none, if nothing is
 * known to end it, or if it spends most of its time in other regions, and so overlaps real work. */
bool earl_poll_loop_of(const earl_trace *trace, earl_id enter, earl_poll_loop *ret);
