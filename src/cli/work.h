/* The steps that commands share: opening a trace, analysing it, and writing the outcome. */
#pragma once

#include "cli/arguments.h"

#include <earl/report.h>

/** What a command holds. Declare it with EARL_CLI_WORK, which releases it at the end of the scope
 *  and discards an output that was not finished. */
typedef struct {
  earl_cli *cli;
  earl_analysis *analysis;
  earl_trace *trace;
  earl_result *result;
  earl_output *output;
  const char *path; /* The rest describe the output that is being written. */
  FILE *stream;
  earl_format format;
  earl_style style;
} earl_cli_work;

void earl_cli_work_deinit(earl_cli_work *work);
#define EARL_CLI_WORK(name, invocation)                                                            \
  EARL_CLEANUP(earl_cli_work_deinit) earl_cli_work name = {.cli = (invocation)}

/** Applies the common options. */
EARL_NODISCARD earl_error *earl_cli_configure(const earl_cli *cli, earl_options *options);

/** Sets `work->trace`, as --strict and --fix-clocks ask. */
EARL_NODISCARD earl_error *earl_cli_open(earl_cli_work *work, const char *path);

/** Whether the options turn the root causes off. */
bool earl_cli_skips_causes(const earl_cli *cli);

/** Sets `work->analysis` from the options. */
EARL_NODISCARD earl_error *earl_cli_load_patterns(earl_cli_work *work);

/** Does both, so that a faulty pattern shows before a long read, and sets `work->result`. */
EARL_NODISCARD earl_error *earl_cli_analyze_trace(earl_cli_work *work, const char *path);

/** Fails now, and not after a long analysis, if an -o implies a format that the command does not
 *  write, or names a new file in a folder that takes none. */
EARL_NODISCARD earl_error *earl_cli_check_outputs(const earl_cli *cli);

/** Whether any output has this format; and whether stdout has. Text on stdout holds the warnings.
 */
bool earl_cli_writes(const earl_cli *cli, earl_format format);
bool earl_cli_shows(const earl_cli *cli, earl_format format);

/** Writes `work->format` to `work->stream`. */
typedef earl_error *(*earl_cli_writer)(const earl_cli_work *work, const void *data);

/** Calls `write` for each -o, or else for stdout, and puts the files in place. */
EARL_NODISCARD earl_error *earl_cli_write(earl_cli_work *work, earl_cli_writer write,
                                          const void *data);

/** Sets `work->stream` to the file of the last -o, or to stdout. */
EARL_NODISCARD earl_error *earl_cli_start_output(earl_cli_work *work);

/** Puts the file in place, unless there is an `error` from writing it, which it then returns. */
EARL_NODISCARD earl_error *earl_cli_finish_output(earl_cli_work *work, earl_error *error);

/** Tells stderr what makes the figures of `work->trace` doubtful or partial. */
EARL_NODISCARD earl_error *earl_cli_warn(const earl_cli_work *work);
