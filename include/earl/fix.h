/* The changes that would shorten a run most. An analysis that seeks root causes predicts their
 * gains, all in one replay (<earl/replay.h>). */
#ifndef EARL_FIX_H
#define EARL_FIX_H

#include <earl/result.h>

/** Its result owns it. */
typedef struct earl_fix earl_fix;

/** The first three change one call path's own work, without its callees. */
typedef enum {
  EARL_FIX_BALANCE,            /**< Each location that does it gets the mean over the run. */
  EARL_FIX_BALANCE_ITERATIONS, /**< The same within each iteration. */
  EARL_FIX_HALVE,              /**< It takes half the time. */
  EARL_FIX_HALVE_TEAMS,        /**< Forks and joins take half the time. */
  EARL_FIX_INSTANT_NETWORK     /**< Communication takes no time but to wait. */
} earl_fix_kind;

/** The fix at `index`, from 0; NULL past the last. Those that remove a loss come first, by falling
 *  gain, and then those that only speed useful work up. */
EARL_API const earl_fix *earl_result_fix(const earl_result *result, size_t index);

/** What it changes. */
EARL_API earl_fix_kind earl_fix_get_kind(const earl_fix *fix);

/** The kind's name in the JSON result, such as "balance"; NULL for no kind. */
EARL_API const char *earl_fix_kind_name(earl_fix_kind kind);

/** The call path whose work it changes, or EARL_EVERY. */
EARL_API uint32_t earl_fix_callpath(const earl_fix *fix);

/** Whether it changes a call path: its own, or the same place in a task that runs elsewhere. */
EARL_API bool earl_fix_covers(const earl_result *result, const earl_fix *fix, uint32_t callpath);

/** The seconds by which the whole run gets shorter. */
EARL_API double earl_fix_gain(const earl_fix *fix);

/** The same for the main phase. */
EARL_API double earl_fix_main_gain(const earl_fix *fix);

/** The seconds that the window of the result's account would last if MPI took no time but to wait,
 * by the same replay. NaN if the result has no causes. */
EARL_API double earl_result_ideal_runtime(const earl_result *result);

#endif
