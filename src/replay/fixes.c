/* Chooses the changes that are worth a prediction, and replays them together. */
#include "replay/fixes.h"

#include "cause/blame.h"
#include "replay/whatif.h"
#include "result/account.h"
#include "result/focus.h"

/* A loss is worth a fix from this share of all time on; work that loses nothing, from the second.
 */
static const double LEAST_LOSS = 0.005, LEAST_WORK = 0.02;

enum { MOST_ORIGINS = 3, MOST_KERNELS = 3 };

typedef struct {
  earl_fix fix;
  double share; /* Of the time of the threads, or of the devices. */
  bool may_balance;
  size_t lane, balanced_lane; /* EARL_LANES for none. */
} candidate;

typedef struct {
  earl_result *result;
  EARL_VEC(candidate) candidates;
  earl_scenario scenarios[EARL_LANES];
  size_t lanes;
} seeker;

static void seeker_deinit(seeker *s) {
  earl_vec_free(&s->candidates);
  for (size_t lane = 0; lane < EARL_LANES; lane++) earl_scenario_deinit(&s->scenarios[lane]);
}

static double total_of(const earl_result *result, earl_side side) {
  return earl_account_seconds(result->account, side, EARL_EVERY, EARL_LINE_TOTAL);
}

static earl_error *offer(seeker *s, earl_fix_kind kind, uint32_t callpath, double share,
                         bool is_loss) {
  if (!(share >= (is_loss ? LEAST_LOSS : LEAST_WORK))) return NULL;
  EARL_EACH (known, s->candidates) {
    if (known->fix.kind != kind ||
        (known->fix.callpath != callpath && !earl_fix_covers(s->result, &known->fix, callpath)))
      continue;
    if (known->fix.callpath != callpath && is_loss) known->share += share;
    return NULL;
  }
  const candidate made = {
      {kind, callpath, .is_loss = is_loss}, share, false, EARL_LANES, EARL_LANES};
  return earl_vec_push(&s->candidates, made);
}

static bool is_changeable(const earl_result *result, uint32_t callpath) {
  const earl_roles roles = result->trace->callpaths.at[callpath].roles;
  return (earl_is_work(roles) || roles.use == EARL_USE_IO) &&
         !(result->excluded.count && result->excluded.at[callpath]);
}

/* A call of MPI, other than on a file, is no place for a fix: its time is transfer. */
static earl_error *offer_origins(seeker *s) {
  size_t left = MOST_ORIGINS;
  EARL_EACH (origin, earl_blame_of(s->result)->origins[EARL_PHASE_MAIN]) {
    const size_t before = s->candidates.count;
    if (!left || !is_changeable(s->result, origin->callpath)) continue;
    const bool is_on_device =
        s->result->trace->callpaths.at[origin->callpath].holds & EARL_HOLDS_DEVICE_TIME;
    if (is_on_device && s->result->trace->callpaths.at[origin->callpath].roles.use != EARL_USE_WORK)
      continue;
    EARL_TRY(offer(s, EARL_FIX_HALVE, origin->callpath,
                   origin->seconds[EARL_ORIGIN_COST] / total_of(s->result, EARL_SIDE_HOST), true));
    if (s->candidates.count > before)
      s->candidates.at[before].may_balance =
          earl_is_work(s->result->trace->callpaths.at[origin->callpath].roles);
    left--;
  }
  return NULL;
}

/* The call paths with most time in a line, on the host or on the devices. */
static earl_error *offer_longest(seeker *s, earl_side side, earl_account_line line, size_t count) {
  const earl_result *result = s->result;
  for (double below = INFINITY; count--;) {
    uint32_t longest = EARL_EVERY;
    double most = 0;
    for (uint32_t path = 0; path < result->trace->callpaths.count; path++) {
      const earl_callpath *own = &result->trace->callpaths.at[path];
      if (earl_line_of(own->roles) != line ||
          !(own->holds & EARL_HOLDS_DEVICE_TIME) != (side == EARL_SIDE_HOST) ||
          !is_changeable(result, path))
        continue;
      const double seconds = earl_account_callpath_seconds(result->account, path, line);
      if (seconds <= most || seconds >= below) continue;
      most = seconds;
      longest = path;
    }
    const bool is_loss = line != EARL_LINE_USEFUL || side == EARL_SIDE_DEVICE;
    if (longest != EARL_EVERY && most >= LEAST_WORK * total_of(result, side))
      EARL_TRY(offer(s, EARL_FIX_HALVE, longest, most / total_of(result, side), is_loss));
    below = most;
  }
  return NULL;
}

/* The host's code during which the devices are idle longest. */
static earl_error *offer_starver(seeker *s) {
  const earl_metric *idle = earl_result_find_pattern(s->result, "gpu_idle");
  const earl_row *worst = NULL;
  if (!idle) return NULL;
  EARL_EACH (row, idle->rows) {
    if (is_changeable(s->result, row->callpath) &&
        (!worst || earl_row_main_value(idle, row) > earl_row_main_value(idle, worst)))
      worst = row;
  }
  return worst
             ? offer(s, EARL_FIX_HALVE, worst->callpath,
                     earl_row_main_value(idle, worst) / total_of(s->result, EARL_SIDE_DEVICE), true)
             : NULL;
}

static int by_promise(const void *a, const void *b) {
  const candidate *x = a, *y = b;
  if (x->fix.is_loss != y->fix.is_loss) return EARL_ORDER(y->fix.is_loss, x->fix.is_loss);
  if (x->share != y->share) return EARL_ORDER(y->share, x->share);
  return x->fix.kind != y->fix.kind ? EARL_ORDER(x->fix.kind, y->fix.kind)
                                    : EARL_ORDER(x->fix.callpath, y->fix.callpath);
}

static earl_error *offer_all(seeker *s) {
  const earl_result *result = s->result;
  const double total = total_of(result, EARL_SIDE_HOST);
  EARL_TRY(offer_origins(s));
  if (earl_account_count(result->account, EARL_SIDE_DEVICE)) {
    EARL_TRY(offer_longest(s, EARL_SIDE_DEVICE, EARL_LINE_USEFUL, MOST_KERNELS));
    EARL_TRY(offer_longest(s, EARL_SIDE_DEVICE, EARL_LINE_COMMUNICATION, 1));
    EARL_TRY(offer_starver(s));
  }
  EARL_TRY(offer_longest(s, EARL_SIDE_HOST, EARL_LINE_IO, 1));
  EARL_TRY(offer_longest(s, EARL_SIDE_HOST, EARL_LINE_RUNTIME, 1));
  EARL_TRY(offer_longest(s, EARL_SIDE_HOST, EARL_LINE_USEFUL, 1));
  const earl_metric *teams = earl_result_find_pattern(result, "omp_management");
  const double forking = teams ? earl_metric_main_value(teams, EARL_EVERY) / total : 0;
  if (forking >= LEAST_WORK) EARL_TRY(offer(s, EARL_FIX_HALVE_TEAMS, EARL_EVERY, forking, true));
  const double moving =
      earl_account_seconds(result->account, EARL_SIDE_HOST, EARL_EVERY, EARL_LINE_COMMUNICATION) /
      total;
  if (moving >= LEAST_WORK &&
      !earl_result_is_unmeasured(result, earl_line_name(EARL_LINE_COMMUNICATION)))
    EARL_TRY(offer(s, EARL_FIX_INSTANT_NETWORK, EARL_EVERY, moving, true));
  earl_vec_sort(&s->candidates, by_promise);
  return NULL;
}

/* With `fix`, the change takes in all that this covers. */
static earl_error *start_change(const earl_result *result, uint32_t callpath, earl_fix *fix,
                                double factor, earl_change *change) {
  EARL_TRY(earl_change_init(change, result->trace, factor));
  change->has_teams = callpath == EARL_EVERY;
  for (uint32_t path = 0; path < change->callpaths.count; path++) {
    change->callpaths.at[path] = fix ? earl_fix_covers(result, fix, path) : path == callpath;
    if (fix && path != callpath) fix->has_twins |= change->callpaths.at[path];
  }
  return NULL;
}

static earl_error *add_halving(const earl_result *result, uint32_t callpath, earl_fix *fix,
                               earl_scenario *scenario) {
  EARL_CLEANUP(earl_change_deinit) earl_change change = {0};
  EARL_TRY(start_change(result, callpath, fix, 0.5, &change));
  return earl_scenario_add(scenario, &change);
}

static void describe_spread(const earl_spread *spread, earl_fix *fix) {
  double sum = 0;
  for (uint32_t location = 0; location < spread->totals.count; location++) {
    sum += spread->totals.at[location];
    if (spread->totals.at[location] > spread->totals.at[fix->slowest]) fix->slowest = location;
  }
  const double most = spread->totals.at[fix->slowest];
  fix->workers = spread->workers;
  fix->ratio = spread->workers > 1 ? most * (spread->workers - 1) / (sum - most) : NAN;
  fix->moves = earl_spread_excess(spread, true) > 2 * earl_spread_excess(spread, false);
}

/* Adds no change unless several locations do the work. Without `fix`, it balances over the run. */
static earl_error *add_balancing(const earl_result *result, uint32_t callpath, earl_fix *fix,
                                 earl_scenario *scenario) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(earl_change_deinit) earl_change change = {0};
  EARL_CLEANUP(earl_spread_deinit) earl_spread spread = {0};
  EARL_TRY(start_change(result, callpath, fix, 1, &change));
  EARL_TRY(earl_spread_measure(trace, result->cluster, scenario, &change, NULL, fix, &spread));
  if (fix) describe_spread(&spread, fix);
  if (spread.workers < 2) return NULL;
  EARL_TRY(earl_change_balance(&change, trace, &spread, fix && fix->moves));
  return earl_scenario_add(scenario, &change);
}

/* The last lane is the ideal network's. */
static earl_error *fill_lanes(seeker *s) {
  EARL_EACH (own, s->candidates) {
    if (s->lanes + own->may_balance + 1 >= EARL_LANES) continue;
    earl_scenario *scenario = &s->scenarios[own->lane = s->lanes++];
    if (own->fix.kind == EARL_FIX_INSTANT_NETWORK) scenario->network = EARL_NETWORK_INSTANT;
    else EARL_TRY(add_halving(s->result, own->fix.callpath, &own->fix, scenario));
    if (own->may_balance)
      EARL_TRY(add_balancing(s->result, own->fix.callpath, &own->fix, ++scenario));
    if (own->may_balance && scenario->changes.count) own->balanced_lane = s->lanes++;
  }
  s->scenarios[s->lanes++].network = EARL_NETWORK_IDEAL;
  return NULL;
}

static earl_error *replay_lanes(const seeker *s, earl_outcome *ret) {
  const earl_result *result = s->result;
  earl_replay replay = {result->trace,
                        earl_result_with_edges(result),
                        .count = s->lanes,
                        .from = result->account->from,
                        .to = result->account->to,
                        .cluster = result->cluster};
  for (size_t lane = 0; lane < s->lanes; lane++) replay.scenarios[lane] = &s->scenarios[lane];
  return earl_replay_run(&replay, ret);
}

static double gain_in(const earl_trace *trace, const earl_outcome *outcome, size_t lane) {
  return lane < EARL_LANES ? earl_seconds(trace, 0 - earl_whole_ticks(outcome->end.at[lane])) : NAN;
}

/* Balancing moves work and removes none, so it is the fix wherever it gains a fair part of what
 * halving would, or of what is lost. Halving what many do is the fix of a loss only if that loss is
 * about as large as the gain. */
static earl_fix settle(const seeker *s, const candidate *own, const earl_outcome *outcome) {
  const earl_trace *trace = s->result->trace;
  const double halved = gain_in(trace, outcome, own->lane),
               balanced = gain_in(trace, outcome, own->balanced_lane);
  EARL_EACH (origin, earl_blame_of(s->result)->origins[EARL_PHASE_MAIN]) {
    if (origin->callpath != own->fix.callpath || own->fix.has_twins) continue;
    origin->seconds[EARL_ORIGIN_GAIN_HALVED] = halved;
    if (own->may_balance && !own->fix.moves)
      origin->seconds[EARL_ORIGIN_GAIN_BALANCED] = own->fix.workers > 1 ? balanced : 0;
  }
  earl_fix fix = own->fix;
  const double lost =
      own->share * earl_seconds(trace, (double)(s->result->account->to - s->result->account->from));
  const bool balances = balanced > 0 && balanced >= fmin(halved, lost) / 4;
  if (own->may_balance && !balances && fix.workers > 1 && lost < halved / 2) fix.is_loss = false;
  const size_t lane = balances ? own->balanced_lane : own->lane;
  if (balances) fix.kind = fix.moves ? EARL_FIX_BALANCE_ITERATIONS : EARL_FIX_BALANCE;
  fix.seconds = balances ? balanced : halved;
  fix.main_seconds = earl_seconds(trace, earl_whole_ticks(outcome->main_start.at[lane]) -
                                             earl_whole_ticks(outcome->main_stop.at[lane]));
  return fix;
}

static int by_gain(const void *a, const void *b) {
  const earl_fix *x = a, *y = b;
  if (x->is_loss != y->is_loss) return EARL_ORDER(y->is_loss, x->is_loss);
  if (x->seconds != y->seconds) return EARL_ORDER(y->seconds, x->seconds);
  return x->kind != y->kind ? EARL_ORDER(x->kind, y->kind) : EARL_ORDER(x->callpath, y->callpath);
}

earl_error *earl_result_seek_fixes(earl_result *result) {
  EARL_CLEANUP(seeker_deinit) seeker s = {.result = result};
  earl_outcome outcome;
  const bool is_first_rank = earl_cluster_rank(result->cluster) == 0;
  if (is_first_rank) EARL_TRY(offer_all(&s));
  EARL_TRY(earl_cluster_join(result->cluster, &s.candidates));
  EARL_TRY(fill_lanes(&s));
  EARL_TRY(replay_lanes(&s, &outcome));
  if (!is_first_rank) return NULL;
  EARL_EACH (own, s.candidates) {
    if (own->lane < EARL_LANES) EARL_TRY(earl_vec_push(&result->fixes, settle(&s, own, &outcome)));
  }
  earl_vec_sort(&result->fixes, by_gain);
  result->ideal_runtime =
      earl_seconds(result->trace, fmax(0, (double)(result->account->to - result->account->from) +
                                              outcome.window_end));
  result->has_fixes = true;
  return NULL;
}

/* Predicts the origins from `*next` on that fit one replay. */
static earl_error *predict_some(earl_result *result, earl_origin **next, const earl_origin *end) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(seeker_deinit) seeker s = {.result = result};
  double *gains[EARL_LANES];
  for (; *next < end && s.lanes + 2 <= EARL_LANES; ++*next) {
    double *figures = (*next)->seconds;
    const uint32_t callpath = (*next)->callpath;
    if (isnan(figures[EARL_ORIGIN_GAIN_HALVED])) {
      gains[s.lanes] = &figures[EARL_ORIGIN_GAIN_HALVED];
      EARL_TRY(add_halving(result, callpath, NULL, &s.scenarios[s.lanes++]));
    }
    if (!isnan(figures[EARL_ORIGIN_GAIN_BALANCED]) ||
        !earl_is_work(trace->callpaths.at[callpath].roles))
      continue;
    gains[s.lanes] = &figures[EARL_ORIGIN_GAIN_BALANCED];
    EARL_TRY(add_balancing(result, callpath, NULL, &s.scenarios[s.lanes++]));
  }
  earl_outcome outcome;
  if (s.lanes) EARL_TRY(replay_lanes(&s, &outcome));
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each lane has its gain.
  for (size_t lane = 0; lane < s.lanes; lane++) *gains[lane] = gain_in(trace, &outcome, lane);
  return NULL;
}

earl_error *earl_result_predict(earl_result *result, size_t count) {
  EARL_TRY(earl_blame_require(result));
  const __auto_type origins = &earl_blame_of(result)->origins[EARL_PHASE_MAIN];
  if (count > result->predicted) result->predicted = count;
  if (!origins->count) return NULL;
  const earl_origin *end = origins->at + (count < origins->count ? count : origins->count);
  for (earl_origin *next = origins->at; next < end;) EARL_TRY(predict_some(result, &next, end));
  return NULL;
}
