/* Follows the references among definitions backwards, as from a node to its children. */
#include "query/definition.h"

/* A definition, `index` in `table`, whose field `column` holds `id`. */
typedef struct {
  uint16_t table, column;
  uint32_t index;
  uint64_t id;
} reference;

typedef EARL_VEC(reference) references;

static int by_target(const reference *a, const reference *b) {
  if (a->table != b->table) return EARL_ORDER(a->table, b->table);
  return a->column != b->column ? EARL_ORDER(a->column, b->column) : EARL_ORDER(a->id, b->id);
}

static int by_target_then_index(const void *left, const void *right) {
  const reference *a = left, *b = right;
  int order = by_target(a, b);
  return order ? order : EARL_ORDER(a->index, b->index);
}

static earl_error *add_references(const earl_definitions *defs, const earl_field *member,
                                  references *all) {
  for (uint32_t i = 0; i < defs->tables[member->table].count; i++) {
    reference one = {(uint16_t)member->table, (uint16_t)member->column, i,
                     earl_def_values(defs, member->table, i)[member->column]};
    EARL_TRY(earl_vec_push(all, one));
  }
  return NULL;
}

static void destroy_references(void *all) {
  earl_vec_free(all);
  free(all);
}

static earl_error *build_references(const earl_trace *trace, void **ret) {
  references *all = calloc(1, sizeof *all);
  if (!all) return &earl_error_nomem;
  const earl_type *type;
  const earl_field *member;
  for (size_t i = 0; (type = earl_type_at(i)); i++) {
    for (size_t n = 0; (member = earl_type_member(type, n)); n++) {
      if (member->list != earl_def_list_referrers) continue;
      earl_error *error = add_references(&trace->defs, member, all);
      if (error) return destroy_references(all), error;
    }
  }
  earl_vec_sort(all, by_target_then_index);
  *ret = all;
  return NULL;
}

earl_error *earl_def_prepare_referrers(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_REFERRERS, build_references, destroy_references);
}

void earl_def_list_referrers(const earl_reading *at, earl_list *list) {
  const references *all = at->trace->lazy[EARL_LAZY_REFERRERS].data;
  earl_def_kind kind = at->member->table;
  unsigned column = at->member->column;
  earl_def_kind own = earl_field_types[earl_def_schemas[kind].fields[column].type].target;
  const reference wanted = {(uint16_t)kind, (uint16_t)column,
                            .id = at->trace->defs.tables[own].at[earl_def_index(at, own)].id};
  size_t low = 0, high = all->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (by_target(&all->at[middle], &wanted) < 0) low = middle + 1;
    else high = middle;
  }
  for (; low < all->count && !by_target(&all->at[low], &wanted); low++)
    earl_list_add(list, earl_def_cell(at->trace, kind, all->at[low].index));
}
