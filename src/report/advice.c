/* Puts a fix, and the evidence for it, into words. */
#include "report/audit.h"
#include "report/formats.h"
#include "result/focus.h"
#include "result/helpers.h"
#include "result/unseen.h"

#include <math.h>

/* A location stands out from this many times the others' mean on. */
static const double STANDS_OUT = 1.1;

/* Beyond this ratio, a slow node is no likely reason. */
static const double MOST_SLOWNESS = 3;

static double value_at(const earl_result *result, const char *name, uint32_t callpath,
                       uint32_t location) {
  const earl_metric *metric = earl_result_find_pattern(result, name);
  return metric ? earl_metric_value(metric, callpath, location) : 0;
}

/* A location's value over the mean of the others that have one; NaN if there are none. */
static double ratio_at(const earl_metric *metric, uint32_t callpath, uint32_t location) {
  const earl_row *row = metric ? earl_metric_row(metric, callpath) : NULL;
  if (!row || earl_row_count(row) < 2) return NAN;
  const double own = earl_metric_value(metric, callpath, location);
  return own * (earl_row_count(row) - 1) / (earl_metric_scale(metric, row->sum) - own);
}

/* Whether the rest of a location's work, where that is much, is slower by a like ratio. */
static bool is_slow_throughout(const earl_result *result, const earl_fix *fix) {
  const earl_metric *work = earl_result_find_pattern(result, "comp");
  if (!work) return false;
  const double least = earl_metric_value(work, EARL_EVERY, EARL_EVERY) / 20;
  size_t slow = 0;
  EARL_EACH (row, work->rows) {
    if (row->callpath == fix->callpath || earl_metric_scale(work, row->sum) < least) continue;
    const double ratio = ratio_at(work, row->callpath, fix->slowest);
    if (ratio - 1 < (fix->ratio - 1) / 2) return false;
    slow += !isnan(ratio);
  }
  return slow;
}

static earl_label fixed_imbalance(const earl_result *result, const earl_fix *fix) {
  if (fix->ratio < STANDS_OUT)
    return earl_label_format("which takes %.0f%% longer than the others", 100 * (fix->ratio - 1));
  const double visits =
      ratio_at(earl_result_find_pattern(result, "visits"), fix->callpath, fix->slowest);
  const double instructions = ratio_at(earl_result_find_pattern(result, "counter_PAPI_TOT_INS"),
                                       fix->callpath, fix->slowest);
  const double much = 1 + (fix->ratio - 1) / 2;
  const char *why = "";
  if (visits >= much) why = ": it has more to do, in more calls";
  else if (instructions >= much) why = ": it has more to do, by its instructions";
  else if (instructions < much)
    why = " for as many instructions: it is slow, so look at its memory and its core";
  else if (fix->ratio < MOST_SLOWNESS && is_slow_throughout(result, fix))
    why = ", as in its other work: it is slow, so look at its node and its binding";
  else if (visits < much) why = " per call";
  return earl_label_format("which takes %.1f times as long as the others%s", fix->ratio, why);
}

static const earl_origin *origin_at(const earl_result *result, uint32_t callpath) {
  const earl_origin *origin;
  for (size_t i = 0; (origin = earl_result_origin(result, EARL_PHASE_MAIN, i)); i++)
    if (earl_origin_callpath(origin) == callpath) return origin;
  return NULL;
}

static const char *pytorch_remedy(const earl_trace *trace, uint32_t callpath) {
  for (; callpath != EARL_NONE; callpath = trace->callpaths.at[callpath].parent) {
    if (!strcmp(earl_text(&trace->defs, trace->callpaths.at[callpath].operation), "load_data"))
      return "the device waits for data meanwhile: load it ahead, with more workers";
  }
  return "the device waits for this host code: try torch.compile, CUDA graphs or larger batches";
}

static bool is_unseen(const earl_trace *trace, uint32_t callpath) {
  EARL_EACH (row, trace->unseen) {
    if (row->callpath == callpath) return true;
  }
  return false;
}

static const char *why_halve(const earl_result *result, const earl_fix *fix) {
  const earl_callpath *path = &result->trace->callpaths.at[fix->callpath];
  if (is_unseen(result->trace, fix->callpath))
    return "no record tells its transfer from waiting for other ranks";
  if (path->holds & EARL_HOLDS_DEVICE_TIME)
    return path->roles.use == EARL_USE_WORK ? "a kernel" : "a transfer on the device";
  if (path->roles.use == EARL_USE_IO) return "file I/O";
  if (path->roles.use != EARL_USE_WORK)
    return value_at(result, "visits", fix->callpath, EARL_EVERY) >
                   4 * (double)result->trace->defs.processes.count
               ? "calls into a runtime: make fewer"
               : "a runtime's set-up: do it earlier, or beside other work";
  const earl_origin *origin = origin_at(result, fix->callpath);
  const double cost = origin ? earl_origin_seconds(origin, EARL_ORIGIN_COST) : 0;
  if (value_at(result, "gpu_idle", fix->callpath, EARL_EVERY) > cost)
    return earl_has_process_groups(&result->trace->defs)
               ? pytorch_remedy(result->trace, fix->callpath)
               : "the device is idle meanwhile: move it there, or overlap the two";
  if (value_at(result, "omp_idle_threads", fix->callpath, EARL_EVERY) > cost / 2)
    return "serial code, while other threads are idle: run it in parallel";
  if (!fix->is_loss) return "useful work, and much of it";
  if (fix->workers > 1 && fix->ratio > 10) return "which does nearly all of it, while others wait";
  return fix->workers == 1 ? "which alone does it, while others wait"
                           : "others wait for it, and balancing it gains little";
}

static earl_label longest_transfer(const earl_result *result) {
  uint32_t longest = 0;
  double most = 0;
  for (uint32_t path = 0; path < result->trace->callpaths.count; path++) {
    const double seconds =
        earl_account_callpath_seconds(result->account, path, EARL_LINE_COMMUNICATION);
    const earl_roles roles = result->trace->callpaths.at[path].roles;
    if (seconds <= most || !earl_runtime_is_network(roles.runtime) || !result->main_shares.at[path])
      continue;
    most = seconds;
    longest = path;
  }
  const char *bound = "the gain if it took no time at all";
  if (!most) return earl_label_format("%s", bound);
  return earl_label_format("%s; most is in %s (%s)", bound,
                           earl_label_cut(earl_callpath_name(result->trace, longest), 32).text,
                           earl_transfer_label(result, longest).text);
}

earl_advice earl_advise(const earl_result *result, const earl_fix *fix) {
  static const char *const actions[] = {"Balance", "Balance in each iteration", "Halve",
                                        "Halve the forks and joins of teams",
                                        "Cut transfer: less data, or fewer calls"};
  const earl_trace *trace = result->trace;
  earl_advice made = {fix, actions[fix->kind], .reason = NULL};
  const earl_origin *origin = origin_at(result, fix->callpath);
  const earl_metric *execution = earl_result_find_pattern(result, "execution");
  const earl_row *row = execution ? earl_metric_row(execution, fix->callpath) : NULL;
  if (fix->kind == EARL_FIX_BALANCE) {
    made.who = earl_location_label(trace, fix->slowest);
    made.evidence = fixed_imbalance(result, fix);
  } else if (fix->kind == EARL_FIX_BALANCE_ITERATIONS) {
    made.who = earl_culprits_label(trace, origin);
    made.evidence = earl_label_format("the imbalance moves from one to another");
  } else if (fix->kind == EARL_FIX_HALVE) {
    if (row)
      made.who = origin && fix->workers && fix->is_loss &&
                         !(trace->callpaths.at[fix->callpath].holds & EARL_HOLDS_DEVICE_TIME)
                     ? earl_culprits_label(trace, origin)
                     : earl_bearers_label(execution, row);
    made.evidence = earl_label_format("%s", why_halve(result, fix));
  } else if (fix->kind == EARL_FIX_HALVE_TEAMS) {
    made.evidence = earl_label_format(
        "%s: merge parallel regions, and let idle threads spin",
        earl_label_plural((double)trace->facts.kind_counts[EARL_KIND_THREAD_FORK], "fork", "forks")
            .text);
  } else {
    made.evidence = longest_transfer(result);
  }
  if (fix->has_twins && fix->kind != EARL_FIX_BALANCE)
    made.who = earl_label_format("whichever thread runs its task");
  if (fix->seconds <= 0 && earl_unseen_is_notable(trace))
    made.reason = "calls without records hide who waits for it";
  else if (fix->seconds <= 0)
    made.reason = "other work takes as long, and decides the run time too";
  return made;
}

earl_label earl_transfer_label(const earl_result *result, uint32_t callpath) {
  const earl_roles roles = result->trace->callpaths.at[callpath].roles;
  const double calls = value_at(result, "visits", callpath, EARL_EVERY),
               bytes = value_at(result, "bytes", callpath, EARL_EVERY);
  const earl_label count = earl_label_plural(calls, "call", "calls");
  if (is_unseen(result->trace, callpath))
    return earl_label_format("%s without records, which may be waiting", count.text);
  if (earl_is_autograd_wait(roles)) return earl_label_format("between backward operators");
  if (!earl_runtime_is_network(roles.runtime) || !calls) return (earl_label){""};
  if (roles.call == EARL_CALL_INIT) return earl_label_format("the rest of start-up");
  if (roles.use != EARL_USE_COMMUNICATION) return count;
  if (!bytes) return earl_label_format("transfer: %s", count.text);
  return earl_label_format("transfer: %s of %s", count.text,
                           earl_label_value(round(bytes / calls), "bytes").text);
}
