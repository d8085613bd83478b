/* The result of an analysis: metrics with their values, and waits. */
#pragma once

#include "base/lexicon.h"
#include "result/row.h"
#include "store/trace.h"

#include <earl/findings.h>
#include <earl/fix.h>
#include <earl/object.h>

/** How root causes treat a pattern's waits. Texts are NULL where the pattern gave none. */
typedef struct {
  const char *kind;   /* Its costs go to delay_KIND. NULL if its waits have no cost. */
  const char *family; /* An interval starts at the previous sync point of this family. */
  const char *group;  /* The metric that sums the kind's costs with others, such as "delay_p2p". */
  const char *suffix; /* Ends the names of its classes of waits, such as "ls". */
  bool followed;      /* Whether its waits are sync points at all. */
  bool scalasca;      /* Whether they are so under --causes scalasca too. */
  bool capped;        /* Whether a delay can cost no more than itself. */
} earl_cause_rule;

struct earl_metric {
  const earl_result *result;
  const char *name, *title, *unit, *description, *advice;
  const char *source; /* Where its pattern is declared, or NULL. */
  earl_metric *parent;
  uint32_t depth;   /* 0 for a root. */
  uint32_t pattern; /* Its index in the result's `patterns`. */
  bool is_time;     /* Its unit is seconds, and its cells hold ticks. */
  bool is_detected; /* Whether a pattern finds its values in the records. */
  atomic_bool has_waits;
  atomic_bool has_edges;    /* Whether it reported any wait or dependency with a cause. */
  atomic_bool has_inferred; /* Whether any of its waits is inferred. */
  bool hidden; /* It ran only because another needs it, and is not among the result's `metrics`. */
  earl_cause_rule cause;
  EARL_VEC(earl_row) rows;  /* By call path. */
  EARL_VEC(earl_runs) runs; /* Those that it made itself. */
};

enum {
  EARL_WAIT_GROUP = 1, /* One participant's part; the parts with one pattern and cause are peers. */
  EARL_WAIT_FORK = 2,  /* A group part that the critical path always leaves for its cause. */
  EARL_WAIT_REFINED = 4,    /* It repeats a wait of the pattern that it refines: no sync point. */
  EARL_WAIT_AMOUNT = 8,     /* No wait, but an amount that is kept while other patterns need it. */
  EARL_WAIT_INFERRED = 16,  /* No record says what it waited for. */
  EARL_WAIT_REPEATED = 32,  /* Other waits hold some of its time; see analysis/overlap.c. */
  EARL_WAIT_REMAINDER = 64, /* A part of a repeated wait that no other holds. Users never see it. */
  EARL_WAIT_DEPENDS = 128,  /* No wait, but a dependency that did not block. */
  EARL_WAIT_LEVEL = 256     /* Times n: its time lies in the n-th caller of its event's call. */
};

/** A wait, and with it two sync points: `event` and `cause`. A group part is one sync point, whose
 *  cause has a part of its own, and its wait may be 0. */
typedef struct {
  uint32_t event;
  uint16_t pattern, flags;
  earl_id cause; /* Or EARL_NIL. */
  int64_t from, to;
  union {
    int64_t resume; /* When this side goes on; by default, when its call ends. */
    double amount;  /* With EARL_WAIT_AMOUNT, where `from` and `to` are the event's time. */
  };
  int64_t cause_resume;
} earl_wait;

typedef EARL_VEC(earl_wait) earl_waits;

struct earl_finding {
  const char *property, *text;
  const earl_metric *metric;
  uint32_t callpath;
  double severity, confidence;
};

struct earl_figure {
  const char *name, *title, *unit;
  double value;
};

struct earl_fix {
  earl_fix_kind kind;
  uint32_t callpath;            /* EARL_EVERY for teams and for the network. */
  double seconds, main_seconds; /* What it gains. */
  /* How its work is spread: */
  uint32_t workers, slowest;
  double ratio;   /* The slowest location's time over the mean of the others. */
  bool has_twins; /* Whether it covers other call paths too. */
  bool moves;     /* Whether the imbalance is mostly one of single iterations. */
  bool is_loss;   /* Whether it removes a loss, or else only speeds useful work up. */
};

/** Something that a later layer attaches to a result, which frees it. */
typedef struct {
  void *data;
  void (*destroy)(void *data);
} earl_attachment;

struct earl_result {
  atomic_uint references;
  earl_trace *trace;
  struct earl_cluster *cluster; /* The ranks that share the run, while it lasts; or NULL. */
  int64_t from, to;             /* The window that was analysed, in timestamps. */
  bool to_the_end;              /* Whether it holds the last event. */
  bool is_main_phase;           /* Whether it was narrowed to the main phase. */
  const char *within;           /* The pattern of regions that it was narrowed to, or NULL. */
  EARL_VEC(uint8_t) excluded;   /* By call path: whether `within` leaves it out. Empty without. */

  EARL_VEC(earl_metric *) patterns; /* Every metric, in order of creation. */
  earl_lexicon names;               /* Theirs. */
  EARL_VEC(earl_metric *) metrics;  /* Those to report, in preorder; see earl_result_arrange(). */
  /* By location: its waits by event, then pattern, cut to the window. A wait's id is its row. */
  EARL_VEC(earl_waits) waits;
  EARL_VEC(char *) texts;
  EARL_VEC(earl_finding) findings; /* The most severe first. */
  EARL_VEC(earl_figure) figures;
  bool lacks_waits; /* Whether patterns that find waits were left out. */
  struct earl_account *account, *within_account;
  EARL_VEC(double)
  main_shares;              /* By call path: how much of its time lies in the account's window. */
  EARL_VEC(earl_fix) fixes; /* By falling gain. */
  size_t predicted;         /* The origins that earl_result_predict() has covered. */
  bool has_fixes;           /* Whether they were sought, and with them: */
  double ideal_runtime;     /* The seconds of the account's window on an ideal network. */
  earl_attachment causes;
};

/** Makes an empty result over the whole trace, which it retains. */
EARL_NODISCARD earl_error *earl_result_create(const earl_trace *trace, earl_result **ret);

static inline void earl_result_destroyp(earl_result **result) { earl_result_destroy(*result); }

/** Keeps the trace, and the result if there is one, until earl_scope_release(). */
earl_scope earl_scope_retain(earl_scope scope);

void earl_scope_release(earl_scope scope);

/** Whether the window is the whole trace. */
static inline bool earl_result_is_whole(const earl_result *result) {
  return result->to_the_end && result->from == result->trace->facts.first_ticks;
}

/** Whether a moment is in the window. Neighbouring windows share none. */
static inline bool earl_result_covers(const earl_result *result, int64_t ticks) {
  return ticks >= result->from && (ticks < result->to || result->to_the_end);
}

/** Copies `text` into the result. NULL stays NULL. */
EARL_NODISCARD earl_error *earl_result_keep_text(earl_result *result, const char *text,
                                                 const char **ret);

/** Adds a metric without values, like `model`, whose texts it copies. */
EARL_NODISCARD earl_error *earl_result_add_metric(earl_result *result, const earl_metric *model,
                                                  earl_metric **ret);

/** The metric called `name`, hidden or not; or NULL. */
earl_metric *earl_result_find_pattern(const earl_result *result, const char *name);

/** Lists the metrics that are not hidden in `metrics`. Call it after adding any. */
EARL_NODISCARD earl_error *earl_result_arrange(earl_result *result);

/** An amount for one call path and location; in ticks for a time. */
typedef struct {
  double value;
  uint32_t location, callpath;
} earl_charge;

/** Sets the values of a metric that has none to the sums of `charges`, which are added in the order
 *  given. Those at EARL_NONE or at an excluded call path are dropped. */
EARL_NODISCARD earl_error *earl_metric_charge(earl_result *result, earl_metric *metric,
                                              const earl_charge *charges, size_t count);

typedef struct {
  const earl_metric *metric;
  double factor;
} earl_term;

/** Sets the values of a metric that has none to a weighted sum of others, at the call paths for
 *  which `wanted` is true; at all if it is NULL. */
EARL_NODISCARD earl_error *earl_metric_combine(earl_metric *metric, const earl_term *terms,
                                               size_t count, const bool *wanted);

/** Moves a builder's rows, which must follow those that the metric has, into it. */
EARL_NODISCARD earl_error *earl_metric_adopt(earl_metric *metric, earl_row_builder *builder);

/** Makes the rows of the call paths `first` to `end` - 1. */
typedef earl_error *(*earl_fill_fn)(void *context, uint32_t first, uint32_t end,
                                    earl_row_builder *into, earl_worker *worker);

/** Sets the values of a metric that has none, a range of call paths at a time. */
EARL_NODISCARD earl_error *earl_metric_fill(earl_metric *metric, bool in_parallel,
                                            earl_fill_fn fill, void *context);

/** The metric's row at a call path, or NULL. */
const earl_row *earl_metric_row(const earl_metric *metric, uint32_t callpath);

/** A cell's value, or a sum of them, in the metric's unit. */
static inline double earl_metric_scale(const earl_metric *metric, double value) {
  return metric->is_time ? earl_seconds(metric->result->trace, value) : value;
}

static inline const earl_wait *earl_wait_at(const earl_result *result, earl_id wait) {
  return &result->waits.at[earl_id_location(wait)].at[earl_id_index(wait)];
}

/** What an instance adds to its metric; in ticks for a time. */
static inline double earl_wait_value(const earl_wait *wait) {
  return wait->flags & EARL_WAIT_AMOUNT ? wait->amount : (double)(wait->to - wait->from);
}

/** False for the part of a participant that did not wait. */
static inline bool earl_wait_is_instance(const earl_wait *wait) {
  return wait->from < wait->to || wait->flags & EARL_WAIT_AMOUNT;
}

/** Whether its time adds to all waiting. Those that do never overlap. */
static inline bool earl_wait_counts(const earl_wait *wait) {
  return !(wait->flags &
           (EARL_WAIT_REFINED | EARL_WAIT_AMOUNT | EARL_WAIT_REPEATED | EARL_WAIT_DEPENDS));
}

/** The node that a wait's time lies in, or EARL_NONE. */
static inline uint32_t earl_wait_node(const earl_location *l, const earl_wait *wait) {
  uint32_t node = earl_node_of(l, wait->event);
  for (unsigned up = wait->flags / EARL_WAIT_LEVEL; EARL_UNLIKELY(up) && node != EARL_NONE; up--)
    node = l->nodes.at[node].type == EARL_NODE_INHERITED ? EARL_NONE : l->nodes.at[node].parent;
  return node;
}

static inline uint32_t earl_wait_callpath(const earl_location *l, const earl_wait *wait) {
  const uint32_t node = earl_wait_node(l, wait);
  return node == EARL_NONE ? node : l->callpaths.at[node];
}

/** Whether its pattern is one of the standard library's, and no user's. */
static inline bool earl_metric_is_standard(const earl_metric *metric) {
  static const char library[] = "stdlib/earl/";
  return metric->source && !strncmp(metric->source, library, strlen(library));
}
