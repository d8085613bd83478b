#include "cli/endings.h"
#include "cli/terminal.h"
#include "cli/work.h"

#include <signal.h>

static earl_error *dispatch(earl_cli *cli) {
  if (earl_cli_value(cli, OPTION_HELP)) {
    if (!cli->host->silent) earl_cli_write_help(cli);
  } else if (earl_cli_value(cli, OPTION_VERSION)) {
    if (!cli->host->silent) printf("%s %s\n", earl_cli_program(), earl_version());
  } else {
    EARL_TRY(earl_cli_check_outputs(cli));
    EARL_TRY(earl_options_create(&cli->options));
    EARL_TRY(earl_cli_configure(cli, cli->options));
    EARL_TRY(cli->command->run(cli));
  }
  return earl_cli_flush();
}

static int fail(const earl_cli *cli, earl_error *error) {
  bool misused = earl_error_get_code(error) == EARL_ERR_ARGUMENT;
  earl_cli_report(error);
  if (misused && !cli->host->silent)
    fprintf(stderr, "Try '%s %s%s--help'.\n", earl_cli_program(),
            cli->command ? cli->command->name : "", cli->command ? " " : "");
  return misused ? EARL_EXIT_USAGE : EARL_EXIT_FAILURE;
}

int earl_cli_main(int argc, char **argv, const earl_cli_host *host) {
  // A closed pipe ends the program quietly, and a file that is too large is an error to report.
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_IGN);
  earl_cli_guard_endings(host->clean_up);
  EARL_CLEANUP(earl_cli_deinit) earl_cli cli = {.host = host};
  earl_error *error = earl_cli_parse(&cli, argc, argv);
  earl_cli_terminal_init(host, !error && earl_cli_value(&cli, OPTION_QUIET));
  if (!error) error = dispatch(&cli);
  if (host->finish) error = host->finish(host->data, error);
  return error ? fail(&cli, error) : cli.status;
}
