/* Which call paths or locations pass a filter. */
#pragma once

#include "base/vec.h"

#include <earl/filter.h>

typedef EARL_VEC(bool) earl_choice;

/** Fills `ret` for the type "callpath" or "location". `filter` may be NULL for all.
 *  Errors: EARL_ERR_ARGUMENT if it passes none. */
EARL_NODISCARD earl_error *earl_choose(const earl_trace *trace, const earl_type *type,
                                       const earl_filter *filter, earl_choice *ret);
