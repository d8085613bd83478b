/* What if some work took another time? */
#include "replay/whatif.h"

#include "query/type.h"
#include "replay/course.h"
#include "result/result.h"
#include "store/landmarks.h"

#include <math.h>

earl_error *earl_whatif_create(const earl_trace *trace, earl_whatif **ret) {
  earl_whatif *whatif = calloc(1, sizeof *whatif);
  if (!whatif) return &earl_error_nomem;
  *whatif = (earl_whatif){earl_trace_retain(trace), .has_callees = true};
  *ret = whatif;
  return NULL;
}

void earl_whatif_destroy(earl_whatif *whatif) {
  if (!whatif) return;
  earl_scenario_deinit(&whatif->scenario);
  earl_trace_close(whatif->trace);
  free(whatif);
}

earl_error *earl_whatif_follow(earl_whatif *whatif, const earl_result *result) {
  if (result->trace != whatif->trace)
    return earl_error_create(EARL_ERR_ARGUMENT, "the result belongs to another trace");
  whatif->result = earl_result_with_edges(result);
  return NULL;
}

void earl_whatif_set_instant_network(earl_whatif *whatif, bool instant) {
  whatif->scenario.network = instant ? EARL_NETWORK_INSTANT : EARL_NETWORK_REAL;
}

void earl_whatif_set_callees(earl_whatif *whatif, bool callees) { whatif->has_callees = callees; }

bool earl_change_occurs(const earl_change *change, const earl_trace *trace,
                        const earl_choice *locations) {
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const earl_location *l = &trace->locations.at[location];
    if ((locations && !locations->at[location]) || !earl_is_replayed(trace, location)) continue;
    if (change->has_teams && l->teams.count) return true;
    EARL_EACH (path, l->callpaths) {
      if (*path != EARL_NONE && change->callpaths.at[*path]) return true;
    }
  }
  return false;
}

typedef struct {
  earl_change change;
  earl_choice locations;
} request;

static void request_deinit(request *r) {
  earl_change_deinit(&r->change);
  earl_vec_free(&r->locations);
}

/* With `any_call`, a call path that passes the filter counts even if it is no work. All work is
 * that of the host: a faster processor does not speed a device up. */
static earl_error *choose_work(const earl_whatif *whatif, const earl_filter *callpaths,
                               const earl_filter *locations, bool any_call, request *r) {
  const earl_trace *trace = whatif->trace;
  EARL_CLEANUP(earl_vec_free) earl_choice named = {0};
  EARL_TRY(earl_choose(trace, &earl_type_callpath, callpaths, &named));
  EARL_TRY(earl_choose(trace, &earl_type_location, locations, &r->locations));
  EARL_TRY(earl_change_init(&r->change, trace, 1));
  for (uint32_t path = 0, inside_until = 0, device_until = 0; path < named.count; path++) {
    const earl_callpath *own = &trace->callpaths.at[path];
    if (named.at[path])
      inside_until = (uint32_t)earl_max(inside_until, whatif->has_callees ? own->end : path + 1);
    if (named.at[path] && callpaths && own->holds & EARL_HOLDS_DEVICE_TIME)
      device_until = inside_until;
    const bool is_chosen =
        path < inside_until && (!(own->holds & EARL_HOLDS_DEVICE_TIME) || path < device_until);
    r->change.callpaths.at[path] =
        (any_call && named.at[path]) || (is_chosen && earl_is_work(own->roles));
  }
  r->change.has_outside = r->change.has_teams = !callpaths;
  if (!callpaths || earl_change_occurs(&r->change, trace, &r->locations)) return NULL;
  return earl_error_create(
      EARL_ERR_ARGUMENT,
      "no such thread or stream does that work; time in MPI or in a synchronisation "
      "is none, and a function that is only sampled has no times to change");
}

static earl_error *add_scaled(earl_whatif *whatif, request *r, double factor) {
  for (size_t location = 0; location < r->locations.count; location++)
    r->change.factors.at[location] = r->locations.at[location] ? factor : 1;
  return earl_scenario_add(&whatif->scenario, &r->change);
}

static earl_error *check_factor(double factor) {
  if (factor >= 0 && factor <= 1e6) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "the scale %g is not from 0 to 1e6", factor);
}

earl_error *earl_whatif_scale(earl_whatif *whatif, const earl_filter *callpaths,
                              const earl_filter *locations, double factor) {
  EARL_TRY(check_factor(factor));
  EARL_CLEANUP(request_deinit) request r = {0};
  EARL_TRY(choose_work(whatif, callpaths, locations, callpaths != NULL, &r));
  return add_scaled(whatif, &r, factor);
}

earl_error *earl_whatif_scale_teams(earl_whatif *whatif, const earl_filter *locations,
                                    double factor) {
  EARL_TRY(check_factor(factor));
  EARL_CLEANUP(request_deinit) request r = {.change.has_teams = true};
  EARL_TRY(earl_choose(whatif->trace, &earl_type_location, locations, &r.locations));
  EARL_TRY(earl_change_init(&r.change, whatif->trace, 1));
  if (!earl_change_occurs(&r.change, whatif->trace, &r.locations))
    return earl_error_create(EARL_ERR_ARGUMENT, "no such thread is in a team");
  return add_scaled(whatif, &r, factor);
}

static earl_error *balance(earl_whatif *whatif, const earl_filter *callpaths,
                           const earl_filter *locations, bool by_iteration) {
  EARL_CLEANUP(request_deinit) request r = {0};
  EARL_CLEANUP(earl_spread_deinit) earl_spread spread = {0};
  EARL_TRY(choose_work(whatif, callpaths, locations, false, &r));
  r.change.has_teams = false;
  EARL_TRY(earl_spread_measure(whatif->trace, NULL, &whatif->scenario, &r.change, &r.locations,
                               by_iteration, &spread));
  if (by_iteration && !spread.iterations)
    return earl_error_create(
        EARL_ERR_ARGUMENT,
        "that work has no iterations: neither it, nor a caller, nor a collective near it "
        "is visited equally often, and more than once, by all who do it");
  EARL_TRY(earl_change_balance(&r.change, whatif->trace, &spread, by_iteration));
  return earl_scenario_add(&whatif->scenario, &r.change);
}

earl_error *earl_whatif_balance(earl_whatif *whatif, const earl_filter *callpaths,
                                const earl_filter *locations) {
  return balance(whatif, callpaths, locations, false);
}

earl_error *earl_whatif_balance_iterations(earl_whatif *whatif, const earl_filter *callpaths,
                                           const earl_filter *locations) {
  return balance(whatif, callpaths, locations, true);
}

/* Nothing says what a recorder of metrics or a watchdog waits for, so it stretches with the
 * run; and so does a stream after its last command. */
static void stretch_the_rest(const earl_trace *trace, earl_timetable *times, int64_t shift) {
  const int64_t first = trace->facts.first_ticks;
  int64_t end = first;
  for (uint32_t location = 0; location < times->count; location++) {
    const uint32_t last = earl_last_binding_event(trace, location);
    if (last != EARL_NONE) end = earl_max(end, earl_ticks(&trace->locations.at[location], last));
  }
  for (uint32_t location = 0; location < times->count; location++) {
    const earl_location *l = &trace->locations.at[location];
    int64_t *at = times->at[location].at;
    for (uint32_t event = earl_last_binding_event(trace, location) + 1; event < earl_event_count(l);
         event++) {
      const int64_t ticks = earl_ticks(l, event);
      at[event] = ticks + (ticks >= end ? shift
                                        : (int64_t)((double)shift * (double)(ticks - first) /
                                                    (double)(end - first)));
      if (event) at[event] = earl_max(at[event], at[event - 1]);
    }
    earl_space_trim(trace->job.space);
  }
}

static void read_lane(const earl_trace *trace, const earl_outcome *outcome, size_t lane,
                      double *runtime, double *main_runtime) {
  int64_t from, to;
  earl_main_phase(trace, &from, &to);
  const double whole = (double)(trace->facts.last_ticks - trace->facts.first_ticks) +
                       earl_whole_ticks(outcome->end.at[lane]);
  if (runtime) *runtime = earl_seconds(trace, whole);
  if (main_runtime)
    *main_runtime = earl_seconds(
        trace, fmax(0, (double)(to - from) + earl_whole_ticks(outcome->main_stop.at[lane]) -
                           earl_whole_ticks(outcome->main_start.at[lane])));
}

earl_error *earl_whatif_run(const earl_whatif *whatif, double *runtime, earl_trace **view) {
  const earl_trace *trace = whatif->trace;
  EARL_CLEANUP(earl_timetable_deinit) earl_timetable times = {0};
  if (view) EARL_TRY(earl_timetable_init(&times, trace));
  earl_outcome outcome;
  EARL_TRY(earl_replay_run(
      &(earl_replay){trace, whatif->result, {&whatif->scenario}, 1, .times = view ? &times : NULL},
      &outcome));
  read_lane(trace, &outcome, 0, runtime, NULL);
  if (!view) return NULL;
  stretch_the_rest(trace, &times, (int64_t)earl_whole_ticks(outcome.end.at[0]));
  return earl_timetable_view(&times, trace, view);
}

earl_error *earl_whatif_run_all(const earl_whatif *const *whatifs, size_t count, double *runtimes,
                                double *main_runtimes) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    earl_replay replay = {.trace = whatifs[first]->trace, .result = whatifs[first]->result};
    for (; end < count && replay.count < EARL_LANES && whatifs[end]->trace == replay.trace &&
           whatifs[end]->result == replay.result;
         end++)
      replay.scenarios[replay.count++] = &whatifs[end]->scenario;
    earl_outcome outcome;
    EARL_TRY(earl_replay_run(&replay, &outcome));
    for (size_t i = first; i < end; i++)
      read_lane(replay.trace, &outcome, i - first, runtimes ? runtimes + i : NULL,
                main_runtimes ? main_runtimes + i : NULL);
  }
  return NULL;
}
