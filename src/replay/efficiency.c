/* The inputs of the POP efficiencies. */
#include "replay/replay.h"
#include "result/account.h"
#include "store/landmarks.h"

#include <earl/replay.h>
#include <math.h>

static earl_error *find_window(const earl_trace *trace, double from, double to, earl_replay *ret) {
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window from %g s to %g s ends before it begins", from, to);
  const int64_t first = trace->facts.first_ticks, last = trace->facts.last_ticks;
  ret->from = earl_min(last, earl_max(first, earl_ticks_at(trace, from)));
  ret->to = earl_min(last, earl_max(first, earl_ticks_at(trace, to)));
  return NULL;
}

earl_error *earl_trace_useful_time(const earl_trace *trace, double from, double to, double *useful,
                                   double *outside_mpi) {
  earl_replay w = {0};
  EARL_CLEANUP(earl_account_destroyp) earl_account *account = NULL;
  EARL_TRY(find_window(trace, from, to, &w));
  EARL_TRY(earl_account_draw(trace, NULL, w.from, w.to, &account));
  for (uint32_t i = 0; i < trace->locations.count; i++) useful[i] = outside_mpi[i] = NAN;
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    useful[row->location] = earl_seconds(trace, (double)row->lines[EARL_LINE_USEFUL]);
    int64_t outside = 0;
    for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++)
      outside += line == EARL_LINE_IDLE ? 0 : row->lines[line];
    if (earl_is_master(trace, row->location))
      outside_mpi[row->location] =
          earl_seconds(trace, (double)(outside - row->runtimes[EARL_RUNTIME_MPI]));
  }
  return NULL;
}

earl_error *earl_trace_ideal_runtime(const earl_trace *trace, double from, double to, double *ret) {
  static const earl_scenario ideal = {.network = EARL_NETWORK_IDEAL};
  earl_replay replay = {trace, NULL, {&ideal}, .count = 1};
  EARL_TRY(find_window(trace, from, to, &replay));
  earl_outcome outcome;
  EARL_TRY(earl_replay_run(&replay, &outcome));
  *ret = earl_seconds(trace, fmax(0, (double)(replay.to - replay.from) + outcome.window_end));
  return NULL;
}
