/* How the clocks of PyTorch's ranks differ. Its files hold no synchronisation of clocks, but the
 * members of a collective operation end together. */
#pragma once

#include "store/trace.h"

typedef struct {
  uint32_t reference; /* A process with a lower number, or EARL_NONE. */
  int64_t ticks;      /* By how much the clock is ahead of that one's; 0 if within the noise. */
  earl_id witness;    /* An event that shows it. */
} earl_clock_offset;

EARL_NODISCARD earl_error *earl_find_clock_offset(const earl_trace *trace, uint32_t process,
                                                  earl_clock_offset *ret);
