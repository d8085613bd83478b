/* Runs a course. Locations run one at a time. One that needs an event without a shift is put on a
 * stack, and the event's location runs. If that is on the stack already, the edges form a circle,
 * and the one that closes it is dropped. */
#include "replay/course.h"
#include "store/walk.h"

#include <math.h>

/* After a repair has moved an event, the intervals that follow give up this much of their length,
 * until the location is back on its own clock. */
static const double CATCH_UP = 0.01;

enum { MOST_AT_ONCE = 4096 }; /* Events of one location. */

typedef struct {
  earl_course *course;
  EARL_VEC(uint32_t) stack;
  earl_id awaited; /* The event that the last location to stop needs, or EARL_NIL. */
} race;

static void race_deinit(race *r) { earl_vec_free(&r->stack); }

#define EACH_LANE(k) for (size_t k = 0; (k) < lanes; (k)++)

static inline double greater(double a, double b) { return a > b ? a : b; }

static inline uint32_t location_of(const earl_course *course, const earl_runner *runner) {
  return (uint32_t)(runner - course->runners.at);
}

static inline earl_lanes *stretches_of(const earl_course *course, const earl_runner *runner) {
  return course->stretches.at + location_of(course, runner) * course->tempo->samples.count;
}

static inline uint32_t class_of(const earl_course *course, const earl_location *l, uint32_t node) {
  if (node == EARL_NONE || l->callpaths.at[node] == EARL_NONE) return EARL_CLASS_OUTSIDE;
  return course->tempo->classes.at[l->callpaths.at[node]];
}

/* The class of the time after an event, where that before it was `before`. */
static uint32_t class_after(const earl_course *course, const earl_location *l, uint32_t event,
                            uint32_t before) {
  const unsigned kind = l->kind.at[event];
  if (kind == EARL_KIND_THREAD_FORK || kind == EARL_KIND_THREAD_TEAM_END) return EARL_CLASS_TEAMS;
  if (kind == EARL_KIND_THREAD_TEAM_BEGIN && event + 1 < earl_event_count(l) &&
      l->kind.at[event + 1] != EARL_KIND_THREAD_TEAM_END &&
      earl_roles_around(course->replay->trace, l, event + 1).call == EARL_CALL_PARALLEL)
    return EARL_CLASS_TEAMS;
  const bool moves = earl_walk_stops_at(kind) || kind == EARL_KIND_THREAD_JOIN ||
                     kind == EARL_KIND_THREAD_TEAM_BEGIN;
  return moves ? class_of(course, l, earl_walk_node_after(l, event)) : before;
}

/* Whether an event has its shift, or will never get one in time. If not, it is awaited. */
static inline bool is_settled(race *r, const earl_runner *runner, earl_id event, bool *is_known) {
  const earl_runner *other = &r->course->runners.at[earl_id_location(event)];
  *is_known = earl_id_index(event) < other->next;
  if (*is_known || (other->goal != EARL_NONE && runner->next <= runner->goal)) return true;
  r->awaited = event;
  return false;
}

/* Gives the runner's next mark its shifts. There is room for them. */
EARL_INLINE void keep_shifts(earl_course *course, earl_runner *runner, const double *shifts,
                             size_t lanes) {
  uint32_t place = course->free_place;
  if (place == EARL_NONE) {
    place = (uint32_t)(course->shifts.count / lanes);
    course->shifts.count += lanes;
  } else {
    memcpy(&course->free_place, course->shifts.at + lanes * place, sizeof place);
  }
  course->marks.at[runner->mark++].place = place;
  memcpy(course->shifts.at + lanes * place, shifts, lanes * sizeof *shifts);
}

/* Gets an event's shifts for one of their uses. */
EARL_INLINE void use_shifts(earl_course *course, earl_id event, earl_lanes *ret, size_t lanes) {
  earl_mark *mark = earl_course_mark(course, event);
  double *shifts = course->shifts.at + lanes * mark->place;
  memcpy(ret, shifts, lanes * sizeof *shifts);
  if (--mark->uses) return;
  memcpy(shifts, &course->free_place, sizeof course->free_place);
  course->free_place = mark->place;
}

/* Takes in arrivals up to `end`. Each mark holds the shift of the latest so far. */
EARL_INLINE bool gather(race *r, const earl_runner *runner, earl_gathering *all, uint32_t end,
                        size_t lanes) {
  const earl_course *course = r->course;
  for (; all->done < end; all->done++) {
    const earl_arrival *arrival = &course->arrivals.at[all->first + all->done];
    bool is_known = false;
    if (arrival->event != EARL_NIL && !is_settled(r, runner, arrival->event, &is_known))
      return false;
    double *mark = course->shifts.at + lanes * (all->place + (all->has_prefixes ? all->done : 0));
    const double *before = mark - (all->has_prefixes && all->done ? lanes : 0);
    const bool is_first = !all->done || arrival[-1].latest == INT64_MIN;
    const double moved = is_first ? 0 : (double)(arrival[-1].latest - arrival->latest);
    earl_lanes latest, own;
    EACH_LANE(k) latest.at[k] = own.at[k] = -INFINITY;
    if (!is_first) memcpy(&latest, before, lanes * sizeof(double));
    if (is_known) use_shifts(r->course, arrival->event, &own, lanes);
    const double lead = is_known ? (double)(arrival->ticks - arrival->latest) : 0;
    EACH_LANE(k) mark[k] = greater(latest.at[k] + moved, own.at[k] + lead);
  }
  return true;
}

/* Whether the sources of all edges into the next event are settled. Those in a circle lose their
 * trust. */
EARL_INLINE bool is_ready(race *r, earl_runner *runner, size_t lanes) {
  for (; runner->checked < runner->edges.count &&
         runner->edges.at[runner->checked].target == runner->next;
       runner->checked++) {
    earl_edge *edge = &runner->edges.at[runner->checked];
    bool is_known = true;
    if (edge->end ? !gather(r, runner, &r->course->gatherings.at[edge->source], edge->end, lanes)
                  : !is_settled(r, runner, edge->source, &is_known))
      return false;
    if (!is_known) edge->trust = EARL_TRUST_NONE;
  }
  return true;
}

EARL_INLINE void source_shifts(earl_course *course, const earl_edge *edge, earl_lanes *ret,
                               size_t lanes) {
  if (!edge->end) return use_shifts(course, edge->source, ret, lanes);
  const earl_gathering *all = &course->gatherings.at[edge->source];
  memcpy(ret, earl_course_shifts(course, all->place + (all->has_prefixes ? edge->end - 1 : 0)),
         lanes * sizeof(double));
}

static void repair(earl_course *course, earl_runner *runner, int64_t ticks) {
  double shift = greater(0, runner->shift.at[0] - CATCH_UP * (double)(ticks - runner->ticks));
  for (; runner->edge < runner->checked; runner->edge++) {
    const earl_edge *edge = &runner->edges.at[runner->edge];
    const int64_t lead = edge->source_ticks - ticks;
    if (!edge->trust) continue;
    earl_lanes source;
    source_shifts(course, edge, &source, 1);
    shift =
        greater(shift, ceil(source.at[0]) +
                           (double)(edge->trust == EARL_TRUST_STRICT ? lead : earl_min(0, lead)));
  }
  runner->shift.at[0] = shift;
}

/* Moves the runner's shift on to its next event. Times are relative to that event's, in the
 * recording and in the replay. Where the recording has the event before a source, it stays as far
 * ahead. */
EARL_INLINE void arrive(earl_course *course, earl_runner *runner, int64_t ticks, size_t lanes) {
  earl_lanes recorded, replayed;
  EACH_LANE(k) recorded.at[k] = replayed.at[k] = -INFINITY;
  int64_t slack = 0;
  bool has_edges = false;
  for (; runner->edge < runner->checked; runner->edge++) {
    const earl_edge *edge = &runner->edges.at[runner->edge];
    if (!edge->trust) continue;
    earl_lanes shift;
    source_shifts(course, edge, &shift, lanes);
    if (shift.at[0] == -INFINITY) continue;
    const double lead = (double)earl_min(0, edge->source_ticks - ticks),
                 transit = -greater(-(double)edge->transit, lead);
    const bool is_message = !earl_is_stream(course->replay->trace, location_of(course, runner));
    EACH_LANE(k) {
      const double ready =
          lead + (is_message ? transit * course->tempo->keeps_transit.at[k] : transit);
      recorded.at[k] = greater(recorded.at[k], ready);
      replayed.at[k] = greater(replayed.at[k], ready + shift.at[k]);
    }
    if (edge->slack && (!slack || edge->slack > slack)) slack = edge->slack;
    has_edges = true;
  }
  const bool is_free = has_edges && (slack == EARL_ALL_SLACK || !runner->next);
  const double own = is_free ? -INFINITY : (double)earl_min(0, runner->ticks - ticks - slack);
  earl_lanes before;
  EACH_LANE(k) before.at[k] = own;
  if (EARL_UNLIKELY(runner->next == runner->window_first)) {
    const size_t lane = course->replay->count - 1;
    before.at[lane] = greater(own, (double)(course->replay->from - ticks));
    runner->shift.at[lane] = 0;
  }
  const earl_lanes *stretch = &stretches_of(course, runner)[runner->class];
  EACH_LANE(k) {
    const double spent = -greater(recorded.at[k], before.at[k]);
    runner->shift.at[k] = greater(replayed.at[k], before.at[k] + runner->shift.at[k]) + spent +
                          spent * stretch->at[k];
  }
}

static void close_window(const earl_course *course, earl_runner *runner) {
  const earl_replay *replay = course->replay;
  const size_t lane = replay->count - 1;
  const bool goes_on = runner->next && runner->next < earl_event_count(runner->l);
  const int64_t rest = earl_min(replay->to, course->to) - earl_max(runner->ticks, replay->from);
  runner->window_shift =
      (runner->next > runner->window_first ? runner->shift.at[lane] : 0) +
      (goes_on && rest > 0 ? (double)rest * stretches_of(course, runner)[runner->class].at[lane]
                           : 0);
  runner->window_end = EARL_NONE;
}

/* Gives the next event its shift, unless it must wait. */
EARL_INLINE bool step(race *r, earl_runner *runner, size_t lanes) {
  earl_course *course = r->course;
  const earl_location *l = runner->l;
  const uint32_t event = runner->next, place = event - runner->first;
  if (!is_ready(r, runner, lanes)) return false;
  if (EARL_UNLIKELY(event == runner->tuning))
    runner->tuning = earl_tempo_tune(course->tempo, location_of(course, runner), event, true,
                                     stretches_of(course, runner));
  if (EARL_UNLIKELY(event == runner->window_end)) close_window(course, runner);
  const int64_t ticks = earl_ticks(l, event);
  if (EARL_UNLIKELY(course->replay->repairs)) repair(course, runner, ticks);
  else arrive(course, runner, ticks, lanes);
  runner->ticks = ticks;
  if (EARL_UNLIKELY(runner->gap < l->gaps.count) && l->gaps.at[runner->gap].event == event)
    runner->ticks = earl_min(earl_ticks(l, event + 1), ticks + l->gaps.at[runner->gap++].ticks);
  runner->class = class_after(course, l, event, runner->class);
  if (course->words.at[runner->words + place / 64].bits >> place % 64 & 1)
    keep_shifts(course, runner, runner->shift.at, lanes);
  if (course->replay->times) {
    const double shift = fmax(-0x1p62, fmin(0x1p62, course->replay->repairs
                                                        ? ceil(runner->shift.at[0])
                                                        : earl_whole_ticks(runner->shift.at[0])));
    course->replay->times->at[location_of(course, runner)].at[event] = ticks + (int64_t)shift;
  }
  runner->next++;
  return true;
}

/* The next event that needs all of step(). */
static inline uint32_t next_stop(const earl_runner *runner, uint32_t limit) {
  if (runner->edge < runner->edges.count)
    limit = (uint32_t)earl_min(limit, runner->edges.at[runner->edge].target);
  if (EARL_UNLIKELY(runner->gap < runner->l->gaps.count))
    limit = (uint32_t)earl_min(limit, runner->l->gaps.at[runner->gap].event);
  if (runner->window_first >= runner->next) limit = (uint32_t)earl_min(limit, runner->window_first);
  return (uint32_t)earl_min(limit, earl_min(runner->tuning, runner->window_end));
}

/* Does what step() would, for events that have no edge. */
EARL_INLINE void coast(earl_course *course, earl_runner *runner, uint32_t stop, size_t lanes) {
  const earl_location *l = runner->l;
  const uint8_t *kinds = l->kind.at;
  const uint32_t *data = l->data.at, *callpaths = l->callpaths.at,
                 *classes = course->tempo->classes.at;
  const earl_lanes *stretches = stretches_of(course, runner);
  const earl_mark_word *words = course->words.at + runner->words;
  earl_lanes shift;
  EACH_LANE(k) shift.at[k] = runner->shift.at[k];
  int64_t since = runner->ticks;
  uint32_t class = runner->class;
  for (uint32_t event = runner->next, place = event - runner->first; event < stop;
       event++, place++) {
    const int64_t ticks = earl_ticks(l, event);
    if (class != EARL_CLASS_PLAIN)
      EACH_LANE(k) shift.at[k] += (double)(ticks - since) * stretches[class].at[k];
    since = ticks;
    const unsigned kind = kinds[event];
    if (kind == EARL_KIND_ENTER) class = classes[callpaths[data[event]]];
    else if (kind == EARL_KIND_LEAVE && data[event] != EARL_NONE)
      class = classes[callpaths[data[data[event]]]];
    else if (kind == EARL_KIND_LEAVE || kind >= EARL_KIND_THREAD_FORK)
      class = class_after(course, l, event, class);
    if (words[place / 64].bits >> place % 64 & 1) keep_shifts(course, runner, shift.at, lanes);
  }
  EACH_LANE(k) runner->shift.at[k] = shift.at[k];
  runner->ticks = since;
  runner->class = class;
  runner->next = stop;
}

/* Runs a location until it must wait or has come to the event `limit`. */
EARL_INLINE void run_lanes(race *r, earl_runner *runner, uint32_t limit, size_t lanes) {
  while (runner->next < limit && step(r, runner, lanes)) {
    if (!r->course->replay->times) coast(r->course, runner, next_stop(runner, limit), lanes);
  }
}

static void call(race *r, uint32_t location, uint32_t goal) {
  r->course->runners.at[location].goal = goal;
  r->stack.at[r->stack.count++] = location;
}

/* A location that has reached its goal runs on for as long as it need not wait. */
EARL_WIDE static earl_error *run_top(race *r, earl_pace *pace) {
  earl_runner *runner = &r->course->runners.at[r->stack.at[r->stack.count - 1]];
  const uint32_t start = runner->next,
                 limit = (uint32_t)earl_min(runner->end, (int64_t)start + MOST_AT_ONCE);
  EARL_TRY(earl_vec_reserve(&r->course->shifts, (limit - start) * r->course->lanes));
  r->awaited = EARL_NIL;
  if (r->course->lanes == 1) run_lanes(r, runner, limit, 1);
  else if (r->course->lanes < EARL_LANES) run_lanes(r, runner, limit, EARL_LANES / 2);
  else run_lanes(r, runner, limit, EARL_LANES);
  if (runner->next > runner->goal) {
    runner->goal = EARL_NONE;
    r->stack.count--;
  } else if (r->awaited != EARL_NIL) {
    call(r, earl_id_location(r->awaited), earl_id_index(r->awaited));
  }
  return earl_pace_spend(pace, runner->next - start + EARL_PACE_JUMP);
}

static void line_up(const earl_course *course, earl_runner *runner) {
  const earl_replay *replay = course->replay;
  const earl_location *l = runner->l;
  const uint32_t location = location_of(course, runner);
  const bool is_worker = l->teams.count && replay->trace->defs.places.at[location].thread;
  const uint32_t node = runner->first ? earl_walk_node_after(l, runner->first - 1) : EARL_NONE;
  runner->class = node == EARL_NONE && is_worker ? EARL_CLASS_TEAMS : class_of(course, l, node);
  runner->ticks = runner->first || runner->first == runner->end ? course->from : earl_ticks(l, 0);
  runner->gap = earl_rows_before(&l->gaps, runner->first);
  runner->tuning =
      earl_tempo_tune(course->tempo, location, runner->first, false, stretches_of(course, runner));
  runner->window_first = runner->window_end = EARL_NONE;
  if (!earl_replay_has_window(replay)) return;
  runner->window_first =
      replay->from <= course->from
          ? runner->first
          : (uint32_t)earl_max(runner->first, earl_clock_search(&l->clock, replay->from));
  runner->window_end =
      replay->to >= course->to
          ? runner->end
          : (uint32_t)earl_max(runner->first, earl_clock_search(&l->clock, replay->to + 1));
}

earl_error *earl_course_run(earl_course *course, earl_pace *pace) {
  EARL_CLEANUP(race_deinit) race r = {course, .awaited = EARL_NIL};
  EARL_TRY(earl_vec_reserve(&r.stack, course->runners.count));
  EARL_EACH (runner, course->runners) line_up(course, runner);
  EARL_EACH (runner, course->runners) {
    if (runner->next < runner->end) call(&r, location_of(course, runner), runner->end - 1);
    while (r.stack.count) EARL_TRY(run_top(&r, pace));
    if (runner->window_end != EARL_NONE) close_window(course, runner);
  }
  return NULL;
}
