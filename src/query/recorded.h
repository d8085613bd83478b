/* Turns what OTF2 recorded, in the field types of store/schema.h, into cells. */
#pragma once

#include "query/type.h"

/** The name of a value of an enumeration: "unknown" if it is newer than earl. */
const char *earl_enum_name(earl_field_type type, uint64_t value);

/** The name at `index` among an enumeration's values, or NULL past the last. */
const char *earl_enum_choice(earl_field_type type, size_t index);

/** The object that stands for a definition's index, or EARL_NIL for EARL_NONE. */
static inline earl_id earl_def_cell(const earl_trace *trace, earl_def_kind kind, uint32_t index) {
  if (index == EARL_NONE) return EARL_NIL;
  return kind == EARL_DEF_LOCATION ? trace->defs.location_numbers.at[index] : index;
}

/** The cell for a recorded value. A reference resolves, and an enumeration becomes its name. */
static inline int64_t earl_recorded_cell(const earl_trace *trace, earl_field_type type,
                                         uint64_t value) {
  const earl_field_type_schema *schema = &earl_field_types[type];
  if (schema->is_enum) return earl_string_cell(earl_enum_name(type, value));
  if (type == EARL_FIELD_STRING) return earl_string_cell(earl_def_string(&trace->defs, value));
  if (schema->target != EARL_DEF_COUNT)
    return earl_def_cell(trace, schema->target, earl_def_find(&trace->defs, schema->target, value));
  if (type == EARL_FIELD_FLAG) return value != 0;
  return type == EARL_FIELD_RANK && value == UINT32_MAX ? EARL_NIL : (int64_t)value;
}

/** The members of an event that are fields of some records. */
extern const earl_field earl_record_members[];

/** Those of an event, and of a visit, that follow requests and the rarer relations. */
extern const earl_field earl_relation_members[], earl_call_members[];

/** Those of an event, a location and a process that tell what devices do. */
extern const earl_field earl_device_members[], earl_location_device_members[],
    earl_process_device_members[];
