/* Finds the name that a misspelt one was meant to be. */
#pragma once

#include <stddef.h>

/** Start with `{.typed = name}`, offer every candidate, and read `best`, which is NULL if none is
 *  close. */
typedef struct {
  const char *typed, *best;
  size_t distance;
} earl_suggestion;

void earl_suggestion_offer(earl_suggestion *suggestion, const char *candidate);

/** For the end of a message: EARL_SUGGESTION_FORMAT in the format, and EARL_SUGGESTION() among the
 *  arguments, give "; did you mean 'NAME'?" or nothing. */
#define EARL_SUGGESTION_FORMAT "%s%s%s"
#define EARL_SUGGESTION(suggestion)                                                                \
  (suggestion).best ? "; did you mean '" : "", (suggestion).best ? (suggestion).best : "",         \
      (suggestion).best ? "'?" : ""
