#include "replay/tempo.h"

#include "base/map.h"
#include "store/landmarks.h"

static bool is_instant(earl_roles roles, earl_network network) {
  if (network == EARL_NETWORK_REAL || !earl_runtime_is_network(roles.runtime)) return false;
  return network == EARL_NETWORK_IDEAL ||
         (roles.use != EARL_USE_IO &&
          !earl_call_is_between(roles, EARL_CALL_INIT, EARL_CALL_FINALIZE));
}

/* Gives the members of a set classes of their own. Classes are numbered in passing, with holes. */
static earl_error *split(earl_tempo *tempo, const earl_choice *set, earl_network network,
                         uint32_t *count) {
  const earl_trace *trace = tempo->replay->trace;
  EARL_AUTOMAP renamed = {0};
  for (size_t path = 0; path < tempo->classes.count; path++) {
    if (set ? !set->at[path] : !is_instant(trace->callpaths.at[path].roles, network)) continue;
    uint32_t *own = &tempo->classes.at[path], next = earl_map_get(&renamed, *own, 0);
    if (next == EARL_NONE) EARL_TRY(earl_map_put(&renamed, *own, 0, next = (*count)++));
    *own = next;
  }
  return NULL;
}

static earl_error *close_holes(earl_tempo *tempo, uint32_t count) {
  EARL_AUTOVEC(uint32_t) numbers = {0};
  EARL_TRY(earl_vec_fill(&numbers, count, 0));
  EARL_TRY(earl_vec_fill(&tempo->samples, EARL_FIRST_PATH_CLASS, 0xFF));
  for (uint32_t path = 0; path < tempo->classes.count; path++) {
    uint32_t *own = &tempo->classes.at[path];
    if (*own && !numbers.at[*own]) {
      numbers.at[*own] = (uint32_t)tempo->samples.count;
      EARL_TRY(earl_vec_push(&tempo->samples, path));
    }
    *own = numbers.at[*own];
  }
  return NULL;
}

earl_error *earl_tempo_init(earl_tempo *tempo, const earl_replay *replay) {
  tempo->replay = replay;
  EARL_TRY(earl_vec_fill(&tempo->classes, replay->trace->callpaths.count, 0));
  uint32_t count = 1;
  for (size_t lane = 0; lane < replay->count; lane++) {
    const earl_scenario *scenario = replay->scenarios[lane];
    tempo->keeps_transit.at[lane] = scenario->network == EARL_NETWORK_REAL;
    if (scenario->network != EARL_NETWORK_REAL)
      EARL_TRY(split(tempo, NULL, scenario->network, &count));
    EARL_EACH (change, scenario->changes)
      EARL_TRY(split(tempo, &change->callpaths, EARL_NETWORK_REAL, &count));
  }
  return close_holes(tempo, count);
}

void earl_tempo_deinit(earl_tempo *tempo) {
  earl_vec_free(&tempo->classes);
  earl_vec_free(&tempo->samples);
}

static bool has_steps(const earl_scenario *scenario) {
  EARL_EACH (change, scenario->changes) {
    if (change->steps.count) return true;
  }
  return false;
}

/* The change's factor for the time before `event`. Lowers `*next` to where it ends. */
static double factor_before(const earl_change *change, uint32_t location, uint32_t event,
                            uint32_t *next) {
  const earl_steps *steps = change->steps.count ? &change->steps.at[location] : NULL;
  if (!steps || !steps->count) return change->factors.at[location];
  const uint32_t row = (uint32_t)earl_max(1, earl_rows_before(steps, event));
  if (row < steps->count) *next = (uint32_t)earl_min(*next, steps->at[row].event + 1);
  return change->factors.at[location] * steps->at[row - 1].factor;
}

uint32_t earl_tempo_tune(const earl_tempo *tempo, uint32_t location, uint32_t event,
                         bool only_steps, earl_lanes *stretch) {
  const earl_trace *trace = tempo->replay->trace;
  const size_t classes = tempo->samples.count;
  uint32_t next = EARL_NONE;
  for (size_t lane = 0; lane < tempo->replay->count; lane++) {
    const earl_scenario *scenario = tempo->replay->scenarios[lane];
    if (only_steps && !has_steps(scenario)) continue;
    for (size_t i = 0; i < classes; i++)
      stretch[i].at[lane] =
          i < EARL_FIRST_PATH_CLASS ||
          !is_instant(trace->callpaths.at[tempo->samples.at[i]].roles, scenario->network);
    EARL_EACH (change, scenario->changes) {
      const double factor = factor_before(change, location, event, &next);
      if (change->has_outside && earl_is_master(trace, location))
        stretch[EARL_CLASS_OUTSIDE].at[lane] *= factor;
      if (change->has_teams) stretch[EARL_CLASS_TEAMS].at[lane] *= factor;
      for (size_t i = EARL_FIRST_PATH_CLASS; i < classes; i++)
        if (change->callpaths.at[tempo->samples.at[i]]) stretch[i].at[lane] *= factor;
    }
    for (size_t i = 0; i < classes; i++) stretch[i].at[lane] -= 1;
  }
  return next;
}
