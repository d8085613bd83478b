/* Measures the legs of the critical path, a location at a time, and shows them. */
#include "cause/blame.h"
#include "cause/contrast.h"
#include "cause/ledger.h"
#include "query/segment.h"
#include "query/selection.h"
#include "store/walk.h"

typedef struct {
  earl_times leg, location;
  EARL_VEC(earl_charge) charges;
  char padding[64]; /* Neighbours share no cache line. */
} scratch;

typedef struct {
  earl_blame *blame;
  EARL_VEC(size_t) ends;       /* By location, in `by_location`. */
  EARL_VEC(scratch) scratches; /* By worker. */
} survey;

static void survey_deinit(survey *s) {
  EARL_EACH (own, s->scratches) {
    earl_times_deinit(&own->leg);
    earl_times_deinit(&own->location);
    earl_vec_free(&own->charges);
  }
  earl_vec_free(&s->scratches);
  earl_vec_free(&s->ends);
}

/* When the wait's node has had `left` ticks. */
static int64_t end_of_waiting(const earl_sync *sync, const earl_leg *leg, const earl_wait *wait,
                              int64_t left) {
  const earl_location *l = &sync->trace->locations.at[leg->location];
  const uint32_t node = earl_wait_node(l, wait);
  earl_walk w = earl_walk_start(sync->trace, l, leg->first, leg->last);
  while (left > 0 && earl_walk_next(&w)) {
    if (w.node == node) left -= earl_max(0, w.to - earl_max(w.from, sync->result->from));
  }
  return w.to + earl_min(0, left);
}

static earl_error *measure_leg(const earl_sync *sync, earl_leg *leg, scratch *own,
                               earl_pace *pace) {
  const earl_location *l = &sync->trace->locations.at[leg->location];
  earl_times *profile = &own->leg;
  earl_times_clear(profile);
  EARL_TRY(earl_add_execution(profile, sync->result, l, leg->first, leg->last, pace));
  leg->resumed = earl_stretched_ticks(sync->trace, l, leg->first);
  if (leg->row != EARL_NONE) {
    const earl_wait *wait = earl_wait_at(sync->result, earl_id_make(leg->location, leg->row));
    int64_t length = earl_sync_length(sync, wait);
    if (leg->first != earl_sync_waiter_cut(sync, l, wait))
      length = earl_min(length,
                        earl_windowed(sync->result, leg->resumed, earl_sync_came_at(sync, wait)));
    earl_times_add(profile, earl_wait_callpath(l, wait), -length);
    leg->resumed = end_of_waiting(sync, leg, wait, length);
  }
  for (uint32_t i = 0; i < profile->count; i++)
    earl_times_add(&own->location, profile->callpaths[i],
                   earl_max(0, profile->ticks[profile->callpaths[i]]));
  return earl_pace_spend(pace, EARL_PACE_JUMP);
}

static size_t count_legs(const survey *s, size_t location) {
  return s->ends.at[location] - (location ? s->ends.at[location - 1] : 0);
}

static uint64_t weigh(void *context, size_t location) { return 16 * count_legs(context, location); }

static earl_error *measure_location(void *context, size_t location, earl_worker *worker) {
  const survey *s = context;
  const earl_sync *sync = &s->blame->sync;
  scratch *own = &s->scratches.at[worker->index];
  if (!count_legs(s, location)) return NULL;
  if (!own->leg.ticks) EARL_TRY(earl_times_init(&own->leg, sync->trace));
  if (!own->location.ticks) EARL_TRY(earl_times_init(&own->location, sync->trace));
  earl_pace pace = {.worker = worker};
  for (size_t i = s->ends.at[location] - count_legs(s, location); i < s->ends.at[location]; i++)
    EARL_TRY(measure_leg(sync, &s->blame->legs.by_location.at[i], own, &pace));
  for (uint32_t i = 0; i < own->location.count; i++) {
    const uint32_t path = own->location.callpaths[i];
    EARL_TRY(earl_vec_push(&own->charges, ((earl_charge){(double)own->location.ticks[path],
                                                         (uint32_t)location, path})));
  }
  earl_times_clear(&own->location);
  return NULL;
}

/* The legs come from the end of the run backwards. */
static earl_error *sort_by_location(survey *s) {
  earl_legs *legs = &s->blame->legs;
  const size_t count = legs->by_time.count, locations = s->blame->sync.trace->locations.count;
  EARL_TRY(earl_vec_fill(&s->ends, locations + 1, 0));
  EARL_TRY(earl_vec_resize(&legs->by_location, count));
  EARL_EACH (leg, legs->by_time) s->ends.at[leg->location + 1]++;
  for (size_t i = 1; i < locations; i++) s->ends.at[i] += s->ends.at[i - 1];
  for (size_t i = count; i--;)
    legs->by_location.at[s->ends.at[legs->by_time.at[i].location]++] = legs->by_time.at[i];
  return NULL;
}

static int by_place(const void *a, const void *b) {
  const earl_leg *x = a, *y = b;
  if (x->location != y->location) return EARL_ORDER(x->location, y->location);
  return x->last != y->last ? EARL_ORDER(x->last, y->last) : EARL_ORDER(x->row, y->row);
}

/* Puts the measured legs in the order of time. It uses up `ends`. */
static void finish_orders(survey *s) {
  earl_legs *legs = &s->blame->legs;
  earl_leg *by_time = legs->by_time.at;
  EARL_EACH (leg, legs->by_time) *leg = legs->by_location.at[--s->ends.at[leg->location]];
  for (size_t low = 0, high = legs->by_time.count; low + 1 < high; low++, high--) {
    const earl_leg swapped = by_time[low];
    by_time[low] = by_time[high - 1];
    by_time[high - 1] = swapped;
  }
  earl_vec_sort(&legs->by_location, by_place);
}

earl_error *earl_measure_critical_path(earl_blame *blame, earl_result *result) {
  const earl_job *job = &result->trace->job;
  EARL_CLEANUP(survey_deinit) survey s = {.blame = blame};
  EARL_TRY(sort_by_location(&s));
  EARL_TRY(earl_vec_fill(&s.scratches, job->threads, 0));
  EARL_EACH (own, s.scratches) own->charges.space = job->space;
  EARL_TRY(earl_parallel_each(job, "tracing the critical path", result->trace->locations.count,
                              weigh, measure_location, &s));
  finish_orders(&s);
  scratch *all = s.scratches.at;
  for (size_t i = 1; i < s.scratches.count; i++)
    EARL_TRY(earl_vec_append(&all->charges, all[i].charges.at, all[i].charges.count));
  const earl_metric model = {
      .name = "critical_path",
      .title = "Critical Path",
      .description = "Time on the chain of work that decides how long the run takes.",
      .advice = "Only work on this path shortens the run when it gets faster."};
  EARL_TRY(earl_cause_add_metric(result, model, &blame->critical_path));
  return earl_metric_charge(result, blame->critical_path, all->charges.at, all->charges.count);
}

bool earl_result_critical_leg(const earl_result *result, size_t index, uint32_t *location,
                              int64_t *from, int64_t *to) {
  const earl_blame *blame = earl_blame_of(result);
  if (!blame || index >= blame->legs.by_time.count) return false;
  const earl_leg *leg = &blame->legs.by_time.at[index];
  const earl_location *l = &result->trace->locations.at[leg->location];
  *location = leg->location;
  *to = earl_min(result->to,
                 earl_max(result->from, earl_stretched_ticks(result->trace, l, leg->last)));
  *from = earl_min(*to, earl_max(result->from, leg->resumed));
  return true;
}

earl_error *earl_result_critical_path(const earl_result *result, earl_selection **ret) {
  EARL_TRY(earl_blame_require(result));
  return earl_selection_from_stream((earl_scope){result->trace, result}, &earl_segment_stream, ret);
}
