/* A picture of a trace at any scale: what dominates each row of locations in each bin of time. */
#ifndef EARL_TIMELINE_H
#define EARL_TIMELINE_H

#include <earl/result.h>

typedef enum {
  EARL_ACTIVITY_NONE,    /**< No region is open, or one that stands for idleness. */
  EARL_ACTIVITY_COMPUTE, /**< The program's own code. */
  EARL_ACTIVITY_MPI,     /**< MPI or another library that communicates between processes. */
  EARL_ACTIVITY_THREADS, /**< Synchronising and managing threads. */
  EARL_ACTIVITY_IO,
  EARL_ACTIVITY_DEVICE /**< An accelerator's kernels, and the calls that drive it. */
} earl_activity;

/** What a call path does, by its `runtime` and `activity`. */
EARL_API earl_activity earl_callpath_activity(const earl_trace *trace, uint32_t callpath);

/** One bin of one row. Shares are parts of the bin's time on all of the row's locations. */
typedef struct {
  uint32_t activity; /**< The earl_activity that takes the most time; NONE only if it takes all. */
  uint32_t callpath; /**< The call path of that activity that takes the most, or EARL_EVERY. */
  float busy;        /**< The share in which any region is open. */
  float waiting;     /**< The share that is spent in waits; 0 without a result. */
} earl_bin;

/** Fills `bins`, row by row, with `rows` times `columns` bins for the time from `from` to `to`, in
 *  seconds since the first event. Of the `count` locations listed, or of all if `locations` is
 *  NULL, row r takes those from r * count / rows up to the next row's. `result` may be NULL.
 *  Errors: EARL_ERR_ARGUMENT for an unknown location, another trace's result, more rows than
 *  locations, or unless `from` < `to` and both are finite. */
EARL_API EARL_NODISCARD earl_error *earl_trace_timeline(const earl_trace *trace,
                                                        const earl_result *result, double from,
                                                        double to, const uint32_t *locations,
                                                        uint32_t count, uint32_t rows,
                                                        uint32_t columns, earl_bin *bins);

#endif
