/* Groupings, their counts and their sums. */
#include "query/grouping.h"

#include <math.h>

earl_error *earl_grouping_create(const earl_selection *selection, earl_grouping **ret) {
  earl_grouping *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->selection = earl_selection_retain(selection);
  *ret = made;
  return NULL;
}

static void key_deinit(earl_key *key) {
  free(key->name);
  earl_measure_deinit(&key->measure);
  earl_vec_free(&key->edges);
}

void earl_grouping_destroy(earl_grouping *grouping) {
  if (!grouping) return;
  for (size_t k = 0; k < grouping->key_count; k++) key_deinit(&grouping->keys[k]);
  earl_selection_destroy(grouping->selection);
  free(grouping);
}

/* Moves a key into the grouping. */
static earl_error *append_key(earl_grouping *grouping, const char *name, earl_key *key) {
  if (grouping->key_count == EARL_MOST_KEYS)
    return earl_error_create(EARL_ERR_LIMIT, "groups have at most %d keys", EARL_MOST_KEYS);
  if (!(key->name = strdup(name))) return &earl_error_nomem;
  grouping->keys[grouping->key_count++] = *key;
  *key = (earl_key){0};
  return NULL;
}

earl_error *earl_grouping_add_key(earl_grouping *grouping, const char *field) {
  EARL_CLEANUP(key_deinit) earl_key key = {0};
  EARL_TRY(earl_measure_init(&key.measure, grouping->selection, field, EARL_MEASURE_KEY));
  return append_key(grouping, field, &key);
}

earl_error *earl_grouping_add_bins(earl_grouping *grouping, const char *field, earl_binning how,
                                   double size) {
  EARL_CLEANUP(key_deinit) earl_key key = {0};
  EARL_TRY(earl_measure_init(&key.measure, grouping->selection, field, EARL_MEASURE_NUMBER));
  EARL_TRY(earl_bins_lay(&key.measure, how, size, &key.edges));
  return append_key(grouping, field, &key);
}

double earl_grouping_edge(const earl_grouping *grouping, size_t key, size_t index) {
  if (key >= grouping->key_count || index >= grouping->keys[key].edges.count) return NAN;
  return earl_measure_scale(&grouping->keys[key].measure, grouping->keys[key].edges.at[index]);
}

/* The edges of an integer's bins are integers too, unless they lie beyond 64 bits. */
static earl_cell_type key_type(const earl_key *key) {
  if (!key->edges.count) return key->measure.type;
  bool fits = key->edges.at[0] > -0x1p62 && key->edges.at[key->edges.count - 2] < 0x1p62;
  bool is_integer =
      key->measure.type == EARL_CELL_BOOLEAN || key->measure.type == EARL_CELL_INTEGER;
  return fits && is_integer ? EARL_CELL_INTEGER : EARL_CELL_NUMBER;
}

static int64_t key_cell(const earl_key *key, int64_t cell) {
  if (!key->edges.count || cell == EARL_NIL) return cell;
  double edge = key->edges.at[cell];
  if (key_type(key) != EARL_CELL_NUMBER) return (int64_t)edge;
  return earl_number_cell(earl_measure_scale(&key->measure, edge));
}

earl_error *earl_tally_start_table(const earl_tally *tally, earl_table **ret) {
  EARL_TRY(earl_table_create(tally->grouping->selection->scope, ret));
  for (size_t k = 0; k < tally->grouping->key_count; k++) {
    const earl_key *key = &tally->grouping->keys[k];
    EARL_TRY(earl_table_add_column(*ret, (earl_heading){key->name, earl_measure_unit(&key->measure),
                                                        key_type(key),
                                                        earl_field_target(key->measure.field)}));
  }
  return NULL;
}

earl_error *earl_tally_add_rows(const earl_tally *tally, earl_table *table) {
  EARL_TRY(earl_table_resize(table, tally->groups.count));
  for (size_t row = 0; row < tally->groups.count; row++)
    for (size_t k = 0; k < tally->grouping->key_count; k++)
      earl_table_row(table, row)[k] =
          key_cell(&tally->grouping->keys[k], tally->groups.at[row].keys[k]);
  return NULL;
}

earl_error *earl_tally_add_sum_column(const earl_tally *tally, earl_table *table) {
  earl_cell_type type = tally->value.type;
  if (type == EARL_CELL_BOOLEAN) type = EARL_CELL_INTEGER;
  EARL_EACH (group, tally->groups) {
    if (group->total.real != 0) type = EARL_CELL_NUMBER;
  }
  return earl_table_add_column(table,
                               (earl_heading){"sum", earl_measure_unit(&tally->value), type, NULL});
}

int64_t earl_tally_sum_cell(const earl_tally *tally, const earl_table *table, size_t column,
                            const earl_total *total) {
  if (table->headings.at[column].type != EARL_CELL_NUMBER) return total->whole;
  return earl_number_cell(earl_measure_scale(&tally->value, total->real + (double)total->whole));
}

earl_error *earl_grouping_sum(const earl_grouping *grouping, const char *field, earl_table **ret) {
  EARL_CLEANUP(earl_tally_deinit) earl_tally tally;
  EARL_TRY(earl_tally_run(&tally, grouping, field, EARL_TALLY_SUM));
  EARL_CLEANUP(earl_table_destroyp) earl_table *table = NULL;
  EARL_TRY(earl_tally_start_table(&tally, &table));
  EARL_TRY(field ? earl_tally_add_sum_column(&tally, table)
                 : earl_table_add_column(table, earl_count_heading("count")));
  EARL_TRY(earl_tally_add_rows(&tally, table));
  size_t column = grouping->key_count;
  for (size_t row = 0; row < tally.groups.count; row++) {
    const earl_total *total = &tally.groups.at[row].total;
    earl_table_row(table, row)[column] =
        field ? earl_tally_sum_cell(&tally, table, column, total) : (int64_t)total->count;
  }
  *ret = EARL_TAKE(table);
  return NULL;
}

earl_error *earl_grouping_count(const earl_grouping *grouping, earl_table **ret) {
  return earl_grouping_sum(grouping, NULL, ret);
}
