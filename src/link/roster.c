#include "link/roster.h"

#include "link/relations.h"

void earl_roster_builder_free(earl_roster_builder *builder) {
  earl_map_free(&builder->series);
  earl_vec_free(&builder->entries);
  earl_vec_free(&builder->latest);
}

earl_error *earl_roster_series(earl_roster_builder *builder, uint64_t a, uint64_t b,
                               uint32_t *ret) {
  earl_roster *roster = builder->roster;
  *ret = earl_map_get(&builder->series, a, b);
  if (*ret != EARL_NONE) return NULL;
  *ret = (uint32_t)roster->series.count;
  EARL_TRY(earl_map_put(&builder->series, a, b, *ret));
  EARL_TRY(earl_vec_push(&roster->series, ((earl_series){.a = a, .b = b})));
  return earl_vec_push(&builder->latest, EARL_NIL);
}

/* A request that was handed over is entered at its end, but takes its turn where it began. */
static earl_id turn_of(const earl_trace *trace, const earl_roster_entry *entry) {
  const earl_id event = earl_id_make(earl_id_location(entry->row), entry->event);
  const earl_id posting = earl_related(trace, event, EARL_LINK_POSTING);
  return posting == EARL_NIL ? event : posting;
}

static int by_time(const void *left, const void *right, void *trace) {
  const earl_id first = turn_of(trace, left), second = turn_of(trace, right);
  int order = EARL_ORDER(earl_ticks_of(trace, first), earl_ticks_of(trace, second));
  return order ? order : EARL_ORDER(first, second);
}

static int by_key(const void *left, const void *right) {
  const earl_series *a = left, *b = right;
  return a->a != b->a ? EARL_ORDER(a->a, b->a) : EARL_ORDER(a->b, b->b);
}

earl_error *earl_roster_finish(earl_roster_builder *builder) {
  earl_roster *roster = builder->roster;
  if (builder->disordered && builder->entries.count)
    qsort_r(builder->entries.at, builder->entries.count, sizeof *builder->entries.at, by_time,
            (void *)builder->trace);
  EARL_TRY(earl_vec_resize(&roster->rows, builder->entries.count));
  uint32_t first = 0;
  EARL_EACH (series, roster->series) {
    series->first = first;
    first += series->count;
    series->count = 0;
  }
  EARL_EACH (entry, builder->entries) {
    earl_series *series = &roster->series.at[entry->series];
    roster->rows.at[series->first + series->count++] = entry->row;
  }
  earl_vec_sort(&roster->series, by_key);
  return NULL;
}

const earl_series *earl_roster_find(const earl_roster *roster, uint64_t a, uint64_t b) {
  const earl_series key = {.a = a, .b = b}, *all = roster->series.at;
  size_t low = 0, high = roster->series.count;
  /* A thread's barriers are many series whose `b` counts up, after a few others. */
  if (b < high && by_key(&all[b], &key) <= 0) low = b;
  if (high - low > 8 && by_key(&all[low + 8], &key) > 0) high = low + 8;
  while (low < high) {
    size_t middle = (low + high) / 2;
    const earl_series *series = &roster->series.at[middle];
    if (series->a == a && series->b == b) return series;
    if (series->a != a ? series->a < a : series->b < b) low = middle + 1;
    else high = middle;
  }
  return NULL;
}
