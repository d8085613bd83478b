/* What the ways of opening a trace share. */
#pragma once

#include "api/options.h"
#include "store/reader.h"

/** Gives a trace without events a scratch space, if the options set a budget or if the work, which
 *  is expected to take `needed_bytes`, would not fit in memory. */
EARL_NODISCARD earl_error *earl_budget_memory(earl_trace *trace, const earl_options *options,
                                              uint64_t needed_bytes);

/** The reader that claims `path`, or else one that will say what is wrong with it. */
const earl_trace_reader *earl_reader_of_path(const char *path);

/** Has the trace's reader list its files. */
EARL_NODISCARD earl_error *earl_list_trace_files(const earl_trace *trace, earl_paths *paths);

/** Reads and links a trace whose locations are defined, on all processes of its cluster. */
EARL_NODISCARD earl_error *earl_read_together(earl_source *source);

/** Whether `path` is a folder that `earl_trace_save_index` has written, or begun to. */
bool earl_is_index(const char *path);

/** Fills an empty trace from an index. */
EARL_NODISCARD earl_error *earl_open_index(const char *folder, const earl_options *options,
                                           earl_trace *trace);
