/* Changes to a recorded run. */
#pragma once

#include "cause/choice.h"
#include "store/cluster.h"

/** From after `event` on, the work takes `factor` times as long. */
typedef struct {
  uint32_t event;
  double factor;
} earl_step;

typedef EARL_VEC(earl_step) earl_steps;

/** Some work, and how many times as long it takes. */
typedef struct {
  earl_choice callpaths;
  bool has_outside;         /* Whether it takes in the time of first threads outside any region, */
  bool has_teams;           /* and that of forking and joining. */
  EARL_VEC(double) factors; /* By location. */
  EARL_VEC(earl_steps) steps; /* By location, or empty. They multiply with the factors. */
} earl_change;

void earl_change_deinit(earl_change *change);

/** Starts a change of no work, by `factor` everywhere. It needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_change_init(earl_change *change, const earl_trace *trace,
                                            double factor);

typedef enum {
  EARL_NETWORK_REAL,
  EARL_NETWORK_INSTANT, /* Communication takes no time but to wait. */
  EARL_NETWORK_IDEAL    /* Nor do MPI's start, end and file calls. */
} earl_network;

typedef struct {
  EARL_VEC(earl_change) changes;
  earl_network network;
} earl_scenario;

void earl_scenario_deinit(earl_scenario *scenario);

/** Moves a change into a scenario. */
EARL_NODISCARD earl_error *earl_scenario_add(earl_scenario *scenario, earl_change *change);

/** Whether a replay runs the location. Any other only stretches with the run. */
bool earl_is_replayed(const earl_trace *trace, uint32_t location);

/** Whether a call path's time is work that could be done faster or elsewhere. */
static inline bool earl_is_work(earl_roles roles) {
  return !earl_runtime_is_network(roles.runtime) && roles.use != EARL_USE_SYNCHRONISATION &&
         roles.use < EARL_USE_IDLE;
}

/** The work of one iteration, in ticks. */
typedef struct {
  double mean, most;
  uint32_t workers;
} earl_load;

/** How the work of a change is spread over the locations that do it. */
typedef struct {
  EARL_VEC(double) totals; /* By location, in ticks. */
  uint32_t workers;
  /* Where the same number of iterations was found on each of them: */
  uint32_t iterations;
  EARL_VEC(earl_steps)
  parts; /* By location: each iteration's first event and, for `factor`, its ticks. */
  EARL_VEC(earl_load) loads; /* By iteration. */
  earl_cluster *cluster;     /* With one, only the own locations have parts. */
} earl_spread;

void earl_spread_deinit(earl_spread *spread);

/** Fills `ret`, which starts as all zeros, with the work on the chosen locations as the scenario
 * has left it. `locations` may be NULL for all. The ranks of `cluster`, which may be NULL, do it
 * together. */
EARL_NODISCARD earl_error *earl_spread_measure(const earl_trace *trace, earl_cluster *cluster,
                                               const earl_scenario *scenario,
                                               const earl_change *change,
                                               const earl_choice *locations, bool seeks_iterations,
                                               earl_spread *ret);

/** The ticks by which the slowest exceeds the mean: over the run, or summed over the iterations. */
double earl_spread_excess(const earl_spread *spread, bool by_iteration);

/** Sets a change's factors so that each worker gets the mean: of the run, or of each iteration,
 *  which uses up the parts. */
EARL_NODISCARD earl_error *earl_change_balance(earl_change *change, const earl_trace *trace,
                                               earl_spread *spread, bool by_iteration);
