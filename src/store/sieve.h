/* Picks a location's events by their kind, eight at a time. */
#pragma once

#include "store/location.h"

#include <endian.h>

/** Yields the events whose kind lies in a range:
 *
 *    for (earl_sieve s = earl_sieve_start(l, first, end, low, high); earl_sieve_next(&s);)
 *      use(s.event); */
typedef struct {
  uint32_t event;

  const uint8_t *kinds;
  size_t next, end;
  uint64_t from, past;
  uint64_t hits; /* Among the eight events before `next`: the top bit of each one's byte. */
} earl_sieve;

#define EARL_EACH_BYTE UINT64_C(0x0101010101010101)

EARL_INLINE earl_sieve earl_sieve_start(const earl_location *l, uint32_t first, uint32_t end,
                                        unsigned low, unsigned high) {
  return (earl_sieve){
      0, l->kind.at, first, end, (128 - low) * EARL_EACH_BYTE, (127 - high) * EARL_EACH_BYTE, 0};
}

/* Kinds lie between 0 and 128, so adding to each byte sets its top bit, or not, without a carry. */
EARL_INLINE bool earl_sieve_next(earl_sieve *s) {
  for (; !s->hits; s->next += 8) {
    uint64_t word = 0, tops = 128 * EARL_EACH_BYTE;
    if (EARL_LIKELY(s->next + 8 <= s->end)) {
      memcpy(&word, s->kinds + s->next, sizeof word);
      word = le64toh(word);
    } else {
      if (s->next >= s->end) return false;
      for (size_t i = s->end; i-- > s->next;) word = word << 8 | s->kinds[i];
      tops >>= 8 * (s->next + 8 - s->end);
    }
    s->hits = (word + s->from) & ~(word + s->past) & tops;
  }
  s->event = (uint32_t)(s->next - 8) + (uint32_t)__builtin_ctzll(s->hits) / 8;
  s->hits &= s->hits - 1;
  return true;
}
