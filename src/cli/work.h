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
  FILE *stream; /* With the next two, set by earl_cli_start_output(). */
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

/** The format that --format or the name of the output asks for, or else the command's default.
 *  Errors: EARL_ERR_ARGUMENT if the command does not write it. */
EARL_NODISCARD earl_error *earl_cli_choose_format(earl_cli_work *work);

/** Fails now, and not after a long analysis, if -o names a new file in a folder that takes none. */
EARL_NODISCARD earl_error *earl_cli_check_output(const earl_cli *cli);

/** Sets `work->stream` to the file of -o, or to stdout. */
EARL_NODISCARD earl_error *earl_cli_start_output(earl_cli_work *work);

/** Puts the file in place, unless there is an `error` from writing it, which it then returns. */
EARL_NODISCARD earl_error *earl_cli_finish_output(earl_cli_work *work, earl_error *error);

/** Tells stderr what makes the figures of `work->trace` doubtful or partial. */
EARL_NODISCARD earl_error *earl_cli_warn(const earl_cli_work *work);

/** Whether the output is text on stdout, which holds those warnings itself. */
bool earl_cli_shows_text(const earl_cli_work *work);
