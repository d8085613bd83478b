/* Recording definitions and looking them up. */
#include "store/definitions.h"

earl_error *earl_text_add(earl_definitions *defs, const char *text, uint64_t *ret) {
  size_t size = strlen(text) + 1;
  EARL_TRY(earl_vec_reserve(&defs->text, size));
  memcpy(defs->text.at + defs->text.count, text, size);
  *ret = defs->text.count;
  defs->text.count += size;
  return NULL;
}

earl_error *earl_def_add(earl_definitions *defs, earl_def_kind kind, uint64_t id,
                         const uint64_t *fields, const uint64_t *list, size_t list_count) {
  const earl_schema *schema = &earl_def_schemas[kind];
  earl_def added = {schema->has_id ? id : defs->tables[kind].count, defs->values.count,
                    schema->field_count + list_count};
  EARL_TRY(earl_vec_reserve(&defs->values, added.count));
  uint64_t *values = defs->values.at + added.first;
  memcpy(values, fields, schema->field_count * sizeof *values);
  if (list_count) memcpy(values + schema->field_count, list, list_count * sizeof *values);
  defs->values.count += added.count;
  return earl_vec_push(&defs->tables[kind], added);
}

uint32_t earl_def_search(const earl_definitions *defs, earl_def_kind kind, uint64_t id) {
  const earl_def *table = defs->tables[kind].at;
  size_t low = 0, high = defs->tables[kind].count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (table[middle].id == id) return (uint32_t)middle;
    if (table[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return EARL_NONE;
}

uint32_t earl_def_follow(const earl_definitions *defs, earl_def_kind kind, uint32_t index,
                         unsigned field) {
  if (index == EARL_NONE) return EARL_NONE;
  earl_def_kind target = earl_field_types[earl_def_schemas[kind].fields[field].type].target;
  return earl_def_find(defs, target, earl_def_values(defs, kind, index)[field]);
}

const char *earl_def_string(const earl_definitions *defs, uint64_t id) {
  uint32_t index = earl_def_find(defs, EARL_DEF_STRING, id);
  if (index == EARL_NONE) return NULL;
  return earl_text(defs, *earl_def_values(defs, EARL_DEF_STRING, index));
}

enum { TALLEST_TREE = 64 }; /* Only a damaged tree, with a cycle, is taller. */

static uint32_t parent_of(const earl_definitions *defs, uint32_t node) {
  return earl_def_follow(defs, EARL_DEF_SYSTEM_NODE, node, EARL_AT(SYSTEM_NODE, parent));
}

/* The nearest node of this class at or above `node`; or else the root if `or_root`, or `node`. */
static uint32_t climb(const earl_definitions *defs, uint32_t node, const char *class,
                      bool or_root) {
  uint32_t root = node;
  for (uint32_t above = node, i = 0; above != EARL_NONE && i < TALLEST_TREE; i++) {
    const uint64_t *fields = earl_def_values(defs, EARL_DEF_SYSTEM_NODE, above);
    const char *own = earl_def_string(defs, fields[EARL_AT(SYSTEM_NODE, class)]);
    if (own && !strcmp(own, class)) return above;
    root = above;
    above = parent_of(defs, above);
  }
  return or_root ? root : node;
}

uint32_t earl_host_of(const earl_definitions *defs, uint32_t group, bool is_machine) {
  const uint32_t node =
      earl_def_follow(defs, EARL_DEF_LOCATION_GROUP, group, EARL_AT(LOCATION_GROUP, node));
  return climb(defs, node, is_machine ? "machine" : "node", is_machine);
}
