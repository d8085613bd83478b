/* Clock repair. Each process's offset and drift are taken out first. The controlled logical clock
 * then moves forward what still precedes its source, and spreads each jump over the time before it.
 */
#include "cause/pace.h"
#include "graph/collectives.h"
#include "link/rank_offsets.h"
#include "replay/offsets.h"
#include "replay/replay.h"

#include <earl/replay.h>
#include <math.h>

/* The intervals before a jump grow by this much of their length. */
static const double RAMP = 0.01;

static double correction_at(const earl_trace *trace, const earl_corrections *corrections,
                            uint32_t location, int64_t ticks) {
  const earl_correction *own = &corrections->at[earl_process_of(trace, location)];
  return own->offset + own->drift * (double)(ticks - trace->facts.first_ticks);
}

/* The ends of PyTorch's collective operations tell offsets more exactly than edges can. It leaves
 * `ret` empty if they show none. */
static earl_error *align_ends(const earl_trace *trace, earl_corrections *ret) {
  bool any = false;
  for (uint32_t process = 0; process < trace->defs.processes.count; process++) {
    earl_clock_offset found;
    EARL_TRY(earl_find_clock_offset(trace, process, &found));
    const double base = found.reference == EARL_NONE ? 0 : ret->at[found.reference].offset;
    EARL_TRY(earl_vec_push(ret, ((earl_correction){base - (double)found.ticks, 0})));
    any |= found.ticks != 0;
  }
  if (!any) ret->count = 0;
  return NULL;
}

/* All clocks go forward to the one that is furthest ahead. */
static earl_error *correct_clocks(const earl_trace *trace, earl_timetable *times) {
  EARL_CLEANUP(earl_vec_free) earl_corrections corrections = {0};
  EARL_TRY(align_ends(trace, &corrections));
  if (!corrections.count) EARL_TRY(earl_estimate_clocks(trace, &corrections));
  double least = INFINITY;
  for (uint32_t location = 0; location < times->count; location++) {
    const earl_timestamps *own = &times->at[location];
    for (size_t end = 0; own->count && end < 2; end++)
      least = fmin(least,
                   correction_at(trace, &corrections, location, own->at[end * (own->count - 1)]));
  }
  for (uint32_t location = 0; location < times->count; location++) {
    EARL_EACH (ticks, times->at[location])
      *ticks += (int64_t)fmin(0x1p62,
                              round(correction_at(trace, &corrections, location, *ticks) - least));
    earl_space_trim(trace->job.space);
  }
  return NULL;
}

typedef struct {
  const earl_trace *trace; /* With the times before the forward pass. */
  earl_timetable *times;
  earl_timetable limits; /* How late each event may come, without holding up another. */
  earl_edges edges;
} smoother;

static void smoother_deinit(smoother *s) {
  earl_timetable_deinit(&s->limits);
  earl_vec_free(&s->edges);
}

static int64_t *entry(const earl_timetable *table, earl_id event) {
  return &table->at[earl_id_location(event)].at[earl_id_index(event)];
}

static void limit(const smoother *s, earl_id event, int64_t ticks) {
  *entry(&s->limits, event) = earl_min(*entry(&s->limits, event), ticks);
}

/* No arrival may pass any member's end. */
static void limit_arrivals(const smoother *s, earl_id leader) {
  const uint32_t size = earl_meeting_size(s->trace, leader);
  int64_t first_end = INT64_MAX;
  for (uint32_t turn = 0; turn < 2 * size; turn++) {
    const earl_id member = earl_meeting_member(s->trace, leader, turn % size);
    if (member == EARL_NIL) continue;
    const earl_id end =
        earl_id_make(earl_id_location(member), earl_meeting_at(s->trace, member)->end);
    if (turn < size) first_end = earl_min(first_end, *entry(s->times, end));
    else limit(s, earl_begin_of(s->trace, member), first_end);
  }
}

static earl_error *find_limits(smoother *s, uint32_t location, earl_pace *pace) {
  const earl_location *l = &s->trace->locations.at[location];
  EARL_TRY(earl_edges_into(
      &(earl_inquiry){s->trace, location, 0, earl_event_count(l), .is_literal = true}, &s->edges));
  EARL_EACH (edge, s->edges) {
    if (!edge->end) limit(s, edge->source, s->times->at[location].at[edge->target]);
    EARL_TRY(earl_pace_spend(pace, 16));
  }
  for (uint32_t row = 0; row < l->meetings.count; row++) {
    const earl_id part = earl_id_make(location, row);
    if (earl_meeting_leader(s->trace, part) == part) limit_arrivals(s, part);
    EARL_TRY(earl_pace_spend(pace, 16));
  }
  return NULL;
}

static earl_error *smooth(void *context, earl_pace *pace) {
  smoother *s = context;
  EARL_EACH (limits, s->limits) {
    EARL_EACH (ticks, *limits) *ticks = INT64_MAX;
    EARL_TRY(earl_pace_spend(pace, limits->count));
  }
  for (uint32_t location = 0; location < s->times->count; location++)
    EARL_TRY(find_limits(s, location, pace));
  for (uint32_t location = 0; location < s->times->count; location++) {
    const earl_location *l = &s->trace->locations.at[location];
    int64_t *times = s->times->at[location].at;
    for (uint32_t later = earl_event_count(l); later-- > 1;) {
      const int64_t length = earl_ticks(l, later) - earl_ticks(l, later - 1);
      const int64_t wanted = times[later] - length - (int64_t)ceil(RAMP * (double)length);
      times[later - 1] =
          earl_max(times[later - 1], earl_min(wanted, s->limits.at[location].at[later - 1]));
      EARL_TRY(earl_pace_spend(pace, 1));
    }
  }
  return NULL;
}

static earl_error *amortise(const earl_trace *trace, earl_timetable *times) {
  static const earl_scenario unchanged;
  earl_outcome outcome;
  EARL_TRY(earl_replay_run(
      &(earl_replay){trace, NULL, {&unchanged}, 1, .repairs = true, .times = times}, &outcome));
  EARL_CLEANUP(smoother_deinit) smoother s = {trace, times, .edges.space = trace->job.space};
  EARL_TRY(earl_timetable_init(&s.limits, trace));
  return earl_run_paced(&trace->job, "repairing clocks", smooth, &s);
}

earl_error *earl_trace_fix_clocks(const earl_trace *trace, earl_trace **ret) {
  EARL_CLEANUP(earl_timetable_deinit) earl_timetable times = {0};
  EARL_CLEANUP(earl_trace_closep) earl_trace *corrected = NULL;
  EARL_TRY(earl_timetable_init(&times, trace));
  EARL_TRY(correct_clocks(trace, &times));
  EARL_TRY(earl_timetable_view(&times, trace, &corrected));
  EARL_TRY(amortise(corrected, &times));
  return earl_timetable_view(&times, trace, ret);
}

typedef struct {
  const earl_trace *view;
  uint64_t moved;
  int64_t largest;
  double sum;
} comparison;

static earl_error *compare_clocks(void *context, earl_pace *pace) {
  comparison *c = context;
  for (size_t i = 0; i < c->view->locations.count; i++) {
    const earl_location *l = &c->view->locations.at[i], *base = &c->view->base->locations.at[i];
    for (uint32_t event = 0; event < earl_event_count(l); event++) {
      int64_t shift = llabs(earl_ticks(l, event) - earl_ticks(base, event));
      c->moved += shift > 0;
      c->largest = earl_max(c->largest, shift);
      c->sum += (double)shift;
      EARL_TRY(earl_pace_spend(pace, 1));
    }
  }
  return NULL;
}

earl_error *earl_trace_shifts(const earl_trace *view, uint64_t *moved, double *largest,
                              double *mean) {
  comparison c = {.view = view};
  if (view->base) EARL_TRY(earl_run_paced(&view->job, "comparing clocks", compare_clocks, &c));
  *moved = c.moved;
  *largest = earl_seconds(view, (double)c.largest);
  *mean = c.moved ? earl_seconds(view, c.sum / (double)c.moved) : 0;
  return NULL;
}
