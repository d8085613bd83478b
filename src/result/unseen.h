/* What earl cannot see: calls that may have waited for others, but lack the records to tell. */
#pragma once

#include "result/result.h"

/** Whether they take at least a thousandth of the threads' time in the main phase. */
bool earl_unseen_is_notable(const earl_trace *trace);
