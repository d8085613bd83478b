#include "store/schema.h"

#define AS_FIELD(TYPE, name) {#name, EARL_FIELD_##TYPE},

#define AS_EVENT(KIND, Record, name)                                                               \
  [EARL_KIND_##KIND] = {#name, EARL_AT(Record, end_), .fields = {EARL_FIELDS_##Record(AS_FIELD)}},
const earl_schema earl_event_schemas[] = {{.name = "unknown"}, EARL_RECORDS(AS_EVENT)};

#define AS_DEFINITION(KIND, name, has_id, LIST)                                                    \
  {#name, EARL_AT(KIND, end_), {EARL_DEF_FIELDS_##KIND(AS_FIELD)}, has_id, EARL_FIELD_##LIST},
const earl_schema earl_def_schemas[] = {EARL_DEFINITIONS(AS_DEFINITION)};

#define AS_PLAIN(TYPE, bytes) {bytes, false, EARL_DEF_COUNT},
#define AS_REFERENCE(TYPE, bytes) {bytes, false, EARL_DEF_##TYPE},
#define AS_ENUM(TYPE) {1, true, EARL_DEF_COUNT},
const earl_field_type_schema earl_field_types[] = {
    EARL_PLAIN_TYPES(AS_PLAIN) EARL_REFERENCE_TYPES(AS_REFERENCE) EARL_ENUM_TYPES(AS_ENUM)};
