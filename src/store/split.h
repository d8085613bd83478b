/* Cuts a trace into tasks of about equal size. The cuts depend on the trace alone, so sums that are
 * added up in task order are the same for any number of workers. */
#pragma once

#include "base/keys.h"
#include "store/trace.h"

/** The events from `first` up to `end`, which may span small locations. A cut inside a location is
 *  at an event where a walk (store/walk.h) stops, if there is one nearby. */
typedef struct {
  earl_id first, end;
} earl_share;

typedef EARL_VEC(earl_share) earl_shares;

/** The events `first` to `end` - 1 of a location. */
typedef struct {
  uint32_t location, first, end;
} earl_range;

/** Appends the shares to `ret`. With `whole`, no location is cut. */
EARL_NODISCARD earl_error *earl_trace_split(const earl_trace *trace, bool whole, earl_shares *ret);

/** The same, but each share has about as many members in the collectives that start in it. It may
 * be cut anywhere. */
EARL_NODISCARD earl_error *earl_split_collectives(const earl_trace *trace, earl_shares *ret);

/** Lists the shares' indices, in the lower halves of `ret`, in a good order to work in: the first
 *  share of every location, then the second, and so on. Shares of about the same time read each
 *  other's events, which are then still in the cache, or still mapped. */
EARL_NODISCARD earl_error *earl_shares_schedule(const earl_shares *shares, earl_keys *ret);

/** Takes the next range that is not empty off the front of `share`; false if there is none. */
bool earl_share_next(const earl_trace *trace, earl_share *share, earl_range *ret);

/** Takes the next piece off a range: one that fits a processor's own cache, with its peers. */
bool earl_range_next(const earl_trace *trace, earl_range *range, earl_range *ret);
