/* Formulas that are built in. They work on runs, so their cost follows the values that exist, and
 * not the number of locations. */
#pragma once

#include "result/result.h"

/** Sets the values of a metric that has none from those of `input`, at the call paths for which
 *  `wanted` is true. Errors: EARL_ERR_PATTERN if no operator has this name. */
EARL_NODISCARD earl_error *earl_apply_operator(const char *name, earl_metric *metric,
                                               const earl_metric *input, const bool *wanted);

/** An EARL_ERR_PATTERN unless an operator has this name. */
EARL_NODISCARD earl_error *earl_check_operator(const char *name);
