/* How long messages take at least. */
#pragma once

#include "store/trace.h"

enum { EARL_SIZE_CLASSES = 65 };

/** The least time that a message was seen to take, by whether it left its node and by the bits of
 *  its length; 0 where no receiver waited for one. */
typedef struct earl_transits {
  int64_t least[2][EARL_SIZE_CLASSES];
  uint32_t nodes[]; /* By location. */
} earl_transits;

/** Measures them on first use. The trace owns them. */
EARL_NODISCARD earl_error *earl_transits_of(const earl_trace *trace, const earl_transits **ret);

static inline const int64_t *earl_transit_of(const earl_transits *transits, const earl_trace *trace,
                                             earl_id send, uint32_t receiver) {
  const uint64_t bytes =
      earl_plain_field(earl_location_of(trace, send), earl_id_index(send), EARL_AT(MpiSend, bytes));
  const bool leaves_node = transits->nodes[earl_id_location(send)] != transits->nodes[receiver];
  return &transits->least[leaves_node][bytes ? 64 - __builtin_clzll(bytes) : 0];
}
