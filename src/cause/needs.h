/* The dependencies between locations: what must happen elsewhere before an event can. */
#pragma once

#include "cause/pace.h"
#include "store/trace.h"

/** How far a dependency can be trusted where the timestamps contradict it. */
typedef enum {
  EARL_NEED_NONE,
  EARL_NEED_LIKELY, /* It is taken not to exist. */
  EARL_NEED_LOOSE,  /* It exists, but its records may be written out of order. */
  EARL_NEED_STRICT  /* The clocks are wrong. */
} earl_need_strength;

typedef enum {
  EARL_NEED_EVENT,
  EARL_NEED_ALL,  /* The begins of all members of a meeting. */
  EARL_NEED_LOWER /* Those of the lower ranks. */
} earl_need_form;

typedef struct {
  earl_need_strength strength;
  earl_need_form form;
  earl_id source; /* The event, or the own part of the meeting. */
  int64_t transit;
  int64_t ticks; /* Of the event, if it has a strength. */
} earl_need;

enum { EARL_SIZE_CLASSES = 65 };

/** The least time that a message was seen to take, by whether it left its node and by the bits of
 *  its length; 0 where no receiver ever waited for one. */
typedef struct {
  EARL_VEC(uint32_t) nodes; /* By location. */
  int64_t least[2][EARL_SIZE_CLASSES];
} earl_transits;

static inline void earl_transits_deinit(earl_transits *transits) {
  earl_vec_free(&transits->nodes);
}

/** `*transits` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_transits_measure(earl_transits *transits, const earl_trace *trace);

/** Looks up the needs of one location's events, most quickly in their order. */
typedef struct {
  const earl_trace *trace;
  const earl_transits *transits; /* NULL if messages take no time. */
  const earl_location *l;
  uint32_t location;
  uint32_t send_hint, receive_hint, request_hint;
  uint32_t plain_send; /* 1 more than a node whose sends are not synchronous, or 0. */
} earl_need_finder;

/** Gets the need at `index`, from 0, of an event. It may have no strength. Returns whether a
 *  further one may follow. */
bool earl_need_at(earl_need_finder *finder, uint32_t event, uint32_t index, earl_need *ret);

/** Whether a record of this kind may be written before its call blocks. */
static inline bool earl_kind_may_block_after(unsigned kind) {
  return kind == EARL_KIND_MPI_SEND || kind == EARL_KIND_THREAD_WAIT ||
         kind == EARL_KIND_RMA_REQUEST_LOCK || kind == EARL_KIND_RMA_GROUP_SYNC;
}

/** Like earl_need_at(), for what such a record makes the event after it need. */
bool earl_need_after(earl_need_finder *finder, uint32_t event, uint32_t index, earl_need *ret);

/** Whether events of this kind report requests that are done. A call writes those records together,
 *  when all that it waited for has come. */
static inline bool earl_kind_completes(unsigned kind) {
  return kind == EARL_KIND_MPI_IRECV || kind == EARL_KIND_MPI_ISEND_COMPLETE ||
         kind == EARL_KIND_MPI_REQUEST_TEST || kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE;
}
