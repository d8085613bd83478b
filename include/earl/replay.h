/* Replaying a trace's dependencies with other times: to predict a change, to repair clocks, and to
 * measure efficiency. A replay can yield a view: a trace with the same events at other times, which
 * is analysed and closed like any other, and may outlive the trace that it came from. */
#ifndef EARL_REPLAY_H
#define EARL_REPLAY_H

#include <earl/filter.h>
#include <earl/result.h>

/** Changes to a recorded run. Threads: one at a time. */
typedef struct earl_whatif earl_whatif;

/** Starts with no change. It keeps the trace readable.
 *  Ownership: release `*ret` with earl_whatif_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_whatif_create(const earl_trace *trace, earl_whatif **ret);

/** Releases it; its views are unaffected. Accepts NULL. */
EARL_API void earl_whatif_destroy(earl_whatif *whatif);

/** Makes it keep to the waits and dependencies that users' patterns reported in `result`, which
 * must outlive it. Errors: EARL_ERR_ARGUMENT if that is another trace's. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_follow(earl_whatif *whatif,
                                                       const earl_result *result);

/** Says whether the changes that follow take in the callees of their call paths, as at first. */
EARL_API void earl_whatif_set_callees(earl_whatif *whatif, bool callees);

/** Multiplies the time of some work by `factor`: that in the call paths that pass `callpaths`, and
 *  in their callees, on the locations that pass `locations`. Either may be NULL for all. Time in
 *  MPI and in the synchronisation of threads is no work, unless that very call path passes.
 *  Nor are a device's kernels, unless `callpaths` passes them.
 *  Errors: EARL_ERR_ARGUMENT if a filter passes nothing, or `factor` is not from 0 to 1e6. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_scale(earl_whatif *whatif,
                                                      const earl_filter *callpaths,
                                                      const earl_filter *locations, double factor);

/** Spreads such work evenly: each of the locations that do it gets their mean over the run. Time in
 *  MPI and in the synchronisation of threads is always left out.
 *  Errors: EARL_ERR_ARGUMENT if a filter passes nothing. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_balance(earl_whatif *whatif,
                                                        const earl_filter *callpaths,
                                                        const earl_filter *locations);

/** The same within each iteration, for an imbalance that moves. An iteration begins at each visit
 * of the work, or else of the nearest caller or collective that all who do it visit equally often.
 *  Errors: EARL_ERR_ARGUMENT also if there is none. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_balance_iterations(earl_whatif *whatif,
                                                                   const earl_filter *callpaths,
                                                                   const earl_filter *locations);

/** Multiplies the time that teams take to fork and to join, on the locations that pass `locations`.
 *  Errors: EARL_ERR_ARGUMENT if none of them is in a team, or `factor` is not from 0 to 1e6. */
EARL_API EARL_NODISCARD earl_error *
earl_whatif_scale_teams(earl_whatif *whatif, const earl_filter *locations, double factor);

/** Makes MPI's communication take no time, so that its calls only wait. */
EARL_API void earl_whatif_set_instant_network(earl_whatif *whatif, bool instant);

/** Replays the run. `*runtime` is the seconds from its first event to its last; with no change,
 *  exactly those recorded. `view` may be NULL, which is quicker and needs less memory.
 *  Ownership: release `*view` with earl_trace_close().
 *  Errors: EARL_ERR_LIMIT if the times outgrow 62 bits. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_run(const earl_whatif *whatif, double *runtime,
                                                    earl_trace **view);

/** Replays several, up to eight of one trace in one pass. Each array gets a figure for each, and
 * may be NULL: the seconds of the whole run, and those of the main phase. */
EARL_API EARL_NODISCARD earl_error *earl_whatif_run_all(const earl_whatif *const *whatifs,
                                                        size_t count, double *runtimes,
                                                        double *main_runtimes);

/** Makes a view in which no receive precedes its send and no barrier ends before all have arrived.
 *  Each process's offset and drift are taken out, and the rest is repaired locally.
 *  Events only move forward, and keep their order on each location. Events that depend on each
 *  other in a circle cannot be repaired, and remain among the view's defects.
 *  Ownership: release `*ret` with earl_trace_close(). */
EARL_API EARL_NODISCARD earl_error *earl_trace_fix_clocks(const earl_trace *trace,
                                                          earl_trace **ret);

/** Says how a view differs from the trace that it came from: the number of events that moved, and
 *  their largest and mean shift in seconds. All are 0 for a trace that is no view. */
EARL_API EARL_NODISCARD earl_error *earl_trace_shifts(const earl_trace *view, uint64_t *moved,
                                                      double *largest, double *mean);

/* The inputs of the POP efficiencies. Windows are in seconds since the first event. */

/** Gets the window from the first end of MPI_Init to the last start of MPI_Finalize. Where one is
 *  missing, the trace's own end stands in. */
EARL_API void earl_trace_main_window(const earl_trace *trace, double *from, double *to);

/** Fills two arrays, which have room for every location, with seconds in the window: `useful` with
 *  those of work, and `outside_mpi` with those in no MPI call. A location that is no thread with
 *  regions gets NaN in both, and any but a process's first thread gets NaN in `outside_mpi`.
 *  Errors: EARL_ERR_ARGUMENT unless `from` <= `to`. */
EARL_API EARL_NODISCARD earl_error *earl_trace_useful_time(const earl_trace *trace, double from,
                                                           double to, double *useful,
                                                           double *outside_mpi);

/** Gets the seconds that the window would last if MPI took no time but to wait.
 *  Errors: EARL_ERR_ARGUMENT unless `from` <= `to`. */
EARL_API EARL_NODISCARD earl_error *earl_trace_ideal_runtime(const earl_trace *trace, double from,
                                                             double to, double *ret);

#endif
