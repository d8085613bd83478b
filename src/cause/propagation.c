#include "cause/propagation.h"

#include <math.h>

earl_error *earl_propagation_start(earl_propagation *p, earl_pace *pace) {
  const earl_sync *sync = p->sync;
  const size_t count = earl_sync_count(sync);
  p->blocks = (earl_block_costs){.sync = sync, .ledger = &p->costs.delays};
  EARL_TRY(earl_costs_charge_idle(&p->costs, sync, pace));
  EARL_TRY(earl_heirs_init(&p->heirs, count, p->costs.slot_count + 1, sync->trace->job.space));
  for (size_t number = 0; number < count; number++) {
    if (!earl_sync_length_of(sync, number)) earl_heirs_close(&p->heirs, number);
    EARL_TRY(earl_pace_spend(pace, 1));
  }
  EARL_TRY(earl_vec_resize(&p->rates, p->heirs.width));
  return earl_vec_fill(&p->columns, p->costs.delays.width + 1, 0);
}

void earl_propagation_deinit(earl_propagation *p) {
  earl_costs_deinit(&p->costs);
  earl_heirs_deinit(&p->heirs);
  earl_vec_free(&p->rates);
  earl_vec_free(&p->columns);
  earl_block_costs_deinit(&p->blocks);
}

/* `share` is the part of the wait that the cause's own waits account for. */
static earl_error *classify(earl_propagation *p, uint32_t location, const earl_wait_delays *wait,
                            double share, double propagating) {
  double *sums, length = (double)wait->length;
  EARL_TRY(earl_ledger_row(&p->costs.classes, location, wait->callpath, &sums));
  sums += p->costs.slots.at[wait->pattern] * EARL_CLASSES;
  sums[EARL_INDIRECT] += share * length;
  sums[EARL_DIRECT] += (1 - share) * length;
  sums[EARL_PROPAGATING] += propagating * length;
  sums[EARL_TERMINAL] += (1 - propagating) * length;
  return NULL;
}

/* `rates` are the long-term costs of each tick of delay, and `rate` the short-term one. */
static earl_error *charge(earl_propagation *p, const earl_wait_delays *wait,
                          const earl_delay *delays, const double *rates, double rate) {
  const size_t width = p->costs.delays.width;
  double *columns = p->columns.at;
  for (size_t slot = 0; slot < p->costs.slot_count; slot++) {
    columns[slot * EARL_TERMS + EARL_SHORT_TERM] = 0;
    columns[slot * EARL_TERMS + EARL_LONG_TERM] = rates[slot];
  }
  columns[p->costs.slots.at[wait->pattern] * EARL_TERMS + EARL_SHORT_TERM] = rate;
  for (uint32_t i = 0; i < wait->delays.count; i++) {
    double *sums, ticks = (double)delays[i].ticks;
    const uint32_t location =
        delays[i].location == EARL_NONE ? wait->cause_location : delays[i].location;
    EARL_TRY(earl_ledger_row(&p->costs.delays, location, delays[i].callpath, &sums));
    for (size_t n = 0; n < width; n++) sums[n] += columns[n] * ticks;
  }
  if (wait->delays.first_block == wait->delays.end_block) return NULL;
  return earl_block_costs_add(&p->blocks, wait->cause_location, wait->delays.first_block,
                              wait->delays.end_block, columns);
}

earl_error *earl_propagate(earl_propagation *p, earl_id id, const earl_wait_delays *wait,
                           const earl_delay *delays) {
  const earl_costs *costs = &p->costs;
  const earl_cause_rule *rule = &p->sync->result->patterns.at[wait->pattern]->cause;
  double *rates = p->rates.at, *propagating = &rates[costs->slot_count];
  const size_t number = earl_sync_number(p->sync, id);
  earl_heirs_collect(&p->heirs, number, rates);
  earl_heirs_close(&p->heirs, number);
  if (costs->slots.at[wait->pattern] == EARL_NONE) return NULL;
  const double *idle = earl_ledger_find(&costs->idle, earl_id_location(id), wait->callpath);
  if (idle) rates[costs->idle_slot] += idle[EARL_IDLE_RATE];

  double length = (double)wait->length, total = (double)wait->delays.ticks + (double)wait->waited;
  double spread = rule->capped && length > total ? length : total;
  if (rule->suffix) {
    double share = total > 0 ? (double)wait->waited / spread : 0;
    EARL_TRY(classify(p, earl_id_location(id), wait, share, fmin(1, *propagating)));
  }
  if (total <= 0) return NULL;
  for (size_t slot = 0; slot < costs->slot_count; slot++) rates[slot] *= length / total;
  double rate = length / spread;
  EARL_TRY(charge(p, wait, delays, rates, rate));
  rates[costs->slots.at[wait->pattern]] += rate;
  *propagating = rule->suffix ? rate : 0;
  if (!wait->waited) return NULL;
  const size_t first = p->sync->first_number.at[wait->cause_location];
  return earl_heirs_bequeath(&p->heirs, first + wait->first_heir, first + wait->end_heir, rates);
}

earl_error *earl_propagation_finish(earl_propagation *p, earl_pace *pace) {
  earl_heirs_deinit(&p->heirs);
  return earl_block_costs_post(&p->blocks, pace);
}
