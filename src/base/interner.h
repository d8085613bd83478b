/* Numbers runs of bytes in the order in which they first come, and keeps one copy of each. */
#pragma once

#include "base/map.h"

typedef struct {
  EARL_VEC(char) bytes; /* Each text, and then a NUL. */
  EARL_VEC(size_t) starts;
  earl_map numbers; /* By hash, and by the count of earlier texts with that hash. */
} earl_interner;

static inline earl_interner earl_interner_empty(earl_space *space) {
  return (earl_interner){.bytes.space = space, .starts.space = space, .numbers.slots.space = space};
}

/** The text's number, or EARL_NONE. */
uint32_t earl_interner_find(const earl_interner *texts, const void *text, size_t size);

/** Gets the text's number, which is the next if it is new. `text` must lie outside `texts`. */
EARL_NODISCARD earl_error *earl_intern(earl_interner *texts, const void *text, size_t size,
                                       uint32_t *ret);

static inline uint32_t earl_interner_count(const earl_interner *texts) {
  return (uint32_t)texts->starts.count;
}

/** Valid until the next text is added. */
static inline const char *earl_interner_at(const earl_interner *texts, uint32_t number) {
  return texts->bytes.at + texts->starts.at[number];
}

static inline size_t earl_interner_size(const earl_interner *texts, uint32_t number) {
  const size_t end =
      number + 1 < texts->starts.count ? texts->starts.at[number + 1] : texts->bytes.count;
  return end - texts->starts.at[number] - 1;
}

void earl_interner_free(earl_interner *texts);
