#include "cli/summary.h"
#include "cli/terminal.h"

typedef EARL_VEC(earl_summary *) summaries;

static void summaries_free(summaries *runs) {
  EARL_EACH (run, *runs) earl_summary_destroy(*run);
  earl_vec_free(runs);
}

static void destroy_scalingp(earl_scaling **scaling) { earl_scaling_destroy(*scaling); }

static earl_error *write_scaling(const earl_cli_work *work, const void *scaling) {
  return earl_scaling_write(scaling, work->format, work->style, work->stream);
}

earl_error *earl_cli_scaling(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  EARL_CLEANUP(summaries_free) summaries runs = {0};
  EARL_CLEANUP(destroy_scalingp) earl_scaling *scaling = NULL;
  EARL_TRY(earl_vec_fill(&runs, cli->operand_count, 0));
  for (size_t i = 0; i < runs.count; i++)
    EARL_TRY(earl_cli_summarize(&work, cli->operands[i], &runs.at[i]));
  EARL_TRY(earl_scaling_create((const earl_summary *const *)runs.at, runs.count,
                               earl_cli_value(cli, OPTION_WEAK), &scaling));
  const char *note;
  for (size_t i = 0;
       earl_cli_writes(cli, EARL_FORMAT_CSV) && (note = earl_scaling_note(scaling, i)); i++)
    earl_cli_note("warning: %s", note);
  return earl_cli_write(&work, write_scaling, scaling);
}
