#include "cli/summary.h"

earl_error *earl_cli_summarize(earl_cli_work *work, const char *path, earl_summary **ret) {
  if (earl_summary_is_saved(path)) return earl_summary_read(path, ret);
  // Only one trace is in memory at a time.
  earl_result_destroy(EARL_TAKE(work->result));
  earl_analysis_destroy(EARL_TAKE(work->analysis));
  earl_trace_close(EARL_TAKE(work->trace));
  EARL_TRY(earl_cli_analyze_trace(work, path));
  EARL_TRY(earl_cli_warn(work));
  return earl_summary_create(work->result, ret);
}
