#include "result/focus.h"

#include "result/account.h"
#include "store/times.h"

#include <math.h>

typedef struct {
  const earl_result *result;
  earl_times outside;
} focusing;

static void focusing_deinit(focusing *f) { earl_times_deinit(&f->outside); }

static earl_error *sum_outside(void *context, size_t task, earl_worker *worker) {
  (void)task;
  focusing *f = context;
  const earl_result *result = f->result;
  const int64_t from = result->account->from, to = result->account->to;
  for (size_t i = 0; i < result->trace->locations.count; i++) {
    const earl_location *l = &result->trace->locations.at[i];
    if (i % 64 == 63) EARL_TRY(earl_worker_poll(worker, 1));
    if (!earl_event_count(l)) continue;
    const uint32_t last = earl_event_count(l) - 1;
    const earl_span before = {
        l,    0,    (uint32_t)earl_min(last, earl_clock_search(&l->clock, from)), result->from,
        from, false};
    const earl_span after = {
        l,    (uint32_t)earl_max(1, earl_clock_search(&l->clock, to)) - 1, last, to, result->to,
        false};
    if (from > result->from) earl_times_add_span(&f->outside, result->trace, &before);
    if (to < result->to) earl_times_add_span(&f->outside, result->trace, &after);
  }
  return NULL;
}

earl_error *earl_result_focus(earl_result *result) {
  const earl_trace *trace = result->trace;
  const earl_metric *execution = earl_result_find_pattern(result, "execution");
  EARL_CLEANUP(focusing_deinit) focusing f = {.result = result};
  EARL_TRY(earl_times_init(&f.outside, trace));
  EARL_TRY(earl_parallel_for(&trace->job, "accounting", 1, sum_outside, &f));
  EARL_TRY(earl_vec_resize(&result->main_shares, trace->callpaths.count));
  for (uint32_t path = 0; path < trace->callpaths.count; path++) {
    const earl_row *row =
        execution && f.outside.ticks[path] > 0 ? earl_metric_row(execution, path) : NULL;
    const bool is_landmark =
        earl_call_is_between(trace->callpaths.at[path].roles, EARL_CALL_INIT, EARL_CALL_FINALIZE);
    result->main_shares.at[path] = row ? fmax(0, 1 - (double)f.outside.ticks[path] / row->sum) : 1;
    if (is_landmark) result->main_shares.at[path] = 0;
  }
  return NULL;
}

double earl_metric_main_value(const earl_metric *metric, uint32_t callpath) {
  if (callpath != EARL_EVERY) {
    const earl_row *row = earl_metric_row(metric, callpath);
    return row ? earl_row_main_value(metric, row) : 0;
  }
  double sum = 0;
  EARL_EACH (row, metric->rows) sum += earl_row_main_value(metric, row);
  return sum;
}

/* It is at one end of nearly all messages, which are several for each worker, and does a fraction
 * of the work that the others do. */
uint32_t earl_dedicated_master(const earl_result *result) {
  const earl_trace *trace = result->trace;
  const earl_account *account = result->account;
  if (trace->defs.processes.count < 3 ||
      trace->facts.matched < 4 * (trace->defs.processes.count - 1))
    return EARL_NONE;
  uint32_t master = EARL_NONE;
  for (uint32_t process = 0; process < trace->defs.processes.count; process++) {
    const earl_process *own = &trace->defs.processes.at[process];
    uint64_t ends = 0;
    for (uint32_t i = own->first; i < own->first + own->count; i++)
      ends += trace->locations.at[i].sends.count + trace->locations.at[i].receives.count;
    if (10 * ends >= 9 * trace->facts.matched) master = process;
  }
  double useful[2] = {0}, threads[2] = {0};
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    const bool is_master = earl_process_of(trace, row->location) == master;
    useful[is_master] += (double)row->lines[EARL_LINE_USEFUL];
    threads[is_master]++;
  }
  return 4 * useful[true] * threads[false] < useful[false] * threads[true] ? master : EARL_NONE;
}
