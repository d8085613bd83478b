/* The writers behind earl_result_write(), and the parts that they share. None flushes. */
#pragma once

#include "report/json_writer.h"
#include "report/names.h"

#include <earl/account.h>
#include <earl/cause.h>

EARL_NODISCARD earl_error *earl_write_text(const earl_result *result, earl_screen *screen);
EARL_NODISCARD earl_error *earl_write_csv(const earl_result *result, FILE *stream);
EARL_NODISCARD earl_error *earl_write_html(const earl_result *result, FILE *stream);
EARL_NODISCARD earl_error *earl_write_cubex(const earl_result *result, FILE *stream);
EARL_NODISCARD earl_error *earl_write_json(const earl_result *result, FILE *stream);
EARL_NODISCARD earl_error *earl_write_filter(const earl_result *result, FILE *stream);

/** The "format" of a saved result, and its "version", which rises if a member changes its meaning.
 */
#define EARL_RESULT_FORMAT "earl-result"
enum { EARL_JSON_VERSION = 1 };

/** Opens a document with the members "format", "version" and "earl". */
void earl_json_document(earl_json *json, const char *format);

/** Adds the members that describe a trace to an open object. */
void earl_json_trace(earl_json *json, const earl_trace *trace);

/** The number of locations that the efficiencies count. */
uint32_t earl_thread_count(const earl_trace *trace);

/** Stores the warning at `index`, from 0, and returns true; false past the last. */
bool earl_warning(const earl_trace *trace, size_t index, char *buffer, size_t size);
enum { EARL_WARNING_SIZE = 4096 };

/** ", such as 'FILE'" if a defect concerns a file; else "". */
earl_label earl_defect_file(const earl_trace *trace, const earl_defect *defect);

/** Marks the kinds of record that the patterns are shown, or that are linked to those. */
EARL_NODISCARD earl_error *earl_kinds_used(earl_analysis *analysis, const earl_trace *trace,
                                           bool used[EARL_KIND_COUNT]);

/** Where an origin's cost arises: "rank 2", or "16 locations, most on rank 3". */
earl_label earl_culprits_label(const earl_trace *trace, const earl_origin *origin);

/** The iterations of the main loop. `*ret` stays unchanged if there is no loop. */
EARL_NODISCARD earl_error *earl_find_iterations(const earl_result *result, earl_iterations **ret);

static inline void earl_iterations_destroyp(earl_iterations **iterations) {
  earl_iterations_destroy(*iterations);
}

/** Whether the account of devices can hold time in a line. */
static inline bool earl_devices_have(earl_account_line line) {
  return line != EARL_LINE_RUNTIME && line != EARL_LINE_IO && line != EARL_LINE_MEASUREMENT;
}

/* These add members, which the JSON report and the page share, to an open object. */
void earl_json_scope(earl_json *json, const earl_result *result);
void earl_json_account(earl_json *json, const char *key, const struct earl_account *account);
void earl_json_unmeasured(earl_json *json, const earl_result *result);
void earl_json_figures(earl_json *json, const earl_result *result);
void earl_json_origin(earl_json *json, earl_phase phase, const earl_origin *origin);

void earl_json_metric(earl_json *json, const earl_metric *metric);

/** Adds the member "audit". */
EARL_NODISCARD earl_error *earl_json_audit(earl_json *json, const earl_result *result);

/* Each of these adds its member of a result, if the run has anything for it, with lists of up to
 * `most` items. */
EARL_NODISCARD earl_error *earl_json_gpus(earl_json *json, const earl_result *result, size_t most);
EARL_NODISCARD earl_error *earl_json_meters(earl_json *json, const earl_result *result,
                                            size_t most);
EARL_NODISCARD earl_error *earl_json_measurement(earl_json *json, const earl_result *result,
                                                 size_t most);

/** Adds the member "counters", with only those of energy that the text report shows. */
EARL_NODISCARD earl_error *earl_json_energy(earl_json *json, const earl_result *result);

typedef struct {
  const char *name;
  uint64_t count;
  double seconds;
} earl_unseen_call;

enum { EARL_MOST_UNSEEN = 64 };

/** Gets the calls whose waiting earl cannot see, by falling time, and returns their number. */
size_t earl_list_unseen(const earl_trace *trace, earl_unseen_call ret[EARL_MOST_UNSEEN]);

/** Writes a warning of the next metric from `*next` on that overdraws its parent. False if none
 * does. */
bool earl_next_overdraft(const earl_result *result, size_t *next, char *buffer, size_t size);
