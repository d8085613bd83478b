/* The parts of compound events. The candidates for a part are laid out in lanes once, and the part
 * is then a field of the root, which costs a few bisections to read. */
#include "query/filter.h"
#include "query/lanes.h"

#include <earl/compound.h>
#include <stdio.h>

struct earl_part {
  char *name, *start;
  earl_part_way way;
  earl_filter *filters[EARL_PART_WITHOUT_ANY + 1]; /* By earl_part_filter; each may be NULL. */
  EARL_VEC(char *) same;
  earl_among among;
  double within;
  uint64_t least, most; /* Both 0 without repetition. */
};

earl_error *earl_part_create(const char *name, earl_part_way way, const char *start,
                             earl_part **ret) {
  if ((unsigned)way > EARL_PART_BEFORE) return earl_error_create(EARL_ERR_ARGUMENT, "unknown way");
  earl_part *made = malloc(sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = (earl_part){strdup(name), strdup(start), way, .within = INFINITY};
  if (!made->name || !made->start) return earl_part_destroy(made), &earl_error_nomem;
  *ret = made;
  return NULL;
}

void earl_part_destroy(earl_part *part) {
  if (!part) return;
  for (size_t i = 0; i < EARL_COUNT(part->filters); i++) earl_filter_destroy(part->filters[i]);
  EARL_EACH (field, part->same) free(*field);
  earl_vec_free(&part->same);
  free(part->name);
  free(part->start);
  free(part);
}

earl_error *earl_part_add_filter(earl_part *part, earl_part_filter use, const earl_filter *filter) {
  if ((unsigned)use >= EARL_COUNT(part->filters))
    return earl_error_create(EARL_ERR_ARGUMENT, "unknown use of a filter");
  if (!part->filters[use]) EARL_TRY(earl_filter_create(&part->filters[use]));
  return earl_filter_add_group(part->filters[use], EARL_ALL_OF, filter);
}

earl_error *earl_part_add_same(earl_part *part, const char *field) {
  if (part->same.count + 1 == EARL_MOST_KEYS)
    return earl_error_create(EARL_ERR_LIMIT, "`same` has at most %d fields", EARL_MOST_KEYS - 1);
  EARL_TRY(earl_vec_push(&part->same, NULL));
  if ((part->same.at[part->same.count - 1] = strdup(field))) return NULL;
  part->same.count--;
  return &earl_error_nomem;
}

earl_error *earl_part_set_reach(earl_part *part, earl_among among, double within) {
  if ((unsigned)among > EARL_AMONG_TRACE || !(within >= 0))
    return earl_error_create(EARL_ERR_ARGUMENT, "`within` must be a time from 0 up");
  part->among = among;
  part->within = within;
  return NULL;
}

earl_error *earl_part_set_times(earl_part *part, uint64_t least, uint64_t most) {
  if (!least || least > most)
    return earl_error_create(EARL_ERR_ARGUMENT, "`times` needs a `min` from 1 up to its `max`");
  part->least = least;
  part->most = most;
  return NULL;
}

/* A part, compiled for a selection. */
typedef struct {
  earl_field *start;
  earl_matcher *matcher; /* Of a link. */

  bool later;
  int64_t within; /* In ticks. */
  earl_lanes lanes[EARL_PART_WITHOUT_ANY + 1];
  uint64_t least, most;
  earl_cells repeats; /* By candidate: how many follow one another from it on. */
} finder;

static void destroy_finder(void *data) {
  finder *self = data;
  if (!self) return;
  earl_field_destroy(self->start);
  earl_matcher_destroy(self->matcher);
  for (size_t i = 0; i < EARL_COUNT(self->lanes); i++) earl_lanes_deinit(&self->lanes[i]);
  earl_vec_free(&self->repeats);
  free(self);
}

static void destroy_finderp(finder **self) { destroy_finder(*self); }

static size_t seek_batch(size_t left) { return left < EARL_SEEK_BATCH ? left : EARL_SEEK_BATCH; }

/* Links. */

static earl_error *follow(const finder *self, earl_scope scope, const earl_id *ids, size_t count,
                          int64_t *cells) {
  earl_field_read(self->start, scope, ids, count, cells);
  for (size_t first = 0; self->matcher && first < count; first += EARL_SEEK_BATCH) {
    const size_t end = first + seek_batch(count - first);
    earl_id passed[EARL_SEEK_BATCH];
    size_t kept = 0;
    for (size_t i = first; i < end; i++)
      if (cells[i] != EARL_NIL) passed[kept++] = cells[i];
    EARL_TRY(earl_matcher_apply(self->matcher, passed, &kept));
    for (size_t i = first, next = 0; i < end; i++) {
      if (next < kept && passed[next] == cells[i]) next++;
      else cells[i] = EARL_NIL;
    }
  }
  return NULL;
}

/* It does not fail, since try_link() has applied the filter to every root. */
static void read_link(const earl_field *member, earl_scope scope, const earl_id *ids, size_t count,
                      int64_t *cells) {
  earl_error_destroy(follow(member->data, scope, ids, count, cells));
}

typedef struct {
  const finder *finder;
  earl_scope scope;
} trial;

static earl_error *try_link(void *context, const earl_lot *lot) {
  const trial *self = context;
  return follow(self->finder, self->scope, lot->ids, lot->count, (int64_t[EARL_BATCH]){0});
}

static earl_error *compile_link(finder *self, const earl_selection *roots, const earl_part *part) {
  if (part->filters[EARL_PART_WITHOUT] || part->filters[EARL_PART_WITHOUT_ANY] ||
      part->same.count || part->among || part->least || isfinite(part->within))
    return earl_error_create(EARL_ERR_ARGUMENT, "a link takes only `where`");
  if (!part->filters[EARL_PART_WHERE]) return NULL;
  EARL_TRY(earl_matcher_create(part->filters[EARL_PART_WHERE], self->start->target, roots->scope,
                               &self->matcher));
  EARL_CLEANUP(earl_scan_deinit) earl_scan scan;
  EARL_TRY(earl_scan_init(&scan, roots, false));
  scan.context = &(trial){self, roots->scope};
  scan.visit = try_link;
  return earl_scan_run(&scan);
}

/* Sequences. */

/* Finds the candidate that each event leads to, if that is near enough and nothing lies between. */
static void step(const finder *self, const earl_id *events, size_t count, size_t *places) {
  const earl_lanes *candidates = &self->lanes[EARL_PART_WHERE];
  earl_mark starts[EARL_SEEK_BATCH];
  earl_lanes_read_marks(candidates, events, count, starts);
  earl_lanes_seek(candidates, starts, count, self->later, places);
  for (size_t i = 0; i < count; i++) {
    if (places[i] != EARL_NOWHERE &&
        llabs(candidates->times.at[places[i]] - starts[i].time) > self->within)
      places[i] = EARL_NOWHERE;
    if (places[i] == EARL_NOWHERE) starts[i].id = EARL_NIL;
  }
  for (size_t use = EARL_PART_WITHOUT; use < EARL_COUNT(self->lanes); use++) {
    if (!self->lanes[use].times.count) continue;
    size_t others[EARL_SEEK_BATCH];
    earl_lanes_seek(&self->lanes[use], starts, count, self->later, others);
    for (size_t i = 0; i < count; i++) {
      if (others[i] == EARL_NOWHERE || places[i] == EARL_NOWHERE) continue;
      earl_mark found = earl_lanes_mark(candidates, places[i]);
      earl_mark other = earl_lanes_mark(&self->lanes[use], others[i]);
      if (self->later ? earl_mark_before(other, found) : earl_mark_before(found, other))
        places[i] = EARL_NOWHERE;
    }
  }
}

/* Works back from the end of each run, so that a long one costs no more than its length. */
static earl_error *count_repeats(void *context, size_t lane, earl_worker *worker) {
  const finder *self = context;
  const earl_tally *tally = &self->lanes[EARL_PART_WHERE].tally;
  const earl_total *total = earl_tally_total(tally, lane, 0);
  int64_t *repeats = self->repeats.at + total->first;
  for (size_t first = 0; first < total->count; first += EARL_SEEK_BATCH) {
    if (first % EARL_POLL_STRIDE == EARL_POLL_STRIDE - EARL_SEEK_BATCH)
      EARL_TRY(earl_worker_poll(worker, (double)first / (double)total->count));
    const size_t count = seek_batch(total->count - first);
    size_t places[EARL_SEEK_BATCH];
    step(self, tally->fields.at[0].line.at + total->first + first, count, places);
    for (size_t i = 0; i < count; i++) repeats[first + i] = places[i] != EARL_NOWHERE;
  }
  int64_t run = 0;
  for (size_t i = 0; i < total->count; i++) {
    int64_t *goes_on = &repeats[self->later ? total->count - 1 - i : i];
    *goes_on = run = *goes_on ? run + 1 : 1;
  }
  return NULL;
}

static uint64_t weigh_lane(void *context, size_t lane) {
  return earl_tally_weigh(&((finder *)context)->lanes[EARL_PART_WHERE].tally, lane);
}

enum { NEAREST, FARTHEST, TIMES }; /* A member's `column`. */

static int64_t cell_at(const finder *self, unsigned column, size_t place) {
  if (place == EARL_NOWHERE) return EARL_NIL;
  uint64_t times = self->least ? (uint64_t)self->repeats.at[place] : 1;
  if (times < self->least) return EARL_NIL;
  if (self->least && times > self->most) times = self->most;
  if (column == FARTHEST) place = self->later ? place + (times - 1) : place - (times - 1);
  return column == TIMES ? (int64_t)times
                         : earl_lanes_mark(&self->lanes[EARL_PART_WHERE], place).id;
}

static void read_sequence(const earl_field *member, earl_scope scope, const earl_id *ids,
                          size_t count, int64_t *cells) {
  const finder *self = member->data;
  earl_field_read(self->start, scope, ids, count, cells);
  for (size_t first = 0; first < count; first += EARL_SEEK_BATCH) {
    const size_t some = seek_batch(count - first);
    size_t places[EARL_SEEK_BATCH];
    step(self, cells + first, some, places);
    for (size_t i = 0; i < some; i++) cells[first + i] = cell_at(self, member->column, places[i]);
  }
}

static earl_error *lay_lanes(earl_lanes *lanes, earl_scope scope, const earl_part *part,
                             earl_part_filter use) {
  const char *keys[EARL_MOST_KEYS + 1] = {0}, **key = keys;
  if (part->among != EARL_AMONG_TRACE)
    *key++ = part->among == EARL_AMONG_PROCESS ? "process" : "location";
  for (size_t i = 0; use != EARL_PART_WITHOUT_ANY && i < part->same.count; i++)
    *key++ = part->same.at[i];
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *all = NULL;
  EARL_CLEANUP(earl_selection_destroyp) earl_selection *passed = NULL;
  EARL_TRY(earl_selection_create(scope, "event", &all));
  EARL_TRY(earl_selection_filter(all, part->filters[use], &passed));
  return earl_lanes_init(lanes, passed, keys);
}

static earl_error *compile_sequence(finder *self, earl_scope scope, const earl_part *part) {
  self->later = part->way == EARL_PART_AFTER;
  if (self->start->target == &earl_type_visit)
    earl_field_extend(self->start,
                      earl_member_find(&earl_type_visit, self->later ? "leave" : "enter"));
  if (self->start->target != &earl_type_event)
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "'%s' is a %s, but a sequence starts from an event or a visit",
                             part->start, self->start->target->name);
  self->within = (int64_t)EARL_FIRST_NOT(n, 0, INT64_MAX,
                                         earl_seconds(scope.trace, (double)n) <= part->within) -
                 1;
  for (earl_part_filter use = 0; use < EARL_COUNT(self->lanes); use++)
    if (use == EARL_PART_WHERE || part->filters[use])
      EARL_TRY(lay_lanes(&self->lanes[use], scope, part, use));
  if (!(self->least = part->least)) return NULL;
  self->most = part->most;
  self->repeats.space = scope.trace->job.space;
  EARL_TRY(earl_vec_resize(&self->repeats, self->lanes[EARL_PART_WHERE].times.count));
  return earl_parallel_each(&scope.trace->job, "seeking", self->lanes[EARL_PART_WHERE].tally.count,
                            weigh_lane, count_repeats, self);
}

static void read_itself(const earl_field *member, earl_scope scope, const earl_id *ids,
                        size_t count, int64_t *cells) {
  (void)member;
  earl_steps_read(NULL, 0, scope, ids, count, cells);
}

/* Adds the members NAME_last and NAME_times, which borrow the data of `column`. */
static earl_error *add_repetition(earl_added_column **columns, earl_added_column column) {
  const char *name = column.name;
  column.release = NULL;
  for (column.member.column = FARTHEST; column.member.column <= TIMES; column.member.column++) {
    const bool is_count = column.member.column == TIMES;
    if (asprintf(&column.name, "%s_%s", name, is_count ? "times" : "last") < 0)
      return &earl_error_nomem;
    if (is_count) {
      column.member.cell_type = EARL_CELL_INTEGER;
      column.member.target = NULL;
      column.member.unit = "count";
    }
    earl_error *error = earl_columns_add(columns, column);
    free(column.name);
    EARL_TRY(error);
  }
  return NULL;
}

earl_error *earl_selection_add_part(const earl_selection *roots, const earl_part *part,
                                    earl_selection **ret) {
  static char itself[] = "(root)";
  EARL_CLEANUP(earl_columns_releasep)
  earl_added_column *columns = earl_columns_retain(roots->columns);
  earl_added_column column = {.owner = roots->type,
                              itself,
                              .member = {.cell_type = EARL_CELL_OBJECT, roots->type, read_itself}};
  EARL_TRY(earl_columns_add(&columns, column));
  EARL_CLEANUP(destroy_finderp) finder *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  EARL_TRY(earl_field_open((earl_namespace){.columns = columns}, roots->scope, roots->type,
                           *part->start ? part->start : itself, &made->start));
  if (!made->start->target)
    return earl_error_create(EARL_ERR_ARGUMENT, "'%s' is not one object", part->start);
  const bool is_link = part->way == EARL_PART_LINK;
  EARL_TRY(is_link ? compile_link(made, roots, part) : compile_sequence(made, roots->scope, part));

  column.name = part->name;
  column.member.target = made->start->target;
  column.member.read = is_link ? read_link : read_sequence;
  column.member.data = EARL_TAKE(made);
  column.release = destroy_finder;
  EARL_TRY(earl_columns_add(&columns, column));
  if (part->least) EARL_TRY(add_repetition(&columns, column));
  return earl_selection_copy(roots, columns, ret);
}
