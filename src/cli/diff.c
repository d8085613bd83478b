#include "cli/summary.h"

static void destroy_diffp(earl_diff **diff) { earl_diff_destroy(*diff); }

static earl_error *write_diff(const earl_cli_work *work, const void *diff) {
  return earl_diff_write(diff, work->format, work->style, work->stream);
}

earl_error *earl_cli_diff(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(earl_summary_destroyp) earl_summary *before = NULL, *after = NULL;
  EARL_CLEANUP(destroy_diffp) earl_diff *diff = NULL;
  EARL_TRY(earl_cli_summarize(&work, cli->operands[0], &before));
  EARL_TRY(earl_cli_summarize(&work, cli->operands[1], &after));
  EARL_TRY(earl_diff_create(before, after, &diff));
  return earl_cli_write(&work, write_diff, diff);
}
