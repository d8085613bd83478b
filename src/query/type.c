/* The list of types, and what they all share. */
#include "query/type.h"

#include <math.h>

#define AS_POINTER(name, ...) &earl_type_##name,
static const earl_type *const types[] = {EARL_MODEL_TYPES(AS_POINTER)
                                             EARL_DEFINITION_TYPES(AS_POINTER)};

const earl_type *earl_type_at(size_t index) {
  return index < EARL_COUNT(types) ? types[index] : NULL;
}

const earl_type *earl_type_find(const char *name) {
  for (size_t i = 0; i < EARL_COUNT(types); i++) {
    if (!strcmp(types[i]->name, name)) return types[i];
  }
  return NULL;
}

const char *earl_type_name(const earl_type *type) { return type->name; }

const char *earl_type_description(const earl_type *type) { return type->description; }

int64_t earl_type_count(const earl_type *type, const earl_trace *trace) {
  return type->count ? (int64_t)type->count(type, trace) : -1;
}

bool earl_type_has(const earl_type *type, earl_scope scope, earl_id id) {
  if (type->count) return (uint64_t)id < type->count(type, scope.trace);
  return earl_id_location(id) < scope.trace->locations.count && type->has(scope, id);
}

const earl_field *earl_type_member(const earl_type *type, size_t index) {
  for (size_t table = 0; table < EARL_MEMBER_TABLES && type->members[table]; table++) {
    for (const earl_field *member = type->members[table]; member->name; member++) {
      if (!index--) return member;
    }
  }
  return NULL;
}

double earl_cell_number(const earl_trace *trace, earl_cell_type type, int64_t cell) {
  if (cell == EARL_NIL || type == EARL_CELL_STRING || type == EARL_CELL_OBJECT) return NAN;
  if (type == EARL_CELL_SECONDS) return earl_seconds(trace, (double)cell);
  double number = (double)cell;
  if (type == EARL_CELL_NUMBER) memcpy(&number, &cell, sizeof number);
  return number;
}

const char *earl_cell_string(int64_t cell) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): a string cell is a pointer.
  return cell == EARL_NIL ? NULL : (const char *)(intptr_t)cell;
}

EARL_GETTER(location) { return at->location; }
EARL_GETTER(process) { return earl_process_of(at->trace, at->location); }
EARL_GETTER(thread) { return at->trace->defs.places.at[at->location].thread; }

const earl_field earl_place_members[] = {
    {"location", "The location that it is on.", EARL_LINK(location, location)},
    {"process", "The number of its process, which under MPI is the world rank.",
     EARL_INTEGER(process)},
    {"thread", "The number of its location within the process.", EARL_INTEGER(thread)},
    {0},
};
