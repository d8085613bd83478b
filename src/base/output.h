/* What those who write more than one file need of the rules for outputs. */
#pragma once

#include <stdbool.h>

/** Whether the file `target` is, or would be, one of the trace whose earl_trace_path() is `anchor`.
 */
bool earl_belongs_to_trace(const char *target, const char *anchor);
