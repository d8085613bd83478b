/* What it takes all members of a collective operation to know. */
#pragma once

#include "link/groups.h"
#include "query/order.h"

/** The fields that the closing records of a part have in common. */
typedef enum {
  EARL_PART_OPERATION,
  EARL_PART_ROOT,
  EARL_PART_SENT,
  EARL_PART_RECEIVED
} earl_part_field;

/** That field, or EARL_NIL for a part that is only a visit. */
static inline int64_t earl_part_read(const earl_trace *trace, earl_id id, earl_part_field field) {
  const earl_meeting_part *part = earl_meeting_at(trace, id);
  bool is_rma = part->family == EARL_MEETING_RMA;
  if (!is_rma && part->family != EARL_MEETING_MPI) return EARL_NIL;
  unsigned root =
      is_rma ? EARL_AT(RmaCollectiveEnd, root_rank) : EARL_AT(MpiCollectiveEnd, root_rank);
  unsigned position = field == EARL_PART_OPERATION ? 0 : root + field - EARL_PART_ROOT;
  return (int64_t)earl_plain_field(earl_location_of(trace, id), part->end, position);
}

/** Walks the members that are present, by rank:
 *
 *    for (earl_roll roll = earl_roll_start(trace, part); earl_roll_next(&roll);) use(roll.part); */
typedef struct {
  const earl_trace *trace;
  earl_id of, part;
  uint32_t position, size;
  const earl_id *gathered;
} earl_roll;

static inline earl_roll earl_roll_start(const earl_trace *trace, earl_id part) {
  return (earl_roll){trace, part, .size = earl_meeting_size(trace, part),
                     .gathered = earl_meeting_gathered(trace, part)};
}

static inline bool earl_roll_next(earl_roll *roll) {
  while (roll->position < roll->size) {
    roll->part = roll->gathered ? roll->gathered[roll->position++]
                                : earl_meeting_member(roll->trace, roll->of, roll->position++);
    if (roll->part != EARL_NIL) return true;
  }
  return false;
}

typedef struct {
  uint32_t row; /* The leader's. */
  uint32_t present;
  earl_id first, last;  /* The parts that arrive so; the lowest rank among equals. */
  earl_moment from, to; /* The first event of any part, and the last. */
} earl_survey;

earl_survey earl_survey_of(const earl_trace *trace, earl_id leader);

/** What all members send together. */
int64_t earl_collective_bytes(const earl_trace *trace, earl_id leader);

/** Surveys the large instances once and for all. That keeps it linear to ask each member about its
 *  instance; earl_survey_of() works without it too. */
EARL_NODISCARD earl_error *earl_surveys_prepare(earl_scope scope);

/** The same on all ranks of the trace's cluster at once, which share the work. */
EARL_NODISCARD earl_error *earl_surveys_share(const earl_trace *trace);
