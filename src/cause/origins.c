/* The origins of waiting: the delay costs of each call path, ranked within the phases of a run. */
#include "cause/blame.h"
#include "cause/contrast.h"
#include "store/landmarks.h"

#include <math.h>

typedef struct {
  const earl_result *result;
  earl_times startup, shutdown; /* Of all locations together. */
} phases;

static void phases_deinit(phases *p) {
  earl_times_deinit(&p->startup);
  earl_times_deinit(&p->shutdown);
}

static earl_error *profile_phases(void *context, earl_pace *pace) {
  phases *p = context;
  EARL_EACH (l, p->result->trace->locations) {
    const earl_meeting_part *init = earl_init_of(l), *finalize = earl_finalize_of(l);
    if (init) EARL_TRY(earl_add_execution(&p->startup, p->result, l, 0, init->end, pace));
    if (finalize)
      EARL_TRY(earl_add_execution(&p->shutdown, p->result, l, finalize->begin,
                                  earl_event_count(l) - 1, pace));
    EARL_TRY(earl_pace_spend(pace, EARL_PACE_JUMP + l->meetings.count));
  }
  return NULL;
}

static double sum_at(const earl_metric *metric, uint32_t callpath) {
  const earl_row *row = earl_metric_row(metric, callpath);
  return row ? row->sum : 0;
}

static earl_phase phase_of(const phases *p, const earl_metric *execution, uint32_t callpath) {
  double half = sum_at(execution, callpath) / 2;
  if ((double)p->startup.ticks[callpath] > half) return EARL_PHASE_STARTUP;
  return (double)p->shutdown.ticks[callpath] > half ? EARL_PHASE_SHUTDOWN : EARL_PHASE_MAIN;
}

static earl_origin describe(const earl_blame *blame, const earl_row *row) {
  const earl_result *result = blame->sync.result;
  const earl_cell worst = earl_row_largest(row);
  earl_origin origin = {row->callpath, worst.location, earl_row_count(row), NULL, {0}};
  double direct = 0, propagated = 0, most = 0;
  EARL_EACH (kind, blame->kinds) {
    double cost = sum_at(kind->aggregate, row->callpath);
    direct += sum_at(kind->short_term, row->callpath);
    propagated += cost - sum_at(kind->short_term, row->callpath);
    if (cost <= most) continue;
    most = cost;
    origin.metric = kind->aggregate;
  }
  origin.seconds[EARL_ORIGIN_COST] = earl_seconds(result->trace, row->sum);
  origin.seconds[EARL_ORIGIN_DIRECT] = earl_seconds(result->trace, direct);
  origin.seconds[EARL_ORIGIN_PROPAGATED] = earl_seconds(result->trace, fmax(0, propagated));
  origin.seconds[EARL_ORIGIN_LOCATION_COST] = earl_seconds(result->trace, worst.value);
  origin.seconds[EARL_ORIGIN_GAIN_BALANCED] = origin.seconds[EARL_ORIGIN_GAIN_HALVED] = NAN;
  return origin;
}

static int by_falling_cost(const void *a, const void *b) {
  const earl_origin *x = a, *y = b;
  int order = EARL_ORDER(y->seconds[EARL_ORIGIN_COST], x->seconds[EARL_ORIGIN_COST]);
  return order ? order : EARL_ORDER(x->callpath, y->callpath);
}

earl_error *earl_find_origins(earl_blame *blame, const earl_result *result) {
  EARL_CLEANUP(phases_deinit) phases p = {.result = result};
  EARL_TRY(earl_times_init(&p.startup, result->trace));
  EARL_TRY(earl_times_init(&p.shutdown, result->trace));
  EARL_TRY(earl_run_paced(&result->trace->job, "ranking origins", profile_phases, &p));
  const earl_metric *execution = earl_result_find_pattern(result, "execution");
  EARL_EACH (row, blame->delay->rows) {
    earl_phase phase = phase_of(&p, execution, row->callpath);
    EARL_TRY(earl_vec_push(&blame->origins[phase], describe(blame, row)));
  }
  for (size_t phase = 0; phase < EARL_PHASE_COUNT; phase++)
    earl_vec_sort(&blame->origins[phase], by_falling_cost);
  return NULL;
}

const earl_origin *earl_result_origin(const earl_result *result, earl_phase phase, size_t index) {
  const earl_blame *blame = earl_blame_of(result);
  if (!blame || (unsigned)phase >= EARL_PHASE_COUNT) return NULL;
  return index < blame->origins[phase].count ? &blame->origins[phase].at[index] : NULL;
}

uint32_t earl_origin_callpath(const earl_origin *origin) { return origin->callpath; }

uint32_t earl_origin_location(const earl_origin *origin) { return origin->location; }

uint32_t earl_origin_location_count(const earl_origin *origin) { return origin->location_count; }

const earl_metric *earl_origin_metric(const earl_origin *origin) { return origin->metric; }

double earl_origin_seconds(const earl_origin *origin, earl_origin_figure figure) {
  return (unsigned)figure < EARL_ORIGIN_FIGURES ? origin->seconds[figure] : NAN;
}
