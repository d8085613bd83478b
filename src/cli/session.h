/* A Lua shell on the terminal, for the commands that run Lua. */
#pragma once

#include "cli/work.h"

#include <earl/lua_shell.h>

/** Makes a shell that writes to stdout, with the trace at `path` unless that is NULL.
 *  Ownership: release `*ret` with earl_cli_end_shell(), even after a failure. */
EARL_NODISCARD earl_error *earl_cli_start_shell(earl_cli_work *work, const char *path,
                                                earl_shell **ret);

void earl_cli_end_shell(earl_shell **shell);

/** Tells the shell the present size of stdout. */
void earl_cli_fit_shell(earl_shell *shell);

/** Starts a shell, calls `body`, and ends with the status that its code asked for. All of stdout,
 *  also what the code writes there itself, goes to the file of -o. */
EARL_NODISCARD earl_error *earl_cli_run_batch(earl_cli *cli, const char *trace_path,
                                              earl_error *(*body)(earl_cli *, earl_shell *));

/** Calls a Lua function with an array of strings for each of one or more `lists`, and shows what it
 *  returns. Each list, and `lists`, ends with NULL. */
EARL_NODISCARD earl_error *earl_cli_call(earl_shell *shell, const char *function,
                                         const char **const *lists);
