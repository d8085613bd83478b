/* Estimates how each process's clock is off, from the edges between processes. */
#pragma once

#include "store/trace.h"

/** What to add to a process's timestamps: `offset` + `drift` times the ticks since the first event.
 */
typedef struct {
  double offset, drift;
} earl_correction;

typedef EARL_VEC(earl_correction) earl_corrections;

/** Fills `ret` by process. Clocks that contradict no edge between them get the same correction. */
EARL_NODISCARD earl_error *earl_estimate_clocks(const earl_trace *trace, earl_corrections *ret);
