#include "cli/session.h"

#include <unistd.h>

static earl_error *evaluate(earl_cli *cli, earl_shell *shell) {
  const char **lists[] = {cli->values[OPTION_OUTPUT], NULL};
  if (*lists[0]) EARL_TRY(earl_cli_call(shell, "require('earl.shell.output').follow", lists));
  return earl_shell_eval(shell, cli->operands[0]);
}

earl_error *earl_cli_eval(earl_cli *cli) {
  const char *code = cli->operands[0], *trace = cli->operands[1];
  if (trace && access(trace, F_OK) && !access(code, F_OK))
    return earl_cli_misuse("'eval' takes the code first, and then the trace");
  return earl_cli_run_batch(cli, trace, evaluate);
}
