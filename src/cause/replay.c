#include "cause/runner.h"
#include "link/link.h"
#include "store/landmarks.h"
#include "store/walk.h"

/* After a repair has moved an event, the intervals that follow keep this much of their length,
 * until the location is back on its own clock. */
static const double CATCH_UP = 0.99;

enum { PENDING_TICKS = 256, COASTED_EVENTS = 48 };

typedef struct {
  earl_race race;
  EARL_VEC(uint32_t) stack;
  earl_pace *pace;
  int64_t pending[PENDING_TICKS]; /* New times that the running location's clock still lacks. */
  size_t pending_count;
} track;

static void track_deinit(track *t) {
  EARL_EACH (runner, t->race.runners) earl_vec_free(&runner->marks);
  earl_vec_free(&t->race.runners);
  earl_vec_free(&t->race.gatherings);
  earl_map_free(&t->race.gathering_index);
  earl_vec_free(&t->stack);
}

earl_error *earl_factors_init(earl_factors *factors, const earl_trace *trace) {
  size_t count = 0;
  EARL_EACH (l, trace->locations) {
    EARL_TRY(earl_vec_push(&factors->first, count));
    count += l->nodes.count + 1;
  }
  factors->values.space = trace->job.space;
  EARL_TRY(earl_vec_resize(&factors->values, count));
  EARL_EACH (factor, factors->values) *factor = 1;
  return NULL;
}

void earl_factors_deinit(earl_factors *factors) {
  earl_vec_free(&factors->first);
  earl_vec_free(&factors->values);
}

enum {
  QUIET = 1,    /* It needs no other event. */
  UNNEEDED = 2, /* No other needs it. */
  POSTS = 4     /* It only starts something that others may need. */
};

static const uint8_t traits[EARL_KIND_COUNT] = {
    [EARL_KIND_ENTER] = QUIET | UNNEEDED,
    [EARL_KIND_LEAVE] = QUIET | UNNEEDED,
    [EARL_KIND_CALLING_CONTEXT_ENTER] = QUIET | UNNEEDED,
    [EARL_KIND_CALLING_CONTEXT_LEAVE] = QUIET | UNNEEDED,
    [EARL_KIND_CALLING_CONTEXT_SAMPLE] = QUIET | UNNEEDED,
    [EARL_KIND_METRIC] = QUIET | UNNEEDED,
    [EARL_KIND_MPI_SEND] = QUIET,
    [EARL_KIND_MPI_ISEND] = QUIET | POSTS,
    [EARL_KIND_MPI_IRECV_REQUEST] = QUIET | POSTS,
    [EARL_KIND_MPI_COLLECTIVE_BEGIN] = QUIET | POSTS,
    [EARL_KIND_MPI_RECV] = UNNEEDED,
    [EARL_KIND_MPI_IRECV] = UNNEEDED,
    [EARL_KIND_MPI_ISEND_COMPLETE] = UNNEEDED,
    [EARL_KIND_MPI_REQUEST_TEST] = QUIET | UNNEEDED};

static inline earl_tempo tempo_of(const earl_replay *replay, const earl_runner *runner,
                                  uint32_t node) {
  earl_activity activity = earl_activity_of(replay->activities, runner->finder.l, node);
  earl_tempo found = {1, activity >= EARL_ACTIVITY_PROBE};
  if (replay->instant >> activity & 1) found.factor = 0;
  else if (replay->factors)
    found.factor = earl_factors_of(
        replay->factors,
        runner->finder.location)[node == EARL_NONE ? runner->finder.l->nodes.count : node];
  return found;
}

/* It saturates at EARL_TICKS_LIMIT. */
static inline int64_t after(int64_t start, int64_t ticks, double factor) {
  if (factor == 0) return start;
  if (factor != 1) {
    double scaled = (double)ticks * factor + 0.5;
    ticks = scaled < (double)EARL_TICKS_LIMIT ? (int64_t)scaled : EARL_TICKS_LIMIT;
  }
  return ticks < EARL_TICKS_LIMIT - start ? start + ticks : EARL_TICKS_LIMIT;
}

static inline int64_t new_ticks(const earl_replay *replay, const earl_runner *runner, int64_t ticks,
                                double factor) {
  if (EARL_LIKELY(!replay->repairs))
    return after(runner->ready.replayed, ticks - runner->ready.recorded, factor);
  if (runner->last.replayed == runner->last.recorded)
    return earl_max(ticks, runner->ready.replayed);
  int64_t caught_up = after(runner->last.replayed, ticks - runner->last.recorded, CATCH_UP);
  return earl_max(earl_max(ticks, caught_up), runner->ready.replayed);
}

static inline earl_error *mark_last(earl_runner *runner) {
  const earl_mark mark = {runner->next - 1, runner->last.replayed};
  return earl_vec_push(&runner->marks, mark);
}

static earl_clock *clock_of(const track *t, const earl_runner *runner) {
  return &t->race.replay->view->locations.at[runner->finder.location].clock;
}

static earl_error *flush(track *t, const earl_runner *runner) {
  size_t count = t->pending_count;
  t->pending_count = 0;
  return count ? earl_clock_append(clock_of(t, runner), t->pending, count) : NULL;
}

/* Writes the time of the next event. Those that were skipped before it keep their distance. */
static earl_error *write_ticks(track *t, const earl_runner *runner, earl_moment now) {
  for (size_t event = clock_of(t, runner)->low.count + t->pending_count; event <= runner->next;
       event++) {
    int64_t earlier = now.recorded - earl_ticks(runner->finder.l, (uint32_t)event);
    t->pending[t->pending_count++] = earl_max(runner->last.replayed, now.replayed - earlier);
    if (t->pending_count == PENDING_TICKS) EARL_TRY(flush(t, runner));
  }
  return NULL;
}

/* Counters are sampled just before the event that they belong to, after any waiting. */
static inline bool belongs_to_next(const earl_runner *runner, int64_t ticks) {
  const earl_location *l = runner->finder.l;
  return runner->next + 1 < runner->end && l->kind.at[runner->next + 1] != EARL_KIND_MPI_RECV &&
         earl_ticks(l, runner->next + 1) == ticks;
}

static inline earl_error *get_ready(track *t, earl_runner *runner, unsigned kind) {
  /* A blocking receive is posted by the event before it, which must be known before it waits. */
  if (kind == EARL_KIND_MPI_RECV && runner->next > runner->first &&
      !(runner->marks.count && runner->marks.at[runner->marks.count - 1].event + 1 == runner->next))
    EARL_TRY(mark_last(runner));
  return earl_runner_meet_needs(&t->race, runner);
}

/* Gives the next event its time, unless it sets `awaited`. */
static earl_error *step(track *t, earl_runner *runner) {
  const earl_replay *replay = t->race.replay;
  const earl_location *l = runner->finder.l;
  const uint32_t event = runner->next, kind = l->kind.at[event];
  const int64_t ticks = earl_ticks(l, event);
  if (EARL_UNLIKELY(kind == EARL_KIND_METRIC) && belongs_to_next(runner, ticks))
    return runner->next++, NULL;
  bool may_need = !(traits[kind] & QUIET) || (runner->tempo.meets && kind == EARL_KIND_LEAVE);
  if ((may_need && (runner->looked <= event || runner->is_stopped)) ||
      runner->blocker != EARL_NONE) {
    EARL_TRY(get_ready(t, runner, kind));
    if ((runner->is_stopped = t->race.awaited != EARL_NIL)) return NULL;
  }
  earl_moment now = {ticks, new_ticks(replay, runner, ticks, runner->tempo.factor)};
  if (replay->view) EARL_TRY(write_ticks(t, runner, now));
  runner->ready = runner->last = now;
  runner->next++;
  if (earl_walk_stops_at(kind))
    runner->tempo = tempo_of(replay, runner, earl_walk_node_after(l, event));
  if (earl_kind_may_block_after(kind)) runner->blocker = event;
  bool is_needed = !(traits[kind] & UNNEEDED) || runner->tempo.meets;
  return is_needed ? mark_last(runner) : NULL;
}

/* Locations take turns too often for the processor to load their columns ahead. */
EARL_INLINE void prefetch_ahead(const earl_location *l, uint32_t event) {
  const size_t ahead = 96, per_line = 16;
  if (event + ahead + per_line >= earl_event_count(l)) return;
  __builtin_prefetch(&l->kind.at[event + ahead]);
  for (size_t line = event + ahead; line <= event + ahead + per_line; line += per_line) {
    __builtin_prefetch(&l->data.at[line]);
    __builtin_prefetch(&l->link.at[line]);
    __builtin_prefetch(&l->clock.low.at[line]);
  }
}

/* Does what step() would for the commonest events, which wait for nothing. Their timestamps share
 * the upper half of the last. Without factors, time either passes or stands still, which `passing`
 * tells as a mask. */
EARL_INLINE void coast_to(const earl_replay *replay, earl_runner *runner, size_t stop,
                          bool has_factors) {
  const earl_location *l = runner->finder.l;
  const uint8_t *kinds = l->kind.at, *activities = replay->activities->at;
  const uint32_t *data = l->data.at, *low = l->clock.low.at, *callpaths = l->callpaths.at;
  earl_mark *mark = runner->marks.at + runner->marks.count;
  const earl_mark *marks_end = runner->marks.at + runner->marks.block_bytes / sizeof *mark;
  int64_t now = runner->last.replayed;
  double factor = runner->tempo.factor;
  uint32_t since = (uint32_t)runner->last.recorded, passing = factor == 0 ? 0 : UINT32_MAX;
  size_t event = runner->next;
  for (; event < stop; event++) {
    const unsigned kind = kinds[event];
    const bool moves = kind == EARL_KIND_ENTER || kind == EARL_KIND_LEAVE;
    uint32_t node = 0, activity = 0;
    if (moves) {
      const size_t enter = kind == EARL_KIND_ENTER ? event : data[event];
      if (EARL_UNLIKELY(enter == EARL_NONE)) break;
      node = data[enter];
      if (EARL_UNLIKELY((activity = activities[callpaths[node]]) >= EARL_ACTIVITY_PROBE)) break;
    } else if (traits[kind] & POSTS ? mark == marks_end
                                    : !(event < runner->looked && earl_kind_completes(kind))) {
      break;
    }
    now = has_factors ? after(now, low[event] - since, factor)
                      : now + ((low[event] - since) & passing);
    since = low[event];
    if (moves && has_factors) factor = tempo_of(replay, runner, node).factor;
    else if (moves) passing = (replay->instant >> activity & 1) - 1;
    else if (traits[kind] & POSTS) *mark++ = (earl_mark){(uint32_t)event, now};
  }
  runner->next = (uint32_t)event;
  runner->marks.count = (size_t)(mark - runner->marks.at);
  runner->ready = runner->last =
      (earl_moment){(runner->last.recorded & ~(int64_t)UINT32_MAX) | since, now};
  runner->tempo.factor = has_factors ? factor : passing != 0;
}

__attribute__((noinline)) static earl_error *coast(const earl_replay *replay, earl_runner *runner,
                                                   uint32_t stop) {
  const earl_location *l = runner->finder.l;
  stop = (uint32_t)earl_min(stop, (int64_t)runner->next + COASTED_EVENTS);
  if (runner->tempo.meets || runner->next >= stop ||
      earl_ticks(l, stop - 1) > (runner->last.recorded | UINT32_MAX))
    return NULL;
  prefetch_ahead(l, runner->next);
  EARL_TRY(earl_vec_reserve(&runner->marks, 8));
  if (replay->factors) coast_to(replay, runner, stop, true);
  else coast_to(replay, runner, stop, false);
  return NULL;
}

/* Runs a location until it sets `awaited` or has come to the event `stop`. */
static earl_error *run(track *t, earl_runner *runner, uint32_t stop) {
  const earl_replay *replay = t->race.replay;
  while (runner->next < stop && t->race.awaited == EARL_NIL) {
    EARL_TRY(step(t, runner));
    if (!replay->view && !runner->is_stopped && runner->blocker == EARL_NONE)
      EARL_TRY(coast(replay, runner, stop));
  }
  return replay->view ? flush(t, runner) : NULL;
}

static void call(track *t, uint32_t location, uint32_t goal) {
  t->race.runners.at[location].goal = goal;
  t->stack.at[t->stack.count++] = location;
}

/* A location that has reached its goal runs on for as long as it need not wait. */
static earl_error *run_top(track *t, uint64_t *done) {
  earl_runner *runner = &t->race.runners.at[t->stack.at[t->stack.count - 1]];
  uint32_t start = runner->next;
  t->race.running = runner;
  t->race.awaited = EARL_NIL;
  EARL_TRY(run(t, runner, (uint32_t)earl_min(runner->end, (int64_t)start + EARL_POLL_STRIDE)));
  if (runner->next > runner->goal || runner->next == runner->end) {
    runner->goal = EARL_NONE;
    t->stack.count--;
  } else if (t->race.awaited != EARL_NIL) {
    call(t, earl_id_location(t->race.awaited), earl_id_index(t->race.awaited));
  }
  *done += runner->next - start;
  t->pace->fraction = (double)*done / (double)t->race.replay->trace->facts.event_count;
  size_t setup = start == runner->first ? earl_pace_search(earl_event_count(runner->finder.l)) : 16;
  return earl_pace_spend(t->pace, runner->next - start + setup);
}

static earl_error *run_all(track *t) {
  uint64_t done = 0;
  for (uint32_t location = 0; location < t->race.runners.count; location++) {
    const earl_runner *runner = &t->race.runners.at[location];
    if (runner->next < runner->end) call(t, location, runner->end - 1);
    while (t->stack.count) EARL_TRY(run_top(t, &done));
  }
  return NULL;
}

/* What a worker records before its first team says nothing of when that can begin. */
static uint32_t first_binding_event(const earl_location *l) {
  if (!l->teams.count || l->teams.at[0].fork != EARL_NONE) return 0;
  for (uint32_t event = 0; event < l->teams.at[0].begin; event++) {
    if (l->kind.at[event] != EARL_KIND_METRIC && l->kind.at[event] != EARL_KIND_THREAD_BEGIN)
      return 0;
  }
  return l->teams.at[0].begin;
}

static earl_error *line_up(const earl_replay *replay, uint32_t location, earl_runner *runner) {
  const earl_trace *trace = replay->trace;
  const earl_location *l = &trace->locations.at[location];
  const earl_moment start = {replay->from, replay->from};
  *runner = (earl_runner){{trace, replay->transits, l, location, 0, 0, 0, 0},
                          .goal = EARL_NONE,
                          .last = start,
                          .blocker = EARL_NONE,
                          .ready = start,
                          .marks.space = trace->job.space};
  if (!replay->repairs && !earl_is_thread(trace, location)) return NULL;
  runner->first = earl_clock_search(&l->clock, replay->from);
  runner->end = earl_clock_search(&l->clock, replay->to + 1);
  runner->tempo = tempo_of(replay, runner,
                           runner->first ? earl_walk_node_after(l, runner->first - 1) : EARL_NONE);
  runner->next = runner->first;
  if (!runner->first && first_binding_event(l) < runner->end) runner->next = first_binding_event(l);
  if (!replay->view) return NULL;
  return earl_clock_reserve(&replay->view->locations.at[location].clock, runner->end);
}

earl_error *earl_replay_run_paced(const earl_replay *replay, int64_t *ends, earl_pace *pace) {
  const earl_trace *trace = replay->trace;
  earl_space *space = trace->job.space;
  EARL_CLEANUP(track_deinit)
  track t = {.race = {replay, .gathering_index.slots.space = space, .gatherings.space = space,
                      .free_gathering = EARL_NONE},
             .pace = pace};
  EARL_TRY(earl_vec_reserve(&t.stack, trace->locations.count));
  EARL_TRY(earl_vec_fill(&t.race.runners, trace->locations.count, 0));
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    EARL_TRY(line_up(replay, i, &t.race.runners.at[i]));
    EARL_TRY(earl_pace_spend(pace, earl_pace_search(earl_event_count(&trace->locations.at[i]))));
  }
  EARL_TRY(run_all(&t));
  EARL_EACH (runner, t.race.runners) {
    bool goes_on = runner->end && runner->end < earl_event_count(runner->finder.l);
    *ends = after(runner->last.replayed, goes_on ? replay->to - runner->last.recorded : 0,
                  runner->tempo.factor);
    if (*ends++ == EARL_TICKS_LIMIT)
      return earl_error_create(EARL_ERR_LIMIT, "the replayed times do not fit 62 bits");
  }
  return NULL;
}

typedef struct {
  const earl_replay *replay;
  int64_t *ends;
} request;

static earl_error *run_request(void *context, earl_pace *pace) {
  const request *wanted = context;
  return earl_replay_run_paced(wanted->replay, wanted->ends, pace);
}

earl_error *earl_replay_run(const earl_replay *replay, int64_t *ends) {
  return earl_run_paced(&replay->trace->job, "replaying", run_request, &(request){replay, ends});
}

earl_error *earl_replay_finish_view(earl_trace *view) {
  EARL_TRY(earl_link_check_clocks(view));
  return earl_trace_summarize(view);
}
