/* Each strict edge bounds the difference of two clocks at one moment. A line is fitted between the
 * bounds of each pair of processes, and the most tightly bounded pairs tie all clocks together. */
#include "replay/offsets.h"

#include "base/map.h"
#include "cause/pace.h"
#include "graph/collectives.h"

#include <math.h>

enum { BUCKETS = 16 }; /* Of each stretch of the run, only the tightest bound is kept. */
static const double MOST_DRIFT = 1e-2;

/* The higher process's correction exceeds the lower's by at least `value` at a moment of the
 * lower's clock; or, for an upper bound, by at most minus that. */
typedef struct {
  double time, value;
} bound;

typedef struct {
  uint32_t processes[2];
  bound bounds[2][BUCKETS]; /* Lower, and upper. */
  double width;
} pair;

typedef struct {
  const earl_trace *trace;
  earl_corrections *corrections;
  earl_map index;
  EARL_VEC(pair) pairs;
  earl_edges edges;
  EARL_VEC(uint32_t) parents; /* By process: the one that its correction is relative to. */
  EARL_VEC(uint32_t) sizes;
} estimator;

static void estimator_deinit(estimator *e) {
  earl_map_free(&e->index);
  void *arrays[] = {&e->pairs, &e->edges, &e->parents, &e->sizes};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

static earl_error *add_bound(estimator *e, earl_id source, earl_id target) {
  const earl_trace *trace = e->trace;
  const uint32_t from = earl_process_of(trace, earl_id_location(source)),
                 to = earl_process_of(trace, earl_id_location(target));
  if (from == to) return NULL;
  const bool is_upper = from > to;
  pair made = {.processes = {is_upper ? to : from, is_upper ? from : to}};
  uint32_t index = earl_map_get(&e->index, made.processes[0], made.processes[1]);
  if (index == EARL_NONE) {
    for (size_t i = 0; i < 2 * BUCKETS; i++) made.bounds[i % 2][i / 2].value = -INFINITY;
    EARL_TRY(earl_map_put(&e->index, made.processes[0], made.processes[1],
                          index = (uint32_t)e->pairs.count));
    EARL_TRY(earl_vec_push(&e->pairs, made));
  }
  const earl_id lower = is_upper ? target : source;
  const bound found = {(double)(earl_ticks_of(trace, lower) - trace->facts.first_ticks),
                       (double)(earl_ticks_of(trace, source) - earl_ticks_of(trace, target))};
  bound *kept =
      &e->pairs.at[index].bounds[is_upper][(uint64_t)earl_id_index(lower) * BUCKETS /
                                           earl_event_count(earl_location_of(trace, lower))];
  if (found.value > kept->value) *kept = found;
  return NULL;
}

/* Of a collective, it takes the first member that is needed, and the other way round. */
static earl_error *add_edge(estimator *e, uint32_t location, const earl_edge *edge) {
  const earl_id target = earl_id_make(location, edge->target);
  if (!edge->end) return add_bound(e, edge->source, target);
  const bool leads = earl_id_location(edge->source) == location;
  for (uint32_t position = edge->first; position < (leads ? edge->end : edge->first + 1);
       position++) {
    const earl_id member = earl_meeting_member(e->trace, edge->source, position);
    if (member != EARL_NIL) EARL_TRY(add_bound(e, earl_begin_of(e->trace, member), target));
  }
  return NULL;
}

/* The least and the greatest offset that fit with a drift. */
static void limits(const pair *p, double drift, double *least, double *most) {
  *least = *most = -INFINITY;
  for (size_t i = 0; i < BUCKETS; i++) {
    *least = fmax(*least, p->bounds[0][i].value - drift * p->bounds[0][i].time);
    *most = fmax(*most, p->bounds[1][i].value + drift * p->bounds[1][i].time);
  }
  *most = -*most;
}

static double width_with(const pair *p, double drift) {
  double least, most;
  limits(p, drift, &least, &most);
  return most - least;
}

/* Drift is assumed only where no constant offset fits, and then the one that leaves most room, if
 * any fits at all. The offset lies midway, as if messages took as long in both directions; but it
 * goes no further from a bound than it had to go to reach it. */
static earl_correction fit(const pair *p) {
  double drift = 0, least, most;
  if (width_with(p, 0) < 0) {
    double low = -MOST_DRIFT, high = MOST_DRIFT;
    for (int round = 0; round < 100; round++) {
      const double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
      if (width_with(p, left) < width_with(p, right)) low = left;
      else high = right;
    }
    if (width_with(p, low) >= 0 && fabs(low) < 0.99 * MOST_DRIFT) drift = low;
  }
  limits(p, drift, &least, &most);
  if (drift == 0 && (least <= 0) == (most >= 0)) return (earl_correction){0, 0};
  if (isinf(least) || isinf(most)) return (earl_correction){isinf(most) ? least : most, 0};
  const double middle = (least + most) / 2;
  if (drift != 0 || least > most) return (earl_correction){middle, drift};
  return (earl_correction){least > 0 ? fmin(middle, 2 * least) : fmax(middle, 2 * most), 0};
}

static int by_width(const void *a, const void *b) {
  const pair *x = a, *y = b;
  if (x->width != y->width) return EARL_ORDER(x->width, y->width);
  return memcmp(x->processes, y->processes, sizeof x->processes);
}

/* Returns the root of a process's tree, and gets its correction towards that root's clock. */
static uint32_t root_of(const estimator *e, uint32_t process, earl_correction *ret) {
  for (*ret = (earl_correction){0, 0}; e->parents.at[process] != process;
       process = e->parents.at[process]) {
    const earl_correction next = e->corrections->at[process];
    *ret = (earl_correction){next.offset + ret->offset * (1 + next.drift),
                             (1 + ret->drift) * (1 + next.drift) - 1};
  }
  return process;
}

/* The correction that takes the clock of `b`'s root to that of `a`'s, where `between` takes b's to
 * a's. */
static earl_correction chain(earl_correction a, earl_correction between, earl_correction b) {
  const double rate = (1 + a.drift) * (1 + between.drift) / (1 + b.drift);
  return (earl_correction){a.offset + (1 + a.drift) * between.offset - rate * b.offset, rate - 1};
}

static earl_correction inverse(earl_correction c) {
  return (earl_correction){-c.offset / (1 + c.drift), 1 / (1 + c.drift) - 1};
}

static void tie(estimator *e, const pair *p) {
  earl_correction own[2];
  const uint32_t roots[2] = {root_of(e, p->processes[0], &own[0]),
                             root_of(e, p->processes[1], &own[1])};
  if (roots[0] == roots[1]) return;
  const earl_correction found = fit(p); /* The higher's timestamp is the lower's less this. */
  const earl_correction down =
      chain(own[0], inverse((earl_correction){-found.offset, -found.drift}), own[1]);
  const bool turns = e->sizes.at[roots[1]] > e->sizes.at[roots[0]];
  e->parents.at[roots[!turns]] = roots[turns];
  e->sizes.at[roots[turns]] += e->sizes.at[roots[!turns]];
  e->corrections->at[roots[!turns]] = turns ? inverse(down) : down;
}

static earl_error *estimate(void *context, earl_pace *pace) {
  estimator *e = context;
  const earl_trace *trace = e->trace;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const uint32_t count = earl_event_count(&trace->locations.at[location]);
    EARL_TRY(
        earl_edges_into(&(earl_inquiry){trace, location, 0, count, .is_literal = true}, &e->edges));
    EARL_EACH (edge, e->edges) {
      if (edge->trust == EARL_TRUST_STRICT) EARL_TRY(add_edge(e, location, edge));
      EARL_TRY(earl_pace_spend(pace, 16));
    }
  }
  EARL_EACH (p, e->pairs) p->width = fabs(width_with(p, 0));
  earl_vec_sort(&e->pairs, by_width);
  EARL_EACH (p, e->pairs) tie(e, p);
  return NULL;
}

earl_error *earl_estimate_clocks(const earl_trace *trace, earl_corrections *ret) {
  const size_t count = trace->defs.processes.count;
  EARL_CLEANUP(earl_vec_free) earl_corrections relative = {0};
  EARL_CLEANUP(estimator_deinit)
  estimator e = {trace, &relative, .pairs.space = trace->job.space,
                 .edges.space = trace->job.space};
  EARL_TRY(earl_vec_fill(&relative, count, 0));
  EARL_TRY(earl_vec_resize(ret, count));
  for (uint32_t process = 0; process < count; process++) {
    EARL_TRY(earl_vec_push(&e.parents, process));
    EARL_TRY(earl_vec_push(&e.sizes, 1));
  }
  EARL_TRY(earl_run_paced(&trace->job, "comparing clocks", estimate, &e));
  for (uint32_t process = 0; process < count; process++) root_of(&e, process, &ret->at[process]);
  return NULL;
}
