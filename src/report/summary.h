/* A run, as far as comparisons need it. summary_result.c takes it from a result, and
 * summary_saved.c from a result's JSON; the two must compare equal. */
#pragma once

#include "base/lexicon.h"
#include "report/formats.h"

#include <earl/account.h>
#include <earl/compare.h>

typedef struct {
  const char *name;
  uint32_t parent; /* An earlier one, or EARL_NONE. */
} earl_named_path;

typedef EARL_VEC(earl_named_path) earl_named_paths;

earl_tree earl_tree_of_paths(const earl_named_paths *paths);

typedef struct {
  uint32_t callpath;
  double sum;
} earl_summary_row;

/** The call path that holds the most of a metric, and the location that holds the most of that. */
typedef struct {
  uint32_t callpath, location;
  double sum, max;
} earl_peak;

/** A metric, or a figure, which has no rows. The lines of accounts are figures too. */
typedef struct {
  const char *name, *title, *unit;
  bool is_figure, has_waits;
  uint32_t parent, root; /* Earlier quantities; a root has no parent, and is its own root. */
  double total;
  size_t first_row, row_count;
  earl_peak peak;      /* If it has rows. */
  const char *account; /* For a line, what its account covers, such as "the threads' time". */
  double account_total;
  const char *unmeasured; /* Why its value may be wrong, or NULL. The value may then be NaN. */
} earl_quantity;

/** Whether it is a sum over locations. */
static inline bool earl_quantity_is_sum(const earl_quantity *q) {
  return !q->is_figure || q->account;
}

typedef struct {
  uint32_t process, thread;
} earl_summary_place;

/** The time in the call paths that end in one name, without callees and without waiting. */
typedef struct {
  const char *name;
  double slowest; /* On the location that spends the most. */
} earl_summary_region;

struct earl_summary {
  const char *program, *path;
  const char *loss; /* The first thing that a salvage lost, or NULL. */
  uint32_t processes, locations;
  uint32_t threads; /* The locations that the efficiencies count. */
  double duration;  /* Of the whole trace. */
  double from, to;
  double main_from, main_to; /* NaN if a saved result does not tell. */
  bool is_main_phase;
  bool has_unseen;    /* Whether some calls hold no records. */
  const char *within; /* Or NULL. */
  double total_time;
  earl_named_paths callpaths;
  EARL_VEC(earl_summary_place) places; /* By location. */
  EARL_VEC(earl_quantity) quantities;  /* Each after its parent. */
  EARL_VEC(earl_summary_row) rows;
  EARL_VEC(earl_summary_region) regions;
  earl_space *space; /* That of the rows; NULL unless its trace had a budget. */
  earl_lexicon by_name;
  earl_lexicon texts; /* It owns them, and holds each once. */
};

static inline void earl_summary_destroyp(earl_summary **summary) { earl_summary_destroy(*summary); }

/** The figure or the metric called `name`, or NULL. */
const earl_quantity *earl_summary_find(const earl_summary *summary, const char *name,
                                       bool is_figure);

/** Marks the figure and the metric of this name as resting on calls without records. */
void earl_summary_mark_unmeasured(earl_summary *summary, const char *name);

/** The total of that figure or metric, or NaN. */
double earl_summary_value(const earl_summary *summary, const char *name, bool is_figure);

/** The part of the analysed window that lies in the main phase, from 0 to 1; NaN if unknown. */
double earl_summary_main_share(const earl_summary *summary);

/** Whether nothing of start-up and shutdown was analysed. */
bool earl_summary_is_main_phase(const earl_summary *summary);

/** What the analysis was narrowed to, such as ", main phase only"; or "". */
earl_label earl_summary_scope(const earl_summary *summary);

/** Says which run a summary is of, and whether it is partial, on a line that starts with `role`. */
void earl_say_summary(earl_screen *screen, const char *role, const earl_summary *summary);

/** Warns if two runs were narrowed in different ways. */
void earl_say_unlike(earl_screen *screen, const earl_summary *a, const earl_summary *b);

/** Says which run a summary is of, in members of an open JSON object. */
void earl_json_run(earl_json *json, const earl_summary *summary);

/** The same as an object of its own. */
void earl_json_summary(earl_json *json, const char *key, const earl_summary *summary);

/** Whether the first call path is named for the program. */
static inline bool earl_summary_has_program_root(const earl_summary *run) {
  return run->callpaths.count && !strcmp(run->callpaths.at[0].name, run->program);
}

/** Whether two runs are compared by their means per location. More threads in as many processes
 *  share the same work and send the same messages, so only other processes call for that. */
static inline bool earl_compares_per_location(const earl_summary *a, const earl_summary *b) {
  return a->processes != b->processes && a->locations != b->locations;
}

/* Building */

/** Replaces `*text` by the summary's own copy, spelt as JSON would keep it. NULL stays NULL. */
EARL_NODISCARD earl_error *earl_summary_keep(earl_summary *summary, const char **text);

/** Adds a quantity with copies of its texts, and sets its root. */
EARL_NODISCARD earl_error *earl_summary_add(earl_summary *summary, earl_quantity quantity);

/** Adds the figure "duration", once the summary has its scope. */
EARL_NODISCARD earl_error *earl_summary_add_duration(earl_summary *summary);

/** Whether waits that were not found stay in a line, or are missing from it. */
static inline bool earl_line_may_hold_waits(earl_account_line line) {
  return line >= EARL_LINE_WAITING && line <= EARL_LINE_IO;
}

/** Adds the lines of one side of an account, from their seconds. Those of `waiting` may be NaN. */
EARL_NODISCARD earl_error *earl_summary_add_lines(earl_summary *summary, bool is_within,
                                                  earl_side side,
                                                  const double seconds[EARL_LINE_TOTAL + 1]);

/** What a metric's values add to the time of regions: 1 for "execution", -1 for a wait in it that
 *  is no part of another wait, and else 0. */
int earl_summary_sign(const earl_summary *summary, const earl_quantity *metric);

/** The values of such a metric at one call path. */
typedef struct {
  earl_row row;
  double factor; /* It makes seconds of them, with the metric's sign. */
} earl_region_part;

typedef EARL_VEC(earl_region_part) earl_region_parts;

/** Sums the parts into the summary's regions. */
EARL_NODISCARD earl_error *earl_summary_add_regions(earl_summary *summary,
                                                    const earl_region_parts *parts);
