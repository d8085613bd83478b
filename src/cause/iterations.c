/* The steps of a run's main loop, and those that stand out. */
#include "cause/choice.h"
#include "cause/contrast.h"
#include "query/lanes.h"
#include "result/helpers.h"
#include "store/landmarks.h"

#include <earl/replay.h>
#include <math.h>

typedef struct {
  int64_t from, to;
  __int128 spent, waiting; /* Ticks, on all processes together. */
  uint32_t processes;
} step;

typedef EARL_VEC(step) steps;

struct earl_iterations {
  atomic_uint references;
  earl_trace *trace;
  uint32_t callpath;
  double median, outlier_from; /* Durations in ticks. */
  steps steps;
  EARL_VEC(earl_cells) edges; /* By process: when it begins each step, and ends the last. */
};

/* What one worker has seen. Its sums are of whole ticks, so their order does not matter. */
typedef struct {
  char apart[64]; /* Keeps neighbours, which other threads write, out of its cache lines. */
  steps steps;
  earl_cells edges; /* Those of the process in hand. */
} tally;

typedef struct {
  const earl_result *result;
  earl_iterations *made;
  EARL_VEC(double) visits; /* By call path: the most on any process's first thread. */
  EARL_VEC(tally) tallies; /* By worker. */
} finder;

static void finder_deinit(finder *f) {
  earl_iterations_destroy(f->made);
  earl_vec_free(&f->visits);
  EARL_EACH (t, f->tallies) {
    earl_vec_free(&t->steps);
    earl_vec_free(&t->edges);
  }
  earl_vec_free(&f->tallies);
}

static earl_error *count_visits(finder *f) {
  const earl_trace *trace = f->result->trace;
  EARL_TRY(earl_vec_fill(&f->visits, trace->callpaths.count, 0));
  EARL_EACH (row, earl_result_find_pattern(f->result, "visits")->rows) {
    EARL_EACH_CELL (cell, row) {
      if (cell.value > f->visits.at[row->callpath] && earl_is_master(trace, cell.location))
        f->visits.at[row->callpath] = cell.value;
    }
  }
  return NULL;
}

/* A caller has at least its callees' time, and comes first, so the outermost wins by itself. */
static uint32_t heaviest(const finder *f, const earl_choice *allowed, const double *time,
                         double least_visits) {
  uint32_t best = EARL_NONE;
  for (uint32_t path = 0; path < allowed->count; path++) {
    if (!allowed->at[path] || f->visits.at[path] < least_visits) continue;
    if (best == EARL_NONE || time[path] > time[best]) best = path;
  }
  return best;
}

/* Allocations and the like come in rows without being in a loop. */
static bool is_housekeeping(earl_roles roles) {
  return roles.use == EARL_USE_MANAGEMENT && roles.call != EARL_CALL_LAUNCH;
}

static earl_error *choose_marker(finder *f, const earl_filter *callpaths) {
  const earl_trace *trace = f->result->trace;
  EARL_CLEANUP(earl_vec_free) earl_choice allowed = {0};
  EARL_AUTOVEC(double) time = {0};
  EARL_TRY(earl_choose(trace, &earl_type_callpath, callpaths, &allowed));
  for (size_t path = 0; !callpaths && path < allowed.count; path++)
    allowed.at[path] &= !is_housekeeping(trace->callpaths.at[path].roles);
  bool has_steps = false; /* Where the program marks its steps, nothing else does. */
  EARL_EACH (path, trace->callpaths) has_steps |= !callpaths && path->roles.call == EARL_CALL_STEP;
  for (size_t path = 0; has_steps && path < allowed.count; path++)
    allowed.at[path] = trace->callpaths.at[path].roles.call == EARL_CALL_STEP;
  EARL_TRY(earl_vec_fill(&time, allowed.count, 0));
  EARL_EACH (row, earl_result_find_pattern(f->result, "execution")->rows)
    time.at[row->callpath] = row->sum;
  for (size_t path = time.count; path--;) {
    uint32_t parent = trace->callpaths.at[path].parent;
    if (parent != EARL_NONE) time.at[parent] += time.at[path];
  }
  /* What runs just twice is more often two phases than a loop. */
  f->made->callpath = heaviest(f, &allowed, time.at, 3);
  if (f->made->callpath == EARL_NONE) f->made->callpath = heaviest(f, &allowed, time.at, 2);
  if (f->made->callpath != EARL_NONE) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "no %sregion repeats", callpaths ? "such " : "");
}

/* The last step takes in the repeating regions that follow its marker. */
static uint32_t end_of_last_step(const finder *f, const earl_location *l, uint32_t leave) {
  for (uint32_t event = leave + 1; event < earl_event_count(l); event++) {
    if (earl_kind_is_leave(l->kind.at[event])) break;
    if (!earl_kind_is_enter(l->kind.at[event])) continue;
    if (f->visits.at[earl_callpath_of(l, event)] < 2) break;
    leave = event = earl_end_of(l, event);
  }
  return leave;
}

/* It skips every visit that cannot hold the marker. */
static earl_error *find_edges(const finder *f, tally *t, const earl_location *l, earl_pace *pace) {
  const earl_result *result = f->result;
  const uint32_t marker = f->made->callpath, end = earl_clock_search(&l->clock, result->to + 1);
  uint32_t leave = EARL_NONE;
  t->edges.count = 0;
  for (uint32_t event = earl_clock_search(&l->clock, result->from); event < end; event++) {
    EARL_TRY(earl_pace_spend(pace, 16));
    if (!earl_kind_is_enter(l->kind.at[event])) continue;
    uint32_t path = earl_callpath_of(l, event);
    if (path < marker && marker < result->trace->callpaths.at[path].end) continue;
    if (path == marker) EARL_TRY(earl_vec_push(&t->edges, earl_ticks(l, event)));
    event = earl_end_of(l, event);
    if (path == marker) leave = event;
  }
  if (leave == EARL_NONE) return NULL;
  return earl_vec_push(&t->edges,
                       earl_min(result->to, earl_ticks(l, end_of_last_step(f, l, leave))));
}

/* Adds to the step at `index`, which may be the first that is lacking. */
static inline earl_error *add_step(steps *all, size_t index, step added) {
  if (index == all->count) return earl_vec_push(all, added);
  step *s = &all->at[index];
  *s = (step){earl_min(s->from, added.from), earl_max(s->to, added.to), s->spent + added.spent,
              s->waiting + added.waiting, s->processes + added.processes};
  return NULL;
}

/* Waits come nearly in order of time, so their step is never far from the last one's. */
static earl_error *add_waits(const finder *f, tally *t, uint32_t location, earl_pace *pace) {
  const int64_t *edges = t->edges.at;
  size_t i = 0;
  EARL_EACH (wait, f->result->waits.at[location]) {
    if (!earl_wait_counts(wait) || wait->from < edges[0] || wait->from >= edges[t->edges.count - 1])
      continue;
    while (wait->from < edges[i]) i--;
    while (wait->from >= edges[i + 1]) i++;
    t->steps.at[i].waiting += earl_max(0, wait->to - wait->from);
    EARL_TRY(earl_pace_spend(pace, 8));
  }
  return NULL;
}

static uint64_t weigh_process(void *context, size_t number) {
  const earl_trace *trace = ((const finder *)context)->result->trace;
  const earl_process *process = &trace->defs.processes.at[number];
  return process->count ? trace->locations.at[process->first].kind.count : 0;
}

static earl_error *measure_process(void *context, size_t number, earl_worker *worker) {
  const finder *f = context;
  const earl_trace *trace = f->result->trace;
  const earl_process *process = &trace->defs.processes.at[number];
  if (!process->count || !earl_is_master(trace, process->first)) return NULL;
  tally *t = &f->tallies.at[worker->index];
  earl_pace pace = {.worker = worker};
  EARL_TRY(find_edges(f, t, &trace->locations.at[process->first], &pace));
  for (size_t i = 0; i + 1 < t->edges.count; i++) {
    const int64_t from = t->edges.at[i], to = t->edges.at[i + 1];
    EARL_TRY(add_step(&t->steps, i, (step){from, to, to - from, 0, 1}));
  }
  for (uint32_t i = 0; t->edges.count && i < process->count; i++) {
    if (!earl_is_helper(trace, process->first + i))
      EARL_TRY(add_waits(f, t, process->first + i, &pace));
  }
  f->made->edges.at[number] = t->edges;
  t->edges = (earl_cells){.space = t->edges.space};
  return NULL;
}

static earl_error *measure(finder *f) {
  const earl_trace *trace = f->result->trace;
  EARL_TRY(earl_vec_fill(&f->made->edges, trace->defs.processes.count, 0));
  EARL_TRY(earl_vec_fill(&f->tallies, trace->job.threads, 0));
  EARL_EACH (t, f->tallies) t->steps.space = t->edges.space = trace->job.space;
  EARL_TRY(earl_parallel_each(&trace->job, "finding iterations", trace->defs.processes.count,
                              weigh_process, measure_process, f));
  EARL_EACH (t, f->tallies) {
    for (size_t i = 0; i < t->steps.count; i++) {
      if (i % EARL_POLL_STRIDE == 0) earl_space_trim(trace->job.space);
      EARL_TRY(add_step(&f->made->steps, i, t->steps.at[i]));
    }
  }
  return NULL;
}

static double duration_of(const step *s) { return (double)s->spent / s->processes; }

/* Whether the steps fill a quarter of the window, start-up and shutdown apart. */
static bool is_main_loop(const finder *f) {
  const earl_trace *trace = f->result->trace;
  double from, to, filled = 0;
  earl_trace_main_window(trace, &from, &to);
  EARL_EACH (s, f->made->steps) filled += duration_of(s);
  return 4 * filled >=
         (double)earl_windowed(f->result, earl_ticks_at(trace, from), earl_ticks_at(trace, to));
}

static int by_value(const void *a, const void *b) {
  return EARL_ORDER(*(const double *)a, *(const double *)b);
}

/* An outlier exceeds the median by a quarter, and lies far beyond the middle three fifths. Those
 * take in the steps that are longer at a short period, as for a reduction in every fourth. */
static earl_error *set_outlier_limit(earl_iterations *self) {
  EARL_AUTOVEC(double) values = {.space = self->steps.space};
  EARL_TRY(earl_vec_reserve(&values, self->steps.count));
  EARL_EACH (s, self->steps) values.at[values.count++] = duration_of(s);
  qsort(values.at, values.count, sizeof *values.at, by_value);
  const size_t last = values.count - 1;
  const double low = values.at[last / 5], high = values.at[last * 4 / 5];
  self->median = values.at[last / 2];
  self->outlier_from = last < 3 ? INFINITY : fmax(1.25 * self->median, high + 2 * (high - low));
  return NULL;
}

earl_error *earl_result_iterations(const earl_result *result, const earl_filter *callpaths,
                                   earl_iterations **ret) {
  const earl_job *job = &result->trace->job;
  EARL_CLEANUP(finder_deinit) finder f = {.result = result};
  if (!(f.made = calloc(1, sizeof *f.made))) return &earl_error_nomem;
  *f.made = (earl_iterations){1, earl_trace_retain(result->trace), .steps.space = job->space};
  EARL_TRY(count_visits(&f));
  EARL_TRY(choose_marker(&f, callpaths));
  EARL_TRY(measure(&f));
  if (f.made->steps.count < 2 || (!callpaths && !is_main_loop(&f)))
    return earl_error_create(EARL_ERR_ARGUMENT, "no region repeats for much of the run");
  EARL_TRY(set_outlier_limit(f.made));
  *ret = EARL_TAKE(f.made);
  return NULL;
}

void earl_iterations_destroy(earl_iterations *iterations) {
  if (!iterations || --iterations->references) return;
  EARL_EACH (edges, iterations->edges) earl_vec_free(edges);
  earl_vec_free(&iterations->edges);
  earl_vec_free(&iterations->steps);
  earl_trace_close(iterations->trace);
  free(iterations);
}

uint32_t earl_iterations_callpath(const earl_iterations *iterations) {
  return iterations->callpath;
}

size_t earl_iterations_count(const earl_iterations *iterations) { return iterations->steps.count; }

double earl_iterations_seconds(const earl_iterations *iterations, size_t index,
                               earl_iteration_figure figure) {
  if (index >= iterations->steps.count || (unsigned)figure > EARL_ITERATION_EXCESS) return NAN;
  const step *s = &iterations->steps.at[index];
  const int64_t first = iterations->trace->facts.first_ticks;
  const double duration = duration_of(s);
  const double ticks[] = {(double)(s->from - first), (double)(s->to - first), duration,
                          (double)s->waiting,
                          duration > iterations->outlier_from ? duration - iterations->median : 0};
  return earl_seconds(iterations->trace, ticks[figure]);
}

/* The field that gives an object's iteration. */
typedef struct {
  earl_iterations *iterations;
  earl_field *process, *time;
} numberer;

static void destroy_numberer(void *data) {
  numberer *self = data;
  if (!self) return;
  earl_iterations_destroy(self->iterations);
  earl_field_destroy(self->process);
  earl_field_destroy(self->time);
  free(self);
}

static void destroy_numbererp(numberer **self) { destroy_numberer(*self); }

static void read_iteration(const earl_field *member, earl_scope scope, const earl_id *ids,
                           size_t count, int64_t *cells) {
  const numberer *self = member->data;
  for (size_t first = 0, begun = 0; first < count; first += EARL_BATCH) {
    const size_t some = earl_batch_size(count - first);
    int64_t processes[EARL_BATCH], *times = cells + first;
    earl_field_read(self->process, scope, ids + first, some, processes);
    earl_field_read(self->time, scope, ids + first, some, times);
    for (size_t i = 0; i < some; i++) {
      static const earl_cells none;
      const bool is_placed = processes[i] != EARL_NIL && times[i] != EARL_NIL;
      const earl_cells *edges = is_placed ? &self->iterations->edges.at[processes[i]] : &none;
      const int64_t ticks = times[i] + scope.trace->facts.first_ticks;
      if (!begun || begun >= edges->count || ticks < edges->at[begun - 1] ||
          ticks >= edges->at[begun])
        begun = EARL_FIRST_NOT(n, 0, edges->count, edges->at[n] <= ticks);
      times[i] = begun && begun < edges->count ? (int64_t)begun : EARL_NIL;
    }
  }
}

earl_error *earl_selection_add_iteration(const earl_selection *selection, const char *name,
                                         const earl_iterations *iterations, earl_selection **ret) {
  const earl_type *type = selection->type;
  if (selection->scope.trace != iterations->trace)
    return earl_error_create(EARL_ERR_ARGUMENT, "the iterations are those of another trace");
  if (!selection->timing.time)
    return earl_error_create(EARL_ERR_ARGUMENT, "a %s has no time, and so no iteration",
                             type->name);
  EARL_CLEANUP(destroy_numbererp) numberer *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->iterations = (earl_iterations *)iterations;
  made->iterations->references++;
  EARL_TRY(earl_field_create(type, "time", &made->time));
  EARL_TRY(earl_member_find(type, "process")
               ? earl_field_create(type, "process", &made->process)
               : earl_anchor_open(selection, ".process", &made->process));
  earl_field member = {
      .cell_type = EARL_CELL_INTEGER, .read = read_iteration, .data = EARL_TAKE(made)};
  return earl_selection_add_column(
      selection, (earl_added_column){.owner = type, (char *)name, NULL, member, destroy_numberer},
      ret);
}
