/* The profile and the waits of a range of time, on all locations. */
#include "query/selection.h"
#include "query/table.h"
#include "report/viewer.h"

enum { MOST_REGIONS = 50 };

/* A flat profile's first columns are "region", "visits", "inclusive" and "exclusive". One of
 * samples lacks the second, and counts them in the others. */
static earl_error *write_profile(earl_json *json, const char *key, const earl_trace *trace,
                                 const char *stream, int64_t from, int64_t to) {
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *all = NULL;
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *window = NULL;
  EARL_CLEANUP(earl_table_destroyp) earl_table *table = NULL;
  EARL_TRY(earl_selection_create((earl_scope){trace, NULL}, stream, &all));
  EARL_TRY(earl_selection_window(all, earl_time_at(trace, from), earl_time_at(trace, to), &window));
  EARL_TRY(earl_selection_profile(window, 0, &table));
  size_t count = earl_table_row_count(table);
  earl_json_record(json, key);
  earl_json_number(json, "count", (double)count);
  earl_json_list(json, "rows");
  for (size_t row = 0; row < count && row < MOST_REGIONS; row++) {
    earl_json_record(json, NULL);
    earl_json_text(json, "region", earl_cell_string(earl_table_cell(table, row, 0)));
    for (size_t column = 1; earl_table_column_name(table, column); column++)
      earl_json_number(json, earl_table_column_name(table, column),
                       earl_table_number(table, row, column));
    earl_json_end(json);
  }
  earl_json_end(json);
  earl_json_end(json);
  return NULL;
}

typedef struct {
  double ticks, count;
  int64_t most; /* The ticks of `longest`. */
  earl_id longest;
} tally;

typedef struct {
  const earl_lane_index *lanes;
  int64_t from, to;
  EARL_VEC(tally) tallies; /* By pattern. */
} range;

static void range_free(range *r) { earl_vec_free(&r->tallies); }

static earl_error *tally_waits(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const range *r = context;
  const earl_lane_index *lanes = r->lanes;
  size_t seen = 0;
  for (uint32_t location = 0; location < lanes->lanes.count; location++) {
    const earl_lane_wait *waits = earl_lane_waits(lanes, location);
    for (uint32_t i = earl_lane_wait_reaching(lanes, location, r->from);
         i < lanes->lanes.at[location].wait_count && waits[i].from < r->to; i++) {
      if (++seen % EARL_POLL_STRIDE == 0)
        EARL_TRY(earl_worker_poll(worker, location / (double)lanes->lanes.count));
      earl_id id = earl_id_make(location, waits[i].row);
      const earl_wait *wait = earl_wait_at(lanes->result, id);
      int64_t ticks = earl_min(wait->to, r->to) - earl_max(wait->from, r->from);
      if (ticks <= 0) continue;
      tally *t = &r->tallies.at[wait->pattern];
      *t = (tally){t->ticks + (double)ticks, t->count + 1, earl_max(t->most, ticks),
                   ticks > t->most ? id : t->longest};
    }
  }
  return NULL;
}

earl_error *earl_answer_range(const earl_lane_index *lanes, const earl_question *question,
                              earl_json *json) {
  const earl_trace *trace = lanes->trace;
  EARL_CLEANUP(range_free) range r = {.lanes = lanes};
  EARL_TRY(earl_question_window(question, trace, &r.from, &r.to));
  EARL_TRY(write_profile(json, "visits", trace, "visit", r.from, r.to));
  if (trace->facts.kind_counts[EARL_KIND_CALLING_CONTEXT_SAMPLE])
    EARL_TRY(write_profile(json, "samples", trace, "sample", r.from, r.to));
  EARL_TRY(earl_vec_fill(&r.tallies, lanes->result->patterns.count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "summing", 1, tally_waits, &r));
  earl_json_list(json, "waits");
  EARL_EACH (t, r.tallies) {
    if (t->count == 0) continue;
    earl_json_record(json, NULL);
    earl_json_text(json, "title", lanes->result->patterns.at[t - r.tallies.at]->title);
    earl_json_number(json, "seconds", earl_seconds(trace, t->ticks));
    earl_json_number(json, "count", t->count);
    earl_json_object_name(json, "longest", &earl_type_wait, t->longest);
    earl_json_end(json);
  }
  earl_json_end(json);
  return NULL;
}
