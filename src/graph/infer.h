/* Inference: the links that producers leave out, found from order and time. doc/causes.md states
 * what each assumes. A step reads the recorded links of the own locations, and the
 * EARL_STAGE_WITHIN columns of all. */
#pragma once

#include "base/keys.h"
#include "link/relations.h"

/** Adds them to the own locations, and counts what stays unseen. It follows earl_link_between(). */
EARL_NODISCARD earl_error *earl_graph_infer(earl_trace *trace);

/** Counts anew the clock violations of a view whose clocks are filled. */
EARL_NODISCARD earl_error *earl_graph_check_clocks(earl_trace *trace);

typedef struct {
  earl_id from, to;
  earl_relation relation;
} earl_found_link;

typedef EARL_VEC(earl_found_link) earl_found_links;

/** Where a step works: on one location, or on its process if it is the first of that. */
typedef struct {
  earl_trace *trace;
  uint32_t location;
  earl_location *l;
  earl_worker *worker;
  earl_found_links *found; /* They join the others when all steps are done. */
} earl_finder;

EARL_NODISCARD static inline earl_error *earl_found(earl_finder *f, uint32_t event,
                                                    earl_relation relation, earl_id to) {
  if (to == EARL_NIL) return NULL;
  return earl_vec_push(f->found,
                       ((earl_found_link){earl_id_make(f->location, event), to, relation}));
}

static inline void earl_finder_move(earl_finder *f, uint32_t location) {
  f->location = location;
  f->l = &f->trace->locations.at[location];
}

static inline const earl_process *earl_finder_process(const earl_finder *f) {
  return &f->trace->defs.processes.at[earl_process_of(f->trace, f->location)];
}

/** The later of two events, either of which may be EARL_NIL; the first of equals. */
static inline earl_id earl_later_event(const earl_trace *trace, earl_id a, earl_id b) {
  if (a == EARL_NIL || b == EARL_NIL) return a == EARL_NIL ? b : a;
  return earl_ticks_of(trace, b) > earl_ticks_of(trace, a) ? b : a;
}

/** An event with its timestamp. */
typedef struct {
  int64_t ticks;
  earl_id event;
} earl_timed;

typedef EARL_VEC(earl_timed) earl_timeds;

void earl_timeds_sort(earl_timeds *events);

/** The last of the sorted events that is at or before a timestamp, or NULL. */
const earl_timed *earl_timeds_until(const earl_timeds *events, int64_t ticks);

/** A pause that is shorter is the runtime's own, and no sign of a dependency. */
static inline int64_t earl_least_pause(const earl_trace *trace) {
  return (int64_t)(trace->facts.resolution / 50000);
}

typedef earl_error *earl_infer_step(earl_finder *f);

/* For each location. */
earl_infer_step earl_infer_collectives, earl_infer_polls, earl_infer_epochs, earl_count_unseen,
    earl_check_barrier_clocks;

/* For each process. */
earl_infer_step earl_infer_tasks, earl_infer_signals, earl_infer_devices;

/** Lists, in order, the Leaves that complete the location's inferred non-blocking collectives. */
EARL_NODISCARD earl_error *earl_list_inferred_completions(const earl_finder *f, earl_keys *ret);

static inline bool earl_keys_hold(const earl_keys *keys, uint64_t key) {
  size_t low = 0, high = keys->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (keys->at[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low < keys->count && keys->at[low] == key;
}

/** Counts the visit at `enter`, which may be on any location, among the finder's unseen. */
EARL_NODISCARD earl_error *earl_add_unseen(earl_finder *f, earl_id enter);
