/* Schedules the detectors and tallies: stage by stage, on tasks that depend on the trace alone. */
#include "analysis/batch.h"
#include "analysis/ranks.h"
#include "link/groups.h"
#include "query/value.h"
#include "store/cluster.h"

/* How much of the trace one worker must see for a pattern. */
typedef enum { ANY_RANGE, COLLECTIVES, WHOLE_LOCATIONS, WHOLE_TRACE, SPREADS } spread;

typedef struct {
  const earl_plan *plan;
  earl_yields yields;
  EARL_VEC(earl_batch) batches; /* By worker. */

  /* The current pass. Steps with one source are neighbours, and share one reading of it. */
  EARL_VEC(const earl_plan_step *) steps;
  bool with_profile;
  spread how;
  earl_shares shares;
  earl_keys schedule;
  size_t first_yield;
} runner;

static void release(runner *r) {
  EARL_EACH (batch, r->batches) earl_batch_free(batch);
  earl_yields_free(&r->yields);
  earl_vec_free(&r->batches);
  earl_vec_free(&r->steps);
  earl_vec_free(&r->shares);
  earl_vec_free(&r->schedule);
}

static spread spread_of(const earl_plan_step *step) {
  unsigned flags = step->pattern->flags;
  if (flags & (EARL_PATTERN_ONE_WORKER | EARL_PATTERN_IN_ORDER)) return WHOLE_TRACE;
  if (flags & EARL_PATTERN_BY_LOCATION) return WHOLE_LOCATIONS;
  return step->subject == &earl_type_collective ? COLLECTIVES : ANY_RANGE;
}

/* The next objects that the step is on: those of its stream, or another pattern's instances. */
static size_t read_source(const earl_plan *plan, const earl_plan_step *step, earl_cursor *cursor,
                          earl_id *ids) {
  if (!step->refines) return step->stream.next(&step->stream, earl_plan_scope(plan), cursor, ids);
  const earl_range *range = &cursor->range;
  const earl_waits *waits = &plan->result->waits.at[range->location];
  if (!cursor->started) cursor->next = earl_rows_before(waits, range->first);
  cursor->started = true;
  size_t count = 0;
  for (; count < EARL_BATCH && cursor->next < waits->count; cursor->next++) {
    const earl_wait *wait = &waits->at[cursor->next];
    if (wait->event >= range->end) break;
    if (wait->pattern == step->refines->metric->pattern && earl_wait_is_instance(wait)) {
      ids[count++] = earl_id_make(range->location, cursor->next);
      earl_prefetch_event(&plan->result->trace->locations.at[range->location], wait->event);
    }
  }
  return count;
}

/* Shows a step the records of its `metrics`, from the index of counters. */
static earl_error *run_indexed(const earl_plan_step *step, earl_batch *batch, earl_range piece) {
  struct records {
    const uint32_t *next, *end;
  } found;
  EARL_AUTOVEC(struct records) all = {0};
  EARL_EACH (metric, step->metrics) {
    if (earl_metric_records(batch->trace, piece, (uint32_t)*metric, &found.next, &found.end))
      EARL_TRY(earl_vec_push(&all, found));
  }
  earl_id ids[EARL_BATCH];
  for (size_t count = 0;;) {
    struct records *first = NULL;
    EARL_EACH (some, all) {
      if (some->next < some->end && (!first || *some->next < *first->next)) first = some;
    }
    if (first) ids[count++] = earl_id_make(piece.location, *first->next++);
    if (first && count < EARL_BATCH) continue;
    if (count) EARL_TRY(earl_batch_deliver(batch, step, ids, count));
    if (!first) return NULL;
    count = 0;
  }
}

/* How many of the collectives have their members in the cache together; at least one. */
static size_t fit_members(const earl_trace *trace, const earl_id *collectives, size_t count) {
  size_t taken = 0;
  for (size_t members = 0; taken < count && members < EARL_BATCH / 2; taken++)
    members += earl_meeting_size(trace, collectives[taken]);
  return taken;
}

static earl_error *run_piece(const runner *r, earl_batch *batch, earl_range piece,
                             earl_worker *worker) {
  const earl_plan_step **steps = r->steps.at;
  /* It comes first, since it reads the piece in order and so brings it into the cache. */
  if (r->with_profile) EARL_TRY(earl_basics_add(&batch->basics, r->plan->result, piece));
  for (size_t first = 0, end = 0; first < r->steps.count; first = end) {
    if (steps[first]->metrics.count) {
      EARL_TRY(run_indexed(steps[end++], batch, piece));
      continue;
    }
    while (end < r->steps.count && steps[end]->source == steps[first]->source &&
           !steps[end]->metrics.count)
      end++;
    earl_cursor cursor = {.range = piece};
    earl_id ids[EARL_BATCH];
    for (size_t count; (count = read_source(r->plan, steps[first], &cursor, ids));) {
      for (size_t done = 0, some = 0; done < count; done += some) {
        some = r->how == COLLECTIVES ? fit_members(batch->trace, ids + done, count - done) : count;
        if (steps[first]->stream.prefetch)
          steps[first]->stream.prefetch(batch->trace, ids + done, some);
        for (size_t i = first; i < end; i++)
          EARL_TRY(earl_batch_deliver(batch, steps[i], ids + done, some));
      }
      if (count == EARL_BATCH) EARL_TRY(earl_worker_poll(worker, 0));
    }
  }
  return NULL;
}

static earl_error *run_range(const runner *r, earl_batch *batch, earl_range range,
                             earl_worker *worker) {
  batch->location = range.location;
  EARL_EACH (step, r->steps) batch->drafts.at[(*step)->metric->pattern].has_started = false;
  for (earl_range piece; earl_range_next(batch->trace, &range, &piece);) {
    EARL_TRY(run_piece(r, batch, piece, worker));
    if (range.first < range.end) EARL_TRY(earl_worker_poll(worker, 0));
  }
  EARL_EACH (step, r->steps) {
    if ((*step)->pattern->flags & EARL_PATTERN_BY_LOCATION)
      EARL_TRY(earl_batch_finish(batch, *step));
  }
  if (!r->with_profile) return NULL;
  return earl_basics_charge(&batch->basics, r->plan, range.location, batch->adder.yield);
}

typedef struct {
  int64_t ticks;
  earl_id anchor, id;
} moment;

static int by_time(const void *left, const void *right) {
  const moment *a = left, *b = right;
  if (a->ticks != b->ticks) return EARL_ORDER(a->ticks, b->ticks);
  return a->anchor != b->anchor ? EARL_ORDER(a->anchor, b->anchor) : EARL_ORDER(a->id, b->id);
}

static void moment_keys(const void *item, uint64_t keys[EARL_SORT_KEYS]) {
  keys[0] = earl_signed_key(((const moment *)item)->ticks);
}

static earl_error *run_in_order(const runner *r, earl_batch *batch, earl_share all,
                                earl_worker *worker) {
  const earl_plan_step *step = r->steps.at[0];
  earl_scope scope = earl_plan_scope(r->plan);
  const char *anchor_path = step->refines ? "event" : step->stream.anchor;
  EARL_CLEANUP(earl_field_destroyp) earl_field *anchor = NULL;
  if (*anchor_path) EARL_TRY(earl_field_create(step->subject, anchor_path, &anchor));
  EARL_AUTOVEC(moment) moments = {.space = scope.trace->job.space};
  earl_id ids[EARL_BATCH], anchors[EARL_BATCH];
  for (earl_range range; earl_share_next(scope.trace, &all, &range);) {
    earl_cursor cursor = {.range = range};
    for (size_t count; (count = read_source(r->plan, step, &cursor, ids));) {
      if (step->matcher) EARL_TRY(earl_matcher_apply(step->matcher, ids, &count));
      if (anchor) earl_field_read(anchor, scope, ids, count, anchors);
      for (size_t i = 0; i < count; i++) {
        earl_id event = anchor ? anchors[i] : ids[i];
        EARL_TRY(
            earl_vec_push(&moments, ((moment){earl_ticks_of(scope.trace, event), event, ids[i]})));
      }
      EARL_TRY(earl_worker_poll(worker, 0));
    }
  }
  EARL_TRY(earl_vec_sort_by(&moments, moment_keys, by_time));
  for (size_t i = 0; i < moments.count; i++) {
    EARL_POLL_ROW(worker, i, moments.count);
    batch->location = earl_id_location(moments.at[i].anchor);
    EARL_TRY(earl_batch_deliver(batch, step, &moments.at[i].id, 1));
  }
  return earl_batch_finish(batch, step);
}

/* One location may lead all collectives, whose members lie everywhere. So those are dealt out. */
static bool is_own(const runner *r, uint32_t task) {
  const earl_cluster *cluster = r->plan->result->cluster;
  if (!cluster || !cluster->owners.count) return true;
  if (r->how == COLLECTIVES)
    return earl_cluster_runner(cluster, task, r->shares.count) == cluster->rank;
  return earl_cluster_owns(cluster, earl_id_location(r->shares.at[task].first));
}

static earl_error *run_task(void *context, size_t turn, earl_worker *worker) {
  const runner *r = context;
  uint32_t task = (uint32_t)r->schedule.at[turn];
  const earl_trace *trace = r->plan->result->trace;
  earl_share share = r->shares.at[task];
  if (!is_own(r, task)) return NULL;
  earl_batch *batch = &r->batches.at[worker->index];
  EARL_TRY(earl_batch_begin(batch, r->plan, worker->index, &r->yields.at[r->first_yield + task]));
  if (r->steps.count && r->steps.at[0]->pattern->flags & EARL_PATTERN_IN_ORDER) {
    EARL_TRY(run_in_order(r, batch, share, worker));
  } else {
    for (earl_range range; earl_share_next(trace, &share, &range);)
      EARL_TRY(run_range(r, batch, range, worker));
  }
  return earl_batch_end(batch);
}

/* Runs the steps that were gathered, and forgets them. */
static earl_error *run_pass(runner *r, spread how) {
  const earl_trace *trace = r->plan->result->trace;
  if (!r->steps.count && !r->with_profile) return NULL;
  earl_share everything = {0, earl_id_make((uint32_t)trace->locations.count, 0)};
  r->shares.count = 0;
  r->how = how;
  if (how == WHOLE_TRACE) EARL_TRY(earl_vec_push(&r->shares, everything));
  else if (how == COLLECTIVES) EARL_TRY(earl_split_collectives(trace, &r->shares));
  else EARL_TRY(earl_trace_split(trace, how == WHOLE_LOCATIONS, &r->shares));
  EARL_TRY(earl_shares_schedule(&r->shares, &r->schedule));
  r->first_yield = r->yields.count;
  EARL_TRY(earl_yields_add(&r->yields, trace, r->shares.count));
  EARL_TRY(earl_parallel_for(&trace->job, "analysing", r->shares.count, run_task, r));
  r->steps.count = 0;
  r->with_profile = false;
  return NULL;
}

static int by_source(const void *left, const void *right) {
  const earl_plan_step *a = *(const earl_plan_step *const *)left,
                       *b = *(const earl_plan_step *const *)right;
  return a->source != b->source ? EARL_ORDER(a->source, b->source) : EARL_ORDER(a, b);
}

static earl_error *run_stage(runner *r, unsigned stage) {
  r->with_profile = stage == 0;
  for (spread how = ANY_RANGE; how < SPREADS; how++) {
    EARL_EACH (step, r->plan->steps) {
      if (!step->active || !earl_plan_step_has_instances(step) || step->stage != stage ||
          spread_of(step) != how)
        continue;
      EARL_TRY(earl_vec_push(&r->steps, step));
      if (how == WHOLE_TRACE) EARL_TRY(run_pass(r, how));
    }
    earl_vec_sort(&r->steps, by_source);
    EARL_TRY(run_pass(r, how));
  }
  return NULL;
}

earl_error *earl_plan_detect(const earl_plan *plan) {
  earl_result *result = plan->result;
  EARL_CLEANUP(release) runner r = {.plan = plan};
  EARL_TRY(earl_plan_compare_ranks(plan));
  EARL_TRY(earl_vec_fill(&r.batches, result->trace->job.threads, 0));
  for (unsigned stage = 0; stage < plan->stages; stage++) {
    const size_t first_yield = r.yields.count;
    if (stage) EARL_TRY(earl_publish_waits(result));
    EARL_TRY(run_stage(&r, stage));
    EARL_TRY(earl_route_instances(result, &r.yields, first_yield));
    EARL_TRY(earl_settle_instances(plan, &r.yields, first_yield));
  }
  EARL_EACH (batch, r.batches) earl_batch_free(batch);
  r.batches.count = 0;
  EARL_TRY(earl_settle_finally(plan));
  EARL_TRY(earl_publish_waits(result));
  EARL_TRY(earl_collect_entries(result, &r.yields));
  return earl_yields_reduce(&r.yields, result);
}
