/* Opening a trace, and facts about it as a whole. */
#ifndef EARL_TRACE_H
#define EARL_TRACE_H

#include <earl/base.h>

/** An indexed trace. It never changes, and any number of threads may read it. */
typedef struct earl_trace earl_trace;

/** How to open a trace and work on it. */
typedef struct earl_options earl_options;

/** Hears of progress: `fraction` runs from 0 to 1 in each `phase`. Return false to cancel.
 *  Threads: called often, and only on the thread that called into earl. */
typedef bool (*earl_progress_fn)(void *data, const char *phase, double fraction);

/** Makes options with the defaults. Ownership: release `*ret` with earl_options_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_options_create(earl_options **ret);

/** Releases options; traces opened with them are unaffected. Accepts NULL. */
EARL_API void earl_options_destroy(earl_options *options);

/** Works on `count` threads. The default, 0, means the CPUs that the process may use. */
EARL_API void earl_options_set_threads(earl_options *options, unsigned count);

typedef enum { EARL_READER_EARL, EARL_READER_LIBOTF2 } earl_reader;

/** Chooses the decoder of event files. Both fill the same store; earl's own is the faster. */
EARL_API void earl_options_set_reader(earl_options *options, earl_reader reader);

/** Reads what can be read of a damaged archive, in place of refusing it. */
EARL_API void earl_options_set_salvage(earl_options *options, bool salvage);

/** Keeps about `bytes` resident, by working through a scratch file. With the default, 0, that
 *  happens only if the trace would not fit the memory of the machine or its cgroup. */
EARL_API void earl_options_set_memory(earl_options *options, uint64_t bytes);

/** Names the folder for scratch files, which is copied. The default is $TMPDIR, or /var/tmp. */
EARL_API EARL_NODISCARD earl_error *earl_options_set_scratch(earl_options *options,
                                                             const char *folder);

/** Adds a rule for the regions whose names match the PCRE2 `pattern`. `words`, with commas between
 *  them, name an activity, a runtime or an operation: "synchronisation", "all_reduce" or
 * "MPI_Barrier". The first rule that matches counts, and earl's own come last. An index keeps the
 * rules that made it, and refuses others. Errors: EARL_ERR_ARGUMENT for a bad pattern or an unknown
 * word. */
EARL_API EARL_NODISCARD earl_error *earl_options_add_role(earl_options *options,
                                                          const char *pattern, const char *words);

/** Reports the progress of opening the trace, and of all later work on it, to `progress`. */
EARL_API void earl_options_set_progress(earl_options *options, earl_progress_fn progress,
                                        void *data);

/** Opens an OTF2 anchor file or a folder that holds exactly one; a file of Trace Event JSON, plain
 *  or gzipped, or a folder of them; or a saved index. `options` may be
 *  NULL. Ownership: release `*ret` with earl_trace_close().
 *  Errors: EARL_ERR_IO, EARL_ERR_FORMAT or EARL_ERR_LIMIT, naming the file and the cause. */
EARL_API EARL_NODISCARD earl_error *earl_trace_open(const char *path, const earl_options *options,
                                                    earl_trace **ret);

/** Releases a trace. Its memory lasts until its results and views are gone too. Accepts NULL. */
EARL_API void earl_trace_close(earl_trace *trace);

/** The path of the anchor file, or of the JSON file or folder. Like all text from a trace, it lasts
 * as long as the trace. */
EARL_API const char *earl_trace_path(const earl_trace *trace);

/** The program that wrote the trace, or "". */
EARL_API const char *earl_trace_producer(const earl_trace *trace);

/** The number of event records. */
EARL_API uint64_t earl_trace_event_count(const earl_trace *trace);

/** The number of locations. They are numbered from 0, by process and then by thread. */
EARL_API uint32_t earl_trace_location_count(const earl_trace *trace);

/** The number of processes. They are numbered from 0, MPI's by their world rank. */
EARL_API uint32_t earl_trace_process_count(const earl_trace *trace);

/** The number of call paths. They are numbered from 0, each before its callees. */
EARL_API uint32_t earl_trace_callpath_count(const earl_trace *trace);

/** The number of threads that work on the trace. */
EARL_API unsigned earl_trace_thread_count(const earl_trace *trace);

/** Clock ticks per second; always positive. */
EARL_API double earl_trace_resolution(const earl_trace *trace);

/** The timestamp of the first event, from which times in seconds count; 0 without events. */
EARL_API int64_t earl_trace_first_ticks(const earl_trace *trace);

/** The timestamp of the last event; 0 without events. */
EARL_API int64_t earl_trace_last_ticks(const earl_trace *trace);

#endif
