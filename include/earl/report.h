/* Reports on traces and results, and exports of events. Every function here that takes a stream
 * flushes it, and returns EARL_ERR_IO if a write failed. <earl/output.h> writes files safely. */
#ifndef EARL_REPORT_H
#define EARL_REPORT_H

#include <earl/analysis.h>
#include <earl/output.h>

/** A function that is given a format that it does not list returns EARL_ERR_ARGUMENT. */
typedef enum {
  EARL_FORMAT_TEXT,
  EARL_FORMAT_CSV,
  EARL_FORMAT_JSON,
  EARL_FORMAT_HTML,
  EARL_FORMAT_CUBEX,
  EARL_FORMAT_CHROME,
  EARL_FORMAT_FILTER, /**< A filter file for Score-P, which drops a run's tiny functions. */
  EARL_FORMAT_OTF2    /**< An archive; see earl_trace_export_archive(). */
} earl_format;

/** The format called "text", "csv", "json", "html", "cubex", "chrome", "filter" or "otf2".
 *  Errors: EARL_ERR_ARGUMENT for another name. */
EARL_API EARL_NODISCARD earl_error *earl_format_find(const char *name, earl_format *ret);

/** The format that the extension of `path` implies, or else `otherwise`. */
EARL_API earl_format earl_format_of_path(const char *path, earl_format otherwise);

/** How text is laid out: a width in columns, or 0 for 100, perhaps with EARL_STYLE_COLOR added.
 *  Formats other than text ignore it. */
typedef uint32_t earl_style;
enum { EARL_STYLE_COLOR = 1 << 16 };

/** Writes a trace's sizes, producer, paradigms and defects as text, CSV or JSON. Unless `analysis`
 *  is NULL, it lists the kinds of record that none of its patterns uses. */
EARL_API EARL_NODISCARD earl_error *earl_trace_write_info(const earl_trace *trace,
                                                          earl_analysis *analysis,
                                                          earl_format format, earl_style style,
                                                          FILE *stream);

/** Writes a line, starting with `prefix`, for each loss of a salvage and each defect that makes
 *  figures doubtful; nothing for a sound trace. Text reports hold these lines themselves. */
EARL_API EARL_NODISCARD earl_error *earl_trace_write_warnings(const earl_trace *trace,
                                                              const char *prefix, FILE *stream);

/** The same for a result's trace, and a line for each user's pattern that exceeds its parent. */
EARL_API EARL_NODISCARD earl_error *earl_result_write_warnings(const earl_result *result,
                                                               const char *prefix, FILE *stream);

/** Fails with EARL_ERR_FORMAT, and each kind of defect with its count, unless the trace has none.
 */
EARL_API EARL_NODISCARD earl_error *earl_trace_check_sound(const earl_trace *trace);

/** Writes a result as text, CSV, JSON, HTML, cubex or a filter. */
EARL_API EARL_NODISCARD earl_error *earl_result_write(const earl_result *result, earl_format format,
                                                      earl_style style, FILE *stream);

/** Writes the events from `from` to `to`, in seconds since the first event, as CSV or for Perfetto
 *  (EARL_FORMAT_CHROME). Either time may be infinite; visits that cross one are cut. It takes the
 *  `count` processes listed, or all if `processes` is NULL. Unless `result` is NULL, the latter
 *  format has its waits and its critical path too.
 *  Errors: EARL_ERR_ARGUMENT for an unknown process, another trace's result, or `from` > `to`. */
EARL_API EARL_NODISCARD earl_error *
earl_trace_export(const earl_trace *trace, const earl_result *result, earl_format format,
                  double from, double to, const uint32_t *processes, size_t count, FILE *stream);

/** What an archive lacks because a partner lies beyond its cut. */
typedef struct {
  uint64_t messages, collectives;
} earl_cut_counts;

/** Writes those events of a trace or view as the OTF2 archive `folder`/traces.otf2, whole or not at
 *  all. Visits that cross an end of the window are cut there. A message or collective operation
 * that crosses the cut loses its records, and so is counted in `*ret`, which may be NULL. The ranks
 * of the processes that are taken move up. The visits of a call path of the user's that last less
 * than `tiny` seconds on average are left out, unless they hold something that stays. Errors:
 * EARL_ERR_ARGUMENT as above, or for a window outside the trace; EARL_ERR_IO, also if the folder
 * holds an archive. */
EARL_API EARL_NODISCARD earl_error *earl_trace_export_archive(const earl_trace *trace, double from,
                                                              double to, const uint32_t *processes,
                                                              size_t count, double tiny,
                                                              const char *folder,
                                                              earl_cut_counts *ret);

enum { EARL_UNSEEN_SIZE = 512 };

/** Writes a sentence that names the calls whose waiting earl cannot see, with their seconds. False
 * if they take less than a thousandth of the main phase. It is also one of the trace's warnings. */
EARL_API bool earl_trace_unseen(const earl_trace *trace, char *buffer, size_t size);

#endif
