#include "report/export.h"

#include <earl/event.h>

earl_error *earl_export_locations(const earl_export *e, earl_excerpt_fn write, void *data) {
  for (uint32_t location = 0; location < e->trace->locations.count; location++) {
    const earl_location *l = &e->trace->locations.at[location];
    if (!earl_export_has(e, location) || !earl_event_count(l)) continue;
    earl_excerpt part = {location, earl_clock_search(&l->clock, e->from),
                         earl_clock_search(&l->clock, e->to + 1),
                         .open.space = e->trace->job.space};
    if (!part.end || part.first == earl_event_count(l)) continue;
    earl_error *error = earl_export_poll(e, location, 0);
    for (uint32_t enter = part.first ? earl_open_after(l, part.first - 1) : EARL_NONE;
         enter != EARL_NONE && !error; enter = earl_caller_of(l, enter))
      error = earl_vec_push(&part.open, enter);
    if (!error) error = write(e, &part, data);
    earl_vec_free(&part.open);
    EARL_TRY(error);
  }
  return NULL;
}

bool earl_counter_at(const earl_trace *trace, earl_id event, size_t index, const char **name,
                     double *value) {
  earl_id counter;
  earl_value recorded;
  if (!earl_event_counter(trace, event, index, &counter, &recorded)) return false;
  *name = counter == EARL_NIL
              ? "unknown"
              : earl_def_name(trace, EARL_DEF_COUNTER, (uint32_t)counter, EARL_AT(COUNTER, name));
  *value = earl_cell_number(trace, recorded.type, recorded.cell);
  return true;
}

typedef struct {
  earl_export e;
  earl_format format;
} job;

static void job_free(job *j) { earl_vec_free(&j->e.chosen); }

static earl_error *run(void *context, size_t task, earl_worker *worker) {
  (void)task;
  job *j = context;
  j->e.worker = worker;
  return j->format == EARL_FORMAT_CSV ? earl_export_csv(&j->e) : earl_export_chrome(&j->e);
}

earl_error *earl_export_choose(earl_export *e, const earl_trace *trace, double from, double to,
                               const uint32_t *processes, size_t count) {
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT, "the window ends before it starts");
  e->trace = trace;
  e->from = earl_ticks_at(trace, from);
  e->to = earl_ticks_at(trace, to);
  EARL_TRY(earl_vec_fill(&e->chosen, trace->defs.processes.count, !processes));
  for (size_t i = 0; processes && i < count; i++) {
    if (processes[i] >= e->chosen.count)
      return earl_error_create(EARL_ERR_ARGUMENT,
                               "there is no process %u: the trace has %zu, from 0", processes[i],
                               e->chosen.count);
    e->chosen.at[processes[i]] = true;
  }
  return NULL;
}

earl_error *earl_trace_export(const earl_trace *trace, const earl_result *result,
                              earl_format format, double from, double to, const uint32_t *processes,
                              size_t count, FILE *stream) {
  if (format != EARL_FORMAT_CSV && format != EARL_FORMAT_CHROME && format != EARL_FORMAT_JSON)
    return earl_format_refuse(format, "an export", "chrome or csv");
  EARL_TRY(earl_result_check_trace(result, trace));
  EARL_USE_C_LOCALE;
  EARL_CLEANUP(job_free) job j = {{.result = result, .stream = stream}, format};
  EARL_TRY(earl_export_choose(&j.e, trace, from, to, processes, count));
  EARL_TRY(earl_parallel_for(&trace->job, "exporting", 1, run, &j));
  return earl_flush(stream);
}
