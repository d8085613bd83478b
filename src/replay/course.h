/* One slice of a replay: each location's events in it, their edges, and the marks, which keep the
 * shifts of the events that others need. */
#pragma once

#include "base/map.h"
#include "cause/pace.h"
#include "replay/tempo.h"

/** The members of a collective whose arrivals some edges need. An edge to it has its index as
 *  `source`, and the number of members it needs as `end`. */
typedef struct {
  size_t first;         /* In `arrivals`. */
  uint32_t count, done; /* Its members, and those whose shifts are taken in. */
  /* The shift of the latest arrival. With `has_prefixes`, one for each number of members. */
  uint32_t place;
  bool has_prefixes;
} earl_gathering;

typedef struct {
  earl_id event;         /* EARL_NIL if it is missing, or outside the slice. */
  int64_t ticks, latest; /* Its own, and the latest so far; INT64_MIN for none. */
} earl_arrival;

/** An event's shifts have a place only from when they are known until their last use. */
typedef struct {
  uint32_t place, uses;
} earl_mark;

/** 64 events: which of them have marks, and the first of those. */
typedef struct {
  uint64_t bits, mark;
} earl_mark_word;

typedef struct {
  const earl_location *l;
  uint32_t first, next, end; /* Events: those of the slice, and the next to get its time. */
  uint32_t goal;             /* The event that another location waits for, or EARL_NONE. */
  earl_edges edges;
  uint32_t edge,
      checked;    /* The first edge into `next` or later, and the first not known to be met. */
  size_t words;   /* Where its words start. */
  uint32_t mark;  /* The next to be written. */
  uint32_t class; /* That of the time before `next`. */
  uint32_t gap, tuning; /* The next row of `gaps`, and the next event to be tuned for. */
  uint32_t window_first, window_end;
  int64_t ticks; /* Up to when `shift` holds. */
  earl_lanes shift;
  double window_shift; /* At the end of the ideal scenario's window. */
} earl_runner;

typedef struct {
  const earl_tempo *tempo;
  const earl_replay *replay;
  int64_t from, to; /* Its events lie after the one, and up to the other. */
  bool is_alone;    /* Whether no other runs beside it, so that it may use all threads. */
  size_t lanes;     /* 1, or half or all of EARL_LANES. */
  EARL_VEC(earl_runner) runners;  /* By location. */
  EARL_VEC(earl_lanes) stretches; /* By location, then class. */
  EARL_VEC(earl_mark_word) words;
  EARL_VEC(earl_mark) marks;
  EARL_VEC(double) shifts; /* By place, then lane. */
  uint32_t free_place;     /* Or EARL_NONE. Each free one starts with the number of the next. */
  EARL_VEC(earl_gathering) gatherings;
  EARL_VEC(earl_arrival) arrivals;
  earl_map gathering_index; /* By leader and first position. */
} earl_course;

/** Fills a course that has its `tempo`, `from` and `to`. It needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_course_lay(earl_course *course,
                                           const struct earl_transits *transits, earl_pace *pace);
void earl_course_deinit(earl_course *course);

/** Gives all its events their shifts. */
EARL_NODISCARD earl_error *earl_course_run(earl_course *course, earl_pace *pace);

/** The last event that can hold up the end of the run, or EARL_NONE. */
uint32_t earl_last_binding_event(const earl_trace *trace, uint32_t location);

static inline bool earl_course_holds(const earl_course *course, earl_id event) {
  const earl_runner *runner = &course->runners.at[earl_id_location(event)];
  return earl_id_index(event) >= runner->first && earl_id_index(event) < runner->end;
}

/** The mark of an event that has one. */
static inline earl_mark *earl_course_mark(const earl_course *course, earl_id event) {
  const earl_runner *runner = &course->runners.at[earl_id_location(event)];
  const uint32_t place = earl_id_index(event) - runner->first;
  const earl_mark_word *word = &course->words.at[runner->words + place / 64];
  return course->marks.at + word->mark +
         __builtin_popcountll(word->bits & ((UINT64_C(1) << place % 64) - 1));
}

static inline double *earl_course_shifts(const earl_course *course, uint32_t place) {
  return course->shifts.at + course->lanes * place;
}
