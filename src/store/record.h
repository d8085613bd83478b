/* The fields of events. A record's fields are packed into one 32-bit handle: a small lone field
 * stands in the handle itself, and other records lie in the location's words, in one word per
 * field if they all fit and else in two. A 32-bit field is not sign-extended. */
#pragma once

#include "store/location.h"

enum { EARL_PACKED_INLINE, EARL_PACKED_NARROW, EARL_PACKED_WIDE, EARL_PACKED_FORMS = 4 };
enum { EARL_PACKED_LIMIT = 1 << 30 }; /* On a lone field, and on a location's words. */

/** Appends fields to the words in the given form. */
EARL_NODISCARD earl_error *earl_pack_as(earl_location *l, const uint64_t *fields, size_t count,
                                        size_t form, uint32_t *ret);

/** For a constant `count`, the common cases fold to a few instructions. */
EARL_NODISCARD EARL_INLINE earl_error *earl_pack(earl_location *l, const uint64_t *fields,
                                                 size_t count, uint32_t *ret) {
  uint64_t bits = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) bits |= fields[i];
  if (count <= 1 && bits < EARL_PACKED_LIMIT) {
    *ret = (uint32_t)bits * EARL_PACKED_FORMS + EARL_PACKED_INLINE;
    return NULL;
  }
  const size_t first = l->words.count, end = first + count;
  if (EARL_UNLIKELY(bits >> 32 || end * sizeof *l->words.at > l->words.block_bytes ||
                    end > EARL_PACKED_LIMIT))
    return earl_pack_as(l, fields, count, bits >> 32 ? EARL_PACKED_WIDE : EARL_PACKED_NARROW, ret);
  uint32_t *words = l->words.at + first;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) words[i] = (uint32_t)fields[i];
  l->words.count = end;
  *ret = (uint32_t)(first * EARL_PACKED_FORMS + EARL_PACKED_NARROW);
  return NULL;
}

static inline uint64_t earl_unpack(const earl_location *l, uint32_t handle, size_t field) {
  uint32_t form = handle % EARL_PACKED_FORMS, first = handle / EARL_PACKED_FORMS;
  if (EARL_LIKELY(form == EARL_PACKED_NARROW)) return l->words.at[first + field];
  if (form == EARL_PACKED_INLINE) return first;
  uint64_t value;
  memcpy(&value, l->words.at + first + 2 * field, sizeof value);
  return value;
}

/** A field, numbered by EARL_AT(), of an event that is no enter, leave or sample. */
static inline uint64_t earl_plain_field(const earl_location *l, uint32_t event, size_t field) {
  return earl_unpack(l, l->data.at[event], field);
}

/** A field of any event, once the location is nested. */
static inline uint64_t earl_any_field(const earl_location *l, uint32_t event, size_t field) {
  unsigned kind = l->kind.at[event];
  bool has_region = kind == EARL_KIND_ENTER || kind == EARL_KIND_LEAVE;
  if (!has_region &&
      (kind < EARL_KIND_CALLING_CONTEXT_ENTER || kind > EARL_KIND_CALLING_CONTEXT_SAMPLE))
    return earl_plain_field(l, event, field);
  uint32_t row = earl_row_find(&l->displaced, event);
  if (row == EARL_NONE) return l->nodes.at[earl_node_of(l, event)].key;
  uint32_t data = l->displaced.at[row].value;
  return has_region ? data : earl_unpack(l, data, field);
}

/* A Metric's fields are its id, the count, the values, and then their types, four to
 * a field. */

EARL_INLINE size_t earl_metric_field_count(size_t values) { return 2 + values + (values + 3) / 4; }

enum { EARL_METRIC_MOST_FIELDS = 2 + UINT8_MAX + (UINT8_MAX + 3) / 4 };

/** Sets a value. The count must be in place, and the values be set in order. */
EARL_INLINE void earl_metric_set(uint64_t *fields, size_t index, uint64_t type, uint64_t bits) {
  uint64_t *types = &fields[2 + fields[1] + index / 4];
  fields[2 + index] = bits;
  *types = (index % 4 ? *types : 0) | type << 8 * (index % 4);
}
