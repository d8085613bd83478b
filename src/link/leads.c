#include "link/leads.h"

#include "base/map.h"
#include "link/groups.h"

/* A member that has more parts than any before it. It leads those that only it has. */
typedef struct {
  uint32_t count, position;
} lead;

typedef struct {
  uint32_t first, count;
} run;

typedef struct {
  earl_map runs_by_key;
  EARL_VEC(run) runs;
  EARL_VEC(lead) leads;
} table;

static void empty(table *t) {
  earl_map_free(&t->runs_by_key);
  earl_vec_free(&t->runs);
  earl_vec_free(&t->leads);
}

static void destroy(void *data) {
  empty(data);
  free(data);
}

static earl_error *add_series(table *t, const earl_trace *trace, const earl_series *series,
                              earl_id part) {
  const uint32_t size = earl_meeting_size(trace, part);
  if (size <= EARL_FEW_ABSENT || earl_map_get(&t->runs_by_key, series->a, series->b) != EARL_NONE)
    return NULL;
  run made = {(uint32_t)t->leads.count, 0};
  for (uint32_t position = 0, most = 0; position < size; position++) {
    const lead next = {earl_meeting_count(trace, part, position), position};
    if (next.count <= most) continue;
    EARL_TRY(earl_vec_push(&t->leads, next));
    most = next.count;
    made.count++;
  }
  EARL_TRY(earl_map_put(&t->runs_by_key, series->a, series->b, (uint32_t)t->runs.count));
  return earl_vec_push(&t->runs, made);
}

static earl_error *fill(table *t, const earl_trace *trace) {
  EARL_EACH (l, trace->locations) {
    const earl_roster *roster = &l->meeting_roster;
    EARL_EACH (series, roster->series)
      EARL_TRY(add_series(t, trace, series, roster->rows.at[series->first]));
    if (roster->series.count) earl_space_trim(trace->job.space);
  }
  return NULL;
}

/* It takes no lock, since it may run within the building of another lazy slot. If memory is
 * short, an empty table stays, so that no later call tries again. */
static const table *table_of(const earl_trace *trace) {
  earl_lazy *lazy = &((earl_trace *)trace)->lazy[EARL_LAZY_LEADS];
  if (lazy->data) return lazy->data;
  table *made = calloc(1, sizeof *made);
  if (!made) return NULL;
  earl_error *error = fill(made, trace);
  if (error) empty(made);
  if (atomic_compare_exchange_strong(&lazy->data, &(void *){NULL}, made)) lazy->destroy = destroy;
  else destroy(made);
  earl_error_destroy(error);
  return lazy->data;
}

uint32_t earl_lead_position(const earl_trace *trace, earl_id part) {
  const table *t = table_of(trace);
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const uint32_t index =
      t ? earl_map_get(&t->runs_by_key, earl_meeting_series(own), own->round) : EARL_NONE;
  if (index == EARL_NONE) return 0;
  const lead *leads = t->leads.at + t->runs.at[index].first;
  const uint32_t count = t->runs.at[index].count;
  const uint32_t row =
      earl_rows_before_raw(leads, sizeof *leads, count, own->number + 1, EARL_NONE);
  return row < count ? leads[row].position : 0;
}
