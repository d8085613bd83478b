#include "cli/summary.h"

static void destroy_checkp(earl_check **check) { earl_check_destroy(*check); }

static earl_error *add_limits(const earl_cli *cli, earl_check *check) {
  if (!*cli->values[OPTION_MAX] && !*cli->values[OPTION_MIN])
    return earl_cli_misuse("'check' needs a limit, such as --max mpi_latesender=5%%");
  for (const char **limit = cli->values[OPTION_MAX]; *limit; limit++)
    EARL_TRY(earl_check_add(check, EARL_LIMIT_MAX, *limit));
  for (const char **limit = cli->values[OPTION_MIN]; *limit; limit++)
    EARL_TRY(earl_check_add(check, EARL_LIMIT_MIN, *limit));
  return NULL;
}

earl_error *earl_cli_check(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(earl_summary_destroyp) earl_summary *summary = NULL, *baseline = NULL;
  EARL_CLEANUP(destroy_checkp) earl_check *check = NULL;
  EARL_TRY(earl_cli_choose_format(&work));
  EARL_TRY(earl_check_create(&check));
  EARL_TRY(add_limits(cli, check));
  const char *baseline_path = earl_cli_value(cli, OPTION_BASELINE);
  if (baseline_path) EARL_TRY(earl_cli_summarize(&work, baseline_path, &baseline));
  EARL_TRY(earl_cli_summarize(&work, cli->operands[0], &summary));
  EARL_TRY(earl_cli_start_output(&work));
  size_t broken = 0;
  earl_error *error =
      earl_check_run(check, summary, baseline, work.format, work.style, work.stream, &broken);
  if (broken) cli->status = EARL_EXIT_LIMIT;
  return earl_cli_finish_output(&work, error);
}
