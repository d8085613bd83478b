/* Reads JSON one member or item at a time, in memory that does not grow with the document. */
#pragma once

#include "base/util.h"

#include <jansson.h>
#include <stdio.h>

/** Start with `{stream}`. Every function fails with EARL_ERR_FORMAT, and the line, on bad JSON. */
typedef struct {
  FILE *stream;
  size_t line_ends;
  int last; /* The last byte that was read. */
} earl_json_reader;

#define EARL_AUTOJSON EARL_CLEANUP(earl_json_releasep) json_t
static inline void earl_json_releasep(json_t **value) { json_decref(*value); }

/** The next byte that is no white space, which stays unread; or EOF. */
int earl_json_peek(earl_json_reader *reader);

/** Reads the next value whole. Its numbers are all real. */
EARL_NODISCARD earl_error *earl_json_read(earl_json_reader *reader, json_t **ret);

/** Is called before a member's or an item's value, and must read it. `key` is NULL for an item. */
typedef earl_error *(*earl_json_visitor)(void *data, const char *key);

/** Goes through the next value, which must be an object or an array. */
EARL_NODISCARD earl_error *earl_json_walk(earl_json_reader *reader, earl_json_visitor visit,
                                          void *data);

/** Fails unless only white space is left. */
EARL_NODISCARD earl_error *earl_json_read_end(earl_json_reader *reader);
