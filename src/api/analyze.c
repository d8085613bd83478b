/* Runs an analysis: puts detection, derived metrics, root causes and conclusions in order. */
#include "analysis/plan.h"
#include "cause/cause.h"
#include "store/cluster.h"

static earl_error *measure(earl_analysis *analysis, const earl_cluster *cluster,
                           earl_result *result) {
  EARL_CLEANUP(earl_plan_free) earl_plan plan = {0};
  EARL_EACH (hook, analysis->hooks) {
    if (hook->prepare) EARL_TRY(hook->prepare(hook->data, analysis, result->trace));
  }
  EARL_TRY(earl_analysis_narrow(analysis, result));
  EARL_TRY(earl_plan_make(&plan, analysis, result));
  plan.cluster = cluster;
  EARL_TRY(earl_plan_detect(&plan));
  if (cluster && cluster->rank != 0) return NULL;
  EARL_TRY(earl_plan_derive(&plan));
  if (plan.seeks_causes) EARL_TRY(earl_cause_run(result, analysis->causes));
  return earl_plan_select(&plan);
}

earl_error *earl_analysis_run(earl_analysis *analysis, const earl_trace *trace, earl_result **ret) {
  EARL_CLEANUP(earl_result_destroyp) earl_result *result = NULL;
  EARL_TRY(earl_result_create(trace, &result));
  size_t lasting = analysis->patterns.count;
  earl_cluster *cluster = trace->cluster && !trace->cluster->is_taken ? trace->cluster : NULL;
  if (cluster) cluster->is_taken = true;
  earl_error *error = measure(analysis, cluster, result);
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
