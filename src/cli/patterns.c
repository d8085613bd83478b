#include "cli/session.h"

static earl_error *show_catalog(earl_cli *cli, earl_shell *shell) {
  const char **lists[] = {cli->operands, cli->values[OPTION_PATTERN], cli->values[OPTION_SET],
                          NULL};
  return earl_cli_call(shell, "require('earl.shell.patterns')", lists);
}

earl_error *earl_cli_patterns(earl_cli *cli) { return earl_cli_run_batch(cli, NULL, show_catalog); }
