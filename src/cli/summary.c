#include "cli/summary.h"

#include "cli/terminal.h"

/* A saved result stays as it was analysed. An option that would change the figures is wrong usage,
 * unless it serves a trace beside it, which may then be analysed alike. */
static earl_error *check_saved(const earl_cli *cli, const char *path) {
  static const earl_cli_option_id CHANGING[] = {OPTION_FROM, OPTION_TO, OPTION_WITHIN, OPTION_SET};
  bool has_trace = false;
  for (const char **operand = cli->operands; *operand; operand++)
    has_trace |= !earl_summary_is_saved(*operand);
  for (size_t i = 0; i < EARL_COUNT(CHANGING); i++) {
    if (!earl_cli_value(cli, CHANGING[i])) continue;
    const char *name = earl_cli_options[CHANGING[i]].name;
    if (!has_trace)
      return earl_cli_misuse("--%s needs a trace; '%s' is a saved result", name, path);
    earl_cli_note("--%s does not apply to the saved result '%s'", name, path);
  }
  return NULL;
}

static earl_error *read_saved(const earl_cli *cli, const char *path, earl_summary **ret) {
  EARL_TRY(check_saved(cli, path));
  EARL_CLEANUP(earl_summary_destroyp) earl_summary *summary = NULL;
  EARL_TRY(earl_summary_read(path, &summary));
  if (earl_cli_is(cli, OPTION_PHASE, "main") && !earl_summary_is_main_phase(summary))
    return earl_cli_misuse("'%s' holds start-up and shutdown too; save it with --phase main", path);
  *ret = EARL_TAKE(summary);
  return NULL;
}

earl_error *earl_cli_summarize(earl_cli_work *work, const char *path, earl_summary **ret) {
  if (earl_summary_is_saved(path)) return read_saved(work->cli, path, ret);
  // Only one trace is in memory at a time.
  earl_result_destroy(EARL_TAKE(work->result));
  earl_analysis_destroy(EARL_TAKE(work->analysis));
  earl_trace_close(EARL_TAKE(work->trace));
  EARL_TRY(earl_cli_analyze_trace(work, path));
  EARL_TRY(earl_cli_warn(work));
  return earl_summary_create(work->result, ret);
}
