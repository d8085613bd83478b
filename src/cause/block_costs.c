#include "cause/block_costs.h"

#include <math.h>

/* A correction may cancel all of a cost. What then remains, as a share of the cost, is rounding. */
static const double ROUNDING = 1e-11;

void earl_block_costs_deinit(earl_block_costs *costs) {
  EARL_EACH (rates, costs->rates) {
    if (*rates) earl_heirs_deinit(*rates);
    free(*rates);
  }
  earl_vec_free(&costs->rates);
}

earl_error *earl_block_costs_add(earl_block_costs *costs, uint32_t location, uint32_t first,
                                 uint32_t end, const double *rates) {
  const earl_trace *trace = costs->sync->trace;
  if (!costs->rates.count) EARL_TRY(earl_vec_fill(&costs->rates, trace->locations.count, 0));
  earl_heirs **own = &costs->rates.at[location];
  if (!*own) {
    if (!(*own = malloc(sizeof **own))) return &earl_error_nomem;
    EARL_TRY(earl_heirs_init(*own, costs->sync->checkpoints.at[location].at.count,
                             costs->ledger->width + 1, trace->job.space));
  }
  return earl_heirs_bequeath(*own, first, end, rates);
}

static earl_error *post_path(const earl_block_costs *costs, uint32_t location,
                             const earl_checkpoint_path *path, double *numbers) {
  const earl_checkpoints *known = &costs->sync->checkpoints.at[location];
  const size_t width = costs->ledger->width;
  double *sums, *sizes = numbers, *rates = numbers + width;
  EARL_TRY(earl_ledger_row(costs->ledger, location, path->callpath, &sums));
  for (size_t n = 0; n < width; n++) sizes[n] = 0;
  for (uint32_t i = path->first; i < path[1].first; i++) {
    const int64_t ticks = known->totals.at[i] - (i > path->first ? known->totals.at[i - 1] : 0);
    earl_heirs_collect(costs->rates.at[location], known->blocks.at[i], rates);
    for (size_t n = 0; n < width; n++) {
      sums[n] += rates[n] * (double)ticks;
      sizes[n] += rates[n] * fabs((double)ticks);
    }
  }
  for (size_t n = 0; n < width; n++) {
    if (sums[n] < ROUNDING * sizes[n]) sums[n] = 0;
  }
  return NULL;
}

earl_error *earl_block_costs_post(const earl_block_costs *costs, earl_pace *pace) {
  EARL_AUTOVEC(double) numbers = {0};
  EARL_TRY(earl_vec_resize(&numbers, 2 * costs->ledger->width + 1));
  for (uint32_t location = 0; location < costs->rates.count; location++) {
    if (!costs->rates.at[location]) continue;
    const earl_checkpoint_path *path = costs->sync->checkpoints.at[location].paths.at;
    for (; path->callpath != EARL_NONE; path++) {
      EARL_TRY(post_path(costs, location, path, numbers.at));
      EARL_TRY(earl_pace_spend(pace, (size_t)16 * (path[1].first - path->first)));
    }
  }
  return NULL;
}
