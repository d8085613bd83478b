/* Finds the two ends of messages. A message is named by the row of its receive. */
#pragma once

#include "store/trace.h"

static inline bool earl_kind_is_send(unsigned kind) {
  return kind == EARL_KIND_MPI_SEND || kind == EARL_KIND_MPI_ISEND;
}

static inline bool earl_kind_is_receive(unsigned kind) {
  return kind == EARL_KIND_MPI_RECV || kind == EARL_KIND_MPI_IRECV;
}

static inline const earl_end *earl_send_at(const earl_trace *trace, earl_id row) {
  return &earl_location_of(trace, row)->sends.at[earl_id_index(row)];
}

/** The event of a row of sends, or EARL_NIL for EARL_NIL. */
static inline earl_id earl_send_event(const earl_trace *trace, earl_id row) {
  if (row == EARL_NIL) return EARL_NIL;
  return earl_id_make(earl_id_location(row), earl_send_at(trace, row)->event);
}

/** The same for a row of receives. */
static inline earl_id earl_receive_event(const earl_trace *trace, earl_id row) {
  if (row == EARL_NIL) return EARL_NIL;
  const earl_end *end = &earl_location_of(trace, row)->receives.at[earl_id_index(row)];
  return earl_id_make(earl_id_location(row), end->event);
}

/** Whether events of this kind report on requests. A call writes those records together, when all
 *  that it waited for has come. */
static inline bool earl_kind_completes(unsigned kind) {
  return kind == EARL_KIND_MPI_IRECV || kind == EARL_KIND_MPI_ISEND_COMPLETE ||
         kind == EARL_KIND_MPI_REQUEST_TEST || kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE;
}
