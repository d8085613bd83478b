/* The objects before and after each one of a selection, and the first few of each group. */
#include "query/lanes.h"

static void destroy_lanes(void *lanes) {
  if (lanes) earl_lanes_deinit(lanes);
  free(lanes);
}

static void destroy_lanesp(earl_lanes **lanes) { destroy_lanes(*lanes); }

/* The member's `column` says whether it is the later one. */
static void read_neighbour(const earl_field *member, earl_scope scope, const earl_id *ids,
                           size_t count, int64_t *cells) {
  (void)scope;
  for (size_t first = 0; first < count; first += EARL_SEEK_BATCH) {
    const size_t some = (size_t)earl_min(EARL_SEEK_BATCH, (int64_t)(count - first));
    earl_mark starts[EARL_SEEK_BATCH];
    size_t places[EARL_SEEK_BATCH];
    earl_lanes_read_marks(member->data, ids + first, some, starts);
    earl_lanes_seek(member->data, starts, some, member->column, places);
    for (size_t i = 0; i < some; i++)
      cells[first + i] =
          places[i] == EARL_NOWHERE ? EARL_NIL : earl_lanes_mark(member->data, places[i]).id;
  }
}

earl_error *earl_selection_add_neighbours(const earl_selection *selection, const char *previous,
                                          const char *following, const char *const *keys,
                                          earl_selection **ret) {
  const earl_type *type = selection->type;
  const char *const usual[] = {type == &earl_type_message      ? "send.location"
                               : type == &earl_type_collective ? "communicator"
                               : type == &earl_type_team       ? "leader.location"
                                                               : "location",
                               NULL};
  EARL_CLEANUP(destroy_lanesp) earl_lanes *lanes = calloc(1, sizeof *lanes);
  if (!lanes) return &earl_error_nomem;
  EARL_TRY(earl_lanes_init(lanes, selection, keys ? keys : usual));
  EARL_CLEANUP(earl_columns_releasep)
  earl_added_column *columns = earl_columns_retain(selection->columns);
  earl_field member = {
      .cell_type = EARL_CELL_OBJECT, type, read_neighbour, .data = EARL_TAKE(lanes)};
  EARL_TRY(earl_columns_add(
      &columns, (earl_added_column){.owner = type, (char *)previous, NULL, member, destroy_lanes}));
  member.column = true;
  EARL_TRY(earl_columns_add(
      &columns, (earl_added_column){.owner = type, (char *)following, NULL, member, NULL}));
  return earl_selection_copy(selection, columns, ret);
}

typedef struct {
  int64_t value;
  earl_mark mark; /* In a list, the time is the place. */
} contender;

typedef struct {
  earl_tally tally;
  earl_measure measure;
  size_t limit;
} ranking;

static void ranking_deinit(ranking *self) {
  earl_tally_deinit(&self->tally);
  earl_measure_deinit(&self->measure);
}

static int by_value(const void *left, const void *right, void *context) {
  const contender *a = left, *b = right;
  int order = earl_cell_order(((const ranking *)context)->measure.type, a->value, b->value);
  if (order) return a->value != EARL_NIL && b->value != EARL_NIL ? -order : order;
  return earl_mark_before(b->mark, a->mark) - earl_mark_before(a->mark, b->mark);
}

/* Moves the group's best to the start of its line. */
static earl_error *rank_group(void *context, size_t group, earl_worker *worker) {
  ranking *self = context;
  const earl_selection *s = self->measure.selection;
  const earl_total *total = earl_tally_total(&self->tally, group, 0);
  if (!total->count || !self->limit) return NULL;
  earl_id *ids = self->tally.fields.at[0].line.at + total->first;
  const bool by_time = !s->is_list && s->timing.time;
  EARL_AUTOVEC(contender) best = {.space = total->count > EARL_BATCH ? s->ids.space : NULL};
  bool is_full = false;
  for (size_t first = 0; first < total->count; first += EARL_BATCH) {
    if (first) EARL_TRY(earl_worker_poll(worker, (double)first / (double)total->count));
    const size_t count = earl_batch_size(total->count - first);
    int64_t values[EARL_BATCH], times[EARL_BATCH];
    earl_measure_read(&self->measure, ids + first, count, values);
    if (by_time) earl_field_read(s->timing.time, s->scope, ids + first, count, times);
    EARL_TRY(earl_vec_reserve(&best, count));
    for (size_t i = 0; i < count; i++) {
      contender found = {values[i], {by_time ? times[i] : (int64_t)(first + i), ids[first + i]}};
      if (!is_full || by_value(&found, &best.at[self->limit - 1], self) < 0)
        best.at[best.count++] = found;
    }
    if (best.count / 2 <= self->limit && first + count < total->count) continue;
    qsort_r(best.at, best.count, sizeof *best.at, by_value, self);
    if ((is_full = best.count >= self->limit)) best.count = self->limit;
  }
  for (size_t i = 0; i < best.count; i++) ids[i] = best.at[i].mark.id;
  return NULL;
}

earl_error *earl_grouping_top(const earl_grouping *grouping, const char *field, size_t limit,
                              earl_selection **ret) {
  const earl_selection *s = grouping->selection;
  EARL_CLEANUP(ranking_deinit) ranking self = {.tally.grouping = grouping, .limit = limit};
  EARL_TRY(earl_measure_init(&self.measure, s, field, EARL_MEASURE_KEY));
  EARL_TRY(earl_tally_add(&self.tally, NULL, 0, EARL_TALLY_LINE, &(size_t){0}));
  EARL_TRY(earl_tally_run(&self.tally));
  EARL_TRY(earl_parallel_each(&s->scope.trace->job, "sorting", self.tally.count, earl_tally_weigh,
                              rank_group, &self));
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *made = NULL;
  EARL_TRY(earl_selection_empty_like(s, &made));
  for (size_t group = 0; group < self.tally.count; group++) {
    const earl_total *total = earl_tally_total(&self.tally, group, 0);
    for (size_t i = 0; i < total->count && i < limit; i++)
      EARL_TRY(earl_vec_push(&made->ids, self.tally.fields.at[0].line.at[total->first + i]));
  }
  *ret = EARL_TAKE(made);
  return NULL;
}
