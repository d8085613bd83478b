/* OTF2's byte format, as little-endian machines write it. */
#pragma once

#include "store/record.h"

#include <endian.h>

/* The first byte of each item in a chunk. Those up to 3 mean the same in every file. */
enum {
  EARL_MARK_CHUNK_END = 0,
  EARL_MARK_BUFFER_END = 1,
  EARL_MARK_FILE_END = 2,
  EARL_MARK_CHUNK = 3,
  EARL_MARK_TIMESTAMP = 5,
  EARL_MARK_ATTRIBUTES = 6,
  EARL_MARK_BEFORE_EVENTS = 9, /* An event's mark is this plus its earl_kind. */
  EARL_MARK_ID_MAP = 5,
  EARL_MARK_CLOCK_OFFSET = 6
};

enum { EARL_LITTLE_ENDIAN = 0x42, EARL_BIG_ENDIAN = 0x23, EARL_CHUNK_HEADER_BYTES = 18 };

/** The size of a value of an OTF2_Type. Types that are not known take 8 bytes. */
static inline unsigned earl_value_bytes(unsigned type) {
  static const uint8_t numbers[EARL_VALUE_FIRST_REFERENCE] = {8, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
  if (type < EARL_VALUE_FIRST_REFERENCE) return numbers[type];
  earl_field_type reference = earl_value_reference(type);
  return reference ? earl_field_types[reference].bytes : 8;
}

/** Whether records of this kind are one compact integer, with no length before it. */
EARL_INLINE bool earl_kind_is_bare(unsigned kind) {
  switch (kind) {
  case EARL_KIND_ENTER:
  case EARL_KIND_LEAVE:
  case EARL_KIND_MPI_ISEND_COMPLETE:
  case EARL_KIND_MPI_IRECV_REQUEST:
  case EARL_KIND_MPI_REQUEST_TEST:
  case EARL_KIND_MPI_REQUEST_CANCELLED:
  case EARL_KIND_OMP_FORK:
  case EARL_KIND_OMP_TASK_CREATE:
  case EARL_KIND_OMP_TASK_SWITCH:
  case EARL_KIND_OMP_TASK_COMPLETE:
    return true;
  default:
    return false;
  }
}

/** Reads bytes without a check of its own. It may stray EARL_CURSOR_SLACK bytes past `end`, which
 *  is more than the fixed fields of any record take, so one check per record or list item will do.
 */
typedef struct {
  const uint8_t *at, *end;
  bool malformed;
} earl_cursor;

enum { EARL_CURSOR_SLACK = 128 };

/** Whether all that was read is well-formed and lay before the end. */
EARL_INLINE bool earl_cursor_ok(const earl_cursor *c) { return !c->malformed && c->at <= c->end; }

EARL_INLINE uint64_t earl_read_raw(earl_cursor *c, unsigned bytes) {
  if (bytes == 1) return *c->at++;
  uint64_t value;
  memcpy(&value, c->at, sizeof value);
  c->at += bytes;
  return le64toh(value) & earl_all_bits(bytes);
}

/** A byte that counts the bytes after it, which are the low ones of a value of `bytes` bytes. */
EARL_INLINE uint64_t earl_read_compact(earl_cursor *c, unsigned bytes) {
  size_t stored = *c->at++;
  if (EARL_UNLIKELY(stored > bytes)) {
    c->malformed |= stored != UINT8_MAX;
    return earl_all_bits(bytes);
  }
  uint64_t value;
  memcpy(&value, c->at, sizeof value);
  c->at += stored;
  static const uint64_t masks[] = {0,          0xFF,         0xFFFF,         0xFFFFFF,
                                   0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
                                   UINT64_MAX};
  return le64toh(value) & masks[stored];
}

/** A value of an OTF2_Type, as the low bits of the result. */
EARL_INLINE uint64_t earl_read_value(earl_cursor *c, unsigned type) {
  unsigned bytes = earl_value_bytes(type);
  bool is_raw = bytes < 4 || type == EARL_VALUE_FLOAT || type == EARL_VALUE_DOUBLE;
  return is_raw ? earl_read_raw(c, bytes) : earl_read_compact(c, bytes);
}

/** Reads a length, and moves past that many bytes. Returns a cursor over them, which is malformed
 *  if they are not all there. */
EARL_INLINE earl_cursor earl_read_record(earl_cursor *c) {
  uint64_t length = earl_read_raw(c, 1);
  if (EARL_UNLIKELY(length == UINT8_MAX)) length = earl_read_raw(c, 8);
  if (EARL_UNLIKELY(c->at > c->end || length > (uint64_t)(c->end - c->at)))
    return (earl_cursor){c->end, c->end, true};
  c->at += length;
  return (earl_cursor){c->at - length, c->at, false};
}
