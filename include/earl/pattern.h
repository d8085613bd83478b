/* Declaring patterns. Each yields one metric, in one of these ways:
 *  - a detector is shown the objects of a stream, and reports amounts or waits;
 *  - a tally adds a field of each such object, or 1, with no callback;
 *  - terms add up other metrics, perhaps at some call paths only;
 *  - a formula turns other metrics' values into its own, one call path at a time;
 *  - with none of these, it is the sum of its children.
 *
 * Names of metrics, streams and fields are checked when the analysis runs. */
#ifndef EARL_PATTERN_H
#define EARL_PATTERN_H

#include <earl/analysis.h>
#include <earl/select.h>

/** A declaration, which its analysis owns. */
typedef struct earl_pattern earl_pattern;

/** Adds a pattern. "execution" and "visits", which earl computes itself, may be declared once to
 *  describe them and place them in the tree.
 *  Errors: EARL_ERR_PATTERN if the name is taken, or is not made of letters, digits and "_". */
EARL_API EARL_NODISCARD earl_error *earl_analysis_add(earl_analysis *analysis, const char *name,
                                                      earl_pattern **ret);

typedef enum {
  EARL_PATTERN_TITLE,
  EARL_PATTERN_UNIT, /**< "seconds" by default. */
  EARL_PATTERN_DESCRIPTION,
  EARL_PATTERN_ADVICE,
  EARL_PATTERN_SOURCE, /**< Where it is declared, for messages. */
  EARL_PATTERN_PARENT, /**< The metric that includes this one. */
  /** A stream ("message", "visit", "collective", a kind of event, ...), or another pattern, whose
   *  instances are then delivered as objects of the type "wait". For terms and formulas, a
   *  stream without which they are 0. */
  EARL_PATTERN_ON,
  EARL_PATTERN_UNLESS,       /**< Drops the reports in calls that hold this pattern's instance. */
  EARL_PATTERN_TALLY_AT,     /**< Makes it a tally: the field for the event to charge, or "". */
  EARL_PATTERN_TALLY_VALUE,  /**< The field to add; without it, 1. */
  EARL_PATTERN_CAUSE_KIND,   /**< Its costs go to delay_KIND; "" for none. By default its name. */
  EARL_PATTERN_CAUSE_FAMILY, /**< A delay is sought since the last sync point of this family. */
  EARL_PATTERN_CAUSE_GROUP,  /**< The metric that sums its kind's costs, such as "delay_p2p". */
  EARL_PATTERN_CAUSE_SUFFIX, /**< Has its waits classed as direct or propagating, by this name. */
  /** A built-in formula over its one term. "above_mean" and "below_mean" give each location's
   *  distance from the mean, on that side; on a serial call path they compare only the processes'
   *  first threads. "to_workers" gives the value of a process's first thread to its other ones. */
  EARL_PATTERN_OPERATOR
} earl_pattern_text;

/** Sets a text, which is copied. Errors: EARL_ERR_ARGUMENT for an unknown `key`. */
EARL_API EARL_NODISCARD earl_error *earl_pattern_set(earl_pattern *pattern, earl_pattern_text key,
                                                     const char *text);

typedef enum {
  EARL_PATTERN_KEEP_FIRST = 1,   /**< Keeps a call's largest report, the first among equals. */
  EARL_PATTERN_KEEP_LAST = 2,    /**< The same, but the last among equals. */
  EARL_PATTERN_BY_LOCATION = 4,  /**< One worker sees all of a location's objects, in order. */
  EARL_PATTERN_ONE_WORKER = 8,   /**< The calling thread sees all objects, location by location. */
  EARL_PATTERN_IN_ORDER = 16,    /**< The calling thread sees all objects, in time order. */
  EARL_PATTERN_NO_CAUSE = 32,    /**< Root causes do not follow its waits. */
  EARL_PATTERN_SCALASCA = 64,    /**< EARL_CAUSES_SCALASCA follows them too. */
  EARL_PATTERN_CAPPED = 128,     /**< A delay costs at most its own length. */
  EARL_PATTERN_ALWAYS_HOP = 256, /**< The critical path always goes on at a group's cause. */
  EARL_PATTERN_HIDDEN = 512      /**< It only serves other patterns, and is not reported. */
} earl_pattern_flag;

/** Sets the flags to a union of earl_pattern_flag. */
EARL_API void earl_pattern_set_flags(earl_pattern *pattern, unsigned flags);

/** Shows the pattern only the objects that pass `filter`, which is copied. Further filters narrow
 *  it. For terms and formulas the objects are call paths. */
EARL_API EARL_NODISCARD earl_error *earl_pattern_add_filter(earl_pattern *pattern,
                                                            const earl_filter *filter);

/** Asks for a field of each object, for earl_batch_cells(); "" is the object itself. Fields are
 *  numbered from 0. */
EARL_API EARL_NODISCARD earl_error *earl_pattern_add_field(earl_pattern *pattern, const char *path);

/** Lets the pattern's filters and fields, and later calls of this, name a computed field. */
EARL_API EARL_NODISCARD earl_error *
earl_pattern_add_computed(earl_pattern *pattern, const char *name, const char *expression);

/** Lets them name the fields that were added to a selection, such as the parts of a compound event.
 *  The pattern then keeps the selection, and runs only on its trace. */
EARL_API void earl_pattern_borrow_fields(earl_pattern *pattern, const earl_selection *selection);

/** Some objects, anchored on one location, and where to report on them. It is valid during the
 *  detector's call. */
typedef struct earl_batch earl_batch;

/** Threads: it runs on several at once, each with its own earl_batch_worker(). */
typedef earl_error *(*earl_detect_fn)(void *data, earl_batch *batch);

/** Makes the pattern a detector. */
EARL_API void earl_pattern_set_detector(earl_pattern *pattern, earl_detect_fn detect, void *data);

/** Makes the pattern report a wait for each of its objects, with no callback. The arguments are
 *  fields, or expressions, for those of earl_report_wait(): `at` and `cause` yield events or
 * visits, and the others ticks or times. The last three may be NULL. Where `from` or `to` is
 * missing there is no wait. Errors: EARL_ERR_ARGUMENT if it lacks one of the first three. */
EARL_API EARL_NODISCARD earl_error *earl_pattern_set_wait(earl_pattern *pattern, const char *at,
                                                          const char *from, const char *to,
                                                          const char *cause, const char *resume,
                                                          const char *cause_resume);

/** Calls `finish`, with the detector's data and a batch without objects, when a pattern's state
 * ends: after a location's last batch with EARL_PATTERN_BY_LOCATION, and after the last of the run
 * with EARL_PATTERN_IN_ORDER. It is not called where there was no batch. */
EARL_API void earl_pattern_set_finisher(earl_pattern *pattern, earl_detect_fn finish);

/** Adds `factor` times another metric; or, with a formula, makes it the next input. */
EARL_API EARL_NODISCARD earl_error *earl_pattern_add_term(earl_pattern *pattern, const char *metric,
                                                          double factor);

/** Says whether a call path belongs to a class. Threads: the calling thread. */
typedef earl_error *(*earl_classify_fn)(void *data, earl_scope scope, uint32_t callpath, bool *ret);

/** Limits the terms or the formula to the call paths that `classify` accepts. */
EARL_API void earl_pattern_set_class(earl_pattern *pattern, earl_classify_fn classify, void *data);

/** Computes `values`, which start as 0, by location from `inputs`, by term and then location. Times
 *  are in ticks. It is called where some input is not 0. Threads: the calling thread. */
typedef earl_error *(*earl_formula_fn)(void *data, earl_scope scope, uint32_t callpath,
                                       const double *const *inputs, double *values);

/** Makes the pattern a formula over its terms. */
EARL_API void earl_pattern_set_formula(earl_pattern *pattern, earl_formula_fn formula, void *data);

/** Where the batch's objects live. */
EARL_API earl_scope earl_batch_scope(const earl_batch *batch);

/** Their type. */
EARL_API const earl_type *earl_batch_type(const earl_batch *batch);

/** Their number, which is at least 1 for a detector. */
EARL_API size_t earl_batch_count(const earl_batch *batch);

/** Their ids. */
EARL_API const earl_id *earl_batch_ids(const earl_batch *batch);

/** Whether a pattern that keeps state should start afresh: for the first batch of a location with
 *  EARL_PATTERN_BY_LOCATION, and for the first of the run with EARL_PATTERN_IN_ORDER. */
EARL_API bool earl_batch_is_first(const earl_batch *batch);

/** The number of the worker, below earl_trace_thread_count(). The calling thread is 0. */
EARL_API unsigned earl_batch_worker(const earl_batch *batch);

/** The prepared field at `index`; NULL for the object itself, and past the last. */
EARL_API const earl_field *earl_batch_field(const earl_batch *batch, size_t index);

/** That field's cell for each object; NULL for a list, which earl_field_read_list() reads. */
EARL_API const int64_t *earl_batch_cells(const earl_batch *batch, size_t index);

/* Reports. Each returns EARL_ERR_ARGUMENT for an id that is no event of the trace. An `event` of
 * EARL_NIL, or one outside every call path, is charged nothing. */

/** Charges `value`, in the pattern's unit, to the event's call path and location.
 *  Errors: EARL_ERR_ARGUMENT if it is not finite. */
EARL_API EARL_NODISCARD earl_error *earl_report_add(earl_batch *batch, earl_id event, double value);

/** Charges the time between two timestamps, if `from` < `to`. Unlike an amount in seconds it is
 *  exact, and a window cuts it. Errors: EARL_ERR_ARGUMENT unless the unit is seconds. */
EARL_API EARL_NODISCARD earl_error *earl_report_span(earl_batch *batch, earl_id event, int64_t from,
                                                     int64_t to);

/** Records that the location of `event` waited between two timestamps for `cause`, which may be
 *  EARL_NIL, and charges that time. It does nothing unless `from` < `to`. `resume` and
 *  `cause_resume` say when the two sides go on; EARL_NIL means at the end of their calls.
 *  Errors: EARL_ERR_ARGUMENT unless the unit is seconds. */
EARL_API EARL_NODISCARD earl_error *earl_report_wait(earl_batch *batch, earl_id event, int64_t from,
                                                     int64_t to, earl_id cause, int64_t resume,
                                                     int64_t cause_resume);

/** Like earl_report_wait(), for those stretches between the timestamps in which the visit that
 * holds `event` runs no callee. */
EARL_API EARL_NODISCARD earl_error *
earl_report_wait_inside(earl_batch *batch, earl_id event, int64_t from, int64_t to, earl_id cause);

/** Like earl_report_wait(), for time that is spent `levels` callers above the event's call, as are
 * the pauses between polls. Errors: EARL_ERR_ARGUMENT for more than 255 levels. */
EARL_API EARL_NODISCARD earl_error *earl_report_wait_above(earl_batch *batch, earl_id event,
                                                           unsigned levels, int64_t from,
                                                           int64_t to, earl_id cause);

/** Declares that `event` cannot happen before `cause`, although it did not wait. It charges
 * nothing, but predictions keep to it. */
EARL_API EARL_NODISCARD earl_error *earl_report_dependency(earl_batch *batch, earl_id event,
                                                           earl_id cause);

/** Like earl_report_wait(), for one participant of a group operation, which counts even if it did
 * not wait. Report every participant with the same `cause`, which is the `event` of one of them. */
EARL_API EARL_NODISCARD earl_error *earl_report_group(earl_batch *batch, earl_id event,
                                                      int64_t from, int64_t to, earl_id cause,
                                                      int64_t resume);

#endif
