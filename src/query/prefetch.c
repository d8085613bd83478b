#include "query/prefetch.h"

#include "query/collective.h"
#include "query/message.h"
#include "query/stream.h"

enum { MOST_MEMBERS = 2 * EARL_BATCH };

EARL_INLINE void prefetch_fields(const earl_location *l, uint32_t event) {
  const uint32_t handle = l->data.at[event];
  if (handle % EARL_PACKED_FORMS != EARL_PACKED_INLINE)
    __builtin_prefetch(&l->words.at[handle / EARL_PACKED_FORMS + 3]);
}

void earl_prefetch_sends(const earl_trace *trace, const earl_id *messages, size_t count) {
  earl_id sends[EARL_BATCH];
  for (size_t i = 0; i < count; i++) {
    sends[i] = earl_location_of(trace, messages[i])->receive_peers.at[earl_id_index(messages[i])];
    sends[i] = earl_send_event(trace, sends[i]);
    earl_prefetch_event(earl_location_of(trace, sends[i]), earl_id_index(sends[i]));
  }
  for (size_t i = 0; i < count; i++)
    prefetch_fields(earl_location_of(trace, sends[i]), earl_id_index(sends[i]));
}

void earl_prefetch_postings(const earl_trace *trace, const earl_id *messages, size_t count) {
  for (size_t i = 0; i < count; i++) {
    const earl_location *l = earl_location_of(trace, messages[i]);
    const uint32_t posting = l->receives.at[earl_id_index(messages[i])].request;
    if (posting != EARL_NONE) earl_prefetch_event(l, posting);
  }
}

void earl_prefetch_members(const earl_trace *trace, const earl_id *collectives, size_t count) {
  earl_id parts[MOST_MEMBERS];
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    for (earl_roll roll = earl_roll_start(trace, collectives[i]);
         found < MOST_MEMBERS && earl_roll_next(&roll);)
      __builtin_prefetch(earl_meeting_at(trace, parts[found++] = roll.part));
  }
  for (size_t i = 0; i < found; i++) {
    const earl_location *l = earl_location_of(trace, parts[i]);
    const uint32_t end = earl_meeting_at(trace, parts[i])->end;
    earl_prefetch_event(l, end);
    __builtin_prefetch(&l->clock.high.at[end / EARL_CLOCK_BLOCK]);
  }
  for (size_t i = 0; i < found; i++) {
    const earl_meeting_part *part = earl_meeting_at(trace, parts[i]);
    if (part->family == EARL_MEETING_MPI)
      prefetch_fields(earl_location_of(trace, parts[i]), part->end);
  }
}
