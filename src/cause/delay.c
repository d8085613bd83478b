/* Delay costs. The waits are taken a round at a time. Finding their delays needs only the trace, so
 * all workers share it. Settling them needs what later waits have left, so one worker does it in
 * order, while the others are at the next round. */
#include "cause/block_costs.h"
#include "cause/contrast.h"
#include "cause/costs.h"
#include "cause/heirs.h"

#include <math.h>

enum { TASK_WAITS = 512, ROUND_TASKS = 48, LOOKAHEAD = 4 };

/* All that settling needs to know of one wait. */
typedef struct {
  uint32_t callpath, cause_location;
  uint32_t pattern;
  earl_delay_summary delays;
  size_t first_heir, end_heir; /* The numbers of the waits in the cause's interval. */
  int64_t length, waited;
} claim;

typedef struct {
  EARL_VEC(claim) claims;
  earl_delays delays; /* Those of each claim in turn. */
} bundle;

typedef struct {
  const earl_sync *sync;
  const earl_ids *order;
  size_t round; /* The one whose delays are being found. */
  earl_costs costs;
  earl_heirs heirs;                  /* A rate for each slot, and then the share that propagates. */
  EARL_VEC(earl_contrast) contrasts; /* By worker. */
  bundle bundles[2 * ROUND_TASKS];   /* For two rounds, in turn. */
  EARL_VEC(double) rates, columns;
  earl_block_costs blocks;
} court;

static void court_deinit(court *c) {
  earl_costs_deinit(&c->costs);
  earl_vec_free(&c->heirs.rates);
  EARL_EACH (contrast, c->contrasts) earl_contrast_deinit(contrast);
  earl_vec_free(&c->contrasts);
  for (size_t i = 0; i < EARL_COUNT(c->bundles); i++) {
    earl_vec_free(&c->bundles[i].claims);
    earl_vec_free(&c->bundles[i].delays);
  }
  earl_vec_free(&c->rates);
  earl_vec_free(&c->columns);
  earl_block_costs_deinit(&c->blocks);
}

static earl_error *add_claim(const court *c, earl_id id, earl_contrast *contrast, bundle *into,
                             earl_pace *pace) {
  const earl_sync *sync = c->sync;
  const earl_wait *wait = earl_wait_at(sync->result, id);
  const earl_interval *interval = &sync->sides.at[earl_sync_number(sync, id)].cause;
  uint32_t cause = earl_id_location(wait->cause);
  claim made = {sync->callpaths.at[earl_sync_number(sync, id)],
                cause,
                wait->pattern,
                .first_heir = sync->first_number.at[cause] + interval->first_row,
                .end_heir = sync->first_number.at[cause] + interval->end_row,
                .length = wait->to - wait->from,
                .waited = earl_sync_waited(sync, cause, interval)};
  if (c->costs.slots.at[wait->pattern] != EARL_NONE)
    EARL_TRY(earl_contrast_list(contrast, sync, id, pace, &into->delays, &made.delays));
  return earl_vec_push(&into->claims, made);
}

static bundle *bundle_of(court *c, size_t round, size_t task) {
  return &c->bundles[round % 2 * ROUND_TASKS + task];
}

static earl_error *find_claims(court *c, size_t task, earl_worker *worker) {
  earl_contrast *contrast = &c->contrasts.at[worker->index];
  if (!contrast->cause.work.ticks) EARL_TRY(earl_contrast_init(contrast, c->sync->trace));
  earl_contrast own = *contrast; /* Copies, since neighbours in an array share a cache line. */
  bundle filled = *bundle_of(c, c->round, task);
  filled.claims.count = filled.delays.count = 0;
  own.cause.is_set = own.earlier.is_set = false; /* No sum may depend on the task before. */
  earl_pace pace = {.worker = worker};
  earl_error *error = NULL;
  size_t first = (c->round * ROUND_TASKS + task) * TASK_WAITS;
  for (size_t i = first; !error && i < first + TASK_WAITS && i < c->order->count; i++) {
    if (i + 2 * LOOKAHEAD < c->order->count)
      earl_contrast_prefetch(c->sync, c->order->at[i + LOOKAHEAD], c->order->at[i + 2 * LOOKAHEAD]);
    error = add_claim(c, c->order->at[i], &own, &filled, &pace);
  }
  *bundle_of(c, c->round, task) = filled;
  *contrast = own;
  return error;
}

/* `share` is the part of the wait that the cause's own waits account for. */
static earl_error *classify(court *c, uint32_t location, const claim *wait, double share,
                            double propagating) {
  double *sums, length = (double)wait->length;
  EARL_TRY(earl_ledger_row(&c->costs.classes, location, wait->callpath, &sums));
  sums += c->costs.slots.at[wait->pattern] * EARL_CLASSES;
  sums[EARL_INDIRECT] += share * length;
  sums[EARL_DIRECT] += (1 - share) * length;
  sums[EARL_PROPAGATING] += propagating * length;
  sums[EARL_TERMINAL] += (1 - propagating) * length;
  return NULL;
}

/* `rates` are the long-term costs of each tick of delay, and `rate` the short-term one. */
static earl_error *charge(court *c, const claim *wait, const earl_delay *delays,
                          const double *rates, double rate) {
  const size_t width = c->costs.delays.width;
  double *columns = c->columns.at;
  for (size_t slot = 0; slot < c->costs.slot_count; slot++) {
    columns[slot * EARL_TERMS + EARL_SHORT_TERM] = 0;
    columns[slot * EARL_TERMS + EARL_LONG_TERM] = rates[slot];
  }
  columns[c->costs.slots.at[wait->pattern] * EARL_TERMS + EARL_SHORT_TERM] = rate;
  for (uint32_t i = 0; i < wait->delays.count; i++) {
    double *sums, ticks = (double)delays[i].ticks;
    EARL_TRY(earl_ledger_row(&c->costs.delays, wait->cause_location, delays[i].callpath, &sums));
    for (size_t n = 0; n < width; n++) sums[n] += columns[n] * ticks;
  }
  if (wait->delays.first_block == wait->delays.end_block) return NULL;
  return earl_block_costs_add(&c->blocks, wait->cause_location, wait->delays.first_block,
                              wait->delays.end_block, columns);
}

static earl_error *settle(court *c, earl_id id, const claim *wait, const earl_delay *delays) {
  const earl_costs *costs = &c->costs;
  const earl_cause_rule *rule = &c->sync->result->patterns.at[wait->pattern]->cause;
  double *rates = c->rates.at, *propagating = &rates[costs->slot_count];
  earl_heirs_collect(&c->heirs, earl_sync_number(c->sync, id), rates);
  const double *idle = earl_ledger_find(&costs->idle, earl_id_location(id), wait->callpath);
  if (idle) rates[costs->idle_slot] += idle[EARL_IDLE_RATE];

  double length = (double)wait->length, total = (double)wait->delays.ticks + (double)wait->waited;
  double spread = rule->capped && length > total ? length : total;
  if (rule->suffix) {
    double share = total > 0 ? (double)wait->waited / spread : 0;
    EARL_TRY(classify(c, earl_id_location(id), wait, share, fmin(1, *propagating)));
  }
  if (total <= 0) return NULL;
  for (size_t slot = 0; slot < costs->slot_count; slot++) rates[slot] *= length / total;
  double rate = length / spread;
  EARL_TRY(charge(c, wait, delays, rates, rate));
  rates[costs->slots.at[wait->pattern]] += rate;
  *propagating = rule->suffix ? rate : 0;
  if (wait->waited) earl_heirs_bequeath(&c->heirs, wait->first_heir, wait->end_heir, rates);
  return NULL;
}

static earl_error *settle_bundle(court *c, const bundle *from, const earl_id *ids,
                                 earl_pace *pace) {
  const earl_delay *delays = from->delays.at;
  for (size_t i = 0; i < from->claims.count; i++) {
    const claim *wait = &from->claims.at[i];
    if (c->costs.slots.at[wait->pattern] == EARL_NONE) continue;
    if (i + LOOKAHEAD < from->claims.count)
      earl_heirs_prefetch(&c->heirs, earl_sync_number(c->sync, ids[i + LOOKAHEAD]));
    EARL_TRY(settle(c, ids[i], wait, delays));
    delays += wait->delays.count;
    EARL_TRY(earl_pace_spend(pace, 16 + wait->delays.count));
  }
  return NULL;
}

static size_t tasks_of(const court *c, size_t round) {
  const size_t all = (c->order->count + TASK_WAITS - 1) / TASK_WAITS, before = round * ROUND_TASKS;
  return all > before ? (size_t)earl_min(ROUND_TASKS, (int64_t)(all - before)) : 0;
}

/* Task 0 settles the round before. */
static earl_error *run_task(void *context, size_t task, earl_worker *worker) {
  court *c = context;
  if (task) return find_claims(c, task - 1, worker);
  earl_pace pace = {.worker = worker};
  for (size_t i = 0; c->round && i < tasks_of(c, c->round - 1); i++) {
    const earl_id *ids = c->order->at + ((c->round - 1) * ROUND_TASKS + i) * TASK_WAITS;
    EARL_TRY(settle_bundle(c, bundle_of(c, c->round - 1, i), ids, &pace));
  }
  return NULL;
}

static earl_error *hold_rounds(void *context, earl_pace *pace) {
  court *c = context;
  earl_job quiet = c->sync->trace->job; /* Progress is that of all rounds together. */
  quiet.progress = NULL;
  for (; tasks_of(c, c->round ? c->round - 1 : 0); c->round++) {
    pace->fraction =
        fmin(1, (double)(c->round * ROUND_TASKS * TASK_WAITS) / (double)c->order->count);
    EARL_TRY(earl_pace_spend(pace, EARL_POLL_STRIDE));
    EARL_TRY(earl_parallel_for(&quiet, "", 1 + tasks_of(c, c->round), run_task, c));
  }
  return earl_block_costs_post(&c->blocks, pace);
}

earl_error *earl_find_delay_costs(earl_blame *blame, earl_result *result, const earl_ids *order) {
  const earl_job *job = &result->trace->job;
  EARL_CLEANUP(court_deinit) court c = {.sync = &blame->sync, .order = order};
  for (size_t i = 0; i < EARL_COUNT(c.bundles); i++) c.bundles[i].delays.space = job->space;
  EARL_TRY(earl_costs_init(&c.costs, c.sync));
  EARL_TRY(earl_costs_charge_idle(&c.costs, c.sync));
  EARL_TRY(earl_heirs_init(&c.heirs, c.sync->sides.count, c.costs.slot_count + 1, job->space));
  EARL_TRY(earl_vec_resize(&c.rates, c.heirs.width));
  EARL_TRY(earl_vec_fill(&c.columns, c.costs.delays.width + 1, 0));
  c.blocks = (earl_block_costs){.sync = c.sync, .ledger = &c.costs.delays};
  EARL_TRY(earl_vec_fill(&c.contrasts, job->threads, 0));
  EARL_TRY(earl_run_paced(job, "costing delays", hold_rounds, &c));
  earl_vec_free(&c.heirs.rates);
  return earl_costs_post(&c.costs, blame, result);
}
