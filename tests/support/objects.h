/* Reading the event model in tests, and the traces to do it on. */
#pragma once

#include "query/type.h"
#include "support/check.h"

typedef EARL_VEC(int64_t) cell_list;

/** Calls `check` on the recorded traces, on seeded ones whose records make no sense together, and
 * on those that EARL_MORE_TRACES names, separated by colons. */
void for_each_trace(void (*check)(const earl_trace *trace));

/** Opens a seeded trace of random records. Ownership: close it. */
earl_trace *open_random_trace(uint64_t seed, uint32_t locations, uint32_t events);

/** The objects of a stream, location by location. Ownership: free the list. */
cell_list stream_objects(earl_scope scope, const char *name);

/** One field of one object. */
int64_t cell_of(const earl_trace *trace, const earl_type *type, earl_id id, const char *path);

/** Fails unless there is an error whose message holds `part`. Consumes the error. */
void assert_refused(earl_error *error, const char *part);
