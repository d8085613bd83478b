/* Why a run waited: the origins of its delay costs, the chain behind one wait, and the critical
 * path. A result has them unless it was analysed with EARL_CAUSES_NONE. Its metrics "delay" and
 * "critical_path", and their like, hold the same figures by call path and location. */
#ifndef EARL_CAUSE_H
#define EARL_CAUSE_H

#include <earl/filter.h>
#include <earl/result.h>
#include <earl/select.h>

/** Whether root causes were sought for this result. */
EARL_API bool earl_result_has_causes(const earl_result *result);

/** The part of a run in which a call path spends most of its time. Without MPI, all is MAIN. */
typedef enum {
  EARL_PHASE_MAIN,
  EARL_PHASE_STARTUP, /**< Up to the end of MPI_Init. */
  EARL_PHASE_SHUTDOWN /**< From the start of MPI_Finalize. */
} earl_phase;

/** A call path whose delays made others wait. Its result owns it. */
typedef struct earl_origin earl_origin;

/** The origin at `index`, from 0, among those of a phase by falling cost; NULL past the last. */
EARL_API const earl_origin *earl_result_origin(const earl_result *result, earl_phase phase,
                                               size_t index);

/** The call path. Its callees are origins of their own. */
EARL_API uint32_t earl_origin_callpath(const earl_origin *origin);

/** The location on which it costs the most. */
EARL_API uint32_t earl_origin_location(const earl_origin *origin);

/** The number of locations on which it costs anything. */
EARL_API uint32_t earl_origin_location_count(const earl_origin *origin);

/** The metric of the kind of waiting that it causes most, such as "delay_latesender_aggregate". */
EARL_API const earl_metric *earl_origin_metric(const earl_origin *origin);

typedef enum {
  EARL_ORIGIN_COST,          /**< The waiting that it causes on all locations together. */
  EARL_ORIGIN_DIRECT,        /**< The part that waited for it. */
  EARL_ORIGIN_PROPAGATED,    /**< The rest, which waited for those who waited. */
  EARL_ORIGIN_LOCATION_COST, /**< The part of the cost that earl_origin_location() causes. */
  /** How much sooner the run would end if the call path's own work were spread evenly over the
   *  locations that do it. NaN until a fix (<earl/fix.h>) or earl_result_predict() has covered
   *  the origin, and, as it cannot be moved, for time in MPI or in a synchronisation. */
  EARL_ORIGIN_GAIN_BALANCED,
  EARL_ORIGIN_GAIN_HALVED /**< The same if it took half the time; known for MPI too. */
} earl_origin_figure;

/** A figure of the origin. */
EARL_API double earl_origin_seconds(const earl_origin *origin, earl_origin_figure figure);

/** Predicts the gains of the first `count` origins of EARL_PHASE_MAIN, with one replay of the
 *  trace for every four (<earl/replay.h>). Threads: not while others read the result's origins.
 *  Errors: EARL_ERR_ARGUMENT if the result has no causes. */
EARL_API EARL_NODISCARD earl_error *earl_result_predict(earl_result *result, size_t count);

/** The chain from a wait back to its origin. */
typedef struct earl_explanation earl_explanation;

/** One wait of such a chain, with what both sides did since they last met. */
typedef struct earl_hop earl_hop;

/** Explains an object of the type "wait". The chain goes on to the longest wait of the cause for
 *  as long as the cause was late more through waiting than through work of its own, and the
 *  next wait carries at least a hundredth of the first.
 *  Ownership: release `*ret` with earl_explanation_destroy().
 *  Errors: EARL_ERR_ARGUMENT if the result has no causes, or `wait` is not one of its waits. */
EARL_API EARL_NODISCARD earl_error *earl_result_explain(const earl_result *result, earl_id wait,
                                                        earl_explanation **ret);

/** Releases an explanation and its hops. Accepts NULL. */
EARL_API void earl_explanation_destroy(earl_explanation *explanation);

/** The hop at `index`, or NULL past the last. Hop 0 always exists, and is the explained wait. The
 *  EARL_HOP_DELAYED_CALLPATH of the hop that is charged most, on the location of its cause, is the
 *  origin. Mostly that is the last. */
EARL_API const earl_hop *earl_explanation_hop(const earl_explanation *explanation, size_t index);

typedef enum {
  EARL_HOP_WAIT,             /**< The wait. */
  EARL_HOP_EVENT,            /**< The event at which it waited. */
  EARL_HOP_CAUSE,            /**< The event that it waited for. */
  EARL_HOP_SINCE,            /**< The event at which the waiter's interval starts. */
  EARL_HOP_CAUSE_SINCE,      /**< The event at which the cause's interval starts. */
  EARL_HOP_DELAYED_CALLPATH, /**< The call path in which the cause most exceeds the waiter. */
} earl_hop_object;

/** An object of the hop, or EARL_NIL if there is none. */
EARL_API earl_id earl_hop_id(const earl_hop *hop, earl_hop_object object);

typedef enum {
  EARL_HOP_WAITED,       /**< The length of the wait. */
  EARL_HOP_DELAY,        /**< The cause's excess over the waiter, summed over call paths. */
  EARL_HOP_CAUSE_WAITED, /**< The cause's own waits in its interval. */
  EARL_HOP_CAUSE_WORK,   /**< The cause's time in the delayed call path. */
  EARL_HOP_WAITER_WORK,  /**< The waiter's time in it. */
  EARL_HOP_CARRIED,      /**< The part of the explained wait that this wait accounts for. */
  EARL_HOP_CHARGED       /**< The part of that which the delayed call path accounts for. */
} earl_hop_figure;

/** A figure of the hop. */
EARL_API double earl_hop_seconds(const earl_hop *hop, earl_hop_figure figure);

/** Gets the leg at `index`, from 0 in order of time: a stretch of the critical path on one
 *  location, between two timestamps. False past the last. */
EARL_API bool earl_result_critical_leg(const earl_result *result, size_t index, uint32_t *location,
                                       int64_t *from, int64_t *to);

/** Selects the critical path as objects of the type "segment": the legs, cut wherever the call path
 *  changes. Ownership: release `*ret` with earl_selection_destroy(), before the result.
 *  Errors: EARL_ERR_ARGUMENT if the result has no causes. */
EARL_API EARL_NODISCARD earl_error *earl_result_critical_path(const earl_result *result,
                                                              earl_selection **ret);

/** The steps of a run's main loop. */
typedef struct earl_iterations earl_iterations;

/** Finds the iterations. On each process, one runs from a visit of the marking call path to the
 *  next. That is the outermost repeating call path with the most time, among those that pass
 *  `callpaths`, which may be NULL. Ownership: release `*ret` with earl_iterations_destroy().
 *  Errors: EARL_ERR_ARGUMENT if no such call path repeats, or, without a filter, if its iterations
 *  fill less than a quarter of the time between MPI_Init and MPI_Finalize. */
EARL_API EARL_NODISCARD earl_error *earl_result_iterations(const earl_result *result,
                                                           const earl_filter *callpaths,
                                                           earl_iterations **ret);

/** Releases iterations. Accepts NULL. */
EARL_API void earl_iterations_destroy(earl_iterations *iterations);

/** The call path that marks them. */
EARL_API uint32_t earl_iterations_callpath(const earl_iterations *iterations);

/** Their number, which is at least 2. */
EARL_API size_t earl_iterations_count(const earl_iterations *iterations);

/** Selects the same objects, with a field for the iteration, from 1, in which each begins on its
 *  process; nil outside the loop. Errors: EARL_ERR_ARGUMENT for another trace's objects. */
EARL_API EARL_NODISCARD earl_error *earl_selection_add_iteration(const earl_selection *selection,
                                                                 const char *name,
                                                                 const earl_iterations *iterations,
                                                                 earl_selection **ret);

typedef enum {
  EARL_ITERATION_FROM,     /**< When the first process begins it, since the first event. */
  EARL_ITERATION_TO,       /**< When the last process ends it. */
  EARL_ITERATION_DURATION, /**< The mean time that a process spends in it. */
  EARL_ITERATION_WAITING,  /**< The waits that begin in it, on all locations together. */
  EARL_ITERATION_EXCESS    /**< For an outlier, its duration less the median; otherwise 0. */
} earl_iteration_figure;

/** A figure of the iteration at `index`, from 0; NaN past the last. */
EARL_API double earl_iterations_seconds(const earl_iterations *iterations, size_t index,
                                        earl_iteration_figure figure);

#endif
