#include "replay/course.h"

#include "graph/collectives.h"
#include "result/helpers.h"
#include "store/landmarks.h"
#include "store/streams.h"

void earl_course_deinit(earl_course *course) {
  EARL_EACH (runner, course->runners) earl_vec_free(&runner->edges);
  void *arrays[] = {&course->runners, &course->stretches,  &course->words,   &course->marks,
                    &course->shifts,  &course->gatherings, &course->arrivals};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
  earl_map_free(&course->gathering_index);
}

uint32_t earl_last_binding_event(const earl_trace *trace, uint32_t location) {
  const uint32_t count = earl_event_count(&trace->locations.at[location]);
  if (earl_is_stream(trace, location)) return earl_command_before(trace, location, count);
  return earl_is_thread(trace, location) && !earl_is_watchdog(trace, location) ? count - 1
                                                                               : EARL_NONE;
}

/* Returns whether the event lies in the course. */
static inline bool want_mark(earl_course *course, earl_id event) {
  if (event == EARL_NIL || !earl_course_holds(course, event)) return false;
  const earl_runner *runner = &course->runners.at[earl_id_location(event)];
  const uint32_t place = earl_id_index(event) - runner->first;
  course->words.at[runner->words + place / 64].bits |= UINT64_C(1) << place % 64;
  return true;
}

/* A scan's members each need another number of arrivals. */
static earl_error *add_gathering(earl_course *course, const earl_edge *edge) {
  const earl_trace *trace = course->replay->trace;
  const unsigned operation = earl_meeting_at(trace, edge->source)->operation;
  const bool has_prefixes = operation == EARL_OP_SCAN || operation == EARL_OP_EXSCAN;
  const uint32_t end = has_prefixes ? earl_meeting_size(trace, edge->source) : edge->end;
  EARL_TRY(earl_vec_push(
      &course->gatherings,
      ((earl_gathering){course->arrivals.count, end - edge->first, 0, 0, has_prefixes})));
  EARL_TRY(earl_vec_reserve(&course->arrivals, end - edge->first));
  int64_t latest = INT64_MIN;
  for (uint32_t position = edge->first; position < end; position++) {
    const earl_id member = earl_meeting_member(trace, edge->source, position);
    earl_arrival arrival = {member, INT64_MIN, latest};
    if (member != EARL_NIL)
      arrival.event =
          course->replay->repairs ? earl_begin_of(trace, member) : earl_ready_of(trace, member);
    if (want_mark(course, arrival.event))
      arrival.latest = latest =
          earl_max(latest, arrival.ticks = earl_ticks_of(trace, arrival.event));
    else arrival.event = EARL_NIL;
    course->arrivals.at[course->arrivals.count++] = arrival;
  }
  return NULL;
}

/* Points an edge from a collective to its gathering, or takes its trust away. */
static earl_error *gather_edge(earl_course *course, const earl_location *l, earl_edge *edge) {
  const unsigned operation = earl_meeting_at(course->replay->trace, edge->source)->operation;
  const uint64_t key = operation == EARL_OP_SCAN || operation == EARL_OP_EXSCAN
                           ? 0
                           : (uint64_t)edge->first << 32 | edge->end;
  uint32_t index = earl_map_get(&course->gathering_index, (uint64_t)edge->source, key);
  if (index == EARL_NONE) {
    EARL_TRY(earl_map_put(&course->gathering_index, (uint64_t)edge->source, key,
                          index = (uint32_t)course->gatherings.count));
    EARL_TRY(add_gathering(course, edge));
  }
  edge->source = index;
  edge->end -= edge->first;
  edge->source_ticks =
      course->arrivals.at[course->gatherings.at[index].first + edge->end - 1].latest;
  if (edge->source_ticks == INT64_MIN ||
      (edge->trust == EARL_TRUST_LIKELY && edge->source_ticks > earl_ticks(l, edge->target)))
    edge->trust = EARL_TRUST_NONE;
  return NULL;
}

typedef struct {
  earl_course *course;
  const struct earl_transits *transits;
} listing;

static uint64_t count_events(void *context, size_t location) {
  const earl_runner *runner = &((const listing *)context)->course->runners.at[location];
  return runner->end - runner->first;
}

static earl_error *list_edges(void *context, size_t location, earl_worker *worker) {
  (void)worker;
  const listing *all = context;
  const earl_replay *replay = all->course->replay;
  earl_runner *runner = &all->course->runners.at[location];
  if (runner->first == runner->end) return NULL;
  EARL_TRY(
      earl_edges_into(&(earl_inquiry){replay->trace, (uint32_t)location, runner->first, runner->end,
                                      replay->result, all->transits, replay->repairs},
                      &runner->edges));
  if (all->course->is_alone) earl_vec_shrink(&runner->edges);
  return NULL;
}

/* Keeps those of a location's edges whose sources lie in the course, and asks for their marks. */
static earl_error *add_edges(earl_course *course, uint32_t location, earl_ids *outcomes) {
  const earl_replay *replay = course->replay;
  earl_runner *runner = &course->runners.at[location];
  if (runner->first == runner->end) return NULL;
  size_t kept = 0;
  EARL_EACH (edge, runner->edges) {
    if (replay->repairs && edge->trust == EARL_TRUST_LIKELY) continue;
    if (edge->end) EARL_TRY(gather_edge(course, runner->l, edge));
    if (!(edge->end ? edge->trust : want_mark(course, edge->source))) continue;
    earl_edge landed = *edge;
    earl_edge_land(runner->l, runner->first, &landed);
    size_t place = kept++;
    for (; place && runner->edges.at[place - 1].target > landed.target; place--)
      runner->edges.at[place] = runner->edges.at[place - 1];
    runner->edges.at[place] = landed;
  }
  runner->edges.count = kept;
  const earl_meeting_part *init = runner->first ? NULL : earl_init_of(runner->l);
  const earl_meeting_part *finalize =
      runner->end < earl_event_count(runner->l) ? NULL : earl_finalize_of(runner->l);
  const uint32_t lasting[] = {init ? init->end : EARL_NONE, finalize ? finalize->begin : EARL_NONE,
                              earl_last_binding_event(replay->trace, location)};
  for (size_t i = 0; i < EARL_COUNT(lasting); i++) {
    const earl_id event = earl_id_or_nil(location, lasting[i]);
    if (want_mark(course, event)) EARL_TRY(earl_vec_push(outcomes, event));
  }
  return NULL;
}

/* The marks of `outcomes` get one use that never comes. */
static earl_error *count_uses(earl_course *course, const earl_ids *outcomes, earl_pace *pace) {
  EARL_EACH (event, *outcomes) earl_course_mark(course, *event)->uses++;
  EARL_EACH (arrival, course->arrivals) {
    if (arrival->event != EARL_NIL) earl_course_mark(course, arrival->event)->uses++;
    EARL_TRY(earl_pace_spend(pace, 8));
  }
  EARL_EACH (runner, course->runners) {
    EARL_EACH (edge, runner->edges) {
      if (!edge->end) earl_course_mark(course, edge->source)->uses++;
      EARL_TRY(earl_pace_spend(pace, 8));
    }
  }
  return NULL;
}

static earl_error *number_marks(earl_course *course) {
  size_t count = 0;
  EARL_EACH (word, course->words) {
    word->mark = count;
    count += (size_t)__builtin_popcountll(word->bits);
  }
  EARL_EACH (runner, course->runners) runner->mark = (uint32_t)course->words.at[runner->words].mark;
  size_t places = 0;
  EARL_EACH (gathering, course->gatherings) {
    gathering->place = (uint32_t)places;
    places += gathering->has_prefixes ? gathering->count : 1;
  }
  if (count + places >= EARL_NONE)
    return earl_error_create(EARL_ERR_LIMIT, "a replay would have to keep more than 2^32 events");
  course->free_place = EARL_NONE;
  EARL_TRY(earl_vec_resize(&course->shifts, places * course->lanes));
  return earl_vec_fill(&course->marks, count, 0);
}

/* It guesses that the events are spread evenly over the run. */
static uint32_t events_until(const earl_trace *trace, const earl_location *l, int64_t ticks) {
  const double share = (double)(ticks - trace->facts.first_ticks + 1) /
                       ((double)(trace->facts.last_ticks - trace->facts.first_ticks) + 1);
  return earl_clock_search_near(&l->clock, ticks + 1,
                                (uint32_t)(fmin(1, fmax(0, share)) * earl_event_count(l)));
}

earl_error *earl_course_lay(earl_course *course, const struct earl_transits *transits,
                            earl_pace *pace) {
  const earl_replay *replay = course->replay = course->tempo->replay;
  const earl_trace *trace = replay->trace;
  earl_space *space = trace->job.space;
  course->lanes = replay->count > EARL_LANES / 2 ? EARL_LANES
                  : replay->count > 1            ? EARL_LANES / 2
                                                 : 1;
  course->words.space = course->marks.space = course->shifts.space = course->gatherings.space =
      course->arrivals.space = space;
  course->stretches.space = course->gathering_index.slots.space = space;
  EARL_TRY(earl_vec_fill(&course->runners, trace->locations.count, 0));
  EARL_TRY(
      earl_vec_fill(&course->stretches, trace->locations.count * course->tempo->samples.count, 0));
  size_t words = 0;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    earl_runner *runner = &course->runners.at[location];
    *runner = (earl_runner){&trace->locations.at[location], .goal = EARL_NONE, .edges.space = space,
                            .words = words};
    if (replay->repairs || earl_is_replayed(trace, location)) {
      runner->first = runner->next = events_until(trace, runner->l, course->from);
      runner->end = events_until(trace, runner->l, course->to);
    }
    words += (runner->end - runner->first) / 64 + 1;
    EARL_TRY(earl_pace_spend(pace, earl_pace_search(earl_event_count(runner->l))));
  }
  EARL_TRY(earl_vec_fill(&course->words, words, 0));
  EARL_CLEANUP(earl_vec_free) earl_ids outcomes = {0};
  listing all = {course, transits};
  if (course->is_alone)
    EARL_TRY(earl_parallel_each(&trace->job, "replaying", trace->locations.count, count_events,
                                list_edges, &all));
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    if (!course->is_alone) EARL_TRY(list_edges(&all, location, pace->worker));
    EARL_TRY(add_edges(course, location, &outcomes));
    EARL_TRY(earl_pace_spend(pace, course->runners.at[location].end -
                                       course->runners.at[location].first));
  }
  EARL_TRY(number_marks(course));
  return count_uses(course, &outcomes, pace);
}
