/* Streams: the objects that selections list and patterns subscribe to. Each object of a stream is
 * anchored at one event, so any range of a location's events is an independent piece of work. */
#pragma once

#include "store/split.h"

#include <earl/object.h>

enum { EARL_BATCH = 1024 }; /* The most objects that are handled at a time. */

/** How many of the objects that are left make the next batch. */
static inline size_t earl_batch_size(size_t left) { return left < EARL_BATCH ? left : EARL_BATCH; }

/** Start with `{.range = range}`. */
typedef struct {
  earl_range range;
  uint32_t next; /* An event or a row, as the stream sees fit. */
  bool started;
} earl_cursor;

typedef struct earl_stream {
  const char *name;
  const earl_type *type;
  const char *anchor; /* The field that leads to the anchor event; "" for an event. */
  /** Yields up to EARL_BATCH further objects, in the order of their anchors; 0 only at the end. */
  size_t (*next)(const struct earl_stream *stream, earl_scope scope, earl_cursor *cursor,
                 earl_id *ids);
  /** False if the trace has no such object; a quick test that may err towards true. */
  bool (*may_occur)(const struct earl_stream *stream, const earl_trace *trace);
  bool kinds[EARL_KIND_COUNT]; /* For a stream of events, the kinds that it yields. */
  unsigned variant;            /* For a `next` that serves several streams. */
  /** Starts loading what the objects link to on other locations; or NULL. */
  void (*prefetch)(const earl_trace *trace, const earl_id *ids, size_t count);
} earl_stream;

/** Finds a stream by name: "event", a kind or a family of kinds; "visit"; "message", anchored at
 *  the receive, and "sent_message", the same objects anchored at the send; "collective", "init",
 *  "finalize", "barrier", "rma_collective" and "team", anchored at their leaders; "participant"
 *  (of a "collective") and "team_member"; "collective_call", which has the inferred collectives
 * too; "awaiting", the events with `awaited`; "poll_loop", the polls that end one; "wait". Every
 * stream of events has the name "event". Errors: EARL_ERR_ARGUMENT, with the nearest name. */
EARL_NODISCARD earl_error *earl_stream_find(const char *name, earl_stream *ret);
