/* Puts the steps of inference in order. */
#include "graph/infer.h"

#include "link/link.h"

static int by_time(const void *a, const void *b) {
  const earl_timed *x = a, *y = b;
  return x->ticks != y->ticks ? EARL_ORDER(x->ticks, y->ticks) : EARL_ORDER(x->event, y->event);
}

void earl_timeds_sort(earl_timeds *events) {
  size_t sorted = 1;
  while (sorted < events->count && by_time(&events->at[sorted - 1], &events->at[sorted]) <= 0)
    sorted++;
  if (sorted < events->count) earl_vec_sort(events, by_time);
}

const earl_timed *earl_timeds_until(const earl_timeds *events, int64_t ticks) {
  size_t low = 0, high = events->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (events->at[middle].ticks <= ticks) low = middle + 1;
    else high = middle;
  }
  return low ? &events->at[low - 1] : NULL;
}

typedef struct {
  earl_trace *trace;
  earl_infer_step *const *steps, *const *process_steps; /* Each ends with NULL. */
  EARL_VEC(earl_found_links) found;                     /* By own location. */
} search;

static void search_deinit(search *s) {
  EARL_EACH (links, s->found) earl_vec_free(links);
  earl_vec_free(&s->found);
}

static uint64_t weigh(void *context, size_t item) {
  const earl_trace *trace = ((const search *)context)->trace;
  return trace->locations.at[trace->own_first + item].kind.count;
}

static earl_error *find(void *context, size_t item, earl_worker *worker) {
  const search *s = context;
  const uint32_t location = s->trace->own_first + (uint32_t)item;
  earl_finder f = {s->trace, location, &s->trace->locations.at[location], worker,
                   &s->found.at[item]};
  f.found->space = s->trace->job.space;
  for (earl_infer_step *const *step = s->steps; *step; step++) EARL_TRY((*step)(&f));
  const earl_process *process = earl_finder_process(&f);
  for (earl_infer_step *const *step = s->process_steps;
       *step && process->first == location && process->count > 1; step++) {
    earl_finder_move(&f, location);
    EARL_TRY((*step)(&f));
  }
  return NULL;
}

/* A process's links lie with any of its locations, so its first adds them all. */
static earl_error *add(void *context, size_t item, earl_worker *worker) {
  const search *s = context;
  const earl_place *place = &s->trace->defs.places.at[s->trace->own_first + item];
  for (size_t i = 0; !place->thread && i < s->trace->defs.processes.at[place->process].count; i++) {
    earl_found_links *links = &s->found.at[item + i];
    for (size_t row = 0; row < links->count; row++) {
      EARL_POLL_ROW(worker, row, links->count);
      EARL_TRY(
          earl_link_add(s->trace, links->at[row].from, links->at[row].relation, links->at[row].to));
    }
  }
  return NULL;
}

static earl_error *run(earl_trace *trace, earl_infer_step *const *steps,
                       earl_infer_step *const *process_steps) {
  EARL_CLEANUP(search_deinit) search s = {trace, steps, process_steps, {{0}}};
  EARL_TRY(earl_vec_fill(&s.found, trace->own_end - trace->own_first, 0));
  EARL_TRY(earl_parallel_each(&trace->job, "linking", s.found.count, weigh, find, &s));
  bool any = false;
  EARL_EACH (links, s.found) any |= links->count > 0;
  if (!any) return NULL;
  EARL_TRY(earl_parallel_each(&trace->job, "linking", s.found.count, weigh, add, &s));
  return earl_link_sort(trace);
}

#define STEPS(...) ((earl_infer_step *const[]){__VA_ARGS__})

earl_error *earl_graph_infer(earl_trace *trace) {
  return run(trace,
             STEPS(earl_check_barrier_clocks, earl_infer_collectives, earl_infer_polls,
                   earl_infer_epochs, earl_count_unseen, NULL),
             STEPS(earl_infer_tasks, earl_infer_signals, earl_infer_devices, NULL));
}

earl_error *earl_graph_check_clocks(earl_trace *trace) {
  EARL_TRY(earl_link_check_clocks(trace));
  return run(trace, STEPS(earl_check_barrier_clocks, NULL), STEPS(NULL));
}
