#include "cli/work.h"

static earl_error *write_info(const earl_cli_work *work, const void *data) {
  (void)data;
  return earl_trace_write_info(work->trace, work->analysis, work->format, work->style,
                               work->stream);
}

earl_error *earl_cli_info(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_TRY(earl_cli_load_patterns(&work));
  EARL_TRY(earl_cli_open(&work, cli->operands[0]));
  if (!earl_cli_shows(cli, EARL_FORMAT_TEXT)) EARL_TRY(earl_cli_warn(&work));
  return earl_cli_write(&work, write_info, NULL);
}
