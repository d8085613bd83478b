/* One invocation, as the user typed it. */
#pragma once

#include "base/util.h"
#include "cli/cli.h"
#include "cli/table.h"

struct earl_cli {
  const earl_cli_host *host;
  const earl_cli_command *command; /* NULL if only --help or --version was given. */
  const char **operands;           /* This list and the next end with NULL. */
  const char **values[OPTION_COUNT];
  size_t operand_count;
  earl_options *options;
  int status; /* To exit with, if the command returns no error. */
};

/** Fills `cli`, which has its host, from the arguments, and checks every value. Even after a
 *  failure, release it with earl_cli_deinit(). Errors: EARL_ERR_ARGUMENT. */
EARL_NODISCARD earl_error *earl_cli_parse(earl_cli *cli, int argc, char **argv);

void earl_cli_deinit(earl_cli *cli);

/** Whether the program offers `command`. */
bool earl_cli_offers(const earl_cli *cli, const earl_cli_command *command);

/** The last value given to an option, "" for one that takes none, or NULL if it is absent. */
const char *earl_cli_value(const earl_cli *cli, earl_cli_option_id id);

/** Whether the option was given with this value. */
bool earl_cli_is(const earl_cli *cli, earl_cli_option_id id, const char *value);

/** The value of an option in seconds, bytes or units, or `otherwise` if it is absent. */
double earl_cli_number(const earl_cli *cli, earl_cli_option_id id, double otherwise);

/** Writes the help of the command, or of the program if there is none, to stdout. */
void earl_cli_write_help(const earl_cli *cli);

#define earl_cli_misuse(...) earl_error_create(EARL_ERR_ARGUMENT, __VA_ARGS__)
