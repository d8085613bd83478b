/* Comparing runs with each other, and with limits. */
#ifndef EARL_COMPARE_H
#define EARL_COMPARE_H

#include <earl/report.h>

/** What the JSON report keeps of a result: each metric by call path, and the figures. It needs no
 *  trace, and never changes. */
typedef struct earl_summary earl_summary;

/** Summarises a result. Ownership, here and below: release `*ret` with earl_summary_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_summary_create(const earl_result *result,
                                                        earl_summary **ret);

/** Whether `path` is meant as a saved result, and not as a trace: by its name or its first byte. */
EARL_API bool earl_summary_is_saved(const char *path);

/** Reads a result that was saved as JSON by this or any earlier release.
 *  Errors: EARL_ERR_IO; EARL_ERR_FORMAT if it is damaged, newer or something else. */
EARL_API EARL_NODISCARD earl_error *earl_summary_read(const char *path, earl_summary **ret);

/** The same from `size` bytes in memory. */
EARL_API EARL_NODISCARD earl_error *earl_summary_parse(const char *json, size_t size,
                                                       earl_summary **ret);

/** Releases a summary. Accepts NULL. */
EARL_API void earl_summary_destroy(earl_summary *summary);

/** What changed between two runs. Call paths are paired by name. If the runs differ in their
 * numbers of both processes and locations, metrics are compared as means per location, and else as
 * sums. */
typedef struct earl_diff earl_diff;

/** One difference. Later releases may add members at the end. */
typedef struct {
  const char *name, *title, *unit; /**< Of a metric or a figure. */
  bool is_figure;
  uint32_t callpath; /**< For earl_diff_callpath(), or EARL_EVERY for the whole run. */
  double before, after;
} earl_change;

/** Compares two summaries, which must outlast `*ret`. Release it with earl_diff_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_diff_create(const earl_summary *before,
                                                     const earl_summary *after, earl_diff **ret);

/** Releases a diff. Accepts NULL. */
EARL_API void earl_diff_destroy(earl_diff *diff);

/** Whether metrics are compared as means per location. */
EARL_API bool earl_diff_is_per_location(const earl_diff *diff);

/** The change at `index`, from 0, or NULL past the last. Figures come first; then times, the
 *  largest change first; then other units, by their relative change. */
EARL_API const earl_change *earl_diff_change(const earl_diff *diff, size_t index);

/** Stores the names along a change's call path, joined by "/", in the manner of snprintf. */
EARL_API size_t earl_diff_callpath(const earl_diff *diff, uint32_t callpath, char *buffer,
                                   size_t size);

/** Writes what changed most as text, or every change as CSV or JSON. */
EARL_API EARL_NODISCARD earl_error *earl_diff_write(const earl_diff *diff, earl_format format,
                                                    earl_style style, FILE *stream);

/** How one program fares at several sizes, against the run with the fewest threads. */
typedef struct earl_scaling earl_scaling;

/** One line of a scaling study's tables. Later releases may add members at the end. */
typedef struct {
  const char *name, *title, *unit; /**< Of a figure or a region. */
  const double *values;            /**< For each run, by rising threads; NaN where unknown. */
  double lost; /**< A region's seconds in the largest run, beyond perfect scaling; else NaN. */
} earl_scaling_row;

/** Compares `count` summaries in any order, which must outlast `*ret`. The work is taken to be the
 *  same in all; or, if `is_weak`, to grow with the threads. Release it with earl_scaling_destroy().
 *  Errors: EARL_ERR_ARGUMENT if `count` is 0. */
EARL_API EARL_NODISCARD earl_error *earl_scaling_create(const earl_summary *const *runs,
                                                        size_t count, bool is_weak,
                                                        earl_scaling **ret);

/** Releases a study. Accepts NULL. */
EARL_API void earl_scaling_destroy(earl_scaling *scaling);

/** The figure at `index`, from 0, such as "speedup"; NULL past the last. */
EARL_API const earl_scaling_row *earl_scaling_figure(const earl_scaling *scaling, size_t index);

/** The region at `index`, the one that loses most first; NULL past the last. Its values are its own
 *  seconds on the slowest location, without waiting. */
EARL_API const earl_scaling_row *earl_scaling_region(const earl_scaling *scaling, size_t index);

/** The sentence at `index` on a run that lacks figures or is unlike the rest; NULL past the last.
 */
EARL_API const char *earl_scaling_note(const earl_scaling *scaling, size_t index);

/** Writes a study as text, CSV, JSON or HTML. */
EARL_API EARL_NODISCARD earl_error *
earl_scaling_write(const earl_scaling *scaling, earl_format format, earl_style style, FILE *stream);

/** Limits on metrics and figures. */
typedef struct earl_check earl_check;

/** Makes a check without limits. Ownership: release `*ret` with earl_check_destroy(). */
EARL_API EARL_NODISCARD earl_error *earl_check_create(earl_check **ret);

/** Releases a check. Accepts NULL. */
EARL_API void earl_check_destroy(earl_check *check);

/** Sets whether a limit on something that the run or the baseline could not measure is broken. By
 *  default it is only marked. */
EARL_API void earl_check_set_strict(earl_check *check, bool is_strict);

typedef enum { EARL_LIMIT_MAX, EARL_LIMIT_MIN } earl_limit_kind;

/** Adds a limit, written NAME=LIMIT. LIMIT is a time ("0.5s", "20ms"), a plain number, or a
 *  percentage: of all time for a metric, of 1 for an efficiency. With a sign ("+10%", "-0.1s") it
 *  is a change from the baseline. Errors: EARL_ERR_ARGUMENT if it is not written so. */
EARL_API EARL_NODISCARD earl_error *earl_check_add(earl_check *check, earl_limit_kind kind,
                                                   const char *text);

/** Holds `summary` against the limits, writes a verdict on each as text, CSV or JSON, and counts
 * those that are broken. `baseline` may be NULL. Errors: EARL_ERR_ARGUMENT, before anything is
 * written, for an unknown name, a unit that does not fit it, or a change without a baseline. */
EARL_API EARL_NODISCARD earl_error *earl_check_run(const earl_check *check,
                                                   const earl_summary *summary,
                                                   const earl_summary *baseline, earl_format format,
                                                   earl_style style, FILE *stream, size_t *broken);

#endif
