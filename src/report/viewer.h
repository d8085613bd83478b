/* Answers the questions of the served page, in JSON that page/data.js describes. It knows nothing
 * of HTTP: a question is a name, with arguments that are numbers or plain text. */
#pragma once

#include "report/page.h"

#include <earl/analysis.h>

typedef struct earl_viewer earl_viewer;

/** Prepares the timeline and the page. `analysis`, which made `result`, is run again on predicted
 *  runs. Both must outlast the viewer. */
EARL_NODISCARD earl_error *earl_viewer_create(earl_analysis *analysis, const earl_result *result,
                                              earl_viewer **ret);

/** Accepts NULL. */
void earl_viewer_destroy(earl_viewer *viewer);

static inline void earl_viewer_destroyp(earl_viewer **viewer) { earl_viewer_destroy(*viewer); }

/** The page's HTML. */
const earl_chars *earl_viewer_page(const earl_viewer *viewer);

typedef struct {
  const char *name;
  const char *(*argument)(void *data, const char *key); /* NULL if it is absent. */
  void *data;
} earl_question;

/** Whether there is a question of this name. */
bool earl_viewer_knows(const char *name);

/** Appends the answer to `text`. The trace's progress callback can cancel it. Threads: any.
 *  Errors: EARL_ERR_ARGUMENT for an argument that is missing, malformed or past its limit. */
EARL_NODISCARD earl_error *earl_viewer_answer(earl_viewer *viewer, const earl_question *question,
                                              earl_chars *text);

/* The rest is for the files that answer. Each answer adds members to an open object. */

/** Reads an argument that is a whole number from `least` to `most`. */
EARL_NODISCARD earl_error *earl_question_integer(const earl_question *question, const char *key,
                                                 int64_t least, int64_t most, int64_t *ret);

/** Reads the arguments "from" and "to", in seconds, as timestamps that differ. */
EARL_NODISCARD earl_error *earl_question_window(const earl_question *question,
                                                const earl_trace *trace, int64_t *from,
                                                int64_t *to);

/** Reads an argument that names an object, as in "visit.3.120": its type, location and index. */
EARL_NODISCARD earl_error *earl_question_object(const earl_question *question, const char *key,
                                                const earl_result *result, const earl_type **type,
                                                earl_id *id);

/** Adds such a name. */
void earl_json_object_name(earl_json *json, const char *key, const earl_type *type, earl_id id);

typedef earl_error *earl_answer_fn(const earl_lane_index *lanes, const earl_question *question,
                                   earl_json *json);

earl_answer_fn earl_answer_details, earl_answer_range, earl_answer_search;
