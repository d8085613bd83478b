/* Streams JSON, in memory that does not grow with the document. `key` is NULL inside an array. */
#pragma once

#include "base/text.h"

/** Start with `{.stream = stream}`. Containers nest at most 31 deep. */
typedef struct {
  FILE *stream;
  bool compact; /* Never breaks a line. */
  bool has_items;
  unsigned depth;
  uint32_t is_array, is_flat; /* A bit for each open container. */
} earl_json;

/* These put each item on a line of its own. */
void earl_json_object(earl_json *json, const char *key);
void earl_json_array(earl_json *json, const char *key);

/* An object and an array that stay on one line. */
void earl_json_record(earl_json *json, const char *key);
void earl_json_list(earl_json *json, const char *key);

/** Closes the innermost container. */
void earl_json_end(earl_json *json);

/* NULL, a number that is not finite and the index EARL_NONE become null. */
void earl_json_text(earl_json *json, const char *key, const char *text);
void earl_json_number(earl_json *json, const char *key, double value);
void earl_json_index(earl_json *json, const char *key, uint32_t index);

void earl_json_bool(earl_json *json, const char *key, bool value);

/** Starts an item whose value the caller writes to the stream. */
void earl_json_key(earl_json *json, const char *key);
