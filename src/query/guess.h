/* Messages that lead from a likely guess at a member to the right form. */
#pragma once

#include "query/names.h"

/** The error for the first `length` bytes of `name`, which are no member or column of `type`. */
EARL_NODISCARD earl_error *earl_no_such_member(const earl_added_column *columns,
                                               const earl_type *type, const char *name,
                                               size_t length) __attribute__((returns_nonnull));
