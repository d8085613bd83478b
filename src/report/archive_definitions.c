/* The definitions of a derived trace. Processes that are left out go from every group, so the ranks
 * of the others move up. */
#include "report/archive.h"

static const earl_definitions *defs_of(const earl_derived *d) { return &d->part.trace->defs; }

/* Whether a definition that another one names is left out. One that does not exist is not. */
static bool is_gone(const earl_derived *d, earl_def_kind kind, uint64_t id) {
  const uint32_t index = earl_def_find(defs_of(d), kind, id);
  return index != EARL_NONE && d->ids[kind].at[index] == EARL_NONE;
}

uint64_t earl_derived_value(const earl_derived *d, earl_field_type type, uint64_t value) {
  const earl_def_kind kind = earl_field_types[type].target;
  if (EARL_LIKELY(kind == EARL_DEF_COUNT)) return value;
  const uint32_t index = earl_def_find(defs_of(d), kind, value);
  const uint64_t undefined = earl_all_bits(earl_field_types[type].bytes);
  if (EARL_LIKELY(index != EARL_NONE && d->ids[kind].at[index] != EARL_NONE))
    return kind == EARL_DEF_LOCATION ? value : d->ids[kind].at[index];
  return undefined;
}

uint64_t earl_derived_rank(const earl_derived *d, uint32_t comm, uint32_t location, uint64_t rank) {
  const earl_definitions *defs = defs_of(d);
  const uint32_t peer = earl_comm_peer(defs, comm, location, rank);
  for (size_t side = 0; peer != EARL_NONE && side < 2; side++) {
    const uint32_t group = defs->comm_groups.at[comm][side];
    if (group == EARL_NONE) continue;
    const earl_party *party = &defs->parties.at[defs->parties.at[group].addressing];
    if (!party->is_self && rank < party->count && defs->members.at[party->first + rank] == peer)
      return d->ranks.at[party->first + rank];
  }
  return rank;
}

uint32_t earl_rank_field(const earl_trace *trace, const earl_location *l, uint32_t event,
                         uint32_t *comm) {
  const earl_schema *schema = &earl_event_schemas[l->kind.at[event]];
  uint32_t rank = 0;
  while (rank < schema->field_count && schema->fields[rank].type != EARL_FIELD_RANK) rank++;
  for (unsigned i = 0; rank < schema->field_count && i < schema->field_count; i++) {
    const earl_def_kind kind = earl_field_types[schema->fields[i].type].target;
    if (kind != EARL_DEF_COMM && kind != EARL_DEF_RMA_WIN) continue;
    *comm = earl_def_find(&trace->defs, kind, earl_plain_field(l, event, i));
    if (kind == EARL_DEF_RMA_WIN)
      *comm = earl_def_follow(&trace->defs, kind, *comm, EARL_AT(RMA_WIN, communicator));
    return rank;
  }
  return EARL_NONE;
}

/* Numbering. */

static earl_error *number_ranks(earl_derived *d) {
  const earl_definitions *defs = defs_of(d);
  EARL_TRY(earl_vec_resize(&d->ranks, defs->members.count));
  EARL_EACH (party, defs->parties) {
    for (uint32_t rank = 0, kept = 0; !party->is_self && rank < party->count; rank++) {
      const uint32_t location = defs->members.at[party->first + rank];
      const bool stays = location == EARL_NONE || earl_export_has(&d->part, location);
      d->ranks.at[party->first + rank] = stays ? kept++ : EARL_NONE;
    }
  }
  return NULL;
}

/* Marks the locations that are left out, their groups, and the metrics that they record. */
static void mark_gone(earl_derived *d) {
  const earl_definitions *defs = defs_of(d);
  for (int stays = false; stays <= true; stays++) {
    for (uint32_t number = 0; number < defs->places.count; number++) {
      if (earl_export_has(&d->part, number) != stays) continue;
      const uint32_t location = defs->places.at[number].definition;
      const uint32_t group =
          earl_def_follow(defs, EARL_DEF_LOCATION, location, EARL_AT(LOCATION, group));
      d->ids[EARL_DEF_LOCATION].at[location] = stays ? 0 : EARL_NONE;
      if (group != EARL_NONE) d->ids[EARL_DEF_LOCATION_GROUP].at[group] = stays ? 0 : EARL_NONE;
    }
  }
  for (uint32_t metric = 0; metric < d->ids[EARL_DEF_METRIC].count; metric++) {
    if (is_gone(d, EARL_DEF_LOCATION,
                earl_def_values(defs, EARL_DEF_METRIC, metric)[EARL_AT(METRIC, recorder)]))
      d->ids[EARL_DEF_METRIC].at[metric] = EARL_NONE;
  }
}

/* The definition of its own kind that one refers to, and which must so come first; or EARL_NONE. */
static uint32_t parent_of(const earl_definitions *defs, earl_def_kind kind, uint32_t index) {
  const earl_schema *schema = &earl_def_schemas[kind];
  for (unsigned field = 0; field < schema->field_count; field++)
    if (earl_field_types[schema->fields[field].type].target == kind)
      return earl_def_follow(defs, kind, index, field);
  return EARL_NONE;
}

/* The groups that list a paradigm's locations come before those whose members count in them. */
static bool comes_early(const earl_definitions *defs, earl_def_kind kind, uint32_t index) {
  return kind == EARL_DEF_GROUP &&
         earl_def_values(defs, kind, index)[EARL_AT(GROUP, type)] == EARL_GROUP_COMM_LOCATIONS;
}

static earl_error *number_kind(earl_derived *d, earl_def_kind kind) {
  enum { WAITING = 0, FIRST = 2, PENDING = 1 }; /* Until the end, ids count from FIRST. */
  earl_numbers *ids = &d->ids[kind];
  EARL_CLEANUP(earl_vec_free) earl_numbers chain = {0};
  uint32_t next = FIRST;
  for (int early = true; early >= false; early--) {
    for (uint32_t index = 0; index < ids->count; index++) {
      if (comes_early(defs_of(d), kind, index) != early) continue;
      for (uint32_t at = index; at != EARL_NONE && ids->at[at] == WAITING;
           at = parent_of(defs_of(d), kind, at)) {
        ids->at[at] = PENDING;
        EARL_TRY(earl_vec_push(&chain, at));
      }
      while (chain.count) ids->at[chain.at[--chain.count]] = next++;
    }
  }
  EARL_EACH (id, *ids) *id -= *id == EARL_NONE ? 0 : FIRST;
  return NULL;
}

earl_error *earl_derived_number(earl_derived *d) {
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++)
    EARL_TRY(earl_vec_fill(&d->ids[kind], defs_of(d)->tables[kind].count, 0));
  mark_gone(d);
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++) EARL_TRY(number_kind(d, kind));
  return number_ranks(d);
}

/* Writing. Each of these completes `writer->values`, which start as the new values of the fields.
 */

static earl_field_type reference_to(uint64_t kind) {
  earl_field_type type = 0;
  while (type < EARL_FIELD_TYPE_COUNT && earl_field_types[type].target != kind) type++;
  return type < EARL_FIELD_TYPE_COUNT ? type : EARL_FIELD_NONE;
}

static uint64_t new_typed(const earl_derived *d, uint64_t type, uint64_t value) {
  return earl_derived_value(d, earl_value_reference((unsigned)type), value);
}

/* The party of the group that counts as a paradigm's list of locations, the longest; or NULL. */
static const earl_party *list_of(const earl_derived *d, const earl_numbers *order,
                                 uint64_t paradigm) {
  const earl_party *found = NULL;
  EARL_EACH (group, *order) {
    if (!comes_early(defs_of(d), EARL_DEF_GROUP, *group)) break;
    const earl_party *party = &defs_of(d)->parties.at[*group];
    if (earl_def_values(defs_of(d), EARL_DEF_GROUP, *group)[EARL_AT(GROUP, paradigm)] == paradigm &&
        (!found || party->count > found->count))
      found = party;
  }
  return found;
}

/* OTF2 allows one such list, so another becomes a plain group, unless a communicator needs it. */
static bool is_spare_list(const earl_derived *d, const earl_numbers *order, uint32_t group) {
  const earl_definitions *defs = defs_of(d);
  const uint64_t paradigm = earl_def_values(defs, EARL_DEF_GROUP, group)[EARL_AT(GROUP, paradigm)];
  if (!comes_early(defs, EARL_DEF_GROUP, group) ||
      list_of(d, order, paradigm) == &defs->parties.at[group])
    return false;
  EARL_EACH (sides, defs->comm_groups) {
    if ((*sides)[0] == group || (*sides)[1] == group) return false;
  }
  return true;
}

static earl_error *list_members(const earl_derived *d, const earl_numbers *order, uint32_t group,
                                earl_writer *w) {
  static const earl_field_type types[] = {[OTF2_GROUP_TYPE_LOCATIONS] = EARL_FIELD_LOCATION,
                                          [OTF2_GROUP_TYPE_REGIONS] = EARL_FIELD_REGION,
                                          [OTF2_GROUP_TYPE_METRIC] = EARL_FIELD_METRIC,
                                          [OTF2_GROUP_TYPE_COMM_LOCATIONS] = EARL_FIELD_LOCATION};
  const uint64_t *fields = earl_def_values(defs_of(d), EARL_DEF_GROUP, group),
                 type = fields[EARL_AT(GROUP, type)];
  const earl_field_type member_type = type < EARL_COUNT(types) ? types[type] : EARL_FIELD_NONE;
  const earl_party *all =
      type == EARL_GROUP_COMM_GROUP ? list_of(d, order, fields[EARL_AT(GROUP, paradigm)]) : NULL;
  if (is_spare_list(d, order, group))
    w->values.at[EARL_AT(GROUP, type)] = OTF2_GROUP_TYPE_LOCATIONS;
  size_t count;
  const uint64_t *members = earl_def_list(defs_of(d), EARL_DEF_GROUP, group, &count);
  for (size_t i = 0; i < count; i++) {
    const bool is_rank = all && members[i] < all->count;
    const uint64_t member = is_rank ? d->ranks.at[all->first + members[i]]
                                    : earl_derived_value(d, member_type, members[i]);
    if (is_rank ? member != EARL_NONE
                : !member_type || !is_gone(d, earl_field_types[member_type].target, members[i]))
      EARL_TRY(earl_vec_push(&w->values, member));
  }
  return NULL;
}

static earl_error *list_properties(const earl_derived *d, uint64_t paradigm, earl_writer *w) {
  for (uint32_t i = 0; i < defs_of(d)->tables[EARL_DEF_PROPERTY].count; i++) {
    const uint64_t *old = earl_def_values(defs_of(d), EARL_DEF_PROPERTY, i),
                   type = old[EARL_AT(PROPERTY, type)];
    if (old[EARL_AT(PROPERTY, owner_kind)] != EARL_DEF_IO_PARADIGM ||
        old[EARL_AT(PROPERTY, owner_id)] != paradigm)
      continue;
    EARL_TRY(earl_vec_push(&w->values, old[EARL_AT(PROPERTY, key)]));
    EARL_TRY(earl_vec_push(&w->values, type));
    EARL_TRY(earl_vec_push(&w->values, new_typed(d, type, old[EARL_AT(PROPERTY, value)])));
  }
  return NULL;
}

/* Returns whether the property is written. */
static bool adapt_property(const earl_derived *d, uint64_t *v) {
  const earl_def_kind owner = (earl_def_kind)v[EARL_AT(PROPERTY, owner_kind)];
  uint64_t *id = &v[EARL_AT(PROPERTY, owner_id)], *key = &v[EARL_AT(PROPERTY, key)];
  v[EARL_AT(PROPERTY, value)] =
      new_typed(d, v[EARL_AT(PROPERTY, type)], v[EARL_AT(PROPERTY, value)]);
  if (owner == EARL_DEF_PARADIGM) return true;
  if (owner == EARL_DEF_IO_PARADIGM || is_gone(d, owner, *id) ||
      earl_def_find(defs_of(d), owner, *id) == EARL_NONE)
    return false;
  *id = earl_derived_value(d, reference_to(owner), *id);
  *key = earl_derived_value(
      d, owner == EARL_DEF_RECORDED_PATH ? EARL_FIELD_PARAMETER : EARL_FIELD_STRING, *key);
  return true;
}

/* Returns whether the coordinate is written. */
static bool adapt_coordinate(const earl_derived *d, uint32_t index, uint64_t *v) {
  const earl_definitions *defs = defs_of(d);
  const uint32_t topology =
      earl_def_follow(defs, EARL_DEF_COORDINATE, index, EARL_AT(COORDINATE, topology));
  const uint32_t comm =
      earl_def_follow(defs, EARL_DEF_TOPOLOGY, topology, EARL_AT(TOPOLOGY, communicator));
  const uint32_t group = comm == EARL_NONE ? comm : defs->comm_groups.at[comm][0];
  const earl_party *party = group == EARL_NONE ? NULL : &defs->parties.at[group];
  uint64_t *rank = &v[EARL_AT(COORDINATE, rank)];
  if (party && !party->is_self && *rank < party->count) *rank = d->ranks.at[party->first + *rank];
  return *rank != EARL_NONE;
}

static earl_error *define(const earl_derived *d, earl_def_kind kind, const earl_numbers *order,
                          uint32_t index, earl_writer *w) {
  static const earl_field_type scopes[] = {[OTF2_SCOPE_LOCATION] = EARL_FIELD_LOCATION,
                                           [OTF2_SCOPE_LOCATION_GROUP] = EARL_FIELD_LOCATION_GROUP,
                                           [OTF2_SCOPE_SYSTEM_TREE_NODE] = EARL_FIELD_SYSTEM_NODE,
                                           [OTF2_SCOPE_GROUP] = EARL_FIELD_GROUP};
  const earl_definitions *defs = defs_of(d);
  const earl_schema *schema = &earl_def_schemas[kind];
  const earl_def *def = &defs->tables[kind].at[index];
  const uint64_t *old = defs->values.at + def->first;
  if (kind == EARL_DEF_STRING) return earl_write_string(w, earl_text(defs, *old), &(uint64_t){0});
  EARL_TRY(earl_vec_resize(&w->values, kind == EARL_DEF_GROUP ? schema->field_count : def->count));
  uint64_t *v = w->values.at;
  for (size_t i = 0; i < w->values.count; i++)
    v[i] = earl_derived_value(
        d, i < schema->field_count ? schema->fields[i].type : schema->list_type, old[i]);
  if (kind == EARL_DEF_LOCATION)
    v[EARL_AT(LOCATION, declared_events)] = d->written.at[defs->location_numbers.at[index]];
  if (kind == EARL_DEF_METRIC && old[EARL_AT(METRIC, scope_type)] < EARL_COUNT(scopes))
    v[EARL_AT(METRIC, scope_id)] = earl_derived_value(d, scopes[old[EARL_AT(METRIC, scope_type)]],
                                                      old[EARL_AT(METRIC, scope_id)]);
  if ((kind == EARL_DEF_METRIC_RECORDER &&
       is_gone(d, EARL_DEF_LOCATION, old[EARL_AT(METRIC_RECORDER, recorder)])) ||
      (kind == EARL_DEF_PROPERTY && !adapt_property(d, v)) ||
      (kind == EARL_DEF_COORDINATE && !adapt_coordinate(d, index, v)))
    return NULL;
  if (kind == EARL_DEF_GROUP) EARL_TRY(list_members(d, order, index, w));
  if (kind == EARL_DEF_IO_PARADIGM) EARL_TRY(list_properties(d, def->id, w));
  return earl_write_definition(w, kind,
                               kind == EARL_DEF_LOCATION ? def->id : d->ids[kind].at[index],
                               w->values.at, w->values.count);
}

earl_error *earl_derived_define(const earl_derived *d, earl_writer *writer) {
  for (earl_def_kind kind = 0; kind < EARL_DEF_COUNT; kind++) {
    EARL_CLEANUP(earl_vec_free) earl_numbers order = {0};
    EARL_TRY(earl_vec_resize(&order, d->ids[kind].count));
    order.count = 0;
    for (uint32_t index = 0; index < d->ids[kind].count; index++) {
      if (d->ids[kind].at[index] == EARL_NONE) continue;
      order.at[d->ids[kind].at[index]] = index;
      order.count++;
    }
    EARL_EACH (index, order) EARL_TRY(define(d, kind, &order, *index, writer));
  }
  return NULL;
}
