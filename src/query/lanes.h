/* Lanes: the objects of a selection, grouped by keys, and each group in order of time. They answer
 * "which comes next?" with two bisections. */
#pragma once

#include "query/grouping.h"

/** An object and its time. Equal times go by id. */
typedef struct {
  int64_t time;
  earl_id id;
} earl_mark;

static inline bool earl_mark_before(earl_mark a, earl_mark b) {
  return a.time < b.time || (a.time == b.time && a.id < b.id);
}

/** All zeros is empty. */
typedef struct {
  earl_tally tally; /* Its one field lines up the ids. */
  earl_grouping *grouping;
  earl_cells times; /* Beside the ids. */
} earl_lanes;

/** `keys` end with NULL. Call earl_lanes_deinit() even if this fails.
 *  Errors: EARL_ERR_ARGUMENT if the objects have no time. */
EARL_NODISCARD earl_error *earl_lanes_init(earl_lanes *lanes, const earl_selection *selection,
                                           const char *const *keys);

void earl_lanes_deinit(earl_lanes *lanes);

static inline earl_mark earl_lanes_mark(const earl_lanes *lanes, size_t place) {
  return (earl_mark){lanes->times.at[place], lanes->tally.fields.at[0].line.at[place]};
}

/** No place in the lanes. */
#define EARL_NOWHERE SIZE_MAX

/** Objects at a time, for a member that looks into lanes: its arrays are on the stack, which may
 *  hold those of other such members too. */
enum { EARL_SEEK_BATCH = 128 };

/** For at most EARL_SEEK_BATCH objects of the lanes' type, finds the place of the nearest other one
 *  in their lane, which is later or earlier. An object that lacks a key has no lane. */
void earl_lanes_seek(const earl_lanes *lanes, const earl_mark *starts, size_t count, bool later,
                     size_t *places);

/** Reads the times of objects of the lanes' type, which may be EARL_NIL. */
void earl_lanes_read_marks(const earl_lanes *lanes, const earl_id *ids, size_t count,
                           earl_mark *marks);

/** Compiles the link from an object to the event at which it lies, followed by `rest`, such as
 *  ".process". For an event and no `rest`, `*ret` stays NULL.
 *  Errors: EARL_ERR_ARGUMENT for a type that lies at no event. */
EARL_NODISCARD earl_error *earl_anchor_open(const earl_selection *selection, const char *rest,
                                            earl_field **ret);
