/* Whom each member of a collective operation needs. This is the one place that knows. */
#pragma once

#include "graph/edges.h"
#include "link/groups.h"

/** The members whose arrivals a part needs: the positions `first` to `end` - 1, or its neighbours.
 */
typedef struct {
  earl_trust trust;
  uint32_t first, end;
  bool is_neighbourhood;
} earl_needed;

earl_needed earl_members_needed(const earl_trace *trace, earl_id part);

static inline earl_id earl_begin_of(const earl_trace *trace, earl_id part) {
  return earl_id_make(earl_id_location(part), earl_meeting_at(trace, part)->begin);
}

static inline int64_t earl_begin_ticks(const earl_trace *trace, earl_id part) {
  return earl_ticks_of(trace, earl_begin_of(trace, part));
}

static inline int64_t earl_end_ticks(const earl_trace *trace, earl_id part) {
  return earl_ticks(earl_location_of(trace, part), earl_meeting_at(trace, part)->end);
}

/** Where a member has arrived for good. A thread that runs tasks in a barrier has done so only when
 *  the last of them is over. */
earl_id earl_ready_of(const earl_trace *trace, earl_id part);

/** The part that begins last, among `known` and those at the positions `first` to `end` - 1; the
 *  lowest of equals. EARL_NIL stands for none. */
earl_id earl_latest_arrival(const earl_trace *trace, earl_id leader, uint32_t first, uint32_t end,
                            earl_id known);

/** Remembers the last answer of earl_member_awaited(). Start with all zeros. */
typedef struct {
  uint32_t first, end;
  earl_id latest;
} earl_awaited_memo;

/** The last to arrive of those that a member needs, or EARL_NIL. Asking for all members in order
 *  takes linear time. */
earl_id earl_member_awaited(const earl_trace *trace, earl_id leader, earl_id part,
                            earl_awaited_memo *memo);

/** The root's part as the part's own record names it, or as it was inferred; or EARL_NIL. */
earl_id earl_meeting_root(const earl_trace *trace, earl_id part);

bool earl_meeting_is_neighbourhood(const earl_trace *trace, earl_id part);

bool earl_meeting_is_blocking(const earl_trace *trace, earl_id part);

/** Whether the part was inferred, and its instance then failed verification. */
bool earl_meeting_is_withheld(const earl_trace *trace, earl_id part);

static inline bool earl_op_is_one_to_all(unsigned operation) {
  return operation == EARL_OP_BCAST || operation == EARL_OP_SCATTER ||
         operation == EARL_OP_SCATTERV;
}

static inline bool earl_op_is_all_to_one(unsigned operation) {
  return operation == EARL_OP_REDUCE || operation == EARL_OP_GATHER || operation == EARL_OP_GATHERV;
}
