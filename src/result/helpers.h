/* PyTorch's helper threads, which take no core of their own while the main thread waits for them.
 * Rows for them would make every run look idle and out of balance. */
#pragma once

#include "store/trace.h"

/** Whether a thread only runs gloo's collective operations, or polls a device as NCCL's watchdog
 * does. */
bool earl_is_helper(const earl_trace *trace, uint32_t location);

/** Whether it is a helper of the latter kind, for which nothing waits. */
bool earl_is_watchdog(const earl_trace *trace, uint32_t location);

/** The first thread of the same process that runs almost only while `master` waits for autograd, or
 *  EARL_NONE. */
uint32_t earl_stand_in_of(const earl_trace *trace, uint32_t master);

static inline bool earl_is_autograd_wait(earl_roles roles) {
  return roles.call == EARL_CALL_WAITING && roles.use == EARL_USE_IDLE;
}
