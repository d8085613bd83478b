#include "cli/terminal.h"
#include "cli/work.h"

#include <earl/index.h>

earl_error *earl_cli_index(earl_cli *cli) {
  const char *folder = earl_cli_value(cli, OPTION_OUTPUT);
  if (!folder) return earl_cli_misuse("'index' needs -o DIR");
  EARL_CLI_WORK(work, cli);
  EARL_TRY(earl_cli_open(&work, cli->operands[0]));
  if (cli->host->silent) return NULL;
  EARL_TRY(earl_cli_warn(&work));
  earl_cli_hold_signals();
  earl_error *error = earl_trace_save_index(work.trace, folder);
  earl_cli_release_signals();
  return error;
}
