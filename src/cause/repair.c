/* Clock repair: the forward pass of the controlled logical clock. */
#include "cause/replay.h"

#include <earl/replay.h>

earl_error *earl_trace_fix_clocks(const earl_trace *trace, earl_trace **ret) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *view = NULL;
  EARL_CLEANUP(earl_vec_free) earl_activities activities = {0};
  EARL_AUTOVEC(int64_t) ends = {0};
  EARL_TRY(earl_trace_create_view(trace, &view));
  EARL_TRY(earl_find_activities(trace, &activities));
  EARL_TRY(earl_vec_resize(&ends, trace->locations.count));
  const earl_replay replay = {trace,
                              &activities,
                              .repairs = true,
                              .from = trace->facts.first_ticks,
                              .to = trace->facts.last_ticks,
                              .view = view};
  EARL_TRY(earl_replay_run(&replay, ends.at));
  EARL_TRY(earl_replay_finish_view(view));
  *ret = EARL_TAKE(view);
  return NULL;
}

typedef struct {
  const earl_trace *view;
  uint64_t moved;
  int64_t largest;
  double sum;
} comparison;

static earl_error *compare_clocks(void *context, earl_pace *pace) {
  comparison *c = context;
  for (size_t i = 0; i < c->view->locations.count; i++) {
    const earl_location *l = &c->view->locations.at[i], *base = &c->view->base->locations.at[i];
    for (uint32_t event = 0; event < earl_event_count(l); event++) {
      int64_t shift = llabs(earl_ticks(l, event) - earl_ticks(base, event));
      c->moved += shift > 0;
      c->largest = earl_max(c->largest, shift);
      c->sum += (double)shift;
      EARL_TRY(earl_pace_spend(pace, 1));
    }
  }
  return NULL;
}

earl_error *earl_trace_shifts(const earl_trace *view, uint64_t *moved, double *largest,
                              double *mean) {
  comparison c = {.view = view};
  if (view->base) EARL_TRY(earl_run_paced(&view->job, "comparing clocks", compare_clocks, &c));
  *moved = c.moved;
  *largest = earl_seconds(view, (double)c.largest);
  *mean = c.moved ? earl_seconds(view, c.sum / (double)c.moved) : 0;
  return NULL;
}
