/* Every value of a result that is not 0, as metric,callpath,process,thread,value. */
#include "report/formats.h"

typedef struct {
  const earl_result *result;
  FILE *stream;
  earl_chars path;
  FILE *scratch; /* Holds `start`, the first two fields, which a row's lines share. */
  earl_chars start;
} table;

static void table_free(table *t) {
  earl_vec_free(&t->path);
  if (t->scratch) fclose(t->scratch);
  earl_vec_free(&t->start);
}

static earl_error *write_row(table *t, const earl_metric *metric, const earl_row *row) {
  const earl_trace *trace = t->result->trace;
  EARL_TRY(earl_path_text(earl_tree_of(trace), row->callpath, &t->path));
  t->start.count = 0;
  fprintf(t->scratch, "%s,", metric->name);
  earl_put_csv(t->scratch, t->path.at);
  if (putc(',', t->scratch) == EOF || fflush(t->scratch) != 0 || ferror(t->scratch))
    return &earl_error_nomem;

  EARL_EACH_CELL (cell, row) {
    const earl_place *place = &trace->defs.places.at[cell.location];
    char rest[3 * EARL_NUMBER_SIZE], *end = rest;
    end += earl_format_number(place->process, end);
    *end++ = ',';
    end += earl_format_number(place->thread, end);
    *end++ = ',';
    end += earl_format_number(earl_metric_scale(metric, cell.value), end);
    *end++ = '\n';
    fwrite_unlocked(t->start.at, 1, t->start.count, t->stream);
    fwrite_unlocked(rest, 1, end - rest, t->stream);
  }
  return ferror(t->stream) ? earl_flush(t->stream) : NULL;
}

static earl_error *write_rows(void *context, size_t task, earl_worker *worker) {
  (void)task;
  table *t = context;
  size_t count = t->result->metrics.count;
  for (size_t i = 0; i < count; i++) {
    const earl_metric *metric = t->result->metrics.at[i];
    EARL_EACH (row, metric->rows) {
      EARL_TRY(write_row(t, metric, row));
      EARL_TRY(earl_worker_poll(worker, (double)i / (double)count));
    }
  }
  return NULL;
}

earl_error *earl_write_csv(const earl_result *result, FILE *stream) {
  EARL_EACH (callpath, result->trace->callpaths) EARL_TRY(earl_check_spelt_depth(callpath->depth));
  EARL_CLEANUP(table_free) table t = {.result = result, .stream = stream};
  EARL_TRY(earl_memory_open(&t.start, &t.scratch));
  fputs("metric,callpath,process,thread,value\n", stream);
  return earl_parallel_for(&result->trace->job, "writing", 1, write_rows, &t);
}
