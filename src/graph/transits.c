#include "graph/transits.h"

#include "link/messages.h"

/* Of more messages, about so many are looked at, in evenly spread runs. */
enum { SAMPLE = 1 << 15, RUN = 32 };

/* Only a receiver that was already waiting shows how long a message takes. */
static void observe(earl_transits *transits, const earl_trace *trace, uint32_t location,
                    uint32_t row) {
  const earl_location *l = &trace->locations.at[location];
  const earl_id send = earl_send_event(trace, l->receive_peers.at[row]);
  uint32_t event = l->receives.at[row].event;
  const uint32_t call = l->link.at[event];
  if (send == EARL_NIL || call == EARL_NONE) return;
  const int64_t sent = earl_ticks_of(trace, send);
  if (earl_kind_completes(l->kind.at[call + 1]) && earl_ticks(l, call + 1) >= sent)
    event = call + 1;
  if (sent < earl_ticks(l, call) || sent > earl_ticks(l, event)) return;
  int64_t *least = (int64_t *)earl_transit_of(transits, trace, send, location);
  *least = earl_min(*least, earl_ticks(l, event) - sent);
}

static earl_error *measure(const earl_trace *trace, void **ret) {
  const earl_definitions *defs = &trace->defs;
  earl_transits *transits = malloc(sizeof *transits + defs->places.count * sizeof *transits->nodes);
  if (!transits) return &earl_error_nomem;
  for (size_t location = 0; location < defs->places.count; location++)
    transits->nodes[location] = earl_def_follow(
        defs, EARL_DEF_LOCATION_GROUP, defs->processes.at[defs->places.at[location].process].group,
        EARL_AT(LOCATION_GROUP, node));
  for (size_t i = 0; i < 2 * EARL_SIZE_CLASSES; i++) transits->least[i % 2][i / 2] = INT64_MAX;
  const uint64_t stride = RUN * (trace->facts.matched / SAMPLE + 1);
  uint64_t next = 0;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const size_t count = trace->locations.at[location].receives.count;
    for (; next < count; next += stride) {
      for (uint64_t row = next; row < next + RUN && row < count; row++)
        observe(transits, trace, location, (uint32_t)row);
      earl_space_trim(trace->job.space);
    }
    next = stride == RUN ? 0 : next - count;
  }
  for (size_t i = 0; i < 2 * EARL_SIZE_CLASSES; i++)
    if (transits->least[i % 2][i / 2] == INT64_MAX) transits->least[i % 2][i / 2] = 0;
  *ret = transits;
  return NULL;
}

earl_error *earl_transits_of(const earl_trace *trace, const earl_transits **ret) {
  EARL_TRY(earl_trace_build(trace, EARL_LAZY_TRANSITS, measure, free));
  *ret = trace->lazy[EARL_LAZY_TRANSITS].data;
  return NULL;
}
