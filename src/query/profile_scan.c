/* Adds up visits by call path. One task sees all of a location in order, so it knows which selected
 * visits enclose each: inclusive figures then count no stretch twice, whatever the filter. */
#include "base/map.h"
#include "query/profile.h"

#include <earl/event.h>

typedef struct {
  earl_map slots; /* By call path. */
  EARL_VEC(uint32_t) callpaths;
  EARL_VEC(double) figures;
} part;

typedef struct {
  earl_id end;
  uint32_t slot;
} open_visit;

/* A worker meets ids in ascending order, so nothing here needs a reset between tasks. */
typedef struct {
  EARL_VEC(open_visit) stack; /* For a tree. */
  earl_ids covered; /* For a flat profile, by name: the last event of the last visit counted. */
} worker_state;

typedef struct {
  earl_profile *profile;
  earl_scan scan;
  earl_measure duration, exclusive;
  EARL_VEC(part) parts;
  EARL_VEC(worker_state) workers;
} profiler;

static earl_error *find_slot(const earl_profile *profile, part *p, uint32_t callpath,
                             uint32_t *ret) {
  if (EARL_LIKELY((*ret = earl_map_get(&p->slots, callpath, 0)) != EARL_NONE)) return NULL;
  *ret = (uint32_t)p->callpaths.count;
  for (size_t i = 0; i < profile->width; i++) EARL_TRY(earl_vec_push(&p->figures, 0));
  EARL_TRY(earl_vec_push(&p->callpaths, callpath));
  return earl_map_put(&p->slots, callpath, 0, *ret);
}

/* A counter's value at an event, or at the nearer end of the window; EARL_NIL if it has none. */
static earl_error *read_counter(const earl_selection *s, earl_id counter, earl_id event,
                                earl_value *ret) {
  const earl_trace *trace = s->scope.trace;
  int64_t ticks = earl_ticks_of(trace, event), inside = earl_min(earl_max(ticks, s->from), s->to);
  if (inside != ticks) event = earl_event_before(trace, earl_id_location(event), inside);
  *ret = (earl_value){.cell = EARL_NIL};
  return event == EARL_NIL ? NULL : earl_counter_value(trace, counter, event, ret);
}

static earl_id end_of(const earl_trace *trace, earl_id visit) {
  return earl_id_make(earl_id_location(visit),
                      earl_end_of(earl_location_of(trace, visit), earl_id_index(visit)));
}

static earl_error *find_growth(const earl_selection *s, earl_id counter, earl_id visit,
                               double *ret) {
  earl_value first, last;
  EARL_TRY(read_counter(s, counter, visit, &first));
  EARL_TRY(read_counter(s, counter, end_of(s->scope.trace, visit), &last));
  if (first.cell == EARL_NIL || last.cell == EARL_NIL) *ret = 0;
  else if (first.type == last.type && last.type == EARL_CELL_INTEGER)
    *ret = (double)(last.cell - first.cell);
  else *ret = earl_cell_raw(last.type, last.cell) - earl_cell_raw(first.type, first.cell);
  return NULL;
}

/* Stores a counter's inclusive and exclusive growth in a visit. */
static earl_error *find_counter_pair(const earl_selection *s, earl_id counter, earl_id visit,
                                     double *pair) {
  EARL_TRY(find_growth(s, counter, visit, &pair[0]));
  pair[1] = pair[0];
  const earl_location *l = earl_location_of(s->scope.trace, visit);
  for (uint32_t enter = earl_id_index(visit), callee = enter;
       earl_next_callee(l, enter, &callee);) {
    double growth;
    EARL_TRY(find_growth(s, counter, earl_id_make(earl_id_location(visit), callee), &growth));
    pair[1] -= growth;
  }
  return NULL;
}

/* Where a visit's figures go. */
typedef struct {
  double *own;
  double *enclosing; /* In a tree: those of the selected visit that holds it already, or NULL. */
  bool recurs;       /* In a flat profile: whether a selected visit of its name holds it. */
} destination;

static earl_error *place(const profiler *self, const earl_lot *lot, earl_id visit,
                         uint32_t callpath, destination *ret) {
  const earl_profile *profile = self->profile;
  part *p = &self->parts.at[lot->task];
  worker_state *state = &self->workers.at[lot->worker];
  open_visit entered = {.end = end_of(profile->selection->scope.trace, visit)};
  EARL_TRY(find_slot(profile, p, callpath, &entered.slot));
  *ret = (destination){.own = p->figures.at + entered.slot * profile->width};
  if (!profile->is_tree) {
    earl_id *covered = &state->covered.at[profile->firsts.at[callpath]];
    ret->recurs = visit <= *covered;
    *covered = earl_max(*covered, entered.end);
    return NULL;
  }
  while (state->stack.count && state->stack.at[state->stack.count - 1].end < visit)
    state->stack.count--;
  if (state->stack.count)
    ret->enclosing = p->figures.at + state->stack.at[state->stack.count - 1].slot * profile->width;
  return earl_vec_push(&state->stack, entered);
}

static void add_pair(const destination *to, size_t figure, double inclusive, double exclusive) {
  if (!to->recurs) to->own[figure] += inclusive;
  if (to->enclosing) to->enclosing[figure] -= inclusive;
  to->own[figure + 1] += exclusive;
}

static uint32_t callpath_of(const earl_selection *s, earl_id event) {
  return earl_callpath_of(earl_location_of(s->scope.trace, event), earl_id_index(event));
}

static earl_error *add_visits(void *context, const earl_lot *lot) {
  const profiler *self = context;
  const earl_profile *profile = self->profile;
  int64_t durations[EARL_BATCH], exclusives[EARL_BATCH];
  earl_measure_read(&self->duration, lot->ids, lot->count, durations);
  earl_measure_read(&self->exclusive, lot->ids, lot->count, exclusives);
  for (size_t i = 0; i < lot->count; i++) {
    destination to;
    EARL_TRY(place(self, lot, lot->ids[i], callpath_of(profile->selection, lot->ids[i]), &to));
    to.own[EARL_PROFILE_VISITS]++;
    add_pair(&to, EARL_PROFILE_INCLUSIVE, (double)durations[i], (double)exclusives[i]);
    for (size_t c = 0; c < profile->counters.count; c++) {
      double pair[2];
      EARL_TRY(find_counter_pair(profile->selection, profile->counters.at[c], lot->ids[i], pair));
      add_pair(&to, EARL_PROFILE_COUNTER + 2 * c, pair[0], pair[1]);
    }
  }
  return NULL;
}

static earl_error *add_events(void *context, const earl_lot *lot) {
  const profiler *self = context;
  part *p = &self->parts.at[lot->task];
  for (size_t i = 0; i < lot->count; i++) {
    uint32_t callpath = callpath_of(self->profile->selection, lot->ids[i]), slot;
    if (callpath == EARL_NONE) continue;
    EARL_TRY(find_slot(self->profile, p, callpath, &slot));
    for (size_t figure = 0; figure < EARL_PROFILE_COUNTER; figure++)
      p->figures.at[slot * self->profile->width + figure]++;
  }
  return NULL;
}

static earl_error *finish_part(void *context, size_t task) {
  earl_map_free(&((profiler *)context)->parts.at[task].slots);
  return NULL;
}

static earl_error *prepare_visits(profiler *self) {
  const earl_selection *s = self->scan.selection;
  const earl_trace *trace = s->scope.trace;
  EARL_TRY(earl_measure_init(&self->duration, s, "duration", EARL_MEASURE_NUMBER));
  EARL_TRY(earl_measure_init(&self->exclusive, s, "exclusive", EARL_MEASURE_NUMBER));
  EARL_TRY(earl_vec_fill(&self->workers, trace->job.threads, 0));
  EARL_EACH (state, self->workers) {
    state->stack.space = state->covered.space = trace->job.space;
    if (!self->profile->is_tree)
      EARL_TRY(earl_vec_fill(&state->covered, trace->callpaths.count, 0xFF));
  }
  return NULL;
}

static void profiler_deinit(profiler *self) {
  EARL_EACH (p, self->parts) {
    earl_map_free(&p->slots);
    earl_vec_free(&p->callpaths);
    earl_vec_free(&p->figures);
  }
  EARL_EACH (state, self->workers) {
    earl_vec_free(&state->stack);
    earl_vec_free(&state->covered);
  }
  earl_vec_free(&self->parts);
  earl_vec_free(&self->workers);
  earl_measure_deinit(&self->duration);
  earl_measure_deinit(&self->exclusive);
  earl_scan_deinit(&self->scan);
}

earl_error *earl_profile_add_up(earl_profile *profile) {
  const earl_selection *s = profile->selection;
  bool has_visits = s->type == &earl_type_visit;
  EARL_CLEANUP(profiler_deinit) profiler self = {.profile = profile};
  EARL_TRY(earl_scan_init(&self.scan, s, has_visits));
  if (has_visits) EARL_TRY(prepare_visits(&self));
  EARL_TRY(earl_vec_fill(&self.parts, self.scan.tasks, 0));
  EARL_EACH (p, self.parts) p->callpaths.space = p->figures.space = s->scope.trace->job.space;
  self.scan.context = &self;
  self.scan.visit = has_visits ? add_visits : add_events;
  self.scan.finish = finish_part;
  EARL_TRY(earl_scan_run(&self.scan));
  EARL_EACH (p, self.parts) {
    for (size_t i = 0; i < p->figures.count; i++)
      earl_profile_at(profile, p->callpaths.at[i / profile->width])[i % profile->width] +=
          p->figures.at[i];
    earl_space_trim(s->scope.trace->job.space);
  }
  return NULL;
}
