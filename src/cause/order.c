/* Puts the waits in an order in which costs can flow backwards in time. Each location is walked
 * from its end. At a cause point the walk stops until those who waited for it have been listed,
 * which moves their own locations back as far. Timestamps play no part, so bad clocks do no harm.
 */
#include "cause/pace.h"
#include "cause/sync.h"

enum { LOOKAHEAD = 8 };

/* What is still to be passed on a location: all before these. */
typedef struct {
  uint32_t row;
  size_t point;
  uint32_t listed_parts; /* Of the point before `point`. */
  uint32_t goal;         /* The row to go back to, or EARL_NONE if nobody has asked. */
} cursor;

typedef struct {
  const earl_sync *sync;
  const earl_peers *peers;
  earl_ids *order;
  EARL_VEC(cursor) cursors;
  EARL_VEC(uint32_t) stack; /* The locations that have a goal. */
  EARL_VEC(bool) listed;    /* By number. */
} walker;

static void walker_deinit(walker *w) {
  earl_vec_free(&w->cursors);
  earl_vec_free(&w->stack);
  earl_vec_free(&w->listed);
}

static bool is_due(const walker *w, earl_id wait) {
  size_t number = earl_sync_number(w->sync, wait);
  return !w->listed.at[number] && earl_sync_length_of(w->sync, number);
}

static void list(walker *w, earl_id wait) {
  if (!is_due(w, wait)) return;
  w->listed.at[earl_sync_number(w->sync, wait)] = true;
  w->order->at[w->order->count++] = wait;
}

static void ask_for(walker *w, uint32_t location, uint32_t row) {
  w->cursors.at[location].goal = row;
  w->stack.at[w->stack.count++] = location;
}

/* Deals with the next wait for a cause point, or else passes the point. */
static void serve(walker *w, cursor *at, const earl_cause_point *point) {
  uint32_t count;
  const earl_id *waits = earl_peers_waits(w->peers, point, &(earl_id){0}, &count);
  earl_id wait = waits[at->listed_parts++];
  if (at->listed_parts + LOOKAHEAD < count) {
    const earl_id soon = waits[at->listed_parts + LOOKAHEAD];
    __builtin_prefetch(&w->sync->waited.at[earl_sync_number(w->sync, soon)]);
    __builtin_prefetch(&w->listed.at[earl_sync_number(w->sync, soon)]);
    __builtin_prefetch(earl_wait_at(w->sync->result, soon));
  }
  if (is_due(w, wait)) {
    bool is_circle = w->cursors.at[earl_id_location(wait)].goal != EARL_NONE;
    if (is_circle) list(w, wait);
    else ask_for(w, earl_id_location(wait), earl_id_index(wait));
  }
  if (at->listed_parts < count) return;
  at->listed_parts = 0;
  at->point--;
}

static void step(walker *w) {
  uint32_t location = w->stack.at[w->stack.count - 1];
  cursor *at = &w->cursors.at[location];
  if (at->row <= at->goal) {
    at->goal = EARL_NONE;
    w->stack.count--;
    return;
  }
  earl_id wait = earl_id_make(location, at->row - 1);
  if (at->point > w->peers->first_point.at[location]) {
    const earl_cause_point *point = &w->peers->points.at[at->point - 1];
    if (point->event > earl_wait_at(w->sync->result, wait)->event) return serve(w, at, point);
  }
  list(w, wait);
  at->row--;
}

earl_error *earl_sync_order(const earl_sync *sync, const earl_peers *peers, earl_pace *pace,
                            earl_ids *ret) {
  const size_t locations = sync->trace->locations.count;
  EARL_CLEANUP(walker_deinit) walker w = {sync, peers, ret, .listed.space = ret->space};
  EARL_TRY(earl_vec_reserve(ret, earl_sync_count(sync)));
  EARL_TRY(earl_vec_fill(&w.listed, earl_sync_count(sync), 0));
  EARL_TRY(earl_vec_reserve(&w.stack, locations));
  EARL_TRY(earl_vec_resize(&w.cursors, locations));
  for (uint32_t i = 0; i < locations; i++) {
    w.cursors.at[i] = (cursor){(uint32_t)sync->result->waits.at[i].count,
                               peers->first_point.at[i + 1], 0, EARL_NONE};
  }
  for (uint32_t i = 0; i < locations; i++) {
    for (ask_for(&w, i, 0); w.stack.count; step(&w)) EARL_TRY(earl_pace_spend(pace, 8));
  }
  return NULL;
}
