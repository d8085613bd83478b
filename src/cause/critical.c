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
} tracer;

static void tracer_deinit(tracer *t) { earl_vec_free(&t->reached); }

/* The last Enter of MPI_Finalize, or else the latest end of a process's first thread. */
static place find_end(const earl_trace *trace) {
  place end = {EARL_NONE, 0, 0};
  int64_t latest = INT64_MIN;
  bool finalizes = false;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    const earl_meeting_part *finalize = earl_finalize_of(l);
    if (!finalize && (finalizes || !earl_is_master(trace, i))) continue;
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
static uint32_t find_exit(const tracer *t, place at) {
  const earl_waits *waits = &t->blame->sync.result->waits.at[at.location];
  uint32_t found = EARL_NONE;
  for (uint32_t row = earl_rows_before(waits, at.event); row--;) {
    const earl_wait *wait = &waits->at[row];
    if (found != EARL_NONE && wait->event != waits->at[found].event) break;
    if (!leaves_at(t, at.location, wait)) continue;
    if (found == EARL_NONE || wait->to >= waits->at[found].to) found = row;
  }
  return found;
}

static earl_error *add_leg(tracer *t, earl_leg leg) {
  return leg.first < leg.last ? earl_vec_push(&t->blame->legs.by_time, leg) : NULL;
}

/* A device's stream is idle between its commands, and has no waits that would say for whom. So the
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
  bool is_device = sync->trace->defs.places.at[cause.location].type == EARL_LOCATION_STREAM;
  *at = is_device ? waiter : cause;
  return is_device ? add_excursion(t, wait, cause) : NULL;
}

static earl_error *trace_back(tracer *t, earl_pace *pace) {
  for (place at = find_end(t->blame->sync.trace); at.location != EARL_NONE;) {
    uint32_t row = find_exit(t, at);
    EARL_TRY(row == EARL_NONE ? add_first_leg(t, &at) : add_hop(t, &at, row));
    EARL_TRY(earl_pace_spend(pace, EARL_PACE_JUMP));
  }
  return NULL;
}

earl_error *earl_trace_critical_path(earl_blame *blame, earl_pace *pace) {
  const earl_trace *trace = blame->sync.trace;
  blame->legs.by_time.space = blame->legs.by_location.space = trace->job.space;
  EARL_CLEANUP(tracer_deinit) tracer t = {.blame = blame};
  EARL_TRY(earl_vec_fill(&t.reached, trace->locations.count, 0xFF));
  return trace_back(&t, pace);
}
