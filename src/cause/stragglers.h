/* Why a rank's kernel starts later than another's that waits for it. The stream that communicates
 * does little else, so the contrast is between the two processes: their devices' work if that
 * explains the lag, and else their hosts'. doc/causes.md has the rules. */
#pragma once

#include "cause/contrast.h"

/** Whether a wait is that of a kernel for one of another process. */
static inline bool earl_is_straggler_wait(const earl_trace *trace, earl_id wait, earl_id cause) {
  const uint32_t waiter = earl_id_location(wait), late = earl_id_location(cause);
  return earl_is_stream(trace, waiter) && earl_is_stream(trace, late) &&
         earl_process_of(trace, waiter) != earl_process_of(trace, late);
}

/** Sets the work of both sides of such a wait, and `locations`. */
EARL_NODISCARD earl_error *earl_contrast_stragglers(earl_contrast *contrast, const earl_sync *sync,
                                                    earl_id wait, earl_pace *pace);
