/* A slice's arguments, as one text that all slices with the same share. Each argument is its type,
 * its key with a NUL, and its value with a NUL. A list or object is a string that holds its JSON.
 */
#pragma once

#include "kineto/recording.h"

enum { EARL_ARGUMENT_NUMBER = 'n', EARL_ARGUMENT_STRING = 's' };

/**   for (earl_argument a = {0}; earl_argument_next(recording, set, &a);) use(a.key, a.value); */
typedef struct {
  char type;
  const char *key, *value;
} earl_argument;

/** `set` may be EARL_NONE. */
bool earl_argument_next(const earl_recording *r, uint32_t set, earl_argument *argument);

/** The value with this key, or NULL. */
const char *earl_argument_text(const earl_recording *r, uint32_t set, const char *key);

/** The whole number that `text` starts with, after any quote; EARL_NIL for none, or for NULL. */
int64_t earl_leading_number(const char *text);

static inline int64_t earl_argument_number(const earl_recording *r, uint32_t set, const char *key) {
  return earl_leading_number(earl_argument_text(r, set, key));
}

/** Where an item starts in the JSON of a list of strings, from the end for a negative `index`; NULL
 *  if there is none, or no list. */
const char *earl_list_item(const char *list, int index);
