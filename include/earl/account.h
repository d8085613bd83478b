/* The account of a window of time. Every second of every thread is in exactly one line, and so is
 * every second of every device. Time with recording off is in none. */
#ifndef EARL_ACCOUNT_H
#define EARL_ACCOUNT_H

#include <earl/result.h>

/** Threads: any number may read one. */
typedef struct earl_account earl_account;

typedef enum { EARL_SIDE_HOST, EARL_SIDE_DEVICE } earl_side;

typedef enum {
  EARL_LINE_USEFUL,        /**< The program's own code; on a device, its kernels. */
  EARL_LINE_WAITING,       /**< The waits that patterns find, each second once. */
  EARL_LINE_COMMUNICATION, /**< MPI and SHMEM; on a device, copies and communication kernels. */
  EARL_LINE_RUNTIME,       /**< Forks, joins, launches and other calls into a parallel runtime. */
  EARL_LINE_IO,            /**< File calls, those of MPI included. */
  EARL_LINE_IDLE,
  EARL_LINE_MEASUREMENT, /**< Buffer flushes. */
  EARL_LINE_TOTAL        /**< The sum of all those above. */
} earl_account_line;

/** The name of a line, as in the JSON result; NULL past EARL_LINE_TOTAL. */
EARL_API const char *earl_line_name(earl_account_line line);

/** The account of the efficiencies' window: the result's own window if it was narrowed, and else
 * the main phase. The result owns it. */
EARL_API const earl_account *earl_result_account(const earl_result *result);

/** The account of the time within the regions of earl_analysis_set_within(), for the threads and
 *  devices that have any; NULL if there are no such regions. The result owns it. */
EARL_API const earl_account *earl_result_within_account(const earl_result *result);

/** Makes the account of another window, in seconds since the first event, with the result's waits.
 *  Ownership: release `*ret` with earl_account_destroy(). It keeps the trace readable.
 *  Errors: EARL_ERR_ARGUMENT unless `from` <= `to`. */
EARL_API EARL_NODISCARD earl_error *earl_account_create(const earl_result *result, double from,
                                                        double to, earl_account **ret);

/** Accepts NULL. */
EARL_API void earl_account_destroy(earl_account *account);

/** Gets its window, in seconds since the first event. */
EARL_API void earl_account_window(const earl_account *account, double *from, double *to);

/** The number of threads, or of devices. A device is the streams of one location group. */
EARL_API uint32_t earl_account_count(const earl_account *account, earl_side side);

/** The seconds in a line, of the thread or device at `index`, or of all with EARL_EVERY. It is NaN
 *  for one that does not exist. `waiting` is NaN if the analysis left out patterns that find waits;
 *  those not found are then in the other lines. */
EARL_API double earl_account_seconds(const earl_account *account, earl_side side, uint32_t index,
                                     earl_account_line line);

/** The seconds that the thread at `index`, or all with EARL_EVERY, spent in a runtime such as
 * "mpi", whatever their lines. NaN for a thread or runtime that does not exist. */
EARL_API double earl_account_runtime_seconds(const earl_account *account, uint32_t index,
                                             const char *runtime);

/** The location of the thread at `index`, or the first stream of that device; or EARL_EVERY. */
EARL_API uint32_t earl_account_location(const earl_account *account, earl_side side,
                                        uint32_t index);

/** The seconds of all threads in a line that lie in one call path, without its callees; with
 *  EARL_EVERY, those outside all call paths. For a call path on a device, the same of all streams.
 */
EARL_API double earl_account_callpath_seconds(const earl_account *account, uint32_t callpath,
                                              earl_account_line line);

#endif
