/* Finds the leaders of collective operations whose lowest members are absent, as when a job lost
 * their files. If each member searched past all of those, the cost would be quadratic. */
#pragma once

#include "store/trace.h"

/** So many absent members are quickly searched. */
enum { EARL_FEW_ABSENT = 16 };

/** A position before which the part's instance has no member: that of its leader, or 0 if memory is
 *  short. Threads: any. */
uint32_t earl_lead_position(const earl_trace *trace, earl_id part);
