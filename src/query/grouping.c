/* Groupings and their keys. */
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
    EARL_TRY(earl_table_add_column(
        *ret, (earl_table_column){key->name, earl_measure_unit(&key->measure), key_type(key),
                                  earl_field_target(key->measure.field)}));
  }
  return NULL;
}

earl_error *earl_tally_add_rows(const earl_tally *tally, earl_table *table) {
  EARL_TRY(earl_table_resize(table, tally->count));
  for (size_t k = 0; k < tally->grouping->key_count; k++) {
    const earl_key *key = &tally->grouping->keys[k];
    for (size_t row = 0; row < tally->count; row++)
      earl_table_row(table, row)[k] = key_cell(key, earl_tally_keys(tally, row)[k]);
    if (earl_field_owns_text(key->measure.field)) EARL_TRY(earl_table_keep_text(table, k, 0));
  }
  return NULL;
}

void earl_key_read(const earl_key *key, const earl_id *ids, size_t count, int64_t *cells) {
  earl_measure_read(&key->measure, ids, count, cells);
  for (size_t i = 0, bin = 0; key->edges.count && i < count; i++) {
    if (cells[i] == EARL_NIL) continue;
    bin = earl_bin_of(&key->edges, earl_cell_raw(key->measure.type, cells[i]), bin);
    cells[i] = (int64_t)bin;
  }
}

int earl_keys_order(const earl_grouping *grouping, const int64_t *a, const int64_t *b) {
  for (size_t k = 0; k < grouping->key_count; k++) {
    const earl_key *key = &grouping->keys[k];
    int order =
        earl_cell_order(key->edges.count ? EARL_CELL_INTEGER : key->measure.type, a[k], b[k]);
    if (order) return order;
  }
  return 0;
}
