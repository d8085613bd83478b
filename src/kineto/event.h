/* One object of `traceEvents`, from the parser to its place in the recording. */
#pragma once

#include "kineto/recording.h"

typedef EARL_VEC(char) earl_chars;

/** The parser fills it. Texts that are missing are empty, and numbers EARL_NIL. */
typedef struct {
  char phase;
  earl_chars name, category, pid, tid;
  int64_t ticks, duration, id;
  earl_chars arguments; /* As in kineto/arguments.h, less those below and other serial numbers. */
  int64_t correlation, rank;

  /* Kept from one event to the next. */
  earl_chars scratch;
  earl_map tracks;
} earl_json_event;

/** Appends `size` bytes, in which any NUL becomes a space. Leaves room for two more. */
EARL_NODISCARD static inline earl_error *earl_chars_add(earl_chars *to, const char *text,
                                                        size_t size) {
  EARL_TRY(earl_vec_reserve(to, size + 2));
  char *at = to->at + to->count;
  if (size) memcpy(at, text, size);
  to->count += size;
  for (char *end = at + size; (at = memchr(at, 0, (size_t)(end - at)));) *at = ' ';
  return NULL;
}

static inline bool earl_text_is(const char *text, size_t size, const char *word) {
  return size == strlen(word) && !memcmp(text, word, size);
}

EARL_NODISCARD earl_error *earl_recording_add(earl_recording *recording, earl_json_event *event);

void earl_json_event_free(earl_json_event *event);
