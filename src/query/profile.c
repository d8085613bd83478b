/* Profiles: from the figures of each call path to a table. */
#include "query/profile.h"

#include "query/table.h"

#include <earl/event.h>

typedef struct {
  earl_profile profile;
  const earl_trace *trace;
  bool has_visits;
  earl_selection *by_id;   /* A list's own copy, in the order in which it must be scanned. */
  EARL_VEC(uint32_t) rows; /* Call paths. */
  earl_table *table;
} builder;

static void builder_deinit(builder *self) {
  earl_table_destroy(self->table);
  earl_vec_free(&self->rows);
  earl_vec_free(&self->profile.counters);
  earl_vec_free(&self->profile.firsts);
  earl_vec_free(&self->profile.figures);
  earl_selection_destroy(self->by_id);
}

static const char *name_of(const builder *self, uint32_t callpath) {
  return earl_text(&self->trace->defs, self->trace->callpaths.at[callpath].name);
}

static int compare_ids(const void *a, const void *b) {
  return EARL_ORDER(*(const earl_id *)a, *(const earl_id *)b);
}

static int compare_names(const void *left, const void *right, void *self) {
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  int order = strcmp(name_of(self, a), name_of(self, b));
  return order ? order : EARL_ORDER(a, b);
}

static int compare_exclusive(const void *left, const void *right, void *context) {
  const builder *self = context;
  double a = earl_profile_at(&self->profile, *(const uint32_t *)left)[EARL_PROFILE_EXCLUSIVE];
  double b = earl_profile_at(&self->profile, *(const uint32_t *)right)[EARL_PROFILE_EXCLUSIVE];
  return a != b ? EARL_ORDER(b, a) : compare_names(left, right, context);
}

static void sort_rows(builder *self, int (*compare)(const void *, const void *, void *)) {
  if (self->rows.count) qsort_r(self->rows.at, self->rows.count, sizeof(uint32_t), compare, self);
}

static earl_error *find_firsts(builder *self) {
  size_t count = self->trace->callpaths.count;
  EARL_TRY(earl_vec_resize(&self->profile.firsts, count));
  for (uint32_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(&self->rows, i));
  sort_rows(self, compare_names);
  for (uint32_t i = 0, first = 0; i < count; i++) {
    uint32_t callpath = self->rows.at[i];
    if (!i || strcmp(name_of(self, first), name_of(self, callpath)) != 0) first = callpath;
    self->profile.firsts.at[callpath] = first;
  }
  self->rows.count = 0;
  return NULL;
}

static earl_error *get_text(const builder *self, earl_id counter, const char *member,
                            const char **ret) {
  earl_value value;
  EARL_TRY(earl_get((earl_scope){self->trace, NULL}, &earl_type_counter, counter, member, &value));
  *ret = value.cell == EARL_NIL ? "" : earl_cell_string(value.cell);
  return NULL;
}

/* Whether a location with visits records the counter. Others, such as a node's, would read 0. */
static earl_error *is_on_visits(const earl_trace *trace, earl_id counter, bool *ret) {
  *ret = false;
  for (uint32_t i = 0; !*ret && i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    if (!earl_kind_count(l, EARL_KIND_ENTER) &&
        !earl_kind_count(l, EARL_KIND_CALLING_CONTEXT_ENTER))
      continue;
    earl_value last;
    EARL_TRY(earl_counter_value(trace, counter, earl_id_make(i, earl_event_count(l) - 1), &last));
    *ret = last.cell != EARL_NIL;
  }
  return NULL;
}

static earl_error *find_counters(builder *self) {
  for (earl_id counter = 0; counter < earl_type_count(&earl_type_counter, self->trace); counter++) {
    const char *mode;
    EARL_TRY(get_text(self, counter, "mode", &mode));
    bool is_wanted = !strcmp(mode, "accumulated_start") || !strcmp(mode, "accumulated_point");
    if (is_wanted) EARL_TRY(is_on_visits(self->trace, counter, &is_wanted));
    if (is_wanted) EARL_TRY(earl_vec_push(&self->profile.counters, counter));
  }
  return NULL;
}

static earl_error *add_up(builder *self, const earl_selection *selection, unsigned flags) {
  earl_profile *profile = &self->profile;
  profile->selection = selection;
  profile->is_tree = flags & EARL_PROFILE_TREE;
  if (selection->is_list) {
    EARL_TRY(earl_selection_keep(selection, selection->ids.at, selection->ids.count, &self->by_id));
    earl_vec_sort(&self->by_id->ids, compare_ids);
    profile->selection = self->by_id;
  }
  if (self->has_visits && flags & EARL_PROFILE_COUNTERS) EARL_TRY(find_counters(self));
  if (!profile->is_tree) EARL_TRY(find_firsts(self));
  profile->width = EARL_PROFILE_COUNTER + 2 * profile->counters.count;
  EARL_TRY(earl_vec_fill(&profile->figures, self->trace->callpaths.count * profile->width, 0));
  return earl_profile_add_up(profile);
}

/* Adds each call path's inclusive figures to its callers', and marks those that lead to a visit. */
static earl_error *sum_subtrees(builder *self) {
  const earl_profile *profile = &self->profile;
  EARL_AUTOVEC(bool) shown = {0};
  EARL_TRY(earl_vec_fill(&shown, self->trace->callpaths.count, 0));
  for (size_t callpath = shown.count; callpath--;) {
    const double *own = earl_profile_at(profile, callpath);
    uint32_t parent = self->trace->callpaths.at[callpath].parent;
    shown.at[callpath] |= own[EARL_PROFILE_VISITS] > 0;
    if (!shown.at[callpath] || parent == EARL_NONE) continue;
    shown.at[parent] = true;
    for (size_t i = EARL_PROFILE_INCLUSIVE; i < profile->width; i += 2)
      earl_profile_at(profile, parent)[i] += own[i];
  }
  for (uint32_t i = 0; profile->is_tree && i < shown.count; i++)
    if (shown.at[i]) EARL_TRY(earl_vec_push(&self->rows, i));
  return NULL;
}

/* An event counts once for each name above it, so only the outermost of a name keeps its sum. */
static earl_error *drop_recursion(const builder *self) {
  EARL_AUTOVEC(uint32_t) covered = {0};
  EARL_TRY(earl_vec_fill(&covered, self->trace->callpaths.count, 0));
  for (uint32_t callpath = 0; callpath < covered.count; callpath++) {
    uint32_t *end = &covered.at[self->profile.firsts.at[callpath]];
    if (callpath < *end) earl_profile_at(&self->profile, callpath)[EARL_PROFILE_INCLUSIVE] = 0;
    else *end = self->trace->callpaths.at[callpath].end;
  }
  return NULL;
}

static earl_error *merge_names(builder *self) {
  const earl_profile *profile = &self->profile;
  for (uint32_t callpath = 0; callpath < profile->firsts.count; callpath++) {
    uint32_t first = profile->firsts.at[callpath];
    for (size_t i = 0; first != callpath && i < profile->width; i++)
      earl_profile_at(profile, first)[i] += earl_profile_at(profile, callpath)[i];
  }
  for (uint32_t callpath = 0; callpath < profile->firsts.count; callpath++) {
    const double *own = earl_profile_at(profile, callpath);
    if (profile->firsts.at[callpath] == callpath &&
        (own[EARL_PROFILE_VISITS] > 0 || own[EARL_PROFILE_INCLUSIVE] > 0))
      EARL_TRY(earl_vec_push(&self->rows, callpath));
  }
  sort_rows(self, compare_exclusive);
  return NULL;
}

static earl_error *add_counter_columns(const builder *self, earl_id counter) {
  earl_table_column heading = {.type = EARL_CELL_NUMBER};
  EARL_TRY(get_text(self, counter, "name", &heading.name));
  EARL_TRY(get_text(self, counter, "unit", &heading.unit));
  EARL_TRY(earl_table_add_column(self->table, heading));
  char *name;
  if (asprintf(&name, "%s exclusive", heading.name) < 0) return &earl_error_nomem;
  heading.name = name;
  earl_error *error = earl_table_add_column(self->table, heading);
  free(name);
  return error;
}

static earl_error *add_columns(builder *self) {
  EARL_TRY(earl_table_create(self->profile.selection->scope, &self->table));
  earl_table *table = self->table;
  EARL_TRY(earl_table_add_column(table, (earl_table_column){"region", "", EARL_CELL_STRING, NULL}));
  if (self->has_visits) EARL_TRY(earl_table_add_column(table, earl_count_heading("visits")));
  earl_table_column amount = earl_count_heading("inclusive");
  if (self->has_visits)
    amount = (earl_table_column){"inclusive", "seconds", EARL_CELL_SECONDS, NULL};
  EARL_TRY(earl_table_add_column(table, amount));
  amount.name = "exclusive";
  EARL_TRY(earl_table_add_column(table, amount));
  EARL_EACH (counter, self->profile.counters) EARL_TRY(add_counter_columns(self, *counter));
  if (!self->profile.is_tree) return NULL;
  EARL_TRY(earl_table_add_column(
      table, (earl_table_column){"callpath", "", EARL_CELL_OBJECT, &earl_type_callpath}));
  return earl_table_add_column(table, (earl_table_column){"depth", "", EARL_CELL_INTEGER, NULL});
}

static void fill_row(const builder *self, uint32_t callpath, int64_t *cells) {
  const double *figures = earl_profile_at(&self->profile, callpath);
  *cells++ = earl_string_cell(name_of(self, callpath));
  for (size_t i = !self->has_visits; i < EARL_PROFILE_COUNTER; i++)
    *cells++ = figures[i] < 0x1p63 ? (int64_t)figures[i] : EARL_NIL;
  for (size_t i = EARL_PROFILE_COUNTER; i < self->profile.width; i++)
    *cells++ = earl_number_cell(figures[i]);
  if (!self->profile.is_tree) return;
  *cells++ = callpath;
  *cells = self->trace->callpaths.at[callpath].depth;
}

earl_error *earl_selection_profile(const earl_selection *selection, unsigned flags,
                                   earl_table **ret) {
  const earl_trace *trace = selection->scope.trace;
  EARL_CLEANUP(builder_deinit)
  builder self = {.profile.figures.space = trace->job.space,
                  .trace = trace,
                  .has_visits = selection->type == &earl_type_visit};
  if (!self.has_visits && selection->type != &earl_type_event)
    return earl_error_create(EARL_ERR_ARGUMENT, "a profile is of visits or events, not of a %s",
                             earl_type_name(selection->type));
  EARL_TRY(add_up(&self, selection, flags));
  bool is_flat = !self.profile.is_tree;
  if (!is_flat || !self.has_visits) EARL_TRY(sum_subtrees(&self));
  if (is_flat && !self.has_visits) EARL_TRY(drop_recursion(&self));
  if (is_flat) EARL_TRY(merge_names(&self));
  EARL_TRY(add_columns(&self));
  EARL_TRY(earl_table_resize(self.table, self.rows.count));
  for (size_t row = 0; row < self.rows.count; row++)
    fill_row(&self, self.rows.at[row], earl_table_row(self.table, row));
  *ret = EARL_TAKE(self.table);
  return NULL;
}
