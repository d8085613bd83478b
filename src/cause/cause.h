/* The stage that finds root causes. */
#pragma once

#include "result/result.h"

#include <earl/analysis.h>
#include <earl/cause.h>

/** Adds the critical path and the delay costs to a result whose other metrics are complete, and
 *  attaches what <earl/cause.h> reads. It does nothing for EARL_CAUSES_NONE. The caller then
 *  arranges the result's metrics. */
EARL_NODISCARD earl_error *earl_cause_run(earl_result *result, earl_causes causes);
