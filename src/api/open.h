/* What the ways of opening a trace share. */
#pragma once

#include "api/options.h"
#include "store/trace.h"

/** Gives a trace without events a scratch space, if the options set a budget or if the work, which
 *  is expected to take `needed_bytes`, would not fit in memory. */
EARL_NODISCARD earl_error *earl_budget_memory(earl_trace *trace, const earl_options *options,
                                              uint64_t needed_bytes);

/** The size of a location's event file, or 0 if it is absent. */
EARL_NODISCARD earl_error *earl_event_file_size(const earl_trace *trace, uint32_t location,
                                                uint64_t *ret);

/** Reads and links an open archive on all processes of the trace's cluster. */
struct earl_archive;
EARL_NODISCARD earl_error *earl_read_together(earl_trace *trace, struct earl_archive *archive);

/** Whether `path` is a folder that `earl_trace_save_index` has written, or begun to. */
bool earl_is_index(const char *path);

/** Fills an empty trace from an index. */
EARL_NODISCARD earl_error *earl_open_index(const char *folder, const earl_options *options,
                                           earl_trace *trace);
