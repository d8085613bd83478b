/* The window is cut into bins at the readings. Within a bin a counter is taken to run evenly, and
 * is shared among the regions of its scope by their time there. */
#include "report/meters.h"

#include "query/type.h"
#include "query/value.h"
#include "result/account.h"
#include "store/landmarks.h"
#include "store/streams.h"
#include "store/times.h"

#include <math.h>

enum { MOST_BINS = 8192, MOST_SPANS = 1 << 21 };
static const uint32_t UNWANTED = EARL_NONE - 1;

/* OTF2's numbers: a mode is a timing plus a property. */
enum { ACCUMULATED, ABSOLUTE, RELATIVE, PROPERTY_MASK = 0xF, UNTIL_NOW = 0x20, FROM_NOW = 0x30 };
enum { SCOPE_LOCATION, SCOPE_LOCATION_GROUP, SCOPE_NODE };

enum { SCOPE_PROCESS = 256 }; /* The meter's own, if it names none of those. */

/* A meter's integral, as a line through its readings. */
typedef struct {
  int64_t ticks;
  double amount, seconds;
} point;

typedef struct {
  earl_meter *meter;
  uint64_t scope_type, scope; /* The second is an index. */
  EARL_VEC(point) points;
  size_t next; /* The first point after the last bin. */
} series;

typedef struct {
  const earl_trace *trace;
  int64_t from, to;
  earl_meters *meters;
  earl_meter_test is_wanted;
  EARL_VEC(series) series;    /* By scope. */
  EARL_VEC(size_t) firsts;    /* Of each scope, and then the end. */
  EARL_VEC(earl_times) times; /* By worker. */
  EARL_VEC(uint32_t) nodes;   /* By process. */
} reader;

static void reader_deinit(reader *r) {
  EARL_EACH (s, r->series) earl_vec_free(&s->points);
  EARL_EACH (times, r->times) earl_times_deinit(times);
  void *arrays[] = {&r->series, &r->firsts, &r->times, &r->nodes};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

/* Reading. At first a point's amount is the value as recorded. */

static earl_error *add_series(reader *r, earl_meter meter) {
  const earl_definitions *defs = &r->trace->defs;
  const uint64_t *fields = earl_def_values(defs, EARL_DEF_METRIC, meter.metric);
  static const earl_def_kind kinds[] = {EARL_DEF_LOCATION, EARL_DEF_LOCATION_GROUP,
                                        EARL_DEF_SYSTEM_NODE};
  series added = {.scope_type = fields[EARL_AT(METRIC, scope_type)],
                  .scope = EARL_NONE,
                  .points.space = r->trace->job.space};
  const bool is_instance =
      earl_def_follow(defs, EARL_DEF_METRIC, meter.metric, EARL_AT(METRIC, class)) != EARL_NONE;
  if (is_instance && added.scope_type < EARL_COUNT(kinds))
    added.scope = earl_def_find(defs, kinds[added.scope_type], fields[EARL_AT(METRIC, scope_id)]);
  if (added.scope == EARL_NONE) {
    added.scope_type = SCOPE_PROCESS;
    added.scope = earl_process_of(r->trace, meter.location);
  }
  EARL_TRY(earl_vec_push(r->meters, meter));
  return earl_vec_push(&r->series, added);
}

static earl_error *read_series(void *context, size_t task, earl_worker *worker) {
  (void)task;
  reader *r = context;
  const earl_trace *trace = r->trace;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    if (trace->defs.places.at[location].type != EARL_LOCATION_METRIC) continue;
    const earl_location *l = &trace->locations.at[location];
    EARL_AUTOMAP known = {0};
    for (uint32_t event = 0; event < earl_event_count(l); event++) {
      EARL_POLL_AT(worker, event, earl_event_count(l));
      if (l->kind.at[event] != EARL_KIND_METRIC) continue;
      const uint64_t id = earl_plain_field(l, event, EARL_AT(Metric, metric));
      for (size_t i = 0; i < earl_plain_field(l, event, EARL_AT(Metric, value_count)); i++) {
        uint32_t index = earl_map_get(&known, id, i);
        if (index == EARL_NONE) {
          const earl_meter meter = {location, earl_metric_counter(&trace->defs, id, i),
                                    .metric = earl_def_find(&trace->defs, EARL_DEF_METRIC, id)};
          const bool is_wanted =
              meter.counter != EARL_NONE && (!r->is_wanted || r->is_wanted(trace, &meter));
          index = is_wanted ? (uint32_t)r->series.count : UNWANTED;
          EARL_TRY(earl_map_put(&known, id, i, index));
          if (is_wanted) EARL_TRY(add_series(r, meter));
        }
        if (index == UNWANTED) continue;
        const earl_value recorded = earl_metric_record_value(trace, l, event, i);
        const point p = {earl_ticks(l, event),
                         earl_cell_number(trace, recorded.type, recorded.cell), 0};
        if (isfinite(p.amount)) EARL_TRY(earl_vec_push(&r->series.at[index].points, p));
      }
    }
  }
  return NULL;
}

/* What accumulates falls only when it is reset or wraps round. */
static void classify(series *s, unsigned property) {
  size_t rises = 0, falls = 0;
  for (size_t i = 1; i < s->points.count; i++) {
    rises += s->points.at[i].amount > s->points.at[i - 1].amount;
    falls += s->points.at[i].amount < s->points.at[i - 1].amount;
  }
  earl_meter *m = s->meter;
  m->is_mislabelled = property == ACCUMULATED && earl_is_mislabelled(rises, falls);
  m->is_level = property == ABSOLUTE || m->is_mislabelled;
  m->resets = property == ACCUMULATED && !m->is_level ? (uint32_t)falls : 0;
  m->readings = (uint32_t)s->points.count;
}

static earl_error *integrate(const reader *r, series *s) {
  const uint64_t *fields = earl_def_values(&r->trace->defs, EARL_DEF_COUNTER, s->meter->counter);
  const unsigned property = fields[EARL_AT(COUNTER, mode)] & PROPERTY_MASK;
  const unsigned timing = (unsigned)fields[EARL_AT(COUNTER, mode)] - property;
  const double scale = pow(fields[EARL_AT(COUNTER, base)] ? 10 : 2,
                           (double)(int64_t)fields[EARL_AT(COUNTER, exponent)]);
  classify(s, property);
  if (!s->points.count) return NULL;
  const point last = s->points.at[s->points.count - 1];
  s->meter->interval = earl_seconds(r->trace, (double)(last.ticks - s->points.at->ticks)) /
                       (double)(s->points.count - 1);
  if (property == ABSOLUTE && timing == FROM_NOW && last.ticks < r->to)
    EARL_TRY(earl_vec_push(&s->points, ((point){r->to, last.amount, 0})));
  double before = s->points.at->amount;
  s->points.at->amount = 0;
  for (point *p = s->points.at + 1; p < s->points.at + s->points.count; p++) {
    const double now = p->amount;
    double seconds = earl_seconds(r->trace, (double)(p->ticks - p[-1].ticks)), step;
    if (s->meter->is_level)
      step = seconds * (timing == FROM_NOW    ? before
                        : timing == UNTIL_NOW ? now
                                              : (before + now) / 2);
    else if (property == RELATIVE) step = timing == FROM_NOW ? before : now;
    else if (now < before) step = seconds = 0;
    else step = now - before;
    *p = (point){p->ticks, p[-1].amount + scale * step, p[-1].seconds + seconds};
    before = now;
  }
  return NULL;
}

/* The timestamps must not fall from one call to the next. */
static point advance(series *s, int64_t ticks) {
  while (s->next < s->points.count && s->points.at[s->next].ticks <= ticks) s->next++;
  if (!s->next) return (point){0};
  const point *p = &s->points.at[s->next - 1];
  if (s->next == s->points.count) return *p;
  const double part = (double)(ticks - p->ticks) / (double)(p[1].ticks - p->ticks);
  return (point){ticks, p->amount + part * (p[1].amount - p->amount),
                 p->seconds + part * (p[1].seconds - p->seconds)};
}

/* Attributing */

static bool is_under(const earl_definitions *defs, uint32_t node, uint64_t ancestor) {
  for (size_t left = defs->tables[EARL_DEF_SYSTEM_NODE].count; left && node != EARL_NONE; left--) {
    if (node == ancestor) return true;
    node = earl_def_follow(defs, EARL_DEF_SYSTEM_NODE, node, EARL_AT(SYSTEM_NODE, parent));
  }
  return false;
}

/* The work on one side of one scope. */
typedef struct {
  const reader *reader;
  series *series;
  size_t count;
  earl_times *times;
  EARL_VEC(uint32_t) locations;
  earl_map slots;                    /* By a name. */
  EARL_VEC(earl_meter_share) shares; /* By slot, and then by series. */
  EARL_VEC(point) reached, steps;    /* By series: at the start of the bin, and over it. */
} sharing;

static void sharing_deinit(sharing *s) {
  earl_map_free(&s->slots);
  void *arrays[] = {&s->locations, &s->shares, &s->reached, &s->steps};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

static void add_share(const sharing *s, earl_meter_share *shares, double part) {
  for (size_t i = 0; i < s->count; i++) {
    shares[i].amount += part * s->steps.at[i].amount;
    shares[i].seconds += part * s->steps.at[i].seconds;
  }
}

static bool is_running(const earl_trace *trace, uint32_t callpath, earl_side side) {
  const earl_roles roles = trace->callpaths.at[callpath].roles;
  return roles.use != EARL_USE_IDLE && (side == EARL_SIDE_HOST || roles.call != EARL_CALL_FRAME);
}

/* Slot 0 is for the time in which nothing runs. */
static earl_error *share_bin(sharing *s, earl_side side, int64_t from, int64_t to) {
  const earl_trace *trace = s->reader->trace;
  for (size_t i = 0; i < s->count; i++) {
    const point end = advance(&s->series[i], to), *start = &s->reached.at[i];
    s->steps.at[i] = (point){0, end.amount - start->amount, end.seconds - start->seconds};
    s->reached.at[i] = end;
  }
  earl_times_clear(s->times);
  EARL_EACH (location, s->locations) {
    const earl_location *l = &trace->locations.at[*location];
    const uint32_t first = (uint32_t)earl_max(1, earl_clock_search(&l->clock, from)) - 1;
    const uint32_t last =
        (uint32_t)earl_min(earl_clock_search(&l->clock, to), earl_event_count(l) - 1);
    if (first < last)
      earl_times_add_span(s->times, trace, &(earl_span){l, first, last, from, to, true});
  }
  double running = 0;
  for (uint32_t i = 0; i < s->times->count; i++)
    if (is_running(trace, s->times->callpaths[i], side))
      running += (double)s->times->ticks[s->times->callpaths[i]];
  const double whole = fmax(running, (double)(to - from));
  add_share(s, s->shares.at, 1 - running / whole);
  for (uint32_t i = 0; i < s->times->count; i++) {
    const uint32_t callpath = s->times->callpaths[i];
    if (!is_running(trace, callpath, side)) continue;
    uint32_t slot = earl_map_get(&s->slots, trace->callpaths.at[callpath].name, 0);
    if (slot == EARL_NONE) {
      slot = (uint32_t)(s->shares.count / s->count);
      EARL_TRY(earl_map_put(&s->slots, trace->callpaths.at[callpath].name, 0, slot));
      for (size_t each = 0; each < s->count; each++)
        EARL_TRY(earl_vec_push(&s->shares, ((earl_meter_share){.callpath = callpath})));
    }
    add_share(s, s->shares.at + slot * s->count, (double)s->times->ticks[callpath] / whole);
  }
  return NULL;
}

static void keep_largest(const sharing *s, size_t index, earl_side side) {
  earl_meter *meter = s->series[index].meter;
  earl_meter_share *kept = meter->sides[side].shares;
  for (size_t i = 0; i < EARL_METER_SHARES; i++) kept[i].callpath = EARL_NONE;
  meter->sides[side].exists = true;
  meter->sides[side].rest = s->shares.at[index];
  for (size_t at = s->count + index; at < s->shares.count; at += s->count) {
    earl_meter_share share = s->shares.at[at];
    for (size_t i = 0; i < EARL_METER_SHARES && share.seconds > 0; i++) {
      if (kept[i].callpath != EARL_NONE && kept[i].amount >= share.amount) continue;
      const earl_meter_share pushed = kept[i];
      kept[i] = share;
      share = pushed;
    }
  }
}

static earl_error *list_process(sharing *s, earl_side side, uint32_t number) {
  const earl_trace *trace = s->reader->trace;
  const earl_process *process = &trace->defs.processes.at[number];
  const uint64_t type = s->series->scope_type, scope = s->series->scope;
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    if ((type == SCOPE_LOCATION && trace->defs.places.at[location].definition != scope) ||
        (type == SCOPE_LOCATION_GROUP && process->group != scope &&
         earl_device_of(trace, location) != scope))
      continue;
    if (earl_event_count(&trace->locations.at[location]) &&
        (side == EARL_SIDE_HOST ? earl_is_thread : earl_is_stream)(trace, location))
      EARL_TRY(earl_vec_push(&s->locations, location));
  }
  return NULL;
}

/* A scope below a node lies in one process, which is mostly the meter's own. */
static earl_error *list_scope(sharing *s, earl_side side) {
  const earl_trace *trace = s->reader->trace;
  const uint64_t type = s->series->scope_type, scope = s->series->scope;
  const uint32_t own =
      earl_process_of(trace, type == SCOPE_LOCATION ? trace->defs.location_numbers.at[scope]
                                                    : s->series->meter->location);
  if (type == SCOPE_LOCATION || type == SCOPE_PROCESS ||
      (type == SCOPE_LOCATION_GROUP && trace->defs.processes.at[own].group == scope))
    return list_process(s, side, own);
  uint32_t node = EARL_NONE;
  bool is_inside = type != SCOPE_NODE;
  for (uint32_t process = 0; process < s->reader->nodes.count; process++) {
    if (type == SCOPE_NODE && s->reader->nodes.at[process] != node)
      is_inside = is_under(&trace->defs, node = s->reader->nodes.at[process], scope);
    if (is_inside) EARL_TRY(list_process(s, side, process));
  }
  return NULL;
}

static earl_error *share_side(const reader *r, size_t scope, earl_side side, earl_worker *worker) {
  const earl_trace *trace = r->trace;
  EARL_CLEANUP(sharing_deinit)
  sharing s = {r, r->series.at + r->firsts.at[scope], r->firsts.at[scope + 1] - r->firsts.at[scope],
               .times = &r->times.at[worker->index]};
  EARL_TRY(list_scope(&s, side));
  if (!s.locations.count) return NULL;
  if (!s.times->ticks) EARL_TRY(earl_times_init(s.times, trace));
  EARL_TRY(earl_vec_fill(&s.shares, s.count, 0));
  EARL_TRY(earl_vec_resize(&s.steps, s.count));
  const series *finest = s.series;
  for (size_t i = 0; i < s.count; i++) {
    s.series[i].next = 0;
    EARL_TRY(earl_vec_push(&s.reached, advance(&s.series[i], r->from)));
    if (s.series[i].points.count > finest->points.count) finest = &s.series[i];
  }
  const size_t bins = earl_max(1, earl_min(MOST_BINS, MOST_SPANS / (int64_t)s.locations.count));
  const size_t stride = finest->points.count / bins + 1;
  for (size_t bin = 0, done = 0; !done; bin++) {
    const size_t i = bin * stride;
    done = i >= finest->points.count || finest->points.at[i].ticks >= r->to;
    const int64_t from = i ? earl_max(r->from, finest->points.at[i - stride].ticks) : r->from;
    const int64_t to = done ? r->to : finest->points.at[i].ticks;
    if (from < to) EARL_TRY(share_bin(&s, side, from, to));
    EARL_POLL_EVERY(64, worker, bin, bins + 2);
  }
  for (size_t i = 0; i < s.count; i++) keep_largest(&s, i, side);
  return NULL;
}

static earl_error *share_scope(void *context, size_t scope, earl_worker *worker) {
  const reader *r = context;
  for (size_t i = r->firsts.at[scope]; i < r->firsts.at[scope + 1]; i++) {
    series *s = &r->series.at[i];
    EARL_TRY(integrate(r, s));
    const point start = advance(s, r->from), end = advance(s, r->to);
    s->meter->amount = end.amount - start.amount;
    s->meter->seconds = end.seconds - start.seconds;
  }
  EARL_TRY(share_side(r, scope, EARL_SIDE_HOST, worker));
  return share_side(r, scope, EARL_SIDE_DEVICE, worker);
}

static int by_scope(const void *a, const void *b) {
  const series *x = a, *y = b;
  const int order = EARL_ORDER(x->scope_type, y->scope_type);
  return order ? order : EARL_ORDER(x->scope, y->scope);
}

static int by_scope_and_meter(const void *a, const void *b) {
  const int order = by_scope(a, b);
  return order ? order : EARL_ORDER(((const series *)a)->meter, ((const series *)b)->meter);
}

earl_error *earl_read_meters(const earl_result *result, earl_meter_test is_wanted,
                             earl_meters *ret) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(reader_deinit)
  reader r = {trace, result->account->from, result->account->to, .meters = ret,
              .is_wanted = is_wanted};
  if (!trace->facts.kind_counts[EARL_KIND_METRIC]) return NULL;
  EARL_TRY(earl_parallel_for(&trace->job, "reading counters", 1, read_series, &r));
  if (!r.series.count) return NULL;
  for (size_t i = 0; i < r.series.count; i++) r.series.at[i].meter = &ret->at[i];
  earl_vec_sort(&r.series, by_scope_and_meter);
  for (size_t i = 0; i <= r.series.count; i++) {
    if (!i || i == r.series.count || by_scope(&r.series.at[i - 1], &r.series.at[i]))
      EARL_TRY(earl_vec_push(&r.firsts, i));
  }
  for (uint32_t process = 0; process < trace->defs.processes.count; process++)
    EARL_TRY(earl_vec_push(&r.nodes, earl_process_node(trace, process)));
  EARL_TRY(earl_vec_fill(&r.times, trace->job.threads, 0));
  return earl_parallel_for(&trace->job, "reading counters", r.firsts.count - 1, share_scope, &r);
}
