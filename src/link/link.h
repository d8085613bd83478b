/* The phases that turn recorded events into linked ones. Each works on the trace's own locations.
 */
#pragma once

#include "store/trace.h"

/** Links that need only the own process: teams, nesting, requests, and the rosters. */
EARL_NODISCARD earl_error *earl_link_within(earl_trace *trace);

/** Merges the call trees, and links the own locations to other processes. Every location's columns
 *  of EARL_STAGE_WITHIN must be readable. */
EARL_NODISCARD earl_error *earl_link_between(earl_trace *trace);

/** Forgets the clock violations of a view whose clocks are filled, and counts those of messages. */
EARL_NODISCARD earl_error *earl_link_check_clocks(earl_trace *trace);
