/* Passes a JSON file, plain or gzipped, through yajl a piece at a time. */
#pragma once

#include "base/parallel.h"

#include <yajl/yajl_parse.h>

enum { EARL_JSON_MOST_DEPTH = 64, EARL_JSON_MOST_BYTES = 1 << 22 };

/** What the context of the callbacks starts with. */
typedef struct {
  earl_error *error; /* A callback that sets it returns 0. */
  uint64_t tokens;   /* Every callback counts itself. */
  bool is_done;      /* Set with a return of 0, to stop without an error. */
  bool may_end;      /* Whether the file may end here, though the JSON is incomplete. */
} earl_json_state;

/** `worker` may be NULL. Errors: EARL_ERR_IO; or EARL_ERR_FORMAT or EARL_ERR_LIMIT, which name the
 *  file and the byte. */
EARL_NODISCARD earl_error *earl_json_stream(const char *path, const yajl_callbacks *callbacks,
                                            earl_json_state *state, earl_worker *worker);

/** The error for a string beyond EARL_JSON_MOST_BYTES. */
EARL_NODISCARD earl_error *earl_json_too_long(void);

/** Reads a JSON number as a count of 10^-`decimals`, rounded to the nearest, without going through
 *  floating point. False if it is no number, or its magnitude reaches 2^62. */
bool earl_json_decimal(const char *text, size_t size, int decimals, int64_t *ret);

typedef enum {
  EARL_JSON_NONE,  /* Unreadable, or it does not start as an object or a list does. */
  EARL_JSON_TRACE, /* A list of objects, or an object with a key that only a trace has. */
  EARL_JSON_OTHER
} earl_json_kind;

/** Looks at the start of a regular file. */
earl_json_kind earl_json_kind_of(const char *path);
