/* What can be wrong with a trace that is still worth reading. */
#pragma once

#include "base/vec.h"

#include <earl/object.h>

// clang-format off

/* X(KIND, name, whether it makes figures doubtful, what it is, what it does to the figures). */
#define EARL_DEFECTS(X) \
  X(MISSING_CLOCK, missing_clock, true, "no clock resolution is defined", \
    "earl assumes nanoseconds, so all times may be off by one factor") \
  X(DUPLICATE_DEFINITION, duplicate_definitions, false, "an id is defined more than once", \
    "the last definition counts") \
  X(DANGLING_REFERENCE, dangling_references, false, "a record refers to an undefined id", \
    "the reference reads as nil, and such a message or collective has no partners") \
  X(UNKNOWN_VALUE, unknown_values, false, "a definition has a role or paradigm newer than earl", \
    "it keeps its number, and is classed by its name alone") \
  X(MISSING_LOCAL_DEFINITIONS, missing_local_definitions, true, \
    "a location lacks the local definition file that others have", \
    "its ids and times may be wrong") \
  X(WRONG_EVENT_COUNT, wrong_event_counts, false, "a location declares another number of events", \
    "none: earl counts the events itself") \
  X(OUTSIDE_DECLARED_TIME, events_outside_declared_time, false, \
    "an event lies outside the declared time range", "none: earl takes the range from the events") \
  X(OVERLONG_DECLARED_TIME, overlong_declared_time, false, \
    "the declared time range is far longer than the events take", \
    "none: earl takes the range from the events") \
  X(NON_FINITE_READING, non_finite_readings, true, "a counter's reading is not a finite number", \
    "it counts as missing, so the counter's metric lacks the visits next to it") \
  X(UNKNOWN_RECORD, unknown_records, false, "an event is of a kind newer than earl", \
    "it is kept as kind \"unknown\", and no pattern uses it") \
  X(TIME_BACKWARDS, time_reversals, true, "time runs backwards on a location", \
    "the event takes the time of the one before it, so durations around it are wrong") \
  X(LOST_DATA, lost_data, true, "part of the archive could not be read", \
    "the result is partial: it lacks those events, and the waits that involve them") \
  X(MISMATCHED_LEAVE, mismatched_leaves, true, "a Leave names another region than the innermost", \
    "it closes the innermost region, so time may go to the wrong call path") \
  X(STRAY_LEAVE, stray_leaves, false, "a Leave comes with no region open", \
    "it closes nothing, and the time before it is not counted") \
  X(OPEN_REGION, open_regions, false, "a region is never left", \
    "it ends at its location's last event") \
  X(MEASUREMENT_GAP, measurement_gaps, true, "recording is switched off for a while", \
    "that gap is left out of all times and efficiencies, and its messages are missing") \
  X(OUTSIDE_REGION, messages_outside_regions, false, "a message lies outside any region", \
    "it has no call, so no wait is found at it") \
  X(UNMATCHED_SEND, unmatched_sends, true, "a send has no receive", \
    "waits for it are missed, and later messages on its channel may be paired wrongly") \
  X(UNMATCHED_RECEIVE, unmatched_receives, true, "a receive has no send", \
    "waits for it are missed, and later messages on its channel may be paired wrongly") \
  X(UNFINISHED_REQUEST, unfinished_requests, false, "a request is neither completed nor cancelled",\
    "a wait at its completion cannot be found") \
  X(UNKNOWN_REQUEST, unknown_requests, false, "a request is completed but was never started", \
    "a receive is taken as posted at its completion") \
  X(INCOMPLETE_COLLECTIVE, incomplete_collectives, true, \
    "a collective operation or team lacks a member, or its members disagree", \
    "its waits are missed, and later ones on its communicator may be paired wrongly") \
  X(UNTIMED_SLICE, untimed_slices, true, "a slice lacks its time, or has a negative length", \
    "it is left out") \
  X(UNTOLD_RANKS, untold_ranks, true, "a file holds the operators of several processes, without args.rank", \
    "each pid counts as a process, so launches and collectives are not linked; keep a file for each rank") \
  X(ABSENT_RANK, absent_ranks, true, "a rank of the run is not in the trace", \
    "waiting for it in collectives and messages cannot be seen, and counts as communication; put all ranks' files in one folder") \
  X(UNMATCHED_COLLECTIVE, unmatched_collectives, true, \
    "a rank's part in a collective operation has no partners that end with it", \
    "its waiting is unknown, and counts as communication; record the same steps on all ranks") \
  X(UNMATCHED_MESSAGE, unmatched_messages, true, \
    "a send or receive names no peer, or its peer has another number of them", \
    "its waiting is unknown, and counts as communication; record with record_shapes=True") \
  X(UNSORTED_SLICE, unsorted_slices, false, "a slice starts before the one written before it", \
    "none: earl sorts them") \
  X(CROSSING_SLICE, crossing_slices, false, "a slice overlaps another without lying in it", \
    "a kernel starts when its predecessor ends; on a thread, the lesser overhang is cut") \
  X(INFERRED_WAIT, inferred_waits, false, "a thread is silent until gloo or autograd ends its work", \
    "that time is taken for a wait, and shown as a region in angle brackets") \
  X(CLOCK_OFFSET, clock_offsets, true, "a rank's collective operations all end earlier or later than the others'", \
    "the clocks disagree, so waits may be off by as much; --fix-clocks aligns them") \
  X(CLOCK_VIOLATION, clock_violations, true, \
    "a receive precedes its send, or a barrier ends before all have arrived", \
    "the clocks disagree, so waits may be off by as much; --fix-clocks repairs them")

#define EARL_AS_DEFECT(KIND, ...) EARL_DEFECT_##KIND,
typedef enum { EARL_DEFECTS(EARL_AS_DEFECT) EARL_DEFECT_COUNT } earl_defect_kind;

// clang-format on

typedef struct {
  const char *name;
  bool doubtful;
  const char *description, *effect;
} earl_defect_schema;

/** Whether it is only counted: the usual way of a format, which a sound trace has too. */
static inline bool earl_defect_is_usual(uint64_t kind) {
  return kind >= EARL_DEFECT_UNSORTED_SLICE && kind <= EARL_DEFECT_INFERRED_WAIT;
}

extern const earl_defect_schema earl_defect_schemas[EARL_DEFECT_COUNT];

/** The occurrences of one kind of defect. */
typedef struct {
  uint64_t count;
  earl_id first; /* An event; its index is EARL_NONE for a whole location. EARL_NIL for neither. */
  int64_t worst_ticks; /* The largest error, for the defects of time. */
  uint64_t kind;
} earl_defect;

typedef EARL_VEC(earl_defect) earl_defects;

/** Adds `found` to the row of its kind. */
EARL_NODISCARD earl_error *earl_defects_add(earl_defects *defects, earl_defect found);

/** Removes the row of a kind. */
void earl_defects_forget(earl_defects *defects, earl_defect_kind kind);

/** Counts one occurrence at `event`. */
EARL_NODISCARD static inline earl_error *earl_defects_note(earl_defects *defects,
                                                           earl_defect_kind kind, earl_id event) {
  return earl_defects_add(defects, (earl_defect){1, event, 0, kind});
}
