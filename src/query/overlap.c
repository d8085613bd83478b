/* What lies inside the visits of a selection, and the time that two selections share. */
#include "query/filter.h"
#include "query/lanes.h"
#include "query/team.h"

/* Timestamps, or the ids of events. */
typedef struct {
  int64_t from, to;
} span;

typedef EARL_VEC(span) spans;

typedef struct {
  earl_field *anchor; /* NULL for events. */
  spans outermost;    /* The events of the visits, by id. */
} enclosure;

static void destroy_enclosure(void *data) {
  enclosure *self = data;
  if (!self) return;
  earl_field_destroy(self->anchor);
  earl_vec_free(&self->outermost);
  free(self);
}

static void destroy_enclosurep(enclosure **self) { destroy_enclosure(*self); }

/* A worker's events also lie where its team was forked. `*hint` is the first span that may follow.
 */
static bool encloses(const enclosure *self, const earl_trace *trace, earl_id event, size_t *hint) {
  const span *all = self->outermost.at;
  const size_t count = self->outermost.count;
  /* Only a damaged trace leads through more forks than it has locations. */
  for (size_t hops = 0; event != EARL_NIL && hops < trace->locations.count; hops++) {
    if ((*hint < count && all[*hint].to < event) || (*hint && all[*hint - 1].to >= event))
      *hint = EARL_FIRST_NOT(n, 0, count, all[n].to < event);
    if (*hint < count && all[*hint].from <= event) return true;
    const earl_location *l = earl_location_of(trace, event);
    earl_id part = l->teams.count ? earl_team_around(trace, event) : EARL_NIL;
    while (part != EARL_NIL && earl_team_at(trace, part)->master == part)
      part = earl_id_or_nil(earl_id_location(part), earl_team_at(trace, part)->outer);
    event = earl_team_fork(trace, part);
  }
  return false;
}

static void read_enclosed(const earl_field *member, earl_scope scope, const earl_id *ids,
                          size_t count, int64_t *cells) {
  const enclosure *self = member->data;
  if (self->anchor) earl_field_read(self->anchor, scope, ids, count, cells);
  const earl_id *events = self->anchor ? cells : ids;
  for (size_t i = 0, hint = 0; i < count; i++)
    cells[i] = encloses(self, scope.trace, events[i], &hint);
}

static earl_error *find_outermost(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const earl_lanes *lanes = ((void **)context)[0];
  spans *found = ((void **)context)[1];
  const earl_trace *trace = lanes->grouping->selection->scope.trace;
  for (size_t i = 0; i < lanes->times.count; i++) {
    EARL_POLL_AT(worker, i, lanes->times.count);
    const earl_id enter = earl_lanes_mark(lanes, i).id;
    if (found->count && enter <= found->at[found->count - 1].to) continue;
    const uint32_t end = earl_end_of(earl_location_of(trace, enter), earl_id_index(enter));
    EARL_TRY(earl_vec_push(found, ((span){enter, earl_id_make(earl_id_location(enter), end)})));
  }
  return NULL;
}

earl_error *earl_selection_inside(const earl_selection *selection, const earl_selection *visits,
                                  earl_selection **ret) {
  EARL_TRY(earl_selection_check_related(selection, visits));
  if (visits->type != &earl_type_visit)
    return earl_error_create(EARL_ERR_ARGUMENT, "objects lie within visits, and not within a %s",
                             visits->type->name);
  const earl_job *job = &selection->scope.trace->job;
  EARL_CLEANUP(destroy_enclosurep) enclosure *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->outermost.space = job->space;
  EARL_TRY(earl_anchor_open(selection, "", &made->anchor));
  EARL_CLEANUP(earl_lanes_deinit) earl_lanes lanes = {0};
  EARL_TRY(earl_lanes_init(&lanes, visits, (const char *[]){"enter.location", NULL}));
  EARL_TRY(
      earl_parallel_for(job, "selecting", 1, find_outermost, (void *[]){&lanes, &made->outermost}));

  static char name[] = "(within)";
  earl_field member = {
      .cell_type = EARL_CELL_BOOLEAN, .read = read_enclosed, .data = EARL_TAKE(made)};
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *marked = NULL;
  EARL_TRY(earl_selection_add_column(
      selection,
      (earl_added_column){.owner = selection->type, name, NULL, member, destroy_enclosure},
      &marked));
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *filter = NULL;
  EARL_TRY(earl_filter_create(&filter));
  EARL_TRY(earl_filter_add_flag(filter, name, true));
  return earl_selection_filter(marked, filter, ret);
}

/* The objects of one selection, by key. */
typedef struct {
  earl_lanes lanes;
  earl_measure length;
} side;

typedef struct {
  size_t lanes[2]; /* EARL_NOWHERE where a side lacks the key. */
} pairing;

typedef struct {
  side sides[2];
  EARL_VEC(pairing) rows;
  earl_table *table;
} comparison;

static void comparison_deinit(comparison *self) {
  for (side *s = self->sides; s < self->sides + 2; s++) {
    earl_measure_deinit(&s->length);
    earl_lanes_deinit(&s->lanes);
  }
  earl_vec_free(&self->rows);
  earl_table_destroy(self->table);
}

static int by_start(const void *left, const void *right) {
  const span *a = left, *b = right;
  return a->from != b->from ? EARL_ORDER(a->from, b->from) : EARL_ORDER(a->to, b->to);
}

/* Lists the stretches of time that a lane's objects cover, apart and in order. */
static earl_error *cover(const side *self, size_t lane, earl_worker *worker, spans *found) {
  if (lane == EARL_NOWHERE) return NULL;
  const earl_selection *s = self->length.selection;
  const earl_total *total = earl_tally_total(&self->lanes.tally, lane, 0);
  const bool is_exclusive = self->length.cut == EARL_CUT_EXCLUSIVE;
  const earl_field *duration = earl_member_find(s->type, "duration");
  for (size_t done = 0; done < total->count; done += EARL_BATCH) {
    if (done) EARL_TRY(earl_worker_poll(worker, (double)done / (double)total->count));
    const size_t count = earl_batch_size(total->count - done), first = total->first + done;
    const earl_id *ids = self->lanes.tally.fields.at[0].line.at + first;
    int64_t lengths[EARL_BATCH];
    earl_field_read(duration, s->scope, ids, count, lengths);
    for (size_t i = 0; i < count; i++) {
      if (lengths[i] == EARL_NIL || self->lanes.times.at[first + i] == EARL_NIL) continue;
      const int64_t start = self->lanes.times.at[first + i] + s->scope.trace->facts.first_ticks;
      for (earl_pieces p = earl_pieces_start(&self->length, ids[i], start, start + lengths[i]);
           earl_pieces_next(&p);)
        EARL_TRY(earl_vec_push(found, ((span){p.from, p.to})));
    }
  }
  if (is_exclusive) earl_vec_sort(found, by_start);
  size_t kept = 0;
  EARL_EACH (next, *found) {
    if (!kept || next->from > found->at[kept - 1].to) found->at[kept++] = *next;
    else found->at[kept - 1].to = earl_max(found->at[kept - 1].to, next->to);
  }
  found->count = kept;
  return NULL;
}

enum { OWN, OTHER, SHARED, FIGURES }; /* The columns after the key. */

static earl_error *compare_lanes(void *context, size_t row, earl_worker *worker) {
  const comparison *self = context;
  EARL_CLEANUP(earl_vec_free) spans a = {.space = self->table->cells.space};
  EARL_CLEANUP(earl_vec_free) spans b = {.space = a.space};
  EARL_TRY(cover(&self->sides[0], self->rows.at[row].lanes[0], worker, &a));
  EARL_TRY(cover(&self->sides[1], self->rows.at[row].lanes[1], worker, &b));
  int64_t *cells = earl_table_row(self->table, row + 1) - FIGURES;
  cells[OWN] = cells[OTHER] = cells[SHARED] = 0;
  EARL_EACH (each, a) cells[OWN] += each->to - each->from;
  EARL_EACH (each, b) cells[OTHER] += each->to - each->from;
  for (size_t i = 0, j = 0; i < a.count && j < b.count; a.at[i].to < b.at[j].to ? i++ : j++)
    cells[SHARED] +=
        earl_max(0, earl_min(a.at[i].to, b.at[j].to) - earl_max(a.at[i].from, b.at[j].from));
  return NULL;
}

static uint64_t weigh_row(void *context, size_t row) {
  comparison *self = context;
  uint64_t weight = 0;
  for (size_t i = 0; i < 2; i++) {
    const size_t lane = self->rows.at[row].lanes[i];
    if (lane != EARL_NOWHERE) weight += earl_tally_weigh(&self->sides[i].lanes.tally, lane);
  }
  return weight;
}

static earl_error *side_init(side *self, const earl_selection *s, const char *key, bool exclusive) {
  const earl_field *duration = earl_member_find(s->type, "duration");
  if (!duration)
    return earl_error_create(EARL_ERR_ARGUMENT, "the %ss have no duration to share", s->type->name);
  EARL_TRY(earl_field_prepare(duration, s->scope));
  self->length = (earl_measure){
      s, .cut = exclusive && s->type == &earl_type_visit ? EARL_CUT_EXCLUSIVE : EARL_CUT_DURATION};
  return earl_lanes_init(&self->lanes, s, (const char *[]){key, NULL});
}

/* Makes a row for each key of either side. */
static earl_error *pair_lanes(comparison *self) {
  const earl_tally *a = &self->sides[0].lanes.tally, *b = &self->sides[1].lanes.tally;
  const earl_measure *key = &a->grouping->keys[0].measure, *other = &b->grouping->keys[0].measure;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): both sides have their lanes.
  if (key->field && other->field &&
      (key->type != other->type || key->field->target != other->field->target))
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' and '%s' hold different types of value",
                             key->field->name, other->field->name);
  for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
    int order = i == a->count ? 1
                : j == b->count
                    ? -1
                    : earl_keys_order(a->grouping, earl_tally_keys(a, i), earl_tally_keys(b, j));
    pairing row = {{order <= 0 ? i++ : EARL_NOWHERE, order >= 0 ? j++ : EARL_NOWHERE}};
    EARL_TRY(earl_vec_push(&self->rows, row));
  }
  EARL_TRY(earl_table_resize(self->table, self->rows.count));
  for (size_t row = 0; a->grouping->key_count && row < self->rows.count; row++) {
    const size_t *lanes = self->rows.at[row].lanes;
    *earl_table_row(self->table, row) =
        *(lanes[0] != EARL_NOWHERE ? earl_tally_keys(a, lanes[0]) : earl_tally_keys(b, lanes[1]));
  }
  return earl_table_keep_text(self->table, 0, 0);
}

earl_error *earl_selection_overlap(const earl_selection *selection, const char *key,
                                   const earl_selection *other, const char *other_key,
                                   bool exclusive, earl_table **ret) {
  static const char *const names[FIGURES] = {"own", "other", "shared"};
  EARL_TRY(earl_selection_check_related(selection, other));
  if (!key != !other_key)
    return earl_error_create(EARL_ERR_ARGUMENT, "either both selections have a key, or neither");
  EARL_CLEANUP(comparison_deinit) comparison self = {0};
  EARL_TRY(side_init(&self.sides[0], selection, key, exclusive));
  EARL_TRY(side_init(&self.sides[1], other, other_key, exclusive));
  EARL_TRY(earl_tally_start_table(&self.sides[0].lanes.tally, &self.table));
  for (size_t i = 0; i < FIGURES; i++)
    EARL_TRY(earl_table_add_column(
        self.table, (earl_table_column){names[i], "seconds", EARL_CELL_SECONDS, NULL}));
  EARL_TRY(pair_lanes(&self));
  EARL_TRY(earl_parallel_each(&selection->scope.trace->job, "comparing", self.rows.count, weigh_row,
                              compare_lanes, &self));
  *ret = EARL_TAKE(self.table);
  return NULL;
}
