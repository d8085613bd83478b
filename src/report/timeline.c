/* Bins the walk of each location. A row is a task, and its locations advance bin by bin. */
#include "report/instances.h"

#include <earl/timeline.h>
#include <math.h>

earl_activity earl_callpath_activity(const earl_trace *trace, uint32_t callpath) {
  if (callpath >= trace->callpaths.count) return EARL_ACTIVITY_NONE;
  const earl_roles roles = trace->callpaths.at[callpath].roles;
  if (roles.use == EARL_USE_IO) return EARL_ACTIVITY_IO;
  if (roles.use == EARL_USE_IDLE) return EARL_ACTIVITY_NONE;
  if (earl_runtime_is_network(roles.runtime)) return EARL_ACTIVITY_MPI;
  if (roles.runtime == EARL_RUNTIME_DEVICE) return EARL_ACTIVITY_DEVICE;
  if (roles.use == EARL_USE_WORK || roles.use == EARL_USE_MEASUREMENT) return EARL_ACTIVITY_COMPUTE;
  return roles.use == EARL_USE_COMMUNICATION ? EARL_ACTIVITY_MPI : EARL_ACTIVITY_THREADS;
}

enum { ACTIVITIES = EARL_ACTIVITY_DEVICE + 1 };

/* Times here are ticks since the first event. */
typedef struct {
  const earl_trace *trace;
  const earl_result *result;
  double start, bin_ticks;
  const uint32_t *locations;
  uint32_t count, rows, columns;
  earl_bin *bins;
} picture;

/* A location's walk, and whether it stands on a stretch that is not used up. */
typedef struct {
  earl_walk walk;
  bool live;
} walker;

typedef struct {
  EARL_VEC(walker) walkers;
  EARL_VEC(double) ticks; /* By call path, in the present bin. */
  EARL_VEC(uint32_t) touched;
} row_state;

static void row_state_free(row_state *row) {
  earl_vec_free(&row->walkers);
  earl_vec_free(&row->ticks);
  earl_vec_free(&row->touched);
}

static double since_first(const picture *p, int64_t ticks) {
  return (double)(ticks - p->trace->facts.first_ticks);
}

static walker start_walker(const picture *p, uint32_t location) {
  const earl_location *l = &p->trace->locations.at[location];
  if (!earl_event_count(l)) return (walker){0};
  int64_t from = earl_ticks_at(p->trace, earl_seconds(p->trace, p->start)) - 1;
  walker w = {.walk = earl_walk_from(p->trace, l, from)};
  w.live = earl_walk_next(&w.walk);
  return w;
}

static earl_error *advance(const picture *p, row_state *row, walker *w, double from, double to,
                           earl_worker *worker) {
  for (uint32_t steps = 1; w->live; w->live = earl_walk_next(&w->walk), steps++) {
    double start = since_first(p, w->walk.from), end = since_first(p, w->walk.to);
    double ticks = (end < to ? end : to) - (start > from ? start : from);
    uint32_t callpath = w->walk.l->callpaths.at[w->walk.node];
    if (ticks > 0 && callpath != EARL_NONE) {
      if (row->ticks.at[callpath] == 0) EARL_TRY(earl_vec_push(&row->touched, callpath));
      row->ticks.at[callpath] += ticks;
    }
    if (end > to) break;
    if (steps % EARL_POLL_STRIDE == 0)
      EARL_TRY(earl_worker_poll(worker, (from - p->start) / p->bin_ticks / p->columns));
  }
  return NULL;
}

/* Sums up the present bin, and empties it. */
static earl_bin close_bin(const picture *p, row_state *row) {
  double sums[ACTIVITIES] = {0}, most[ACTIVITIES] = {0}, busy = 0;
  uint32_t leaders[ACTIVITIES] = {EARL_EVERY};
  EARL_EACH (callpath, row->touched) {
    earl_activity activity = earl_callpath_activity(p->trace, *callpath);
    double ticks = row->ticks.at[*callpath];
    row->ticks.at[*callpath] = 0;
    sums[activity] += ticks;
    busy += ticks;
    if (ticks <= most[activity]) continue;
    most[activity] = ticks;
    leaders[activity] = *callpath;
  }
  row->touched.count = 0;
  uint32_t top = EARL_ACTIVITY_NONE;
  for (uint32_t activity = 0; activity < ACTIVITIES; activity++)
    if (sums[activity] > sums[top]) top = activity;
  double whole = p->bin_ticks * (double)row->walkers.count;
  return (earl_bin){top, leaders[top], (float)fmin(1, busy / whole), 0};
}

static void add_waits(const picture *p, uint32_t location, double weight, double *shares) {
  EARL_EACH (wait, *earl_waits_on(p->result, location)) {
    if (!earl_wait_is_shown(p->result, location, wait)) continue;
    double from = fmax(0, (since_first(p, wait->from) - p->start) / p->bin_ticks);
    double to = fmin(p->columns, (since_first(p, wait->to) - p->start) / p->bin_ticks);
    if (from >= to) continue;
    for (uint32_t column = (uint32_t)from; column < to; column++)
      shares[column] += weight * (fmin(to, column + 1) - fmax(from, column));
  }
}

static earl_error *draw_row(void *context, size_t index, earl_worker *worker) {
  const picture *p = context;
  size_t first = index * p->count / p->rows, end = (index + 1) * p->count / p->rows;
  EARL_CLEANUP(row_state_free) row_state row = {0};
  EARL_AUTOVEC(double) waiting = {0};
  EARL_TRY(earl_vec_fill(&row.ticks, p->trace->callpaths.count, 0));
  EARL_TRY(earl_vec_fill(&waiting, p->columns, 0));
  for (size_t i = first; i < end; i++) {
    uint32_t location = p->locations ? p->locations[i] : (uint32_t)i;
    EARL_TRY(earl_vec_push(&row.walkers, start_walker(p, location)));
    if (p->result) add_waits(p, location, 1 / (double)(end - first), waiting.at);
  }
  for (uint32_t column = 0; column < p->columns; column++) {
    double from = p->start + column * p->bin_ticks, to = p->start + (column + 1) * p->bin_ticks;
    EARL_EACH (w, row.walkers) EARL_TRY(advance(p, &row, w, from, to, worker));
    earl_bin *bin = &p->bins[index * p->columns + column];
    *bin = close_bin(p, &row);
    bin->waiting = (float)fmin(1, waiting.at[column]);
    if (column % 64 == 0) EARL_TRY(earl_worker_poll(worker, (double)column / p->columns));
  }
  return NULL;
}

earl_error *earl_trace_timeline(const earl_trace *trace, const earl_result *result, double from,
                                double to, const uint32_t *locations, uint32_t count, uint32_t rows,
                                uint32_t columns, earl_bin *bins) {
  double resolution = earl_trace_resolution(trace);
  if (!(from < to) || !isfinite((to - from) * resolution))
    return earl_error_create(EARL_ERR_ARGUMENT, "a timeline must end after it starts");
  EARL_TRY(earl_result_check_trace(result, trace));
  if (!locations) count = (uint32_t)trace->locations.count;
  if (rows > count)
    return earl_error_create(EARL_ERR_ARGUMENT, "%u locations cannot fill %u rows", count, rows);
  for (uint32_t i = 0; locations && i < count; i++)
    if (locations[i] >= trace->locations.count)
      return earl_error_create(EARL_ERR_ARGUMENT, "the trace has no location %u", locations[i]);
  if (!columns) return NULL;
  picture p = {trace,
               result,
               from * resolution,
               (to - from) * resolution / columns,
               locations,
               count,
               rows,
               columns,
               bins};
  return earl_parallel_for(&trace->job, "drawing", rows, draw_row, &p);
}
