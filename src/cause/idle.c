/* Idle workers as a kind of waiting: they wait for whatever their master does outside parallel
 * regions, and where it waits, for whatever it waits for. */
#include "cause/contrast.h"
#include "cause/costs.h"

#include <math.h>

typedef struct {
  earl_costs *costs;
  const earl_sync *sync;
  EARL_VEC(uint32_t) workers; /* By location; 0 for any but a master. */
} idler;

static earl_error *count_workers(idler *self) {
  const earl_definitions *defs = &self->sync->trace->defs;
  EARL_TRY(earl_vec_fill(&self->workers, defs->places.count, 0));
  for (uint32_t i = 0; i < defs->places.count; i++) {
    const earl_place *place = &defs->places.at[i];
    if (place->thread && place->type == EARL_LOCATION_THREAD) self->workers.at[i - place->thread]++;
  }
  return NULL;
}

static earl_error *sum_waits(idler *self, uint32_t location, earl_pace *pace) {
  const earl_sync *sync = self->sync;
  for (uint32_t row = 0; row < sync->result->waits.at[location].count; row++) {
    EARL_TRY(earl_pace_spend(pace, 4));
    const earl_id wait = earl_id_make(location, row);
    const int64_t length = earl_sync_length_of(sync, earl_sync_number(sync, wait));
    if (!length || sync->trace->callpaths.at[*earl_sync_callpath(sync, wait)].is_parallel) continue;
    double *sum;
    EARL_TRY(earl_ledger_row(&self->costs->idle, location, *earl_sync_callpath(sync, wait), &sum));
    sum[EARL_IDLE_WAITED] += (double)length;
  }
  return NULL;
}

/* Waits that overlap share the idle time between them. */
static earl_error *charge_cell(idler *self, uint32_t callpath, const earl_cell *cell) {
  double workers = self->workers.at[cell->location], *costs;
  if (workers == 0) return NULL;
  double *idle = earl_ledger_find(&self->costs->idle, cell->location, callpath);
  EARL_TRY(earl_ledger_row(&self->costs->delays, cell->location, callpath, &costs));
  const double waited = idle ? idle[EARL_IDLE_WAITED] : 0;
  costs[self->costs->idle_slot * EARL_TERMS + EARL_SHORT_TERM] =
      workers * fmax(0, cell->value - waited);
  if (idle) idle[EARL_IDLE_RATE] = waited > cell->value ? workers * cell->value / waited : workers;
  return NULL;
}

static earl_error *charge(idler *self, earl_pace *pace) {
  const earl_result *result = self->sync->result;
  for (uint32_t location = 0; location < self->workers.count; location++) {
    if (self->workers.at[location]) EARL_TRY(sum_waits(self, location, pace));
  }
  EARL_EACH (row, earl_result_find_pattern(result, "execution")->rows) {
    if (result->trace->callpaths.at[row->callpath].is_parallel) continue;
    EARL_EACH_CELL (cell, row) {
      EARL_TRY(charge_cell(self, row->callpath, &cell));
      EARL_TRY(earl_pace_spend(pace, 16));
    }
  }
  return NULL;
}

earl_error *earl_costs_charge_idle(earl_costs *costs, const earl_sync *sync, earl_pace *pace) {
  if (costs->idle_slot == EARL_NONE) return NULL;
  idler self = {.costs = costs, .sync = sync};
  earl_error *error = count_workers(&self);
  if (!error) error = charge(&self, pace);
  earl_vec_free(&self.workers);
  return error;
}
