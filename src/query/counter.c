/* The values of counters at events and over visits. An index lists each location's Metric records
 * by the names of their counters. */
#include "base/map.h"
#include "query/lazy.h"
#include "query/value.h"

#include <earl/event.h>
#include <math.h>

typedef EARL_VEC(uint32_t) records;

/* The records of one metric on one location, and one of their values. */
typedef struct {
  const char *name; /* Of the counter; "" if it has none. */
  uint32_t counter, slot;
  records events; /* The series of slot 0 owns them. */
} series;

/* Unless it is empty, its last series is no counter's, but lists the enters. */
typedef EARL_VEC(series) catalogue;

static const char *name_of(const earl_definitions *defs, uint32_t counter) {
  const char *name =
      counter == EARL_NONE
          ? NULL
          : earl_def_string(defs, earl_def_values(defs, EARL_DEF_COUNTER, counter)[0]);
  return name ? name : "";
}

/* Among equal names, the one that is recorded first comes first. */
static int by_name(const void *left, const void *right) {
  const series *a = left, *b = right;
  const int order = strcmp(a->name, b->name);
  if (order) return order;
  return a->events.at == b->events.at ? EARL_ORDER(a->slot, b->slot)
                                      : EARL_ORDER(a->events.at[0], b->events.at[0]);
}

/* `all` has a series for slot 0 of each metric. */
static earl_error *name_series(catalogue *all, const earl_definitions *defs,
                               const earl_location *l) {
  for (size_t row = 0, metrics = all->count; row < metrics; row++) {
    const records events = all->at[row].events;
    const uint64_t metric = earl_plain_field(l, events.at[0], EARL_AT(Metric, metric));
    const uint64_t count = earl_plain_field(l, events.at[0], EARL_AT(Metric, value_count));
    for (uint32_t slot = 0; slot < count; slot++) {
      const uint32_t counter = earl_metric_counter(defs, metric, slot);
      const series made = {name_of(defs, counter), counter, slot, events};
      if (slot) EARL_TRY(earl_vec_push(all, made));
      else all->at[row] = made;
    }
  }
  earl_vec_sort(all, by_name);
  return NULL;
}

static earl_error *index_location(const earl_trace *trace, size_t location, void *vec,
                                  earl_worker *worker) {
  const earl_location *l = &trace->locations.at[location];
  catalogue *all = vec;
  EARL_AUTOMAP rows = {0};
  EARL_CLEANUP(earl_vec_free) records enters = {.space = trace->job.space};
  if (!earl_kind_count(l, EARL_KIND_METRIC)) return NULL;
  const uint32_t count = earl_event_count(l);
  for (uint32_t i = 0; i < count; i++) {
    EARL_POLL_AT(worker, i, count);
    if (earl_kind_is_enter(l->kind.at[i])) EARL_TRY(earl_vec_push(&enters, i));
    if (l->kind.at[i] != EARL_KIND_METRIC) continue;
    uint64_t metric = earl_plain_field(l, i, EARL_AT(Metric, metric));
    uint32_t row = earl_map_get(&rows, metric, 0);
    if (row == EARL_NONE) {
      row = (uint32_t)all->count;
      EARL_TRY(earl_map_put(&rows, metric, 0, row));
      EARL_TRY(earl_vec_push(all, ((series){"", EARL_NONE, .events.space = trace->job.space})));
    }
    EARL_TRY(earl_vec_push(&all->at[row].events, i));
  }
  EARL_EACH (one, *all) earl_vec_shrink(&one->events);
  EARL_TRY(name_series(all, &trace->defs, l));
  EARL_TRY(earl_vec_push(all, ((series){"", EARL_NONE, .events = enters})));
  enters = (records){0};
  return NULL;
}

static void free_catalogue(void *vec) {
  catalogue *all = vec;
  EARL_EACH (one, *all) {
    if (!one->slot) earl_vec_free(&one->events);
  }
  earl_vec_free(all);
}

static earl_error *build_index(const earl_trace *trace, void **ret) {
  return earl_lazy_arrays_create(trace, trace->locations.count, index_location, free_catalogue,
                                 ret);
}

earl_error *earl_counters_prepare(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_COUNTERS, build_index, earl_lazy_arrays_destroy);
}

/* Where one location records one counter, or all the counters of one name. */
typedef struct {
  const earl_trace *trace;
  const earl_location *l;
  const series *first, *end; /* Those with its name. */
  earl_id counter;           /* EARL_NIL for any of them. */
  const records *enters;
  uint32_t hint, enter_hint;
} source;

/* Finds the counter with this index, or else with this name. */
static source find_source(const earl_trace *trace, uint32_t location, earl_id counter,
                          const char *name) {
  const catalogue *all = earl_lazy_array(trace, EARL_LAZY_COUNTERS, location);
  source found = {trace, &trace->locations.at[location], .counter = name ? EARL_NIL : counter,
                  .hint = EARL_NONE, .enter_hint = EARL_NONE};
  if (!name && (uint64_t)counter >= trace->defs.tables[EARL_DEF_COUNTER].count) return found;
  const char *wanted = name ? name : name_of(&trace->defs, (uint32_t)counter);
  if (!all->count) return found;
  const size_t count = all->count - 1;
  found.enters = &all->at[count].events;
  size_t row = 0;
  for (size_t end = count; row < end;) {
    const size_t middle = row + (end - row) / 2;
    if (strcmp(all->at[middle].name, wanted) < 0) row = middle + 1;
    else end = middle;
  }
  if (row == count) return found;
  found.first = found.end = &all->at[row];
  while (found.end < all->at + count && !strcmp(found.end->name, wanted)) found.end++;
  return found;
}

bool earl_metric_records(const earl_trace *trace, earl_range range, uint32_t metric,
                         const uint32_t **first, const uint32_t **end) {
  const uint64_t id = trace->defs.tables[EARL_DEF_METRIC].at[metric].id;
  const char *name = name_of(&trace->defs, earl_metric_counter(&trace->defs, id, 0));
  const source s = find_source(trace, range.location, EARL_NIL, name);
  for (const series *one = s.first; one != s.end; one++) {
    if (earl_plain_field(s.l, one->events.at[0], EARL_AT(Metric, metric)) != id) continue;
    *first = one->events.at + earl_rows_before(&one->events, range.first);
    *end = one->events.at + earl_rows_before(&one->events, range.end);
    return true;
  }
  return false;
}

/* The number of the events up to `event`, which is mostly a little more than the last time. */
static inline uint32_t step_past(const records *events, uint32_t event, uint32_t *hint) {
  uint32_t row = *hint;
  const uint32_t count = (uint32_t)events->count;
  if (row <= count && (!row || events->at[row - 1] <= event)) {
    for (const uint32_t far = row + 4; row < far; row++) {
      if (row == count || events->at[row] > event) return *hint = row;
    }
  }
  return *hint = earl_rows_before_raw(events->at, sizeof *events->at, count, event + 1, row);
}

/* The record that holds a series' value at `event`, or EARL_NONE. Producers write an event's values
 * just before it or just after it, with the same timestamp. */
static uint32_t record_at(source *s, const series *one, uint32_t event) {
  const uint32_t *events = one->events.at;
  if (s->end - s->first > 1) s->hint = EARL_NONE;
  uint32_t upto = step_past(&one->events, event, &s->hint);
  int64_t now = earl_ticks(s->l, event);
  if ((!upto || earl_ticks(s->l, events[upto - 1]) < now) && upto < one->events.count &&
      earl_ticks(s->l, events[upto]) == now)
    upto++;
  return upto ? events[upto - 1] : EARL_NONE;
}

typedef struct {
  const series *of; /* NULL if there is no reading. */
  uint32_t record;
} reading;

static reading latest_reading(source *s, uint32_t event) {
  reading latest = {NULL, EARL_NONE};
  for (const series *one = s->first; one != s->end; one++) {
    if (one->counter == EARL_NONE || (s->counter != EARL_NIL && one->counter != s->counter))
      continue;
    const uint32_t record = record_at(s, one, event);
    if (record != EARL_NONE &&
        (!latest.of || earl_ticks(s->l, record) > earl_ticks(s->l, latest.record)))
      latest = (reading){one, record};
  }
  return latest;
}

/* One that is not finite counts as missing. */
static earl_value value_of(const source *s, reading r) {
  const earl_value none = {EARL_CELL_INTEGER, NULL, EARL_NIL};
  if (r.record == EARL_NONE) return none;
  const earl_value value = earl_metric_record_value(s->trace, s->l, r.record, r.of->slot);
  return isfinite(earl_cell_number(s->trace, value.type, value.cell)) ? value : none;
}

static earl_value value_at(source *s, uint32_t event) {
  return value_of(s, latest_reading(s, event));
}

static double current(source *s, uint32_t event) {
  earl_value value = value_at(s, event);
  return earl_cell_number(s->trace, value.type, value.cell);
}

/* Integers are subtracted as such, since they outgrow a double's digits. */
static double inclusive(source *s, uint32_t enter) {
  const reading last = latest_reading(s, earl_end_of(s->l, enter));
  if (!last.of) return NAN;
  const earl_value from = value_of(s, (reading){last.of, record_at(s, last.of, enter)});
  const earl_value to = value_of(s, last);
  if (from.cell == EARL_NIL || to.cell == EARL_NIL) return NAN;
  if (from.type == EARL_CELL_INTEGER && to.type == from.type) return (double)(to.cell - from.cell);
  return earl_cell_number(s->trace, to.type, to.cell) -
         earl_cell_number(s->trace, from.type, from.cell);
}

static double exclusive(source *s, uint32_t enter) {
  double left = inclusive(s, enter);
  const uint32_t end = earl_end_of(s->l, enter);
  for (uint32_t after = enter; !isnan(left);) {
    const uint32_t row = step_past(s->enters, after, &s->enter_hint);
    if (row == s->enters->count || s->enters->at[row] >= end) break;
    left -= inclusive(s, s->enters->at[row]);
    after = earl_end_of(s->l, s->enters->at[row]);
  }
  return left;
}

static void read_with(double (*figure)(source *, uint32_t), const earl_field *member,
                      earl_scope scope, const earl_id *ids, size_t count, int64_t *cells) {
  source s = {0};
  for (size_t i = 0; i < count; i++) {
    double number = NAN;
    if (ids[i] != EARL_NIL) {
      if (s.l != earl_location_of(scope.trace, ids[i]))
        s = find_source(scope.trace, earl_id_location(ids[i]), EARL_NIL, member->key);
      number = figure(&s, earl_id_index(ids[i]));
    }
    cells[i] = isfinite(number) ? earl_number_cell(number) : EARL_NIL;
  }
}

#define READER(name, figure)                                                                       \
  void name(const earl_field *member, earl_scope scope, const earl_id *ids, size_t count,          \
            int64_t *cells) {                                                                      \
    read_with(figure, member, scope, ids, count, cells);                                           \
  }

READER(earl_read_counter, current)
READER(earl_read_inclusive, inclusive)
READER(earl_read_exclusive, exclusive)

earl_error *earl_counter_value(const earl_trace *trace, earl_id counter, earl_id event,
                               earl_value *ret) {
  EARL_TRY(earl_counters_prepare((earl_scope){.trace = trace}));
  source s = find_source(trace, earl_id_location(event), counter, NULL);
  *ret = value_at(&s, earl_id_index(event));
  return NULL;
}

earl_error *earl_counter_change(const earl_trace *trace, earl_id counter, earl_id visit,
                                double *ret) {
  EARL_TRY(earl_counters_prepare((earl_scope){.trace = trace}));
  source s = find_source(trace, earl_id_location(visit), counter, NULL);
  *ret = inclusive(&s, earl_id_index(visit));
  return NULL;
}
