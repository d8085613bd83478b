#include "cli/work.h"

#include <earl/cause.h>
#include <unistd.h>

enum { PREDICTED_CAUSES = 5 };

static earl_error *write_result(const earl_cli_work *work, const void *data) {
  (void)data;
  return earl_result_write(work->result, work->format, work->style, work->stream);
}

earl_error *earl_cli_analyze(earl_cli *cli) {
  EARL_CLI_WORK(work, cli);
  if (earl_cli_shows(cli, EARL_FORMAT_CUBEX) && isatty(STDOUT_FILENO))
    return earl_cli_misuse("cubex is not for a terminal; name a file with -o");
  bool predict = earl_cli_value(cli, OPTION_PREDICT);
  if (predict && earl_cli_skips_causes(cli))
    return earl_cli_misuse("--predict needs the root causes");
  EARL_TRY(earl_cli_analyze_trace(&work, cli->operands[0]));
  if (cli->host->silent) return NULL;
  bool has_causes = earl_result_has_causes(work.result);
  if (predict && !has_causes)
    return earl_cli_misuse("--predict needs the root causes; add delay to --only");
  if (predict) EARL_TRY(earl_result_predict(work.result, PREDICTED_CAUSES));
  if (!earl_cli_shows(cli, EARL_FORMAT_TEXT)) EARL_TRY(earl_cli_warn(&work));
  return earl_cli_write(&work, write_result, NULL);
}
