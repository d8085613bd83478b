#include "cli/work.h"

earl_error *earl_cli_info(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_TRY(earl_cli_choose_format(&work));
  EARL_TRY(earl_cli_load_patterns(&work));
  EARL_TRY(earl_cli_open(&work, cli->operands[0]));
  if (!earl_cli_shows_text(&work)) EARL_TRY(earl_cli_warn(&work));
  EARL_TRY(earl_cli_start_output(&work));
  earl_error *error =
      earl_trace_write_info(work.trace, work.analysis, work.format, work.style, work.stream);
  return earl_cli_finish_output(&work, error);
}
