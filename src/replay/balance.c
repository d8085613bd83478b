/* Weighs work, and spreads it evenly. */
#include "cause/pace.h"
#include "replay/scenario.h"
#include "store/landmarks.h"
#include "store/walk.h"

#include <math.h>
#include <wchar.h>

enum { MOST_MARKERS = 6 };

typedef struct {
  const earl_trace *trace;
  earl_cluster *cluster;
  const earl_scenario *scenario;
  const earl_change *change;
  const earl_choice *locations;
  uint32_t marker; /* The call path whose visits begin the iterations, or EARL_NONE. */
  earl_spread *spread;
} weighing;

void earl_spread_deinit(earl_spread *spread) {
  earl_vec_free(&spread->totals);
  EARL_EACH (parts, spread->parts) earl_vec_free(parts);
  earl_vec_free(&spread->parts);
  earl_vec_free(&spread->loads);
}

static double factor_so_far(const weighing *w, uint32_t location, uint32_t callpath) {
  double factor = 1;
  EARL_EACH (change, w->scenario->changes) {
    if (callpath == EARL_NONE ? change->has_outside : change->callpaths.at[callpath])
      factor *= change->factors.at[location];
  }
  return factor;
}

enum { CHOSEN = 1, MARKS = 2, OUTERMOST = 4 };

typedef struct {
  const weighing *w;
  const earl_location *l;
  uint32_t location;
  EARL_VEC(uint8_t) nodes;
  uint32_t flagged[OUTERMOST], last_flagged[OUTERMOST]; /* By flag: how many nodes, and the last. */
  earl_steps *parts;
  size_t part; /* The current one. What precedes the first counts with it. */
  earl_pace pace;
} scales;

static void scales_deinit(scales *s) { earl_vec_free(&s->nodes); }

/* The next Enter of a node with the flag, or the number of events. */
static uint32_t next_visit(const scales *s, uint32_t event, unsigned flag) {
  const uint8_t *kinds = s->l->kind.at, *nodes = s->nodes.at;
  const uint32_t *data = s->l->data.at, count = earl_event_count(s->l);
  _Static_assert(sizeof(wchar_t) == sizeof *data, "wmemchr() must search 32-bit words");
  for (; s->flagged[flag] == 1 && event < count; event++) {
    const wchar_t *found =
        wmemchr((const wchar_t *)data + event, (wchar_t)s->last_flagged[flag], count - event);
    if (!found) return count;
    event = (uint32_t)(found - (const wchar_t *)data);
    if (earl_kind_is_enter(kinds[event])) return event;
  }
  while (event < count &&
         !(nodes[earl_kind_is_enter(kinds[event]) ? data[event] : s->nodes.count - 1] & flag))
    event++;
  return event;
}

/* Returns the ticks that it walked over in any node. */
static int64_t weigh_span(scales *s, uint32_t first, uint32_t last) {
  int64_t walked = 0;
  earl_walk walk = earl_walk_start(s->w->trace, s->l, first, last);
  for (earl_walk_unstretch(&walk); earl_walk_next(&walk); walked += walk.to - walk.from) {
    if (!(s->nodes.at[walk.node] & CHOSEN)) continue;
    const double ticks =
        (double)(walk.to - walk.from - earl_gaps_between(s->l, walk.from, walk.to)) *
        factor_so_far(s->w, s->location, s->l->callpaths.at[walk.node]);
    s->w->spread->totals.at[s->location] += ticks;
    while (s->part + 1 < s->parts->count && s->parts->at[s->part + 1].event < walk.event) s->part++;
    if (s->parts->count) s->parts->at[s->part].factor += ticks;
  }
  return walked;
}

/* Returns the flags of all nodes together; with OUTERMOST if some chosen time lies in no visit. */
static unsigned flag_nodes(scales *s) {
  unsigned all = 0;
  for (uint32_t node = 0; node < s->l->nodes.count; node++) {
    const earl_node *own = &s->l->nodes.at[node];
    const uint32_t path = s->l->callpaths.at[node];
    if (path == EARL_NONE || own->type > EARL_NODE_PROGRAM) continue;
    if (s->w->change->callpaths.at[path]) s->nodes.at[node] = CHOSEN;
    if (path == s->w->marker) s->nodes.at[node] |= MARKS;
    for (unsigned flag = CHOSEN; flag <= MARKS; flag++) {
      if (!(s->nodes.at[node] & flag)) continue;
      s->flagged[flag]++;
      s->last_flagged[flag] = node;
    }
    all |= s->nodes.at[node] |
           (own->type == EARL_NODE_PROGRAM && s->nodes.at[node] & CHOSEN ? OUTERMOST : 0);
  }
  return all;
}

static earl_error *weigh(void *context, size_t task, earl_worker *worker) {
  const weighing *w = context;
  const uint32_t location = (uint32_t)task;
  const earl_location *l = &w->trace->locations.at[location];
  const uint32_t count = earl_event_count(l);
  if ((w->locations && !w->locations->at[location]) || !earl_is_replayed(w->trace, location))
    return NULL;
  EARL_CLEANUP(scales_deinit)
  scales s = {w, l, location, .parts = &w->spread->parts.at[location], .pace.worker = worker};
  EARL_TRY(earl_vec_fill(&s.nodes, l->nodes.count + 1, 0));
  const unsigned all = flag_nodes(&s);
  const bool has_outside = w->change->has_outside && earl_is_master(w->trace, location);
  *s.parts = (earl_steps){.space = w->trace->job.space};
  if (!(all & CHOSEN) && !has_outside) return NULL;
  for (uint32_t event = 0; all & MARKS && (event = next_visit(&s, event, MARKS)) < count; event++) {
    EARL_TRY(earl_vec_push(s.parts, ((earl_step){event, 0})));
    EARL_TRY(earl_pace_spend(&s.pace, 64));
  }
  earl_vec_shrink(s.parts);
  if (has_outside || all & OUTERMOST) {
    const int64_t outside =
        earl_ticks(l, count - 1) - earl_ticks(l, 0) - weigh_span(&s, 0, count - 1);
    if (has_outside)
      w->spread->totals.at[location] += (double)outside * factor_so_far(w, location, EARL_NONE);
    return NULL;
  }
  for (uint32_t event = 0; (event = next_visit(&s, event, CHOSEN)) < count;
       event = earl_end_of(l, event) + 1) {
    weigh_span(&s, event, earl_end_of(l, event));
    EARL_TRY(earl_pace_spend(&s.pace, 64 + earl_end_of(l, event) - event));
  }
  return NULL;
}

typedef struct {
  uint32_t location, parts;
  double total;
} weight;

/* Fills `workers` and `iterations`, and gives every rank all totals. */
static earl_error *count_workers(const weighing *w) {
  earl_spread *spread = w->spread;
  EARL_AUTOVEC(weight) weights = {0};
  for (uint32_t i = 0; i < spread->totals.count; i++) {
    const weight own = {i, (uint32_t)spread->parts.at[i].count, spread->totals.at[i]};
    if (own.total > 0) EARL_TRY(earl_vec_push(&weights, own));
  }
  EARL_TRY(earl_cluster_join(w->cluster, &weights));
  spread->workers = (uint32_t)weights.count;
  spread->iterations = weights.count && weights.at[0].parts >= 2 ? weights.at[0].parts : 0;
  EARL_EACH (one, weights) {
    spread->totals.at[one->location] = one->total;
    if (one->parts != spread->iterations) spread->iterations = 0;
  }
  return NULL;
}

static bool has_own_parts(const earl_spread *spread, size_t location) {
  return spread->totals.at[location] > 0 && earl_cluster_owns(spread->cluster, (uint32_t)location);
}

/* `mean` holds the sum so far. */
static inline void add_load(earl_load *load, double ticks) {
  load->mean += ticks;
  load->workers += ticks > 0;
  load->most = ticks > load->most ? ticks : load->most;
}

static earl_load finish_load(earl_load load) {
  load.mean = load.workers ? load.mean / load.workers : 0;
  return load;
}

/* Ranks weigh only unchanged work, which is whole ticks, so the order of the sums does not matter.
 */
static earl_error *find_loads(earl_spread *spread) {
  const size_t count = spread->iterations;
  EARL_TRY(earl_vec_fill(&spread->loads, count, 0));
  for (size_t location = 0; location < spread->totals.count; location++) {
    for (uint32_t i = 0; i < count && has_own_parts(spread, location); i++)
      add_load(&spread->loads.at[i], spread->parts.at[location].at[i].factor);
  }
  EARL_TRY(earl_cluster_join(spread->cluster, &spread->loads));
  for (size_t i = count; count && i < spread->loads.count; i++) {
    earl_load *sum = &spread->loads.at[i % count], added = spread->loads.at[i];
    *sum = (earl_load){sum->mean + added.mean, fmax(sum->most, added.most),
                       sum->workers + added.workers};
  }
  spread->loads.count = count;
  EARL_EACH (load, spread->loads) *load = finish_load(*load);
  return NULL;
}

static earl_load whole_load(const earl_spread *spread) {
  earl_load load = {0};
  EARL_EACH (total, spread->totals) {
    if (*total > 0) add_load(&load, *total);
  }
  return finish_load(load);
}

static earl_error *weigh_all(weighing *w) {
  earl_spread *spread = w->spread;
  earl_spread_deinit(spread);
  *spread = (earl_spread){.cluster = w->cluster};
  EARL_TRY(earl_vec_fill(&spread->totals, w->trace->locations.count, 0));
  EARL_TRY(earl_vec_fill(&spread->parts, w->trace->locations.count, 0));
  EARL_TRY(earl_cluster_each(w->cluster, w->trace, "weighing work", weigh, w));
  EARL_TRY(count_workers(w));
  return find_loads(spread);
}

/* The innermost call path that holds all the work, or EARL_NONE. */
static uint32_t common_path(const earl_trace *trace, const earl_change *change) {
  uint32_t first = EARL_NONE, last = 0;
  for (uint32_t path = 0; path < change->callpaths.count; path++) {
    if (!change->callpaths.at[path]) continue;
    first = (uint32_t)earl_min(first, path);
    last = path;
  }
  while (first != EARL_NONE && trace->callpaths.at[first].end <= last)
    first = trace->callpaths.at[first].parent;
  return first;
}

/* Iterations are marked by the work itself or by a caller; else by a collective beside or in it. */
static size_t list_markers(const earl_trace *trace, const earl_change *change,
                           uint32_t ret[MOST_MARKERS]) {
  const uint32_t common = common_path(trace, change);
  size_t count = 0;
  for (uint32_t path = common; path != EARL_NONE && count < MOST_MARKERS - 2;
       path = trace->callpaths.at[path].parent) {
    const uint32_t parent = trace->callpaths.at[path].parent;
    const bool is_main =
        trace->callpaths.at[path].region == EARL_NONE ||
        (parent != EARL_NONE && trace->callpaths.at[parent].region == EARL_NONE && path != common);
    if (!is_main) ret[count++] = path;
  }
  const uint32_t around = common == EARL_NONE ? common : trace->callpaths.at[common].parent;
  const size_t end = around == EARL_NONE ? trace->callpaths.count : trace->callpaths.at[around].end;
  for (uint32_t path = around + 1; path < end && count < MOST_MARKERS; path++) {
    const unsigned call = trace->callpaths.at[path].roles.call;
    if (call == EARL_CALL_COLLECTIVE || call == EARL_CALL_TEAM_BARRIER) ret[count++] = path;
  }
  return count;
}

earl_error *earl_spread_measure(const earl_trace *trace, earl_cluster *cluster,
                                const earl_scenario *scenario, const earl_change *change,
                                const earl_choice *locations, bool seeks_iterations,
                                earl_spread *ret) {
  uint32_t markers[MOST_MARKERS];
  const size_t count = seeks_iterations ? list_markers(trace, change, markers) : 0;
  for (size_t i = 0; !i || (i < count && !ret->iterations && ret->workers > 1); i++)
    EARL_TRY(weigh_all(&(weighing){trace, cluster, scenario, change, locations,
                                   count ? markers[i] : EARL_NONE, ret}));
  return NULL;
}

double earl_spread_excess(const earl_spread *spread, bool by_iteration) {
  if (!by_iteration) return whole_load(spread).most - whole_load(spread).mean;
  double excess = 0;
  EARL_EACH (load, spread->loads) excess += load->most - load->mean;
  return excess;
}

typedef struct {
  const earl_trace *trace;
  const earl_cluster *cluster;
  earl_change *change;
} publication;

static earl_error *pass_steps(earl_segment *segment, unsigned rank, void *context) {
  const publication *p = context;
  const uint32_t end = earl_cluster_first(p->cluster, p->trace, rank + 1);
  for (uint32_t i = earl_cluster_first(p->cluster, p->trace, rank); i < end; i++)
    EARL_TRY(earl_segment_pass(segment, &p->change->steps.at[i]));
  return NULL;
}

earl_error *earl_change_balance(earl_change *change, const earl_trace *trace, earl_spread *spread,
                                bool by_iteration) {
  const double mean = whole_load(spread).mean;
  if (by_iteration) EARL_TRY(earl_vec_fill(&change->steps, spread->totals.count, 0));
  for (size_t location = 0; location < spread->totals.count; location++) {
    const double own = spread->totals.at[location];
    change->factors.at[location] = own > 0 && !by_iteration ? mean / own : 1;
    if (!by_iteration || !spread->iterations || !has_own_parts(spread, location)) continue;
    const earl_steps steps = change->steps.at[location] = spread->parts.at[location];
    spread->parts.at[location] = (earl_steps){0};
    for (uint32_t i = 0; i < spread->iterations; i++) {
      const earl_step part = steps.at[i];
      steps.at[i] = (earl_step){i ? part.event : 0,
                                part.factor > 0 ? spread->loads.at[i].mean / part.factor : 1};
    }
  }
  if (!by_iteration) return NULL;
  return earl_cluster_publish(spread->cluster, trace, pass_steps,
                              &(publication){trace, spread->cluster, change});
}
