/* The delays of a stream that stands still for the work of another, as compute does for an
 * all-reduce. That work is to blame, and not the stream's own kernels. */
#pragma once

#include "cause/contrast.h"

/** Appends those in the interval of a wait's cause to `list`, and adds them to `summary`. */
EARL_NODISCARD earl_error *earl_list_holdups(const earl_sync *sync, const earl_contrast_side *cause,
                                             earl_bytes *list, earl_delay_summary *summary);
