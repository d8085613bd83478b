#include "cli/session.h"

static earl_error *run_script(earl_cli *cli, earl_shell *shell) {
  return earl_shell_run(shell, cli->operands[0], cli->operands + 2);
}

earl_error *earl_cli_run(earl_cli *cli) {
  return earl_cli_run_batch(cli, cli->operands[1], run_script);
}
