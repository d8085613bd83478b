/* Divides the time of a window among the lines of the account. */
#include "result/account.h"

#include "result/helpers.h"
#include "result/within.h"
#include "store/cluster.h"
#include "store/landmarks.h"
#include "store/split.h"
#include "store/streams.h"
#include "store/times.h"
#include "store/walk.h"

#include <math.h>

const char *earl_line_name(earl_account_line line) {
  static const char *const names[] = {"useful", "waiting", "communication", "runtime",
                                      "io",     "idle",    "measurement",   "total"};
  return (unsigned)line < EARL_COUNT(names) ? names[line] : NULL;
}

/* A synchronisation that belongs to no runtime is one that the user has declared. */
earl_account_line earl_line_of(earl_roles roles) {
  switch (roles.use) {
  case EARL_USE_WORK:
    return EARL_LINE_USEFUL;
  case EARL_USE_IO:
    return EARL_LINE_IO;
  case EARL_USE_IDLE:
    return earl_is_autograd_wait(roles) ? EARL_LINE_RUNTIME : EARL_LINE_IDLE;
  case EARL_USE_MEASUREMENT:
    return EARL_LINE_MEASUREMENT;
  case EARL_USE_COMMUNICATION:
    return EARL_LINE_COMMUNICATION;
  default:
    if (earl_runtime_is_network(roles.runtime)) return EARL_LINE_COMMUNICATION;
    const bool waits = roles.runtime == EARL_RUNTIME_NONE || roles.call == EARL_CALL_WAITING;
    return waits && roles.use == EARL_USE_SYNCHRONISATION ? EARL_LINE_WAITING : EARL_LINE_RUNTIME;
  }
}

typedef struct {
  char apart[64]; /* Keeps neighbours, which other threads write, out of its cache lines. */
  earl_times spent, waited;
} scratch;

typedef struct {
  const earl_result *result;
  earl_cluster *cluster;
  earl_account *account;
  EARL_VEC(scratch) scratches; /* By worker. */
} drawing;

static void drawing_deinit(drawing *d) {
  earl_account_destroy(d->account);
  EARL_EACH (s, d->scratches) {
    earl_times_deinit(&s->spent);
    earl_times_deinit(&s->waited);
  }
  earl_vec_free(&d->scratches);
}

static inline int64_t clip(const earl_account *account, int64_t from, int64_t to) {
  return earl_max(0, earl_min(to, account->to) - earl_max(from, account->from));
}

/* The rows of the waits in a window: those at its events, and their neighbours that reach into it.
 */
static uint32_t first_wait(const earl_waits *waits, const earl_location *l, int64_t from) {
  uint32_t first = earl_rows_before(waits, earl_clock_search(&l->clock, from));
  for (uint32_t row = first; row-- && waits->at[row].event == waits->at[first - 1].event;)
    if (waits->at[row].to > from) first = row;
  return first;
}

static uint32_t end_wait(const earl_waits *waits, uint32_t last, int64_t to) {
  uint32_t end = earl_rows_before(waits, last + 1);
  for (uint32_t row = end; row < waits->count && waits->at[row].event == waits->at[end].event;
       row++)
    if (waits->at[row].from < to) end = row + 1;
  return end;
}

static earl_error *sum_times(const drawing *d, scratch *s, uint32_t location, earl_worker *worker) {
  const earl_account *account = d->account;
  const earl_location *l = &account->trace->locations.at[location];
  if (!s->spent.ticks) EARL_TRY(earl_times_init(&s->spent, account->trace));
  if (!s->waited.ticks) EARL_TRY(earl_times_init(&s->waited, account->trace));
  earl_times_clear(&s->spent);
  earl_times_clear(&s->waited);
  if (!earl_event_count(l)) return NULL;
  const uint32_t last =
      (uint32_t)earl_min(earl_clock_search(&l->clock, account->to), earl_event_count(l) - 1);
  for (uint32_t first = (uint32_t)earl_max(1, earl_clock_search(&l->clock, account->from)) - 1,
                end = 0;
       first < last; first = end) {
    EARL_TRY(earl_worker_stride(worker, first, last, &end));
    earl_times_add_span(&s->spent, account->trace,
                        &(earl_span){l, first, end, account->from, account->to, true});
  }
  if (!d->result || location >= d->result->waits.count) return NULL;
  const earl_waits *waits = &d->result->waits.at[location];
  for (uint32_t row = first_wait(waits, l, account->from), end = end_wait(waits, last, account->to);
       row < end; row++) {
    const earl_wait *wait = &waits->at[row];
    const int64_t ticks = earl_wait_counts(wait) ? clip(account, wait->from, wait->to) : 0;
    if (ticks) earl_times_add(&s->waited, earl_wait_callpath(l, wait), ticks);
  }
  return NULL;
}

static inline bool is_excluded(const earl_account *account, uint32_t callpath) {
  return account->excluded && (callpath == EARL_NONE || account->excluded[callpath]);
}

/* A wait can take no more than the time of its call path. Returns all the time in call paths. */
static int64_t post_times(earl_account *account, const scratch *s, earl_account_row *row) {
  int64_t sum = 0;
  for (uint32_t i = 0; i < s->spent.count; i++) {
    const uint32_t callpath = s->spent.callpaths[i];
    if (is_excluded(account, callpath)) continue;
    const earl_roles roles = account->trace->callpaths.at[callpath].roles;
    const int64_t ticks = s->spent.ticks[callpath],
                  waited = earl_min(ticks, s->waited.ticks[callpath]);
    row->lines[earl_line_of(roles)] += ticks - waited;
    row->lines[EARL_LINE_WAITING] += waited;
    row->runtimes[roles.runtime] += ticks;
    account->paths.at[callpath].rest += ticks - waited;
    if (waited) account->paths.at[callpath].waiting += waited;
    sum += ticks;
  }
  return sum;
}

static uint32_t parallel_path(const earl_location *l, const earl_team_part *team) {
  return team->enter == EARL_NONE ? EARL_NONE : earl_callpath_of(l, team->enter);
}

static void post_runtime(earl_account *account, earl_account_row *row, uint32_t callpath,
                         int64_t ticks) {
  if (!ticks) return;
  if (callpath == EARL_NONE) account->outside[EARL_LINE_RUNTIME] += ticks;
  else account->paths.at[callpath].runtime += ticks;
  row->lines[EARL_LINE_RUNTIME] += ticks;
}

/* Takes the time between two events of a master for the runtime's, where it passed as work. */
static void post_team_overhead(earl_account *account, scratch *s, const earl_location *l,
                               earl_account_row *row, uint32_t parallel, uint32_t first,
                               uint32_t last, int64_t *outside) {
  if (first == EARL_NONE || last == EARL_NONE || first >= last) return;
  const uint32_t node = earl_walk_node_after(l, last - 1);
  const uint32_t callpath = node == EARL_NONE ? node : l->callpaths.at[node];
  if (is_excluded(account, callpath)) return;
  int64_t ticks = clip(account, earl_ticks(l, first), earl_ticks(l, last));
  if (callpath == EARL_NONE) {
    ticks = earl_min(ticks, *outside);
    *outside -= ticks;
  } else {
    if (account->trace->callpaths.at[callpath].roles.use != EARL_USE_WORK) return;
    ticks = earl_max(0, earl_min(ticks, s->spent.ticks[callpath] - s->waited.ticks[callpath]));
    s->spent.ticks[callpath] -= ticks;
    row->lines[EARL_LINE_USEFUL] -= ticks;
    account->paths.at[callpath].rest -= ticks;
  }
  post_runtime(account, row, parallel, ticks);
}

/* Takes the time in which a worker is forked and joined for the runtime's, and from `*idle`. */
static void post_worker_overhead(earl_account *account, const earl_location *l,
                                 earl_account_row *row, const earl_team_part *team, int64_t *idle) {
  if (team->master == EARL_NIL || team->enter == EARL_NONE ||
      is_excluded(account, parallel_path(l, team)))
    return;
  const earl_location *master = earl_location_of(account->trace, team->master);
  const earl_team_part *led = &master->teams.at[earl_id_index(team->master)];
  int64_t ticks = clip(account, earl_ticks(master, led->fork), earl_ticks(l, team->enter));
  if (led->join != EARL_NONE)
    ticks +=
        clip(account, earl_ticks(l, earl_end_of(l, team->enter)), earl_ticks(master, led->join));
  ticks = earl_min(ticks, *idle);
  *idle -= ticks;
  post_runtime(account, row, parallel_path(l, team), ticks);
}

/* Like sum_times() for a row's thread. The time of its stand-in goes to the row first, and takes
 * the place of as much waiting for autograd, or failing that of any other time. */
static earl_error *sum_with_stand_in(const drawing *d, scratch *s, earl_account_row *row,
                                     earl_worker *worker, int64_t *posted) {
  const earl_trace *trace = d->account->trace;
  const uint32_t stand_in = earl_stand_in_of(trace, row->location);
  if (stand_in != EARL_NONE) {
    EARL_TRY(sum_times(d, s, stand_in, worker));
    *posted = post_times(d->account, s, row);
  }
  EARL_TRY(sum_times(d, s, row->location, worker));
  int64_t left = *posted;
  for (uint32_t i = 0; left && i < (d->account->excluded ? 1 : 2) * s->spent.count; i++) {
    const uint32_t callpath = s->spent.callpaths[i % s->spent.count];
    if (i < s->spent.count && !earl_is_autograd_wait(trace->callpaths.at[callpath].roles)) continue;
    const int64_t taken = earl_min(left, s->spent.ticks[callpath]);
    s->spent.ticks[callpath] -= taken;
    left -= taken;
  }
  return NULL;
}

static earl_error *draw_thread(void *context, size_t index, earl_worker *worker) {
  const drawing *d = context;
  earl_account *account = d->account;
  earl_account_row *row = &account->sides[EARL_SIDE_HOST].at[index];
  const earl_location *l = &account->trace->locations.at[row->location];
  if (!earl_cluster_owns(d->cluster, row->location)) return NULL;
  scratch *s = &d->scratches.at[worker->index];
  int64_t stood_in = 0;
  EARL_TRY(sum_with_stand_in(d, s, row, worker, &stood_in));
  const int64_t alive = clip(account, earl_ticks(l, 0), earl_ticks(l, earl_event_count(l) - 1));
  int64_t gaps[EARL_GAP_KINDS] = {0};
  EARL_EACH (gap, l->gaps) {
    if (!is_excluded(account, earl_callpath_of(l, gap->event)))
      gaps[gap->kind] += earl_gap_overlap(l, gap, account->from, account->to);
  }
  int64_t outside =
      alive - stood_in - post_times(account, s, row) - gaps[EARL_GAP_FLUSH] - gaps[EARL_GAP_OFF];
  EARL_EACH (team, l->teams) {
    if (team->fork == EARL_NONE) continue;
    const bool has_region = team->enter != EARL_NONE;
    post_team_overhead(account, s, l, row, parallel_path(l, team), team->fork,
                       has_region ? team->enter : team->begin, &outside);
    post_team_overhead(account, s, l, row, parallel_path(l, team),
                       has_region ? l->link.at[team->enter] : team->end, team->join, &outside);
  }
  int64_t rest[EARL_LINE_TOTAL] = {[EARL_LINE_IDLE] = account->to - account->from - alive,
                                   [EARL_LINE_MEASUREMENT] = gaps[EARL_GAP_FLUSH]};
  rest[earl_works_outside_regions(account->trace, row->location) ? EARL_LINE_USEFUL
                                                                 : EARL_LINE_IDLE] += outside;
  EARL_EACH (team, l->teams) {
    if (team->fork == EARL_NONE) post_worker_overhead(account, l, row, team, &rest[EARL_LINE_IDLE]);
  }
  if (account->excluded) rest[EARL_LINE_USEFUL] = rest[EARL_LINE_IDLE] = 0;
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) {
    row->lines[line] += rest[line];
    if (rest[line]) account->outside[line] += rest[line];
  }
  return NULL;
}

static int64_t total_of(const earl_account_row *row) {
  int64_t sum = 0;
  for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++) sum += row->lines[line];
  return sum;
}

/* Workers idle while their master is within regions that hold the forks of teams. */
static void idle_workers_within(earl_account *account) {
  const earl_trace *trace = account->trace;
  bool holds_forks = false;
  for (uint32_t path = 0; path < trace->callpaths.count; path++)
    holds_forks |= !account->excluded[path] && !trace->callpaths.at[path].is_parallel;
  int64_t master = 0;
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    if (!trace->defs.places.at[row->location].thread) master = total_of(row);
    if (!holds_forks || earl_works_outside_regions(trace, row->location)) continue;
    const int64_t idle = earl_max(0, master - total_of(row));
    row->lines[EARL_LINE_IDLE] += idle;
    account->outside[EARL_LINE_IDLE] += idle;
  }
}

static void drop_empty_rows(earl_account *account, earl_side side) {
  size_t kept = 0;
  EARL_EACH (row, account->sides[side]) {
    if (total_of(row)) account->sides[side].at[kept++] = *row;
  }
  account->sides[side].count = kept;
}

/* A stream's call paths lie under no region of the host, so its waits go by their times. */
static int64_t waited_within(const earl_result *result, uint32_t stream, const earl_periods *in) {
  int64_t sum = 0;
  if (stream >= result->waits.count) return 0;
  EARL_EACH (wait, result->waits.at[stream]) {
    if (earl_wait_counts(wait)) sum += earl_periods_cover(in, wait->from, wait->to);
  }
  return sum;
}

/* Where a device's streams overlap, a kernel counts before a copy. */
static earl_error *draw_device(void *context, size_t index, earl_worker *worker) {
  const drawing *d = context;
  earl_account *account = d->account;
  const earl_trace *trace = account->trace;
  earl_account_row *row = &account->sides[EARL_SIDE_DEVICE].at[index], streams = {0};
  if (!earl_cluster_owns(d->cluster, row->location)) return NULL;
  EARL_AUTOVEC(uint32_t) locations = {0};
  const uint32_t number = earl_process_of(trace, row->location);
  const earl_process *process = &trace->defs.processes.at[number];
  EARL_CLEANUP(earl_vec_free) earl_periods window = {.space = trace->job.space};
  EARL_TRY(account->excluded
               ? earl_periods_within(d->result, number, account->from, account->to, &window)
               : earl_vec_push(&window, ((earl_period){account->from, account->to})));
  for (uint32_t location = row->location; location < process->first + process->count; location++) {
    if (!earl_is_stream(trace, location) ||
        earl_device_of(trace, location) != earl_device_of(trace, row->location))
      continue;
    EARL_TRY(earl_vec_push(&locations, location));
    if (account->excluded) {
      streams.lines[EARL_LINE_WAITING] += waited_within(d->result, location, &window);
      continue;
    }
    EARL_TRY(sum_times(d, &d->scratches.at[worker->index], location, worker));
    post_times(account, &d->scratches.at[worker->index], &streams);
  }
  int64_t ticks[2] = {0};
  static const unsigned kinds[] = {1 << EARL_COMMAND_KERNEL, EARL_ALL_COMMANDS};
  for (size_t i = 0; i < EARL_COUNT(kinds); i++) {
    EARL_CLEANUP(earl_vec_free) earl_periods busy = {.space = trace->job.space};
    EARL_TRY(earl_busy_periods(trace, locations.at, locations.count, kinds[i], &busy));
    EARL_EACH (period, busy) ticks[i] += earl_periods_cover(&window, period->from, period->to);
    EARL_TRY(earl_worker_poll(worker, 0.5));
  }
  const int64_t waited = earl_min(streams.lines[EARL_LINE_WAITING], ticks[1] - ticks[0]);
  row->lines[EARL_LINE_USEFUL] = ticks[0];
  row->lines[EARL_LINE_WAITING] = waited;
  row->lines[EARL_LINE_COMMUNICATION] = ticks[1] - ticks[0] - waited;
  row->lines[EARL_LINE_IDLE] = earl_periods_cover(&window, account->from, account->to) - ticks[1];
  return NULL;
}

static earl_error *list_rows(earl_account *account) {
  const earl_trace *trace = account->trace;
  EARL_AUTOMAP devices = {0};
  uint32_t stand_in = EARL_NONE;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const earl_account_row row = {.location = location};
    if (earl_is_master(trace, location)) stand_in = earl_stand_in_of(trace, location);
    if (earl_is_thread(trace, location) && location != stand_in && !earl_is_helper(trace, location))
      EARL_TRY(earl_vec_push(&account->sides[EARL_SIDE_HOST], row));
    if (!earl_is_stream(trace, location)) continue;
    const uint32_t process = earl_process_of(trace, location),
                   device = earl_device_of(trace, location);
    if (earl_map_get(&devices, process, device) != EARL_NONE) continue;
    EARL_TRY(earl_map_put(&devices, process, device, location));
    EARL_TRY(earl_vec_push(&account->sides[EARL_SIDE_DEVICE], row));
  }
  return NULL;
}

static uint64_t weigh_thread(void *context, size_t index) {
  const earl_account *account = ((const drawing *)context)->account;
  return account->trace->locations.at[account->sides[EARL_SIDE_HOST].at[index].location].kind.count;
}

/* Adds the other ranks' ticks to those of the first. */
static earl_error *sum_ranks(earl_account *account, earl_cluster *cluster) {
  const earl_trace *trace = account->trace;
  for (earl_side side = EARL_SIDE_HOST; side <= EARL_SIDE_DEVICE; side++) {
    const earl_account_row *rows = account->sides[side].at;
    const size_t count = account->sides[side].count;
    EARL_TRY(earl_cluster_sum(cluster, trace, count ? (int64_t *)rows->lines : NULL, count,
                              EARL_LINE_TOTAL + EARL_RUNTIME_COUNT, sizeof *rows));
  }
  EARL_TRY(earl_cluster_sum(cluster, trace, (int64_t *)account->paths.at, account->paths.count,
                            sizeof(earl_path_ticks) / sizeof(int64_t), sizeof(earl_path_ticks)));
  return earl_cluster_sum(cluster, trace, (int64_t *)account->outside, 1, EARL_LINE_TOTAL, 0);
}

static earl_error *draw(const earl_trace *trace, const earl_result *result, earl_cluster *cluster,
                        int64_t from, int64_t to, const uint8_t *excluded, earl_account **ret) {
  EARL_CLEANUP(drawing_deinit)
  drawing d = {result, cluster, .account = calloc(1, sizeof *d.account)};
  if (!d.account) return &earl_error_nomem;
  earl_account *account = d.account;
  account->trace = earl_trace_retain(trace);
  account->from = earl_min(trace->facts.last_ticks, earl_max(trace->facts.first_ticks, from));
  account->to = earl_min(trace->facts.last_ticks, earl_max(account->from, to));
  account->excluded = excluded;
  account->knows_waits = result && !result->lacks_waits;
  EARL_TRY(earl_vec_fill(&account->paths, trace->callpaths.count, 0));
  EARL_TRY(earl_vec_fill(&d.scratches, trace->job.threads, 0));
  EARL_TRY(list_rows(account));
  EARL_TRY(earl_parallel_each(&trace->job, "accounting", account->sides[EARL_SIDE_HOST].count,
                              weigh_thread, draw_thread, &d));
  EARL_TRY(earl_parallel_for(&trace->job, "accounting", account->sides[EARL_SIDE_DEVICE].count,
                             draw_device, &d));
  EARL_TRY(sum_ranks(account, cluster));
  if (excluded) idle_workers_within(account);
  for (earl_side side = EARL_SIDE_HOST; side <= EARL_SIDE_DEVICE; side++) {
    if (excluded) drop_empty_rows(account, side);
    EARL_EACH (row, account->sides[side]) {
      for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++)
        account->sums[side][line] += (double)row->lines[line];
    }
  }
  *ret = EARL_TAKE(d.account);
  return NULL;
}

earl_error *earl_account_draw(const earl_trace *trace, const earl_result *result, int64_t from,
                              int64_t to, earl_account **ret) {
  return draw(trace, result, NULL, from, to, NULL, ret);
}

earl_error *earl_account_create(const earl_result *result, double from, double to,
                                earl_account **ret) {
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window from %g s to %g s ends before it begins", from, to);
  return earl_account_draw(result->trace, result, earl_ticks_at(result->trace, from),
                           earl_ticks_at(result->trace, to), ret);
}

earl_error *earl_result_draw_account(earl_result *result) {
  int64_t from = result->from, to = result->to;
  if (result->excluded.count)
    EARL_TRY(draw(result->trace, result, result->cluster, from, to, result->excluded.at,
                  &result->within_account));
  if (earl_result_is_whole(result)) earl_main_phase(result->trace, &from, &to);
  return draw(result->trace, result, result->cluster, from, to, NULL, &result->account);
}

const earl_account *earl_result_account(const earl_result *result) { return result->account; }

const earl_account *earl_result_within_account(const earl_result *result) {
  return result->within_account;
}

void earl_account_destroy(earl_account *account) {
  if (!account) return;
  earl_vec_free(&account->sides[EARL_SIDE_HOST]);
  earl_vec_free(&account->sides[EARL_SIDE_DEVICE]);
  earl_vec_free(&account->paths);
  earl_trace_close(account->trace);
  free(account);
}

void earl_account_window(const earl_account *account, double *from, double *to) {
  *from = earl_seconds(account->trace, (double)(account->from - account->trace->facts.first_ticks));
  *to = earl_seconds(account->trace, (double)(account->to - account->trace->facts.first_ticks));
}

uint32_t earl_account_count(const earl_account *account, earl_side side) {
  return (unsigned)side <= EARL_SIDE_DEVICE ? (uint32_t)account->sides[side].count : 0;
}

uint32_t earl_account_location(const earl_account *account, earl_side side, uint32_t index) {
  return index < earl_account_count(account, side) ? account->sides[side].at[index].location
                                                   : EARL_EVERY;
}

static double pick_line(const earl_account *account, const double *ticks, earl_account_line line) {
  if ((unsigned)line > EARL_LINE_TOTAL || (line == EARL_LINE_WAITING && !account->knows_waits))
    return NAN;
  double sum = 0;
  for (earl_account_line each = 0; each < EARL_LINE_TOTAL; each++)
    sum += each == line || line == EARL_LINE_TOTAL ? ticks[each] : 0;
  return earl_seconds(account->trace, sum);
}

double earl_account_seconds(const earl_account *account, earl_side side, uint32_t index,
                            earl_account_line line) {
  const uint32_t count = earl_account_count(account, side);
  if (index == EARL_EVERY && (count || side == EARL_SIDE_HOST))
    return pick_line(account, account->sums[side], line);
  if (index >= count) return NAN;
  double ticks[EARL_LINE_TOTAL];
  for (earl_account_line each = 0; each < EARL_LINE_TOTAL; each++)
    ticks[each] = (double)account->sides[side].at[index].lines[each];
  return pick_line(account, ticks, line);
}

double earl_account_runtime_seconds(const earl_account *account, uint32_t index,
                                    const char *runtime) {
  const size_t count = account->sides[EARL_SIDE_HOST].count;
  size_t which = 0;
  while (which < EARL_RUNTIME_COUNT && strcmp(earl_runtime_names[which], runtime) != 0) which++;
  if (which == EARL_RUNTIME_COUNT || (index != EARL_EVERY && index >= count)) return NAN;
  double ticks = 0;
  for (size_t i = index == EARL_EVERY ? 0 : index; i < count && i <= index; i++)
    ticks += (double)account->sides[EARL_SIDE_HOST].at[i].runtimes[which];
  return earl_seconds(account->trace, ticks);
}

double earl_account_callpath_seconds(const earl_account *account, uint32_t callpath,
                                     earl_account_line line) {
  double ticks[EARL_LINE_TOTAL] = {0};
  if (callpath == EARL_EVERY) {
    for (earl_account_line each = 0; each < EARL_LINE_TOTAL; each++)
      ticks[each] = (double)account->outside[each];
  } else {
    if (callpath >= account->paths.count) return NAN;
    const earl_path_ticks *path = &account->paths.at[callpath];
    ticks[EARL_LINE_WAITING] = (double)path->waiting;
    ticks[EARL_LINE_RUNTIME] = (double)path->runtime;
    ticks[earl_line_of(account->trace->callpaths.at[callpath].roles)] += (double)path->rest;
  }
  return pick_line(account, ticks, line);
}
