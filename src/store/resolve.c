/* Turns the recorded definitions into dense tables of regions, processes and ranks. */
#include "store/definitions.h"

#include "base/lexicon.h"

#include "base/map.h"
#include "store/rules.h"
#include <stdio.h>

enum { PARADIGMS = 256 };

static int by_id_then_age(const void *left, const void *right) {
  const earl_def *a = left, *b = right;
  return a->id != b->id ? EARL_ORDER(a->id, b->id) : EARL_ORDER(a->first, b->first);
}

/* Some producers give a paradigm's list of locations the id of an ordinary group. Nothing refers to
 * that list by id, so it moves to an id of its own, beyond those that a record can hold. */
static earl_error *separate_location_lists(earl_definitions *defs, earl_defects *defects) {
  EARL_AUTOMAP ordinary = {0};
  EARL_EACH (group, defs->tables[EARL_DEF_GROUP]) {
    if (defs->values.at[group->first + EARL_AT(GROUP, type)] != EARL_GROUP_COMM_LOCATIONS)
      EARL_TRY(earl_map_put(&ordinary, group->id, 0, 0));
  }
  uint64_t spare_id = UINT64_C(1) << 32;
  EARL_EACH (group, defs->tables[EARL_DEF_GROUP]) {
    if (defs->values.at[group->first + EARL_AT(GROUP, type)] != EARL_GROUP_COMM_LOCATIONS ||
        earl_map_get(&ordinary, group->id, 0) == EARL_NONE)
      continue;
    group->id = spare_id++;
    EARL_TRY(earl_defects_note(defects, EARL_DEFECT_DUPLICATE_DEFINITION, EARL_NIL));
  }
  return NULL;
}

static earl_error *sort_table(earl_definitions *defs, earl_def_kind kind, earl_defects *defects) {
  __auto_type table = &defs->tables[kind];
  earl_vec_sort(table, by_id_then_age);
  size_t kept = 0;
  for (size_t i = 0; i < table->count; i++) {
    if (i + 1 == table->count || table->at[i + 1].id != table->at[i].id)
      table->at[kept++] = table->at[i];
  }
  earl_defect duplicates = {table->count - kept, EARL_NIL, 0, EARL_DEFECT_DUPLICATE_DEFINITION};
  table->count = kept;
  return earl_defects_add(defects, duplicates);
}

static uint64_t count_dangling(const earl_definitions *defs, earl_def_kind kind) {
  const earl_schema *schema = &earl_def_schemas[kind];
  uint64_t count = 0;
  EARL_EACH (def, defs->tables[kind]) {
    for (uint64_t i = 0; i < def->count; i++) {
      earl_field_type type = i < schema->field_count ? schema->fields[i].type : schema->list_type;
      earl_def_kind target = earl_field_types[type].target;
      uint64_t id = defs->values.at[def->first + i];
      count += target != EARL_DEF_COUNT && id < earl_all_bits(earl_field_types[type].bytes) &&
               earl_def_find(defs, target, id) == EARL_NONE;
    }
  }
  return count;
}

static uint64_t text_or(const earl_definitions *defs, uint64_t id, uint64_t otherwise) {
  const char *text = earl_def_string(defs, id);
  return text ? (uint64_t)(text - defs->text.at) : otherwise;
}

static earl_error *resolve_regions(earl_definitions *defs, earl_defects *defects) {
  EARL_EACH (def, defs->tables[EARL_DEF_REGION]) {
    const uint64_t *fields = defs->values.at + def->first;
    earl_region region = {.name = text_or(defs, fields[EARL_AT(REGION, name)], EARL_TEXT_UNDEFINED),
                          .file = text_or(defs, fields[EARL_AT(REGION, file)], EARL_TEXT_EMPTY),
                          .line = (uint32_t)fields[EARL_AT(REGION, line)],
                          .role = (uint8_t)fields[EARL_AT(REGION, role)],
                          .paradigm = (uint8_t)fields[EARL_AT(REGION, paradigm)]};
    EARL_TRY(earl_vec_push(&defs->regions, region));
    if (region.role >= EARL_ROLE_COUNT || region.paradigm >= EARL_PARADIGM_COUNT)
      EARL_TRY(earl_defects_note(defects, EARL_DEFECT_UNKNOWN_VALUE, EARL_NIL));
  }
  return earl_assign_roles(defs);
}

/* Finds each paradigm's list of locations: the longest, if it has several. */
static void find_location_lists(const earl_definitions *defs, uint32_t lists[PARADIGMS]) {
  memset(lists, 0xFF, PARADIGMS * sizeof *lists);
  const earl_def *groups = defs->tables[EARL_DEF_GROUP].at;
  for (uint32_t i = 0; i < defs->tables[EARL_DEF_GROUP].count; i++) {
    const uint64_t *fields = earl_def_values(defs, EARL_DEF_GROUP, i);
    uint32_t *best = &lists[fields[EARL_AT(GROUP, paradigm)] % PARADIGMS];
    if (fields[EARL_AT(GROUP, type)] == EARL_GROUP_COMM_LOCATIONS &&
        (*best == EARL_NONE || groups[i].count > groups[*best].count))
      *best = i;
  }
}

/* The group of a location's process. A device belongs to the process that created it. */
static uint32_t process_group(const earl_definitions *defs, uint32_t location) {
  uint32_t group = earl_def_follow(defs, EARL_DEF_LOCATION, location, EARL_AT(LOCATION, group));
  uint32_t creator =
      earl_def_follow(defs, EARL_DEF_LOCATION_GROUP, group, EARL_AT(LOCATION_GROUP, creator));
  if (creator == EARL_NONE) return group;
  uint64_t type =
      earl_def_values(defs, EARL_DEF_LOCATION_GROUP, group)[EARL_AT(LOCATION_GROUP, type)];
  return type == EARL_LOCATION_GROUP_ACCELERATOR ? creator : group;
}

/* Gives the process of `location` the next number, unless it has one. `numbers` is keyed by group,
 * or by the location itself if it has none, or is a rank in the group of another. */
static earl_error *number_process(earl_definitions *defs, earl_map *numbers, uint32_t location,
                                  bool is_rank, uint32_t *ret) {
  uint32_t group = process_group(defs, location), shared = earl_map_get(numbers, group, EARL_NONE);
  *ret = earl_map_get(numbers, EARL_NONE, location);
  if (*ret == EARL_NONE && !is_rank) *ret = shared;
  if (*ret != EARL_NONE) return NULL;
  *ret = (uint32_t)defs->processes.count;
  if (group != EARL_NONE && shared == EARL_NONE)
    EARL_TRY(earl_map_put(numbers, group, EARL_NONE, *ret));
  EARL_TRY(earl_map_put(numbers, EARL_NONE, location, *ret));
  return earl_vec_push(&defs->processes, ((earl_process){.group = group}));
}

static int by_process_then_id(const void *left, const void *right) {
  const earl_place *a = left, *b = right;
  return a->process != b->process ? EARL_ORDER(a->process, b->process)
                                  : EARL_ORDER(a->definition, b->definition);
}

/* MPI's processes come first, by rank; the others follow in order of their first location. */
static earl_error *resolve_processes(earl_definitions *defs, uint32_t world) {
  EARL_AUTOMAP numbers = {0};
  size_t ranks = 0, locations = defs->tables[EARL_DEF_LOCATION].count;
  const uint64_t *ids =
      world == EARL_NONE ? NULL : earl_def_list(defs, EARL_DEF_GROUP, world, &ranks);
  for (size_t rank = 0; rank < ranks; rank++) {
    uint32_t location = earl_def_find(defs, EARL_DEF_LOCATION, ids[rank]), process = 0;
    if (location != EARL_NONE) EARL_TRY(number_process(defs, &numbers, location, true, &process));
    if (defs->processes.count == rank)
      EARL_TRY(earl_vec_push(&defs->processes, ((earl_process){.group = EARL_NONE})));
  }
  EARL_EACH (process, defs->processes) process->world_size = (uint32_t)ranks;
  for (uint32_t i = 0; i < locations; i++) {
    uint64_t type = earl_def_values(defs, EARL_DEF_LOCATION, i)[EARL_AT(LOCATION, type)];
    earl_place place = {.definition = i, .type = (uint32_t)type};
    EARL_TRY(number_process(defs, &numbers, i, false, &place.process));
    place.thread = defs->processes.at[place.process].count++;
    EARL_TRY(earl_vec_push(&defs->places, place));
  }
  earl_vec_sort(&defs->places, by_process_then_id);
  EARL_TRY(earl_vec_resize(&defs->location_numbers, locations));
  for (uint32_t i = 0; i < locations; i++)
    defs->location_numbers.at[defs->places.at[i].definition] = i;
  uint32_t first = 0;
  EARL_EACH (process, defs->processes) {
    process->first = first;
    first += process->count;
  }
  return NULL;
}

static const char *process_name(const earl_definitions *defs, const earl_process *process) {
  if (process->group == EARL_NONE) return NULL;
  const uint64_t *fields = earl_def_values(defs, EARL_DEF_LOCATION_GROUP, process->group);
  const char *name = earl_def_string(defs, fields[EARL_AT(LOCATION_GROUP, name)]);
  return name && *name ? name : NULL;
}

/* Processes that are no ranks go by their own names, provided that those tell them apart. */
static earl_error *label_by_name(earl_definitions *defs) {
  EARL_CLEANUP(earl_lexicon_free) earl_lexicon names = {0};
  EARL_EACH (process, defs->processes) {
    if (process->rank != EARL_NONE) continue;
    const char *name = process_name(defs, process);
    if (!name || earl_lexicon_find(&names, 0, name) != EARL_NONE) return NULL;
    EARL_TRY(earl_lexicon_add(&names, 0, name));
  }
  EARL_EACH (process, defs->processes) {
    if (process->rank == EARL_NONE && names.texts.count > 1)
      process->label = (uint64_t)(process_name(defs, process) - defs->text.at);
  }
  return NULL;
}

static earl_error *read_rank_properties(earl_definitions *defs) {
  EARL_AUTOMAP ranks = {0}; /* By group. */
  EARL_EACH (def, defs->tables[EARL_DEF_PROPERTY]) {
    const uint64_t *fields = defs->values.at + def->first;
    const char *key = earl_def_string(defs, fields[EARL_AT(PROPERTY, key)]);
    if (fields[EARL_AT(PROPERTY, owner_kind)] != EARL_DEF_LOCATION_GROUP || !key ||
        strcmp(key, EARL_RANK_PROPERTY) != 0 ||
        fields[EARL_AT(PROPERTY, type)] != EARL_VALUE_UINT64)
      continue;
    const uint32_t group =
        earl_def_find(defs, EARL_DEF_LOCATION_GROUP, fields[EARL_AT(PROPERTY, owner_id)]);
    EARL_TRY(earl_map_put(&ranks, group, 0, (uint32_t)fields[EARL_AT(PROPERTY, value)]));
  }
  EARL_EACH (process, defs->processes) {
    if (process->rank == EARL_NONE) process->rank = earl_map_get(&ranks, process->group, 0);
  }
  return NULL;
}

static earl_error *label_processes(earl_definitions *defs) {
  for (uint32_t i = 0; i < defs->processes.count; i++)
    defs->processes.at[i].rank = defs->processes.at[i].world_size ? i : EARL_NONE;
  EARL_TRY(read_rank_properties(defs));
  EARL_TRY(label_by_name(defs));
  for (uint32_t i = 0; i < defs->processes.count; i++) {
    earl_process *process = &defs->processes.at[i];
    if (process->label) continue;
    char label[sizeof "process 4294967295"];
    if (process->rank == EARL_NONE) snprintf(label, sizeof label, "process %u", i);
    else snprintf(label, sizeof label, "rank %u", process->rank);
    EARL_TRY(earl_text_add(defs, label, &process->label));
  }
  return NULL;
}

static int by_location(const void *left, const void *right, void *data) {
  const uint32_t *members = data, a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  return members[a] != members[b] ? EARL_ORDER(members[a], members[b]) : EARL_ORDER(a, b);
}

static earl_error *resolve_party(earl_definitions *defs, uint32_t group, const uint32_t *lists) {
  const uint64_t *fields = earl_def_values(defs, EARL_DEF_GROUP, group);
  uint64_t type = fields[EARL_AT(GROUP, type)];
  uint32_t list = lists[fields[EARL_AT(GROUP, paradigm)] % PARADIGMS];
  earl_party party = {defs->members.count, type == EARL_GROUP_COMM_SELF, group,
                      type == EARL_GROUP_COMM_SELF};
  bool indirect = type == EARL_GROUP_COMM_GROUP && list != EARL_NONE;
  if (!indirect && type != EARL_GROUP_COMM_LOCATIONS) return earl_vec_push(&defs->parties, party);

  size_t count = 0, listed = 0;
  const uint64_t *items = earl_def_list(defs, EARL_DEF_GROUP, group, &count);
  const uint64_t *ids = indirect ? earl_def_list(defs, EARL_DEF_GROUP, list, &listed) : NULL;
  for (uint32_t rank = 0; rank < count; rank++) {
    uint32_t location = EARL_NONE;
    if (!indirect || items[rank] < listed)
      location = earl_def_find(defs, EARL_DEF_LOCATION, indirect ? ids[items[rank]] : items[rank]);
    if (location != EARL_NONE) location = defs->location_numbers.at[location];
    EARL_TRY(earl_vec_push(&defs->members, location));
    EARL_TRY(earl_vec_push(&defs->ranks_by_location, rank));
  }
  if (count)
    qsort_r(defs->ranks_by_location.at + party.first, count, sizeof(uint32_t), by_location,
            defs->members.at + party.first);
  party.count = (uint32_t)count;
  if (indirect && fields[EARL_AT(GROUP, flags)] & EARL_GROUP_GLOBAL_MEMBERS)
    party.addressing = list;
  return earl_vec_push(&defs->parties, party);
}

earl_error *earl_definitions_resolve(earl_definitions *defs, earl_defects *defects) {
  EARL_TRY(separate_location_lists(defs, defects));
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++)
    EARL_TRY(sort_table(defs, kind, defects));
  earl_defect dangling = {0, EARL_NIL, 0, EARL_DEFECT_DANGLING_REFERENCE};
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++)
    dangling.count += count_dangling(defs, kind);
  EARL_TRY(earl_defects_add(defects, dangling));
  EARL_TRY(resolve_regions(defs, defects));
  uint32_t lists[PARADIGMS];
  find_location_lists(defs, lists);
  EARL_TRY(resolve_processes(defs, lists[EARL_PARADIGM_MPI]));
  EARL_TRY(label_processes(defs));
  EARL_EACH (place, defs->places) {
    const uint32_t group =
        earl_def_follow(defs, EARL_DEF_LOCATION, place->definition, EARL_AT(LOCATION, group));
    place->node = earl_host_of(defs, group, false);
    place->machine = earl_host_of(defs, group, true);
  }
  for (uint32_t group = 0; group < defs->tables[EARL_DEF_GROUP].count; group++)
    EARL_TRY(resolve_party(defs, group, lists));
  EARL_TRY(earl_vec_resize(&defs->comm_groups, defs->tables[EARL_DEF_COMM].count));
  for (uint32_t comm = 0; comm < defs->comm_groups.count; comm++) {
    defs->comm_groups.at[comm][0] =
        earl_def_follow(defs, EARL_DEF_COMM, comm, EARL_AT(COMM, group));
    defs->comm_groups.at[comm][1] =
        earl_def_follow(defs, EARL_DEF_COMM, comm, EARL_AT(COMM, other_group));
  }
  return NULL;
}
