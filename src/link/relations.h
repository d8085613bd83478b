/* The rarer relations between events, which share the `links` column. */
#pragma once

#include "store/trace.h"

/** Fills `links` for the trace's own locations: locks, tasks, threads, RMA and I/O. It runs last in
 *  earl_link_between(), and may read the EARL_STAGE_WITHIN columns of every location. */
EARL_NODISCARD earl_error *earl_link_relations(earl_trace *trace);
