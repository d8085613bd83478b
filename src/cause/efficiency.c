/* The inputs of the POP efficiencies. */
#include "cause/landmarks.h"
#include "cause/replay.h"
#include "store/split.h"
#include "store/walk.h"

#include <earl/replay.h>
#include <math.h>

typedef struct {
  _Atomic int64_t useful, outside_mpi;
} usage;

typedef struct {
  const earl_trace *trace;
  int64_t from, to;
  earl_activities activities;
  earl_shares shares;
  EARL_VEC(usage) usages; /* By location. */
} window;

static void window_deinit(window *w) {
  earl_vec_free(&w->activities);
  earl_vec_free(&w->shares);
  earl_vec_free(&w->usages);
}

static earl_error *window_init(window *w, const earl_trace *trace, double from, double to) {
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window from %g s to %g s ends before it begins", from, to);
  const int64_t first = trace->facts.first_ticks, last = trace->facts.last_ticks;
  w->trace = trace;
  w->from = earl_min(last, earl_max(first, earl_ticks_at(trace, from)));
  w->to = earl_min(last, earl_max(first, earl_ticks_at(trace, to)));
  return earl_find_activities(trace, &w->activities);
}

/* Adds the time from each event of the range to the next. Outside all regions a process's first
 * thread works unrecorded, and any other is idle. */
static earl_error *use_range(const window *w, earl_range range, earl_pace *pace) {
  const earl_location *l = &w->trace->locations.at[range.location];
  const uint32_t first =
      (uint32_t)earl_max(range.first, earl_clock_search(&l->clock, w->from) - 1L);
  const uint32_t end = (uint32_t)earl_min(earl_min(range.end, earl_event_count(l) - 1),
                                          earl_clock_search(&l->clock, w->to));
  if (first >= end) return NULL;
  const bool is_master = earl_is_master(w->trace, range.location);
  int64_t ticks[EARL_ACTIVITY_THREAD_SYNC + 1] = {0};
  int64_t since = earl_max(w->from, earl_ticks(l, first));
  for (uint32_t event = first, node = earl_walk_node_after(l, first); event++ < end;) {
    if (EARL_UNLIKELY(event % EARL_POLL_STRIDE == 0))
      EARL_TRY(earl_pace_spend(pace, EARL_POLL_STRIDE));
    if (!earl_walk_stops_at(l->kind.at[event]) && event < end) continue;
    int64_t until = earl_min(w->to, earl_ticks(l, event));
    if (node != EARL_NONE || is_master)
      ticks[earl_activity_of(&w->activities, l, node)] += until - since;
    since = until;
    node = earl_walk_node_after(l, event);
  }
  usage *sums = &w->usages.at[range.location];
  sums->useful += ticks[EARL_ACTIVITY_WORK];
  sums->outside_mpi += ticks[EARL_ACTIVITY_WORK] + ticks[EARL_ACTIVITY_THREAD_SYNC];
  return NULL;
}

static earl_error *use_share(void *context, size_t task, earl_worker *worker) {
  const window *w = context;
  earl_share share = w->shares.at[task];
  earl_pace pace = {.worker = worker};
  for (earl_range range; earl_share_next(w->trace, &share, &range);)
    EARL_TRY(use_range(w, range, &pace));
  return NULL;
}

earl_error *earl_trace_useful_time(const earl_trace *trace, double from, double to, double *useful,
                                   double *outside_mpi) {
  EARL_CLEANUP(window_deinit) window w = {0};
  EARL_TRY(window_init(&w, trace, from, to));
  EARL_TRY(earl_vec_fill(&w.usages, trace->locations.count, 0));
  EARL_TRY(earl_trace_split(trace, false, &w.shares));
  EARL_TRY(earl_parallel_for(&trace->job, "summing useful time", w.shares.count, use_share, &w));
  for (uint32_t i = 0; i < w.usages.count; i++) {
    const usage *sums = &w.usages.at[i];
    useful[i] = earl_is_active(trace, i) ? earl_seconds(trace, (double)sums->useful) : NAN;
    outside_mpi[i] =
        earl_is_master(trace, i) ? earl_seconds(trace, (double)sums->outside_mpi) : NAN;
  }
  return NULL;
}

/* An idle worker would only fill the window up, so the processes' first threads decide. */
earl_error *earl_trace_ideal_runtime(const earl_trace *trace, double from, double to, double *ret) {
  EARL_CLEANUP(window_deinit) window w = {0};
  EARL_AUTOVEC(int64_t) ends = {0};
  EARL_TRY(window_init(&w, trace, from, to));
  EARL_TRY(earl_vec_resize(&ends, trace->locations.count));
  const earl_replay replay = {trace, &w.activities,
                              .instant =
                                  1U << EARL_ACTIVITY_COMMUNICATION | 1U << EARL_ACTIVITY_OTHER_MPI,
                              .from = w.from, .to = w.to};
  EARL_TRY(earl_replay_run(&replay, ends.at));
  int64_t end = w.from;
  for (uint32_t location = 0; location < ends.count; location++) {
    if (earl_is_master(trace, location)) end = earl_max(end, ends.at[location]);
  }
  *ret = earl_seconds(trace, (double)(end - w.from));
  return NULL;
}
