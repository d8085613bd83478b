/* The rarer relations between events, which share the `links` column. */
#pragma once

#include "store/trace.h"

/** What a link leads to. Where many records belong to one thing, such as a task or a request, each
 *  links to the record that opens it, and only that one links on to the end. */
typedef enum {
  EARL_LINK_ACQUIRE,         /* From a release, and from an RMA acquire to its request. */
  EARL_LINK_RELEASE,         /* From the record that opens the hold. */
  EARL_LINK_PREVIOUS_HOLDER, /* From the same, to the release that it had to follow. */
  EARL_LINK_NEXT_HOLDER,     /* The other way round, for the locks of threads. */
  EARL_LINK_CREATION,        /* From the records of a task or an I/O handle; from a ThreadBegin. */
  EARL_LINK_START,           /* From a creation to the task's first switch, or the ThreadBegin. */
  EARL_LINK_PREVIOUS_SWITCH, /* From a switch to the one before it to the same task. */
  EARL_LINK_AWAITED,         /* From a ThreadWait to the ThreadEnd; graph/infer.h adds others. */
  EARL_LINK_POSTING,    /* From the later records of an RMA or I/O operation, or of a request that
                           another thread started. */
  EARL_LINK_COMPLETION, /* From the start of such an operation, or a task's creation. */
  EARL_LINK_REMOTE_COMPLETION,
  EARL_LINK_EPOCH,     /* From every record of an RMA epoch to the one that opens it. */
  EARL_LINK_EPOCH_END, /* From that one. */
  EARL_LINK_TRANSFER,  /* From that one too, to each transfer. */
  EARL_LINK_PARTNER,   /* Between each start and post, and each complete and wait, that match. */
  EARL_LINK_PROBED,    /* From a probe's Enter to the posting of the next receive. */
  EARL_LINK_KERNEL,    /* From a launch's Enter to the Enter on the device. */
  EARL_LINK_LAUNCH,    /* The other way round. */
  EARL_LINK_FORWARD,   /* From a backward operator's Enter to that of its forward one. */
  EARL_LINK_BACKWARD,  /* The other way round. */
  EARL_LINK_NEEDS,     /* Inferred: like AWAITED, to an event that it needs but did not wait for. */
  EARL_LINK_FIRST_POLL, /* From the Enter of a poll that succeeds to that of its loop's first. */
  /* From the begin of a collective's leader. */
  EARL_LINK_ROOT,     /* To the part that is inferred to be its root. */
  EARL_LINK_ARRIVAL,  /* To no event: a rank in the order of arrival, and below it a position. */
  EARL_LINK_WITHHELD, /* To itself, if the parts that were inferred to meet do not fit. */
  EARL_LINK_NONE
} earl_relation;

/** Fills `links` for the trace's own locations: locks, tasks, threads, RMA and I/O. It runs last in
 *  earl_link_between(), and may read the EARL_STAGE_WITHIN columns of every location. */
EARL_NODISCARD earl_error *earl_link_relations(earl_trace *trace);

/** Links two events. It does nothing if either is EARL_NIL, for EARL_LINK_NONE, or if `from` is on
 *  a location that is not among the trace's own. */
EARL_NODISCARD earl_error *earl_link_add(earl_trace *trace, earl_id from, earl_relation relation,
                                         earl_id to);

/** Puts a location's links in order. */
EARL_NODISCARD earl_error *earl_sort_links(earl_location *l);

/** Puts the own locations' links in order, which those below need. */
EARL_NODISCARD earl_error *earl_link_sort(earl_trace *trace);

/** The links of one relation from `event`, which may be EARL_NIL; and their number. */
const earl_link *earl_links_from(const earl_trace *trace, earl_id event, earl_relation relation,
                                 size_t *count);

/** The target of the first of those, or EARL_NIL. */
static inline earl_id earl_related(const earl_trace *trace, earl_id event, earl_relation relation) {
  size_t count = 0;
  const earl_link *links = earl_links_from(trace, event, relation, &count);
  return count ? links->target : EARL_NIL;
}

/** The posting of the receive in a row of `receives`, on any thread of its process; or EARL_NIL. */
static inline earl_id earl_receive_posting(const earl_trace *trace, earl_id row) {
  const earl_end end = earl_location_of(trace, row)->receives.at[earl_id_index(row)];
  if (EARL_LIKELY(end.request != EARL_NONE))
    return earl_id_make(earl_id_location(row), end.request);
  return earl_related(trace, earl_id_make(earl_id_location(row), end.event), EARL_LINK_POSTING);
}

/** The same for the completion or cancellation of the send in a row of `sends`. */
static inline earl_id earl_send_completion(const earl_trace *trace, earl_id row) {
  const earl_end end = earl_location_of(trace, row)->sends.at[earl_id_index(row)];
  if (EARL_LIKELY(end.request != EARL_NONE))
    return earl_id_make(earl_id_location(row), end.request);
  return earl_related(trace, earl_id_make(earl_id_location(row), end.event), EARL_LINK_COMPLETION);
}

/** The event that cancels that send, or EARL_NIL. */
static inline earl_id earl_send_cancellation(const earl_trace *trace, earl_id row) {
  const earl_id end = earl_send_completion(trace, row);
  const bool cancels =
      end != EARL_NIL &&
      earl_location_of(trace, end)->kind.at[earl_id_index(end)] == EARL_KIND_MPI_REQUEST_CANCELLED;
  return cancels ? end : EARL_NIL;
}

/** The device stream that an attribute of the event names, or EARL_NONE. */
uint32_t earl_stream_named(const earl_trace *trace, const earl_location *l, uint32_t event);
