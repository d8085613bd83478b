/* The command line, for the programs that are built on it. */
#pragma once

#include <earl/trace.h>

enum { EARL_EXIT_FAILURE = 1, EARL_EXIT_USAGE = 2, EARL_EXIT_LIMIT = 3 };

/** What a program changes about the command line. All zeros is earl itself. */
typedef struct {
  const char *name;     /* In messages and help, in place of "earl". */
  const char *commands; /* The only ones offered, with spaces between them. */
  bool silent;          /* Do the work, but write no result, progress or message. */
  bool is_relayed;      /* A launcher's terminal stands between it and wherever its output goes. */
  /* Has the last word on the options, before a trace is opened. `scratch` may be NULL. */
  earl_error *(*configure)(void *data, earl_options *options, const char *scratch);
  /* Is called once, however the command ends. It consumes the error, which is NULL after a
   * success, and returns the one to report. */
  earl_error *(*finish)(void *data, earl_error *error);
  void (*clean_up)(void); /* Removes its files, in the handler of a signal that ends the program. */
  void *data;
} earl_cli_host;

/** Runs one command, and returns its exit status. */
int earl_cli_main(int argc, char **argv, const earl_cli_host *host);
