/* The imbalance on the critical path: how much longer a call path runs there than on average. */
#include "cause/blame.h"
#include "cause/ledger.h"
#include "cause/pace.h"

#include <math.h>

typedef struct {
  double critical, work;
} totals;

typedef struct {
  const earl_sync *sync;
  EARL_VEC(totals) paths;
} survey;

static void survey_deinit(survey *s) { earl_vec_free(&s->paths); }

static void add_work(survey *s, const char *name, double factor) {
  const earl_metric *metric = earl_result_find_pattern(s->sync->result, name);
  if (!metric) return;
  EARL_EACH (row, metric->rows) s->paths.at[row->callpath].work += factor * row->sum;
}

static earl_error *take_waits(survey *s, earl_pace *pace) {
  const earl_sync *sync = s->sync;
  for (uint32_t location = 0; location < sync->rows.count; location++) {
    const size_t first = sync->first_number.at[location];
    const size_t count = sync->first_number.at[location + 1] - first;
    for (size_t row = 0; row < count; row++) {
      const int64_t length = earl_sync_length_of(sync, first + row);
      if (length) s->paths.at[sync->rows.at[location].callpaths.at[row]].work -= (double)length;
      EARL_TRY(earl_pace_spend(pace, 1));
    }
  }
  return NULL;
}

static earl_error *survey_work(survey *s, earl_causes causes, earl_pace *pace) {
  /* Scalasca makes no sync points of these waits, but does not take them for work here either. */
  static const char *const unfollowed[] = {"mpi_earlyscan", "omp_lock_contention_critical",
                                           "omp_lock_contention_api"};
  add_work(s, "execution", 1);
  add_work(s, "omp_management", -1);
  add_work(s, "omp_ordered", -1);
  for (size_t i = 0; causes == EARL_CAUSES_SCALASCA && i < EARL_COUNT(unfollowed); i++)
    add_work(s, unfollowed[i], -1);
  return take_waits(s, pace);
}

static void sum_subtrees(survey *s) {
  for (size_t path = s->paths.count; path--;) {
    uint32_t parent = s->sync->trace->callpaths.at[path].parent;
    if (parent == EARL_NONE) continue;
    s->paths.at[parent].critical += s->paths.at[path].critical;
    s->paths.at[parent].work += s->paths.at[path].work;
  }
}

earl_error *earl_find_critical_imbalance(const earl_blame *blame, earl_result *result,
                                         earl_causes causes, earl_pace *pace) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(survey_deinit) survey s = {.sync = &blame->sync};
  EARL_TRY(earl_vec_fill(&s.paths, trace->callpaths.count, 0));
  EARL_EACH (row, blame->critical_path->rows) s.paths.at[row->callpath].critical = row->sum;
  EARL_TRY(survey_work(&s, causes, pace));
  sum_subtrees(&s);
  EARL_AUTOVEC(earl_charge) charges = {.space = trace->job.space};
  EARL_EACH (row, blame->critical_path->rows) {
    totals subtree = s.paths.at[row->callpath];
    double excess = subtree.critical - fmax(0, subtree.work) / (double)trace->locations.count;
    if (excess <= 0) continue;
    EARL_EACH_CELL (cell, row) {
      earl_charge charge = {cell.value * (excess / subtree.critical), cell.location, row->callpath};
      EARL_TRY(earl_vec_push(&charges, charge));
    }
  }
  earl_metric *metric,
      model = {.name = "critical_path_imbalance",
               .title = "Critical-Path Imbalance",
               .description = "Time on the critical path beyond the mean over all locations.",
               .advice = "Spread this work more evenly; the run gets shorter by about this much.",
               .parent = blame->critical_path};
  EARL_TRY(earl_cause_add_metric(result, model, &metric));
  return earl_metric_charge(result, metric, charges.at, charges.count);
}
