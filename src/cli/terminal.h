/* Messages, progress and Ctrl-C. There is one terminal, so this state is the process's. */
#pragma once

#include "cli/cli.h"

#include <earl/report.h>

void earl_cli_terminal_init(const earl_cli_host *host, bool quiet);

/** The name of the program. */
const char *earl_cli_program(void);

/** Writes "earl: MESSAGE" to stderr, with control characters escaped, and destroys `error`. */
void earl_cli_report(earl_error *error);

/** The same for something worth knowing, unless the user asked for quiet. */
void earl_cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** Writes text with its control characters escaped, except for line ends and tabs. */
void earl_cli_write_lines(const char *text, FILE *stream);

bool earl_cli_has_color(FILE *stream);

typedef struct {
  unsigned columns, rows; /* 0 if there is no limit. */
} earl_cli_size;

earl_cli_size earl_cli_size_of(FILE *stream);

/** How a report is laid out on `stream`. */
earl_style earl_cli_style_of(FILE *stream);

/** An earl_progress_fn. Work that lasts shows a bar on a terminal, and Ctrl-C cancels it. */
bool earl_cli_progress(void *data, const char *phase, double fraction);

/** Takes the bar away. Call it before writing anything to the terminal. */
void earl_cli_clear_progress(void);

/** Flushes stdout. Errors: EARL_ERR_IO if any write to it failed. */
EARL_NODISCARD earl_error *earl_cli_flush(void);

/** Has a signal that cancels work also call `notify`, which may be NULL, in its handler. */
void earl_cli_on_signal(void (*notify)(void));

/** From now on, Ctrl-C only cancels work. */
void earl_cli_catch_interrupt(void);

/** Has the signals that end a process cancel work, until earl_cli_release_signals(). */
void earl_cli_hold_signals(void);

/** Ends the process if such a signal came meanwhile. */
void earl_cli_release_signals(void);

/** Whether a signal came since the last call. */
bool earl_cli_take_interrupt(void);
