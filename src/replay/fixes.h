#pragma once

#include "result/result.h"

/** Fills the `fixes` and the `ideal_runtime` of a result that has its causes and its focus.
 *  All ranks call it, and the first gets them. */
EARL_NODISCARD earl_error *earl_result_seek_fixes(earl_result *result);
