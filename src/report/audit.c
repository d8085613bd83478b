#include "report/audit.h"

#include "report/formats.h"
#include "result/account.h"
#include "result/focus.h"
#include "result/unseen.h"

#include <math.h>

/* A run is healthy from this useful share on, unless a fix of a loss gains the second. */
static const double HEALTHY = 0.9, WORTH_FIXING = 0.05;

/* Less than this share of the main phase needs no advice, and no explanation. */
static const double SMALL = 0.01;

static double line_seconds(const earl_audit *a, earl_side side, earl_account_line line) {
  return earl_account_seconds(a->result->account, side, EARL_EVERY, line);
}

/* Keeps the largest in order. */
static void offer(earl_place_time *places, size_t *count, size_t most, uint32_t callpath,
                  double seconds) {
  if (!(seconds > 0) || (*count == most && seconds <= places[most - 1].seconds)) return;
  size_t place = *count < most ? (*count)++ : most - 1;
  for (; place && places[place - 1].seconds < seconds; place--) places[place] = places[place - 1];
  places[place] = (earl_place_time){callpath, seconds, {""}};
}

static bool is_on_device(const earl_trace *trace, uint32_t callpath) {
  return trace->callpaths.at[callpath].holds & EARL_HOLDS_DEVICE_TIME;
}

/* What a dedicated master waits, at a call path or in all. */
static double masters_waiting(const earl_result *result, uint32_t master, uint32_t callpath) {
  double sum = 0;
  EARL_EACH (metric, result->patterns) {
    if (master == EARL_NONE || !(*metric)->has_waits ||
        ((*metric)->parent && (*metric)->parent->has_waits) || !(*metric)->is_time)
      continue;
    const earl_process *process = &result->trace->defs.processes.at[master];
    for (uint32_t location = process->first; location < process->first + process->count; location++)
      sum += earl_metric_value(*metric, callpath, location);
  }
  return sum;
}

/* Idle threads are in no call path, so they count at that of their process's first thread. */
static void find_places(const earl_audit *a, const earl_explained *explained, uint32_t master,
                        earl_unexplained *own) {
  const earl_result *result = a->result;
  const earl_metric *idle =
      own->line == EARL_LINE_IDLE ? earl_result_find_pattern(result, "omp_idle_threads") : NULL;
  const bool waits = own->line == EARL_LINE_WAITING;
  double outside = earl_account_callpath_seconds(result->account, EARL_EVERY, own->line);
  for (uint32_t path = 0; path < result->trace->callpaths.count; path++) {
    if (is_on_device(result->trace, path)) continue;
    const double idling = idle ? earl_metric_main_value(idle, path) : 0;
    double seconds = earl_account_callpath_seconds(result->account, path, own->line) + idling -
                     explained->callpaths.at[path][own->line];
    if (waits && seconds > 0) seconds -= masters_waiting(result, master, path);
    if (seconds >= own->seconds / 20)
      offer(own->places, &own->count, EARL_MOST_PLACES, path, fmin(seconds, own->seconds));
    outside -= idling;
  }
  if (outside >= own->seconds / 20)
    offer(own->places, &own->count, EARL_MOST_PLACES, EARL_EVERY, fmin(outside, own->seconds));
  for (earl_place_time *place = own->places; place < own->places + own->count; place++) {
    if (place->callpath == EARL_EVERY || waits) continue;
    if (idle && earl_metric_row(idle, place->callpath))
      place->note = earl_label_format("on the first thread alone");
    else place->note = earl_transfer_label(result, place->callpath);
  }
}

/* The warnings explain the measurement's line. */
static void find_unexplained(earl_audit *a, const earl_explained *explained) {
  if (!(line_seconds(a, EARL_SIDE_HOST, EARL_LINE_TOTAL) > 0)) return;
  const uint32_t master = earl_dedicated_master(a->result);
  double waited = 0;
  EARL_EACH (row, a->result->account->sides[EARL_SIDE_HOST]) {
    if (earl_process_of(a->result->trace, row->location) == master)
      waited += earl_seconds(a->result->trace, (double)row->lines[EARL_LINE_WAITING]);
  }
  if (waited >= SMALL * a->total)
    a->master = earl_label_format(
        "%s only serves the others, so its %s of waiting are not listed as a loss",
        earl_process_label(a->result->trace, master).text, earl_label_seconds(waited).text);
  for (earl_account_line line = EARL_LINE_WAITING; line < EARL_LINE_MEASUREMENT; line++) {
    earl_unexplained own = {line, .seconds = line_seconds(a, EARL_SIDE_HOST, line) -
                                             explained->lines[line] -
                                             (line == EARL_LINE_WAITING ? waited : 0)};
    if (!(own.seconds >= SMALL * a->total) || a->result->lacks_waits || a->result->within) continue;
    find_places(a, explained, master, &own);
    size_t place = a->unexplained_count++;
    for (; place && a->unexplained[place - 1].seconds < own.seconds; place--)
      a->unexplained[place] = a->unexplained[place - 1];
    a->unexplained[place] = own;
  }
}

static void find_costliest(earl_audit *a) {
  const earl_result *result = a->result;
  for (uint32_t path = 0; path < result->trace->callpaths.count; path++) {
    const double seconds = earl_account_callpath_seconds(result->account, path, EARL_LINE_TOTAL);
    if (seconds >= EARL_LEAST_SHARE * a->total && !is_on_device(result->trace, path) &&
        !(result->excluded.count && result->excluded.at[path]))
      offer(a->costliest, &a->costliest_count, EARL_MOST_COSTLIEST, path, seconds);
  }
  for (size_t i = 0; i < a->costliest_count; i++) {
    earl_place_time *own = &a->costliest[i];
    const double waited =
        earl_account_callpath_seconds(result->account, own->callpath, EARL_LINE_WAITING);
    if (waited >= own->seconds / 20)
      own->note = earl_label_format("%.0f%% waiting", 100 * waited / own->seconds);
  }
}

/* Fixes that gain little are shown only to say why; useful work, only if nothing else is left. */
static void choose_advice(earl_audit *a) {
  EARL_EACH (fix, a->result->fixes) {
    const earl_advice advice = earl_advise(a->result, fix);
    const bool is_small = advice.reason || fix->seconds < SMALL * a->length;
    if (a->advice_count == EARL_MOST_FIXES || (is_small && (a->advice_count || a->is_healthy)))
      continue;
    const earl_advice *best = a->advice_count ? a->advice : NULL;
    if (fix->is_loss || !best || best->reason || best->fix->seconds < WORTH_FIXING * a->length)
      a->advice[a->advice_count++] = advice;
  }
}

static earl_label share_label(const earl_audit *a, earl_side side) {
  return earl_label_share(line_seconds(a, side, EARL_LINE_USEFUL) /
                          line_seconds(a, side, EARL_LINE_TOTAL));
}

/* A run with devices is as good as those are used. */
static void judge(earl_audit *a) {
  const earl_result *result = a->result;
  const earl_account *account = result->account;
  const earl_trace *trace = result->trace;
  const bool has_devices = line_seconds(a, EARL_SIDE_DEVICE, EARL_LINE_TOTAL) > 0;
  const earl_side side = has_devices ? EARL_SIDE_DEVICE : EARL_SIDE_HOST;
  const bool is_whole_run =
      account->from == trace->facts.first_ticks && account->to == trace->facts.last_ticks;
  const char *subject = is_whole_run                                            ? "The run"
                        : earl_result_is_whole(result) || result->is_main_phase ? "The main phase"
                                                                                : "The window";
  if (!(line_seconds(a, side, EARL_LINE_TOTAL) > 0)) {
    a->verdict = earl_label_format(
        "%s takes %s. No thread records regions in it, so earl cannot say how much is useful.",
        subject, earl_label_seconds(a->length).text);
    return;
  }
  a->is_healthy =
      !result->lacks_waits && !earl_unseen_is_notable(trace) && !trace->losses.count &&
      line_seconds(a, side, EARL_LINE_USEFUL) >= HEALTHY * line_seconds(a, side, EARL_LINE_TOTAL);
  EARL_EACH (fix, result->fixes) {
    const bool is_kernel = fix->callpath != EARL_EVERY && is_on_device(trace, fix->callpath) &&
                           fix->kind == EARL_FIX_HALVE;
    const bool balances = fix->kind <= EARL_FIX_BALANCE_ITERATIONS;
    a->is_healthy &= !fix->is_loss || is_kernel || (!balances && fix->workers > 1) ||
                     fix->seconds < WORTH_FIXING * a->length;
  }
  const char *health = a->is_healthy ? ": it is healthy." : ".";
  if (has_devices)
    a->verdict =
        earl_label_format("%s takes %s, and its %s kernels for %s of it%s", subject,
                          earl_label_seconds(a->length).text,
                          earl_account_count(account, side) > 1 ? "devices run" : "device runs",
                          share_label(a, side).text, health);
  else
    a->verdict =
        earl_label_format("%s takes %s, and %s of it is useful%s", subject,
                          earl_label_seconds(a->length).text, share_label(a, side).text, health);
}

static void describe_fringe(earl_audit *a) {
  const earl_result *result = a->result;
  const earl_trace *trace = result->trace;
  const double before = earl_seconds(trace, (double)(result->account->from - result->from));
  const double after = earl_seconds(trace, (double)(result->to - result->account->to));
  if (!(before + after > 0)) return;
  a->fringe = earl_label_format("Start-up takes %s and shutdown %s",
                                earl_label_seconds(before).text, earl_label_seconds(after).text);
  const earl_origin *origin =
      earl_result_origin(result, before >= after ? EARL_PHASE_STARTUP : EARL_PHASE_SHUTDOWN, 0);
  const uint32_t callpath = origin ? earl_origin_callpath(origin) : EARL_EVERY;
  if (origin && earl_origin_seconds(origin, EARL_ORIGIN_COST) >= SMALL * a->total &&
      trace->callpaths.at[callpath].roles.use == EARL_USE_WORK)
    a->fringe =
        earl_label_format("%s; %s causes %s of waiting there", a->fringe.text,
                          earl_label_cut(earl_callpath_name(trace, callpath), 30).text,
                          earl_label_seconds(earl_origin_seconds(origin, EARL_ORIGIN_COST)).text);
}

static void explained_deinit(earl_explained *explained) { earl_vec_free(&explained->callpaths); }

earl_error *earl_audit_make(const earl_result *result, earl_audit *audit) {
  audit->result = result;
  audit->length =
      earl_seconds(result->trace, (double)(result->account->to - result->account->from));
  audit->total = earl_main_total(result);
  EARL_CLEANUP(explained_deinit) earl_explained explained = {0};
  EARL_TRY(earl_list_losses(result, &audit->losses, &explained));
  judge(audit);
  choose_advice(audit);
  find_unexplained(audit, &explained);
  find_costliest(audit);
  describe_fringe(audit);
  return NULL;
}
