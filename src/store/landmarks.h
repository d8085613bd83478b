/* The places in a trace that root causes and replays find their way by. */
#pragma once

#include "store/trace.h"

/** The location's first visit of MPI_Init, or its last of MPI_Finalize; or NULL. */
const earl_meeting_part *earl_init_of(const earl_location *l);
const earl_meeting_part *earl_finalize_of(const earl_location *l);

/** Whether a location is a thread with regions, and no device's stream or recorder of metrics. */
bool earl_is_thread(const earl_trace *trace, uint32_t location);

/** Whether it is such a thread, and the first of its process. */
static inline bool earl_is_master(const earl_trace *trace, uint32_t location) {
  return !trace->defs.places.at[location].thread && earl_is_thread(trace, location);
}

/** Whether a thread runs the program's code while it is in no region, or else idles. */
bool earl_works_outside_regions(const earl_trace *trace, uint32_t location);

/** Gets the timestamps of earl_trace_main_window(). */
void earl_main_phase(const earl_trace *trace, int64_t *from, int64_t *to);
