/* New times for all events, and the view that they make. */
#include "graph/infer.h"
#include "replay/replay.h"

typedef struct {
  earl_timetable *table;
  const earl_trace *trace;
  earl_trace *view;
} copying;

static uint64_t weigh(void *context, size_t location) {
  return ((const copying *)context)->trace->locations.at[location].kind.count;
}

static earl_error *read_clock(void *context, size_t location, earl_worker *worker) {
  const copying *c = context;
  const earl_location *l = &c->trace->locations.at[location];
  earl_timestamps *times = &c->table->at[location];
  times->space = c->trace->job.space;
  EARL_TRY(earl_vec_resize(times, earl_event_count(l)));
  for (uint32_t event = 0; event < times->count; event++) {
    EARL_POLL_AT(worker, event, times->count);
    times->at[event] = earl_ticks(l, event);
  }
  return NULL;
}

earl_error *earl_timetable_init(earl_timetable *table, const earl_trace *trace) {
  EARL_TRY(earl_vec_fill(table, trace->locations.count, 0));
  return earl_parallel_each(&trace->job, "replaying", table->count, weigh, read_clock,
                            &(copying){table, trace, NULL});
}

void earl_timetable_deinit(earl_timetable *table) {
  EARL_EACH (times, *table) earl_vec_free(times);
  earl_vec_free(table);
}

static earl_error *write_clock(void *context, size_t location, earl_worker *worker) {
  const copying *c = context;
  const earl_timestamps *times = &c->table->at[location];
  earl_clock *clock = &c->view->locations.at[location].clock;
  if (times->count && times->at[times->count - 1] >= EARL_TICKS_LIMIT)
    return earl_error_create(EARL_ERR_LIMIT, "the replayed times do not fit 62 bits");
  for (size_t done = 1; done < times->count; done++) {
    EARL_POLL_AT(worker, done, times->count);
    int64_t *later = &times->at[times->count - done];
    later[-1] = earl_min(later[-1], *later);
  }
  EARL_TRY(earl_clock_reserve(clock, times->count));
  for (uint32_t first = 0, end = 0; first < times->count; first = end) {
    EARL_TRY(earl_worker_stride(worker, first, (uint32_t)times->count, &end));
    EARL_TRY(earl_clock_append(clock, times->at + first, end - first));
  }
  return NULL;
}

earl_error *earl_timetable_view(earl_timetable *table, const earl_trace *trace, earl_trace **ret) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *view = NULL;
  EARL_TRY(earl_trace_create_view(trace, &view));
  EARL_TRY(earl_parallel_each(&trace->job, "replaying", table->count, weigh, write_clock,
                              &(copying){table, trace, view}));
  EARL_TRY(earl_graph_check_clocks(view));
  EARL_TRY(earl_trace_summarize(view));
  *ret = EARL_TAKE(view);
  return NULL;
}
