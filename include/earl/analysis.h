/* Running patterns over a trace. <earl/pattern.h> declares them in C, and <earl/lua.h> adds those
 * written in Lua, among them the standard library. */
#ifndef EARL_ANALYSIS_H
#define EARL_ANALYSIS_H

#include <earl/result.h>

/** A set of patterns, and how to run them. It belongs to no trace. Threads: one at a time. */
typedef struct earl_analysis earl_analysis;

/** Makes an analysis without patterns. Ownership: release it with earl_analysis_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_analysis_create(earl_analysis **ret);

/** Releases an analysis; its results are unaffected. Accepts NULL. */
EARL_API void earl_analysis_destroy(earl_analysis *analysis);

/** Reports only the metrics that are selected in this way, with their children. What they need runs
 *  too, unreported. An unknown name is an error of the run. */
EARL_API EARL_NODISCARD earl_error *earl_analysis_add_only(earl_analysis *analysis,
                                                           const char *name);

/** Counts only what happens from `from` to `to`, in seconds since the first event. Visits and waits
 *  that cross an end are cut. Either may be infinite.
 *  Errors: EARL_ERR_ARGUMENT unless `from` <= `to`. */
EARL_API EARL_NODISCARD earl_error *earl_analysis_set_window(earl_analysis *analysis, double from,
                                                             double to);

/** Counts only the main phase, as earl_trace_main_window() gives it; with a window, only what the
 *  two share. If they share nothing, that is an error of the run. */
EARL_API void earl_analysis_set_main_phase(earl_analysis *analysis, bool only);

/** Counts only what happens in regions whose name matches the PCRE2 pattern, and in their callees.
 *  A bad pattern, or one that matches no call path, is an error of the run. */
EARL_API EARL_NODISCARD earl_error *earl_analysis_set_within(earl_analysis *analysis,
                                                             const char *pattern);

typedef enum {
  EARL_CAUSES_ALL,      /**< Follow every wait that has a cause. The default. */
  EARL_CAUSES_SCALASCA, /**< Follow only the waits that Scalasca follows. */
  EARL_CAUSES_NONE      /**< Skip the critical path and the delay costs. */
} earl_causes;

/** Chooses how root causes are sought. */
EARL_API void earl_analysis_set_causes(earl_analysis *analysis, earl_causes causes);

/** Adds the patterns that depend on the trace, such as one for each of its counters. They last for
 *  this run. */
typedef earl_error *(*earl_prepare_fn)(void *data, earl_analysis *analysis,
                                       const earl_trace *trace);

/** Draws conclusions from a result whose metrics are complete. If the run has failed, `result` is
 *  NULL, and the function only tidies up. */
typedef earl_error *(*earl_conclude_fn)(void *data, earl_result *result);

/** Has every run start with `prepare` and end with `conclude`, on the calling thread and in the
 *  order added; and has earl_analysis_destroy() call `release`. Each may be NULL. If this fails,
 *  none is called. */
EARL_API EARL_NODISCARD earl_error *earl_analysis_add_hook(earl_analysis *analysis,
                                                           earl_prepare_fn prepare,
                                                           earl_conclude_fn conclude,
                                                           void (*release)(void *data), void *data);

/** Runs the patterns. The result always has the metrics "execution" and "visits" unless others are
 *  selected, and is the same for any number of threads.
 *  Ownership: release `*ret` with earl_result_destroy().
 *  Errors: EARL_ERR_PATTERN for a faulty declaration, EARL_ERR_ARGUMENT for a faulty selection, and
 *  whatever a callback returns, with the pattern's name. */
EARL_API EARL_NODISCARD earl_error *earl_analysis_run(earl_analysis *analysis,
                                                      const earl_trace *trace, earl_result **ret);

#endif
