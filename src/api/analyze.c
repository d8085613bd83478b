/* Runs an analysis: puts detection, derived metrics, root causes and conclusions in order. */
#include "analysis/plan.h"
#include "base/pool.h"
#include "cause/cause.h"
#include "query/collective.h"
#include "replay/fixes.h"
#include "replay/replay.h"
#include "result/account.h"
#include "result/focus.h"
#include "store/cluster.h"

#include <earl/replay.h>

static earl_error *narrow_to_main_phase(earl_result *result) {
  double from, to;
  earl_trace_main_window(result->trace, &from, &to);
  int64_t first = earl_ticks_at(result->trace, from), last = earl_ticks_at(result->trace, to);
  if (first > result->to || last < result->from)
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window lies outside the main phase, which is from %g s to %g s",
                             from, to);
  result->is_main_phase = true;
  result->to_the_end &= last >= result->to;
  result->from = earl_max(first, result->from);
  result->to = earl_min(last, result->to);
  return NULL;
}

/* A rank but the first has only its part of the replay left to do. */
static void drop_unneeded(earl_result *result) {
  if (result->causes.data) result->causes.destroy(EARL_TAKE(result->causes.data));
  if (!earl_result_with_edges(result))
    EARL_EACH (waits, result->waits) earl_vec_free(waits);
  earl_pool_give_back(SIZE_MAX);
}

static earl_error *measure(earl_analysis *analysis, earl_result *result) {
  const bool is_first_rank = earl_cluster_rank(result->cluster) == 0;
  if (result->cluster) EARL_TRY(earl_surveys_share(result->trace));
  EARL_CLEANUP(earl_plan_free) earl_plan plan = {0};
  EARL_EACH (hook, analysis->hooks) {
    if (hook->prepare) EARL_TRY(hook->prepare(hook->data, analysis, result->trace));
  }
  EARL_TRY(earl_analysis_narrow(analysis, result));
  if (analysis->is_main_phase) EARL_TRY(narrow_to_main_phase(result));
  EARL_TRY(earl_plan_make(&plan, analysis, result));
  EARL_TRY(earl_plan_detect(&plan));
  if (is_first_rank) EARL_TRY(earl_plan_derive(&plan));
  EARL_TRY(earl_result_draw_account(result));
  if (plan.seeks_causes) EARL_TRY(earl_cause_run(result, analysis->causes));
  const bool has_causes = earl_result_has_causes(result);
  if (is_first_rank) EARL_TRY(earl_result_focus(result));
  else drop_unneeded(result);
  if (has_causes) EARL_TRY(earl_result_seek_fixes(result));
  return is_first_rank ? earl_plan_select(&plan) : NULL;
}

earl_error *earl_analysis_run(earl_analysis *analysis, const earl_trace *trace, earl_result **ret) {
  EARL_CLEANUP(earl_result_destroyp) earl_result *result = NULL;
  EARL_TRY(earl_result_create(trace, &result));
  size_t lasting = analysis->patterns.count;
  earl_cluster *cluster = trace->cluster && !trace->cluster->is_taken ? trace->cluster : NULL;
  if (cluster) cluster->is_taken = true;
  result->cluster = cluster;
  earl_error *error = measure(analysis, result);
  result->cluster = NULL;
  earl_analysis_truncate(analysis, lasting);
  EARL_EACH (hook, analysis->hooks) {
    bool is_complete = !error && (!cluster || cluster->rank == 0);
    earl_error *late =
        hook->conclude ? hook->conclude(hook->data, is_complete ? result : NULL) : NULL;
    if (error) earl_error_destroy(late);
    else error = late;
  }
  if (!error) *ret = EARL_TAKE(result);
  return error;
}
