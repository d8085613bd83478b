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

typedef struct {
  const earl_check *check;
  const earl_summary *summary, *baseline;
} checking;

static earl_error *write_check(const earl_cli_work *work, const void *data) {
  const checking *c = data;
  size_t broken = 0;
  EARL_TRY(earl_check_run(c->check, c->summary, c->baseline, work->format, work->style,
                          work->stream, &broken));
  if (broken) work->cli->status = EARL_EXIT_LIMIT;
  return NULL;
}

earl_error *earl_cli_check(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(earl_summary_destroyp) earl_summary *summary = NULL, *baseline = NULL;
  EARL_CLEANUP(destroy_checkp) earl_check *check = NULL;
  EARL_TRY(earl_check_create(&check));
  EARL_TRY(add_limits(cli, check));
  earl_check_set_strict(check, earl_cli_value(cli, OPTION_STRICT));
  const char *baseline_path = earl_cli_value(cli, OPTION_BASELINE);
  if (baseline_path) EARL_TRY(earl_cli_summarize(&work, baseline_path, &baseline));
  EARL_TRY(earl_cli_summarize(&work, cli->operands[0], &summary));
  return earl_cli_write(&work, write_check, &(checking){check, summary, baseline});
}
