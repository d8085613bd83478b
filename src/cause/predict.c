/* Predicts what removing an origin of waiting would gain. */
#include "cause/blame.h"
#include "cause/whatif.h"

#include <math.h>

static earl_error *predict_gain(const earl_trace *trace, const earl_work *work, earl_origin *origin,
                                earl_origin_figure gain) {
  EARL_CLEANUP(earl_whatif_destroyp) earl_whatif *whatif = NULL;
  EARL_TRY(earl_whatif_create(trace, &whatif));
  bool balances = gain == EARL_ORIGIN_GAIN_BALANCED;
  if (balances && whatif->activities.at[origin->callpath] != EARL_ACTIVITY_WORK) return NULL;
  if (balances) EARL_TRY(earl_whatif_balance_work(whatif, work));
  else earl_whatif_scale_work(whatif, work, 0.5);
  double runtime;
  EARL_TRY(earl_whatif_run(whatif, &runtime, NULL));
  origin->seconds[gain] =
      earl_seconds(trace, (double)(trace->facts.last_ticks - trace->facts.first_ticks)) - runtime;
  return NULL;
}

static earl_error *predict(const earl_trace *trace, earl_origin *origin) {
  EARL_CLEANUP(earl_work_deinit) earl_work work = {0};
  EARL_TRY(earl_vec_fill(&work.locations, trace->locations.count, true));
  EARL_TRY(earl_vec_fill(&work.callpaths, trace->callpaths.count, false));
  work.callpaths.at[origin->callpath] = true;
  if (!earl_work_occurs(&work, trace)) return NULL;
  EARL_TRY(predict_gain(trace, &work, origin, EARL_ORIGIN_GAIN_BALANCED));
  return predict_gain(trace, &work, origin, EARL_ORIGIN_GAIN_HALVED);
}

earl_error *earl_result_predict(earl_result *result, size_t count) {
  EARL_TRY(earl_blame_require(result));
  EARL_EACH (origin, earl_blame_of(result)->origins[EARL_PHASE_MAIN]) {
    if (!count--) break;
    if (isnan(origin->seconds[EARL_ORIGIN_GAIN_HALVED])) EARL_TRY(predict(result->trace, origin));
  }
  return NULL;
}
