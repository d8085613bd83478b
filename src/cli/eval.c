#include "cli/session.h"

static earl_error *evaluate(earl_cli *cli, earl_shell *shell) {
  return earl_shell_eval(shell, cli->operands[0]);
}

earl_error *earl_cli_eval(earl_cli *cli) {
  return earl_cli_run_batch(cli, cli->operands[1], evaluate);
}
