/* Runs, as diff, check and scaling see them. */
#pragma once

#include "cli/work.h"
#include "report/summary.h"

/** Reads a saved result, or analyses a trace. Like earl_cli_open(), it sets `work->trace` then. */
EARL_NODISCARD earl_error *earl_cli_summarize(earl_cli_work *work, const char *path,
                                              earl_summary **ret);
