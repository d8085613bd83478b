/* The critical path: the work that the end of the run had to wait for. */
#include "cause/blame.h"
#include "link/relations.h"
#include "store/landmarks.h"
#include "store/walk.h"

/* How far back the path has come on a location. */
typedef struct {
  uint32_t location;
  uint32_t event; /* Only waits before this one are looked at. */
  uint32_t cut;
} place;

typedef struct {
  earl_blame *blame;
  EARL_VEC(uint32_t) reached; /* By location: the earliest event that the path has passed. */
  /* Whether the path follows the links of threads too, which takes a reader that knows every
   * launch. Then, by location: the last hand-over that was found, or EARL_NONE for none yet. */
  bool follows_links;
  EARL_VEC(earl_pair) handovers;
} tracer;

/* A stream's commands lead back to their launches, wherever any is known. */
static bool follows_links_on(const tracer *t, uint32_t location) {
  const earl_trace *trace = t->blame->sync.trace;
  if (t->follows_links || !earl_is_stream(trace, location)) return t->follows_links;
  EARL_EACH (link, trace->locations.at[location].links) {
    if (link->relation == EARL_LINK_LAUNCH || link->relation == EARL_LINK_AWAITED) return true;
  }
  return false;
}

static void tracer_deinit(tracer *t) {
  earl_vec_free(&t->reached);
  earl_vec_free(&t->handovers);
}

/* The last Enter of MPI_Finalize, or else the latest end of a process's first thread; or of
 * a stream. */
static place find_end(const earl_trace *trace, bool with_streams) {
  place end = {EARL_NONE, 0, 0};
  int64_t latest = INT64_MIN;
  bool finalizes = false;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    const earl_meeting_part *finalize = earl_finalize_of(l);
    if (!finalize &&
        (finalizes || !(earl_is_master(trace, i) ||
                        (with_streams && earl_is_stream(trace, i) && earl_event_count(l)))))
      continue;
    uint32_t cut = finalize ? finalize->begin : earl_event_count(l) - 1;
    if (earl_ticks(l, cut) <= latest && (finalizes || !finalize)) continue;
    end = (place){i, cut + !finalize, cut};
    latest = earl_ticks(l, cut);
    finalizes = finalize;
    earl_space_trim(trace->job.space);
  }
  return end;
}

/* The waiter's last Enter or Leave before its cause came. That is the cut, unless it ran other
 * regions meanwhile, such as tasks in a barrier. */
static uint32_t last_move(const earl_sync *sync, const earl_location *l, const earl_wait *wait) {
  const uint32_t cut = earl_sync_waiter_cut(sync, l, wait);
  uint32_t event = wait->event > cut ? wait->event - 1 : cut;
  while (event > cut && (!earl_walk_stops_at(l->kind.at[event]) ||
                         earl_ticks(l, event) > earl_sync_came_at(sync, wait)))
    event--;
  return event;
}

/* Whether the path leaves at this wait. It never goes back to where it has been, which only bad
 * clocks or a pattern's mistake could ask for. */
static bool leaves_at(const tracer *t, uint32_t location, const earl_wait *wait) {
  const earl_sync *sync = &t->blame->sync;
  if (!earl_sync_follows(sync, wait) || wait->to < sync->result->from) return false;
  if (wait->to <= wait->from && !(wait->flags & EARL_WAIT_FORK)) return false;
  const earl_location *l = &sync->trace->locations.at[location];
  uint32_t move = last_move(sync, l, wait), cause = earl_id_location(wait->cause);
  if (move != earl_sync_waiter_cut(sync, l, wait) &&
      earl_walk_node_after(l, move) != earl_wait_node(l, wait))
    return false; /* It was busy when the cause came. */
  return earl_id_index(wait->cause) <= (cause == location ? wait->event : t->reached.at[cause]);
}

/* The nearest wait before `at` at which the path leaves; of several at one event, the last to end.
 */
static uint32_t find_exit(const tracer *t, place at, uint32_t earliest) {
  const earl_waits *waits = &t->blame->sync.result->waits.at[at.location];
  uint32_t found = EARL_NONE;
  for (uint32_t row = earl_rows_before(waits, at.event); row--;) {
    const earl_wait *wait = &waits->at[row];
    if (wait->event < earliest || (found != EARL_NONE && wait->event != waits->at[found].event))
      break;
    if (!leaves_at(t, at.location, wait)) continue;
    if (found == EARL_NONE || wait->to >= waits->at[found].to) found = row;
  }
  return found;
}

static earl_error *add_leg(tracer *t, earl_leg leg) {
  return leg.first < leg.last ? earl_vec_push(&t->blame->legs.by_time, leg) : NULL;
}

/* A stream without any launch does not say for whom it is idle between its commands. So the
 * path takes in only the commands that ran during the wait, and then returns to the waiter. */
static earl_error *add_excursion(tracer *t, const earl_wait *wait, place at) {
  const earl_location *l = &t->blame->sync.trace->locations.at[at.location];
  uint32_t first = (uint32_t)earl_min(at.cut, earl_clock_search(&l->clock, wait->from));
  if (first && earl_open_after(l, first - 1) != EARL_NONE) first--;
  t->reached.at[at.location] = first;
  return add_leg(t, (earl_leg){at.location, first, at.cut, EARL_NONE, 0});
}

/* Ends the path on a location without further waits. A created thread hands it to its creator. */
static earl_error *add_first_leg(tracer *t, place *at) {
  const earl_trace *trace = t->blame->sync.trace;
  const earl_meeting_part *init = earl_init_of(&trace->locations.at[at->location]);
  uint32_t first = init && init->begin <= at->cut ? init->begin : 0;
  EARL_TRY(add_leg(t, (earl_leg){at->location, first, at->cut, EARL_NONE, 0}));
  t->reached.at[at->location] = 0;
  earl_id creation = earl_related(trace, earl_id_make(at->location, first), EARL_LINK_CREATION);
  uint32_t event = earl_id_index(creation);
  bool goes_on = creation != EARL_NIL && event < t->reached.at[earl_id_location(creation)];
  *at = (place){goes_on ? earl_id_location(creation) : EARL_NONE, event, event};
  return NULL;
}

/* Adds the leg that starts at a wait, and moves on to its cause. */
static earl_error *add_hop(tracer *t, place *at, uint32_t row) {
  const earl_sync *sync = &t->blame->sync;
  const earl_wait *wait = earl_wait_at(sync->result, earl_id_make(at->location, row));
  place waiter = {at->location, wait->event,
                  last_move(sync, &sync->trace->locations.at[at->location], wait)};
  place cause = {earl_id_location(wait->cause), earl_id_index(wait->cause),
                 earl_sync_cause_cut(sync, wait)};
  EARL_TRY(add_leg(t, (earl_leg){at->location, waiter.cut, at->cut, row, 0}));
  t->reached.at[at->location] = wait->event;
  const bool is_device =
      earl_is_stream(sync->trace, cause.location) && !follows_links_on(t, cause.location);
  *at = is_device ? waiter : cause;
  return is_device ? add_excursion(t, wait, cause) : NULL;
}

/* The launch or the end elsewhere that an event was the last to get, if that came after the event
 * before it; or EARL_NIL. */
static earl_id handed_over_by(const earl_trace *trace, earl_id event) {
  const earl_id launch = earl_related(trace, event, EARL_LINK_LAUNCH),
                awaited = earl_related(trace, event, EARL_LINK_AWAITED);
  const bool is_launch =
      awaited == EARL_NIL ||
      (launch != EARL_NIL && earl_ticks_of(trace, launch) > earl_ticks_of(trace, awaited));
  const earl_id source = is_launch ? launch : awaited;
  return source == EARL_NIL || !earl_id_index(event) ||
                 earl_ticks_of(trace, source) > earl_ticks_of(trace, event - 1)
             ? source
             : EARL_NIL;
}

/* The nearest such event before `at`, or EARL_NONE; on any thread, the start of a task is one. The
 * path only moves back, so the last search holds until the path has passed its result. */
static uint32_t find_handover(tracer *t, place at) {
  const bool follows_all = follows_links_on(t, at.location);
  if (!follows_all && t->blame->sync.ignored_flags) return EARL_NONE;
  const earl_trace *trace = t->blame->sync.trace;
  const earl_location *l = &trace->locations.at[at.location];
  earl_pair *known = &t->handovers.at[at.location]; /* Its value is 0 once it is known. */
  if (!known->value && (known->event == EARL_NONE || known->event < at.event)) return known->event;
  *known = (earl_pair){EARL_NONE, 0};
  for (uint32_t row = earl_rows_before(&l->links, at.event); row-- && known->event == EARL_NONE;) {
    const earl_link *link = &l->links.at[row];
    const unsigned kind = l->kind.at[link->event];
    if ((link->relation == EARL_LINK_LAUNCH || link->relation == EARL_LINK_AWAITED) &&
        (follows_all || kind == EARL_KIND_THREAD_TASK_SWITCH ||
         kind == EARL_KIND_OMP_TASK_SWITCH) &&
        handed_over_by(trace, earl_id_make(at.location, link->event)) != EARL_NIL)
      known->event = link->event;
  }
  return known->event;
}

/* Adds the leg that starts at a hand-over, and moves on to its source unless the path has been
 * there. */
static earl_error *add_handover(tracer *t, place *at, uint32_t event) {
  const earl_id source = handed_over_by(t->blame->sync.trace, earl_id_make(at->location, event));
  const uint32_t location = earl_id_location(source), index = earl_id_index(source);
  EARL_TRY(add_leg(t, (earl_leg){at->location, event, at->cut, EARL_NONE, 0}));
  t->reached.at[at->location] = event;
  *at = index < t->reached.at[location]
            ? (place){location, index + 1, index}
            : (place){at->location, event, (uint32_t)earl_min(event, at->cut)};
  return NULL;
}

static earl_error *trace_back(tracer *t, earl_pace *pace) {
  for (place at = find_end(t->blame->sync.trace, t->follows_links); at.location != EARL_NONE;) {
    const uint32_t handover = find_handover(t, at),
                   row = find_exit(t, at, handover == EARL_NONE ? 0 : handover);
    if (row != EARL_NONE) EARL_TRY(add_hop(t, &at, row));
    else if (handover != EARL_NONE) EARL_TRY(add_handover(t, &at, handover));
    else EARL_TRY(add_first_leg(t, &at));
    EARL_TRY(earl_pace_spend(pace, EARL_PACE_JUMP));
  }
  return NULL;
}

earl_error *earl_trace_critical_path(earl_blame *blame, earl_pace *pace) {
  const earl_trace *trace = blame->sync.trace;
  blame->legs.by_time.space = blame->legs.by_location.space = trace->job.space;
  EARL_CLEANUP(tracer_deinit) tracer t = {.blame = blame};
  EARL_TRY(earl_vec_fill(&t.reached, trace->locations.count, 0xFF));
  t.follows_links = earl_has_process_groups(&trace->defs);
  EARL_TRY(earl_vec_fill(&t.handovers, trace->locations.count, 0xFF));
  return trace_back(&t, pace);
}
