/* What if some work took another time? */
#include "cause/whatif.h"

#include "query/type.h"
#include "store/landmarks.h"
#include "store/walk.h"

earl_error *earl_whatif_create(const earl_trace *trace, earl_whatif **ret) {
  EARL_CLEANUP(earl_whatif_destroyp) earl_whatif *whatif = calloc(1, sizeof *whatif);
  if (!whatif) return &earl_error_nomem;
  whatif->trace = earl_trace_retain(trace);
  EARL_TRY(earl_find_activities(trace, &whatif->activities));
  EARL_TRY(earl_factors_init(&whatif->factors, trace));
  *ret = EARL_TAKE(whatif);
  return NULL;
}

void earl_whatif_destroy(earl_whatif *whatif) {
  if (!whatif) return;
  earl_vec_free(&whatif->activities);
  earl_factors_deinit(&whatif->factors);
  earl_trace_close(whatif->trace);
  free(whatif);
}

void earl_whatif_set_instant_network(earl_whatif *whatif, bool instant) {
  whatif->instant_network = instant;
}

void earl_work_deinit(earl_work *work) {
  earl_vec_free(&work->callpaths);
  earl_vec_free(&work->locations);
}

static bool holds_node(const earl_work *work, const earl_location *l, size_t node) {
  return l->callpaths.at[node] != EARL_NONE && work->callpaths.at[l->callpaths.at[node]];
}

bool earl_work_occurs(const earl_work *work, const earl_trace *trace) {
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const earl_location *l = &trace->locations.at[location];
    if (!work->locations.at[location] || !earl_is_thread(trace, location)) continue;
    for (size_t node = 0; node < l->nodes.count; node++) {
      if (holds_node(work, l, node)) return true;
    }
  }
  return false;
}

/* With `any_activity`, a call path that passes the filter counts even if it is no work. */
static earl_error *choose_work(const earl_whatif *whatif, const earl_filter *callpaths,
                               const earl_filter *locations, bool any_activity, earl_work *work) {
  const earl_trace *trace = whatif->trace;
  EARL_TRY(earl_choose(trace, &earl_type_callpath, callpaths, &work->callpaths));
  EARL_TRY(earl_choose(trace, &earl_type_location, locations, &work->locations));
  for (uint32_t path = 0, inside_until = 0; path < trace->callpaths.count; path++) {
    bool is_named = any_activity && work->callpaths.at[path];
    if (work->callpaths.at[path] && trace->callpaths.at[path].end > inside_until)
      inside_until = trace->callpaths.at[path].end;
    work->callpaths.at[path] =
        is_named || (path < inside_until && whatif->activities.at[path] == EARL_ACTIVITY_WORK);
  }
  work->is_all = !callpaths;
  if (work->is_all || earl_work_occurs(work, trace)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "no such thread does that work; time in MPI and on devices is none");
}

static void scale_location(earl_whatif *whatif, const earl_work *work, uint32_t location,
                           double factor) {
  const earl_location *l = &whatif->trace->locations.at[location];
  if (!work->locations.at[location]) return;
  double *factors = earl_factors_of(&whatif->factors, location);
  for (size_t node = 0; node < l->nodes.count; node++) {
    if (holds_node(work, l, node)) factors[node] *= factor;
  }
  if (work->is_all && earl_is_master(whatif->trace, location)) factors[l->nodes.count] *= factor;
}

void earl_whatif_scale_work(earl_whatif *whatif, const earl_work *work, double factor) {
  for (uint32_t location = 0; location < work->locations.count; location++)
    scale_location(whatif, work, location, factor);
}

earl_error *earl_whatif_scale(earl_whatif *whatif, const earl_filter *callpaths,
                              const earl_filter *locations, double factor) {
  if (!(factor >= 0 && factor <= 1e6))
    return earl_error_create(EARL_ERR_ARGUMENT, "the scale %g is not from 0 to 1e6", factor);
  EARL_CLEANUP(earl_work_deinit) earl_work work = {0};
  EARL_TRY(choose_work(whatif, callpaths, locations, callpaths != NULL, &work));
  earl_whatif_scale_work(whatif, &work, factor);
  return NULL;
}

typedef struct {
  const earl_whatif *whatif;
  const earl_work *work;
  double *ticks; /* By location, with the changes made so far. */
} weighing;

static earl_error *weigh(void *context, size_t task, earl_worker *worker) {
  const weighing *self = context;
  const earl_trace *trace = self->whatif->trace;
  const uint32_t location = (uint32_t)task;
  const earl_location *l = &trace->locations.at[location];
  if (!self->work->locations.at[location] || !earl_is_thread(trace, location)) return NULL;
  const double *factors = earl_factors_of(&self->whatif->factors, location);
  earl_pace pace = {.worker = worker};
  double sum = 0;
  int64_t outside = earl_ticks(l, earl_event_count(l) - 1) - earl_ticks(l, 0);
  for (earl_walk w = earl_walk_start(trace, l, 0, earl_event_count(l) - 1); earl_walk_next(&w);) {
    if (holds_node(self->work, l, w.node)) sum += factors[w.node] * (double)(w.to - w.from);
    outside -= w.to - w.from;
    EARL_TRY(earl_pace_spend(&pace, 2));
  }
  if (self->work->is_all && earl_is_master(trace, location))
    sum += factors[l->nodes.count] * (double)outside;
  self->ticks[location] = sum;
  return NULL;
}

earl_error *earl_whatif_balance_work(earl_whatif *whatif, const earl_work *work) {
  EARL_AUTOVEC(double) ticks = {0};
  EARL_TRY(earl_vec_fill(&ticks, work->locations.count, 0));
  EARL_TRY(earl_parallel_for(&whatif->trace->job, "weighing work", ticks.count, weigh,
                             &(weighing){whatif, work, ticks.at}));
  double sum = 0, workers = 0;
  EARL_EACH (own, ticks) {
    sum += *own;
    workers += *own > 0;
  }
  for (uint32_t location = 0; location < ticks.count; location++) {
    if (ticks.at[location] > 0)
      scale_location(whatif, work, location, sum / workers / ticks.at[location]);
  }
  return NULL;
}

earl_error *earl_whatif_balance(earl_whatif *whatif, const earl_filter *callpaths,
                                const earl_filter *locations) {
  EARL_CLEANUP(earl_work_deinit) earl_work work = {0};
  EARL_TRY(choose_work(whatif, callpaths, locations, false, &work));
  return earl_whatif_balance_work(whatif, &work);
}

/* When the last thread ends. */
typedef struct {
  const earl_trace *trace;
  earl_trace *view;
  int64_t recorded, replayed;
} ending;

/* Nothing says what a device or a recorder of metrics waits for, so it stretches with the run. */
static int64_t stretched(const ending *end, int64_t ticks) {
  int64_t first = end->trace->facts.first_ticks;
  if (end->replayed == end->recorded) return ticks;
  if (ticks >= end->recorded)
    return earl_min(EARL_TICKS_LIMIT - 1, end->replayed + (ticks - end->recorded));
  double share = (double)(ticks - first) / (double)(end->recorded - first);
  return earl_min(end->replayed, first + (int64_t)(share * (double)(end->replayed - first)));
}

static earl_error *stretch_location(void *context, size_t task, earl_worker *worker) {
  const ending *end = context;
  const earl_location *l = &end->trace->locations.at[task];
  if (earl_is_thread(end->trace, (uint32_t)task)) return NULL;
  earl_pace pace = {.worker = worker};
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    int64_t ticks = stretched(end, earl_ticks(l, event));
    EARL_TRY(earl_clock_append(&end->view->locations.at[task].clock, &ticks, 1));
    EARL_TRY(earl_pace_spend(&pace, 1));
  }
  return NULL;
}

static earl_error *replay_threads(const earl_whatif *whatif, ending *end) {
  const earl_trace *trace = whatif->trace;
  EARL_CLEANUP(earl_transits_deinit) earl_transits transits = {0};
  if (!whatif->instant_network) EARL_TRY(earl_transits_measure(&transits, trace));
  const earl_replay replay = {trace,
                              &whatif->activities,
                              &whatif->factors,
                              whatif->instant_network ? NULL : &transits,
                              whatif->instant_network ? EARL_ACTIVITIES_NETWORK : 0,
                              .from = trace->facts.first_ticks,
                              .to = trace->facts.last_ticks,
                              .view = end->view};
  EARL_AUTOVEC(int64_t) ends = {0};
  EARL_TRY(earl_vec_resize(&ends, trace->locations.count));
  EARL_TRY(earl_replay_run(&replay, ends.at));
  for (uint32_t location = 0; location < ends.count; location++) {
    const earl_location *l = &trace->locations.at[location];
    if (!earl_is_thread(trace, location)) continue;
    end->recorded = earl_max(end->recorded, earl_ticks(l, earl_event_count(l) - 1));
    end->replayed = earl_max(end->replayed, ends.at[location]);
  }
  return NULL;
}

earl_error *earl_whatif_run(const earl_whatif *whatif, double *runtime, earl_trace **view) {
  const earl_trace *trace = whatif->trace;
  const int64_t first = trace->facts.first_ticks;
  EARL_CLEANUP(earl_trace_closep) earl_trace *made = NULL;
  if (view) EARL_TRY(earl_trace_create_view(trace, &made));
  ending end = {trace, made, first, first};
  EARL_TRY(replay_threads(whatif, &end));
  if (view) {
    EARL_TRY(earl_parallel_for(&trace->job, "replaying", trace->locations.count, stretch_location,
                               &end));
    EARL_TRY(earl_replay_finish_view(made));
    *view = EARL_TAKE(made);
  }
  *runtime = earl_seconds(trace, (double)(stretched(&end, trace->facts.last_ticks) - first));
  return NULL;
}
