/* The figures of a scaling study, after the POP model: the global efficiency is the parallel
 * efficiency times the computation scalability, which compares the useful time with the base's. */
#include "report/scaling.h"

#include <math.h>

typedef double (*measure)(const earl_scaling *s, const earl_summary *run);

static const earl_summary *base_of(const earl_scaling *s) { return s->runs.at[0]; }

static double figure_of(const earl_summary *run, const char *name) {
  return earl_summary_value(run, name, true);
}

/* Measures of one run. Whatever a run does not hold is NaN, and so is all that follows from it. */

static double processes(const earl_scaling *s, const earl_summary *run) {
  (void)s;
  return run->processes;
}

static double threads(const earl_scaling *s, const earl_summary *run) {
  (void)s;
  return run->threads;
}

static double runtime(const earl_scaling *s, const earl_summary *run) {
  (void)s;
  double window = figure_of(run, "efficiency_to") - figure_of(run, "efficiency_from");
  if (!isnan(window)) return window;
  double share = earl_summary_main_share(run);
  return (run->to - run->from) * (isnan(share) ? 1 : share);
}

static double ideal_speedup(const earl_scaling *s, const earl_summary *run) {
  return threads(s, run) / threads(s, base_of(s));
}

/* How many times the base's work the run has to do. */
static double workload(const earl_scaling *s, const earl_summary *run) {
  return s->is_weak ? ideal_speedup(s, run) : 1;
}

static double scalability(const earl_scaling *s, const earl_summary *run, measure cost) {
  return workload(s, run) * cost(s, base_of(s)) / cost(s, run);
}

static double speedup(const earl_scaling *s, const earl_summary *run) {
  return scalability(s, run, runtime);
}

static double useful(const earl_scaling *s, const earl_summary *run) {
  return figure_of(run, "parallel_efficiency") * runtime(s, run) * threads(s, run);
}

static double computation_scalability(const earl_scaling *s, const earl_summary *run) {
  return scalability(s, run, useful);
}

static double global_efficiency(const earl_scaling *s, const earl_summary *run) {
  return figure_of(run, "parallel_efficiency") * computation_scalability(s, run);
}

/* A counter's sum over the call paths that compute. The rows of both rise by call path. */
static double useful_count(const earl_summary *run, const char *papi, const char *perf) {
  const earl_quantity *comp = earl_summary_find(run, "comp", false);
  const earl_quantity *counter = earl_summary_find(run, papi, false);
  if (!counter) counter = earl_summary_find(run, perf, false);
  if (!comp || !counter) return NAN;
  const earl_summary_row *rows = run->rows.at;
  size_t at = comp->first_row, end = at + comp->row_count;
  double sum = 0;
  for (size_t i = counter->first_row; i < counter->first_row + counter->row_count; i++) {
    while (at < end && rows[at].callpath < rows[i].callpath) at++;
    if (at < end && rows[at].callpath == rows[i].callpath) sum += rows[i].sum;
  }
  return sum > 0 ? sum : NAN;
}

static double instructions(const earl_scaling *s, const earl_summary *run) {
  (void)s;
  return useful_count(run, "counter_PAPI_TOT_INS", "counter_instructions");
}

static double ipc(const earl_scaling *s, const earl_summary *run) {
  return instructions(s, run) / useful_count(run, "counter_PAPI_TOT_CYC", "counter_cycles");
}

static double instruction_scalability(const earl_scaling *s, const earl_summary *run) {
  return scalability(s, run, instructions);
}

static double ipc_scalability(const earl_scaling *s, const earl_summary *run) {
  return ipc(s, run) / ipc(s, base_of(s));
}

static double frequency_scalability(const earl_scaling *s, const earl_summary *run) {
  return computation_scalability(s, run) / instruction_scalability(s, run) /
         ipc_scalability(s, run);
}

/* One without a measure is the run's own figure of that name. */
static const struct {
  const char *name, *title, *unit;
  int depth;
  measure measure;
} figures[] = {
    {"processes", "Processes", "count", -1, processes},
    {"threads", "Threads", "count", -1, threads},
    {"runtime", "Run time", "seconds", -1, runtime},
    {"speedup", "Speed-up", "factor", -1, speedup},
    {"ideal_speedup", "Ideal speed-up", "factor", -1, ideal_speedup},
    {"global_efficiency", "Global efficiency", "ratio", 0, global_efficiency},
    {"computation_scalability", "Computation scalability", "ratio", 1, computation_scalability},
    {"instruction_scalability", "Instructions", "ratio", 2, instruction_scalability},
    {"ipc_scalability", "IPC", "ratio", 2, ipc_scalability},
    {"frequency_scalability", "Frequency", "ratio", 2, frequency_scalability},
    {"parallel_efficiency", "Parallel efficiency", "ratio", 1, NULL},
    {"load_balance", "Load balance", "ratio", 2, NULL},
    {"communication_efficiency", "Communication", "ratio", 2, NULL},
    {"serialisation_efficiency", "Serialisation", "ratio", 3, NULL},
    {"transfer_efficiency", "Transfer", "ratio", 3, NULL},
    {"mpi_parallel_efficiency", "MPI parallel efficiency", "ratio", 0, NULL},
    {"omp_parallel_efficiency", "OpenMP parallel efficiency", "ratio", 0, NULL},
    {"device_offload_efficiency", "Device offload efficiency", "ratio", 0, NULL},
    {"device_parallel_efficiency", "Device parallel efficiency", "ratio", 0, NULL},
    {"device_load_balance", "Load balance", "ratio", 1, NULL},
    {"device_communication_efficiency", "Communication", "ratio", 1, NULL},
    {"device_orchestration_efficiency", "Orchestration", "ratio", 1, NULL},
    {"instructions", "Useful instructions", "count", -1, instructions},
    {"ipc", "Instructions per cycle", "factor", -1, ipc},
};

/* Appends a line whose values are all 0. */
static earl_error *add_line(const earl_scaling *s, earl_scaling_lines *lines, earl_scaling_row row,
                            int depth) {
  EARL_TRY(earl_vec_reserve(lines, 1));
  double *values = calloc(s->runs.count, sizeof *values);
  if (!values) return &earl_error_nomem;
  row.values = values;
  lines->at[lines->count++] = (earl_scaling_line){row, values, depth};
  return NULL;
}

static earl_error *add_figures(earl_scaling *s) {
  for (size_t i = 0; i < EARL_COUNT(figures); i++) {
    earl_scaling_row row = {figures[i].name, figures[i].title, figures[i].unit, .lost = NAN};
    EARL_TRY(add_line(s, &s->figures, row, figures[i].depth));
    double *values = s->figures.at[s->figures.count - 1].values;
    bool is_known = false;
    for (size_t at = 0; at < s->runs.count; at++) {
      const earl_summary *run = s->runs.at[at];
      double value = figures[i].measure ? figures[i].measure(s, run) : figure_of(run, row.name);
      values[at] = isfinite(value) ? value : NAN;
      is_known |= isfinite(value);
    }
    if (!is_known) free(s->figures.at[--s->figures.count].values);
  }
  return NULL;
}

/* Regions */

static bool has_regions(const earl_summary *run) {
  return earl_summary_find(run, "execution", false);
}

static earl_error *find_fringe(const earl_summary *run, earl_lexicon *names) {
  const earl_quantity *fringe = earl_summary_find(run, "mpi_init_exit", false);
  for (size_t i = 0; fringe && i < fringe->row_count; i++)
    EARL_TRY(earl_lexicon_add(
        names, 0, run->callpaths.at[run->rows.at[fringe->first_row + i].callpath].name));
  return NULL;
}

static int by_loss(const void *a, const void *b) {
  const earl_scaling_line *x = a, *y = b;
  int order = EARL_ORDER(y->row.lost, x->row.lost);
  return order ? order : strcmp(x->row.name, y->row.name);
}

static earl_error *add_regions(earl_scaling *s) {
  EARL_CLEANUP(earl_lexicon_free) earl_lexicon names = {0}, fringe = {0};
  const size_t last = s->runs.count - 1;
  if (!has_regions(base_of(s)) || !has_regions(s->runs.at[last])) return NULL;
  EARL_EACH (run, s->runs) EARL_TRY(find_fringe(*run, &fringe));
  for (size_t at = 0; at <= last; at++) {
    EARL_EACH (region, s->runs.at[at]->regions) {
      if (!(region->slowest > 0) || earl_lexicon_find(&fringe, 0, region->name) != EARL_NONE)
        continue;
      uint32_t index = earl_lexicon_find(&names, 0, region->name);
      if (index == EARL_NONE) {
        index = (uint32_t)s->regions.count;
        earl_scaling_row row = {region->name, region->name, .unit = "seconds"};
        EARL_TRY(add_line(s, &s->regions, row, -1));
        EARL_TRY(earl_lexicon_add(&names, 0, region->name));
      }
      s->regions.at[index].values[at] = region->slowest;
    }
  }
  double shrinkage = s->is_weak || !base_of(s)->threads ? 1 : ideal_speedup(s, s->runs.at[last]);
  EARL_EACH (line, s->regions) {
    line->row.lost = line->values[last] - line->values[0] / shrinkage;
    for (size_t at = 0; at <= last; at++)
      if (!has_regions(s->runs.at[at])) line->values[at] = NAN;
  }
  earl_vec_sort(&s->regions, by_loss);
  return NULL;
}

/* Notes */

static earl_error *add_note(earl_scaling *s, const earl_summary *run, const char *what,
                            const char *detail) {
  EARL_TRY(earl_vec_reserve(&s->notes, 1));
  if (asprintf(&s->notes.at[s->notes.count], "%s %s%s", run->path, what, detail) < 0)
    return &earl_error_nomem;
  s->notes.count++;
  return NULL;
}

static bool has_account(const earl_summary *run) {
  return earl_summary_find(run, earl_line_name(EARL_LINE_USEFUL), true);
}

static earl_error *add_notes(earl_scaling *s, const earl_summary *run) {
  earl_summary whole = *run;
  whole.is_main_phase = false;
  bool is_cut = run->within || (run->from > fmax(0, run->main_from)) ||
                (run->to < fmin(run->duration, run->main_to));
  if (run->loss) EARL_TRY(add_note(s, run, "is a partial result: ", run->loss));
  if (is_cut) EARL_TRY(add_note(s, run, "was narrowed", earl_summary_scope(&whole).text));
  if (strcmp(run->program, base_of(s)->program) != 0 && earl_summary_has_program_root(run))
    EARL_TRY(add_note(s, run, "is a run of another program, ", run->program));
  if (isnan(figure_of(run, "parallel_efficiency")))
    EARL_TRY(add_note(s, run, "holds no efficiencies",
                      isnan(run->main_from) ? ", and its run time may include start-up" : ""));
  bool others_have_account = false;
  EARL_EACH (other, s->runs) others_have_account |= has_account(*other);
  if (others_have_account && !has_account(run))
    EARL_TRY(add_note(s, run, "was saved by a release that counted forks, I/O and calls to devices",
                      " as useful, so its efficiencies may be higher than the others'"));
  if (!has_regions(run)) return add_note(s, run, "holds no times of regions", "");
  if (earl_summary_is_main_phase(run) || is_cut) return NULL;
  return add_note(s, run, "was saved without --phase main",
                  ", so its regions include what ran before MPI_Init and after MPI_Finalize");
}

/* The study */

static void destroyp(earl_scaling **scaling) { earl_scaling_destroy(*scaling); }

static bool is_larger(const earl_summary *a, const earl_summary *b) {
  return a->threads != b->threads ? a->threads > b->threads : a->processes > b->processes;
}

earl_error *earl_scaling_create(const earl_summary *const *runs, size_t count, bool is_weak,
                                earl_scaling **ret) {
  if (!count) return earl_error_create(EARL_ERR_ARGUMENT, "a scaling study needs a run");
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(destroyp) earl_scaling *s = calloc(1, sizeof *s);
  if (!s) return &earl_error_nomem;
  s->is_weak = is_weak;
  EARL_TRY(earl_vec_resize(&s->runs, count));
  for (size_t i = 0; i < count; i++) {
    size_t at = i;
    for (; at && is_larger(s->runs.at[at - 1], runs[i]); at--) s->runs.at[at] = s->runs.at[at - 1];
    s->runs.at[at] = runs[i];
  }
  EARL_TRY(add_figures(s));
  EARL_TRY(add_regions(s));
  EARL_EACH (run, s->runs) EARL_TRY(add_notes(s, *run));
  *ret = EARL_TAKE(s);
  return NULL;
}

void earl_scaling_destroy(earl_scaling *scaling) {
  if (!scaling) return;
  EARL_EACH (line, scaling->figures) free(line->values);
  EARL_EACH (line, scaling->regions) free(line->values);
  EARL_EACH (note, scaling->notes) free(*note);
  void *arrays[] = {&scaling->runs, &scaling->figures, &scaling->regions, &scaling->notes};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
  free(scaling);
}

const earl_scaling_row *earl_scaling_figure(const earl_scaling *scaling, size_t index) {
  return index < scaling->figures.count ? &scaling->figures.at[index].row : NULL;
}

const earl_scaling_row *earl_scaling_region(const earl_scaling *scaling, size_t index) {
  return index < scaling->regions.count ? &scaling->regions.at[index].row : NULL;
}

const char *earl_scaling_note(const earl_scaling *scaling, size_t index) {
  return index < scaling->notes.count ? scaling->notes.at[index] : NULL;
}

const earl_scaling_row *earl_scaling_find(const earl_scaling *scaling, const char *name) {
  EARL_EACH (line, scaling->figures)
    if (!strcmp(line->row.name, name)) return &line->row;
  return NULL;
}
