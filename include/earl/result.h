/* What an analysis found: a tree of metrics, each with a value per call path and location. A value
 * leaves out the path's callees and includes the metric's children. */
#ifndef EARL_RESULT_H
#define EARL_RESULT_H

#include <earl/object.h>

/** One metric of a result, which owns it. Any number of threads may read both. */
typedef struct earl_metric earl_metric;

/** Releases a result. Accepts NULL. */
EARL_API void earl_result_destroy(earl_result *result);

/** The trace that was analysed, which stays readable as long as the result. */
EARL_API const earl_trace *earl_result_trace(const earl_result *result);

/** The seconds of which shares are taken: all that the locations spent, idle threads too. */
EARL_API double earl_result_total_time(const earl_result *result);

/** The window that was analysed, in seconds since the first event. */
EARL_API void earl_result_window(const earl_result *result, double *from, double *to);

/** The metric at `index`, from 0, or NULL past the last. A metric comes before its children. */
EARL_API const earl_metric *earl_result_metric(const earl_result *result, size_t index);

/** The metric called `name`, or NULL. */
EARL_API const earl_metric *earl_result_find_metric(const earl_result *result, const char *name);

/** The metric's identifier, such as "mpi_latesender". */
EARL_API const char *earl_metric_name(const earl_metric *metric);

/** Its name for people, such as "Late Sender". */
EARL_API const char *earl_metric_title(const earl_metric *metric);

/** "seconds", "count", "bytes", or a unit of the pattern's own. */
EARL_API const char *earl_metric_unit(const earl_metric *metric);

/** What it measures, or "". */
EARL_API const char *earl_metric_description(const earl_metric *metric);

/** What to try if it is large, or "". */
EARL_API const char *earl_metric_advice(const earl_metric *metric);

/** The metric that includes this one, or NULL. */
EARL_API const earl_metric *earl_metric_parent(const earl_metric *metric);

/** Whether the metric's pattern reported waits. */
EARL_API bool earl_metric_has_waits(const earl_metric *metric);

/** The value, in the metric's unit, at a call path and a location. Either may be EARL_EVERY, which
 *  sums over all. One that does not exist has the value 0. */
EARL_API double earl_metric_value(const earl_metric *metric, uint32_t callpath, uint32_t location);

/** Fills `values`, which has room for every location, with the values at a call path, or with their
 *  sums for EARL_EVERY. */
EARL_API void earl_metric_by_location(const earl_metric *metric, uint32_t callpath, double *values);

/** Fills `values`, which has room for every call path, with the values at a location, or with their
 *  sums for EARL_EVERY. */
EARL_API void earl_metric_by_callpath(const earl_metric *metric, uint32_t location, double *values);

/** A metric's value at a call path, or at EARL_EVERY, in the window of the result's account, which
 * is the main phase unless the analysis was narrowed. Of a call path that is visited outside it
 * too, the share of its time counts. */
EARL_API double earl_metric_main_value(const earl_metric *metric, uint32_t callpath);

/** Whether a metric, a figure or a line of the account may be too low or too high, because calls
 * that it depends on lack their records. earl_trace_unseen() names those. */
EARL_API bool earl_result_is_unmeasured(const earl_result *result, const char *name);

#endif
