/* What reports call the parts of a trace. */
#pragma once

#include "report/screen.h"
#include "result/result.h"

/** A call tree: that of a trace, or of a saved result. A root's parent is EARL_NONE. */
typedef struct {
  const void *data;
  const char *(*step)(const void *data, uint32_t callpath, uint32_t *parent);
  size_t count;
} earl_tree;

earl_tree earl_tree_of(const earl_trace *trace);

/** Stores the names from the root down, joined by "/", in the manner of snprintf. */
size_t earl_path_join(earl_tree tree, uint32_t callpath, char *buffer, size_t size);

/** The same into an array, which it makes large enough. */
EARL_NODISCARD earl_error *earl_path_text(earl_tree tree, uint32_t callpath, earl_chars *text);

/** As much of the path as fits `width` columns, and unlike the label of any other path. It may
 *  search the whole tree, so it is for the few paths that people read. */
earl_label earl_path_label(earl_tree tree, uint32_t callpath, size_t width);

/** Refuses a call path that is too deep for a format that spells out each one, as its text grows
 *  with the square of the depth. */
EARL_NODISCARD earl_error *earl_check_spelt_depth(uint32_t depth);

static inline const char *earl_callpath_name(const earl_trace *trace, uint32_t callpath) {
  return earl_text(&trace->defs, trace->callpaths.at[callpath].name);
}

/** The call path's region; one without texts for the program and for THREADS. */
const earl_region *earl_callpath_region(const earl_trace *trace, uint32_t callpath);

/** "file.c:12", where the call path's region starts. Without that, "in file.c" for the file of a
 *  near caller, as the line of the call is not recorded. It is "" if the name says it already. */
earl_label earl_source_label(const earl_trace *trace, uint32_t callpath);

/** The text of a definition's string field, or "". `index` may be EARL_NONE. */
const char *earl_def_name(const earl_trace *trace, earl_def_kind kind, uint32_t index,
                          unsigned field);

const char *earl_location_name(const earl_trace *trace, uint32_t location);

/** The SYSTEM_NODE index of a process, or EARL_NONE. */
uint32_t earl_process_node(const earl_trace *trace, uint32_t process);

/** "rank 3"; or without ranks the process's own name, such as "cpu 14", or "process 3". */
earl_label earl_process_label(const earl_trace *trace, uint32_t process);

/** What `count` of the trace's processes are called: "rank", "ranks", "process" or "processes". */
const char *earl_process_noun(const earl_trace *trace, size_t count);

/** The number that follows that noun: the rank, if it has one. */
uint32_t earl_process_numeral(const earl_trace *trace, uint32_t process);

/** "rank 3", "rank 3 thread 1", or "thread 1" if there is one process. */
earl_label earl_location_label(const earl_trace *trace, uint32_t location);

/** The program's name, or else that of the trace's folder. */
earl_label earl_trace_label(const earl_trace *trace);

/** Seconds since the first event. */
static inline double earl_time_at(const earl_trace *trace, int64_t ticks) {
  return earl_seconds(trace, (double)(ticks - trace->facts.first_ticks));
}

/** The refusal of a format by the report on `what`, which has the formats `offered`. */
EARL_NODISCARD earl_error *earl_format_refuse(earl_format format, const char *what,
                                              const char *offered);
