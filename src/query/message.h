/* Finds the two ends of messages. A message is named by the row of its receive. */
#pragma once

#include "query/type.h"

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

/** The location that the peer rank of a message's or a one-sided record means, or EARL_NONE. */
uint32_t earl_peer_of(const earl_trace *trace, earl_id event);
