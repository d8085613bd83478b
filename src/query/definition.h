/* Declares types over the recorded definitions. Most of their members are fields of the schema. */
#pragma once

#include "query/recorded.h"

/** The index in its table of the definition that is being read. */
static inline uint32_t earl_def_index(const earl_reading *at, earl_def_kind kind) {
  return kind == EARL_DEF_LOCATION ? at->trace->defs.places.at[at->index].definition : at->index;
}

/* What the macros below are made of. They take the kind from `table` and the field from `column`.
 */
earl_read_fn earl_def_read_field, earl_def_read_id;
void earl_def_list_items(const earl_reading *at, earl_list *list);
void earl_def_list_referrers(const earl_reading *at, earl_list *list);
EARL_NODISCARD earl_error *earl_def_prepare_referrers(earl_scope scope);
const char *earl_def_choice(const earl_field *member, earl_scope scope, size_t index);
size_t earl_def_count(const earl_type *type, const earl_trace *trace);

// clang-format off

#define EARL_DEF_AT(KIND, field) .table = EARL_DEF_##KIND, .column = EARL_AT(KIND, field)
#define EARL_DEF_MEMBER(KIND, field, description, ...) \
  {#field, description, __VA_ARGS__, .read = earl_def_read_field, EARL_DEF_AT(KIND, field)}

/* Members that are the field of the same name. */
#define EARL_DEF_TEXT(KIND, field, text) EARL_DEF_MEMBER(KIND, field, text, EARL_CELL_STRING)
#define EARL_DEF_INTEGER(KIND, field, text) EARL_DEF_MEMBER(KIND, field, text, EARL_CELL_INTEGER)
#define EARL_DEF_FLAG(KIND, field, text) EARL_DEF_MEMBER(KIND, field, text, EARL_CELL_BOOLEAN)
#define EARL_DEF_CHOICE(KIND, field, text) \
  EARL_DEF_MEMBER(KIND, field, text, EARL_CELL_STRING, .choice = earl_def_choice)
#define EARL_DEF_LINK(KIND, field, type, text) \
  EARL_DEF_MEMBER(KIND, field, text, EARL_CELL_OBJECT, &earl_type_##type)
#define EARL_DEF_NAME(KIND) EARL_DEF_TEXT(KIND, name, "Its name.")
#define EARL_DEF_ID(KIND) \
  {"id", "Its id in the archive.", EARL_CELL_INTEGER, .read = earl_def_read_id, .table = EARL_DEF_##KIND}

/** The list that follows the definition's fields. */
#define EARL_DEF_ITEMS(KIND) .list = earl_def_list_items, .table = EARL_DEF_##KIND

/** The definitions of `KIND`, which are of `type`, whose `field` names this one. */
#define EARL_DEF_REFERRERS(type, KIND, field) \
  EARL_LINKS(type, earl_def_list_referrers), .prepare = earl_def_prepare_referrers, \
  EARL_DEF_AT(KIND, field)

/** Defines a type. Its members follow the description. */
#define EARL_DEF_TYPE(type, KIND, description, ...) \
  EARL_DEF_TYPE_WITH(NULL, type, KIND, description, __VA_ARGS__)

/** The same with a further table of members. */
#define EARL_DEF_TYPE_WITH(more, type, KIND, description, ...) \
  const earl_type earl_type_##type = {#type, description, \
                                      {(const earl_field[]){__VA_ARGS__, {0}}, more}, \
                                      earl_def_count, .table = EARL_DEF_##KIND}

// clang-format on

/** The choices of the members `runtime` and `activity`. */
const char *earl_runtime_choice(const earl_field *member, earl_scope scope, size_t index);
const char *earl_activity_choice(const earl_field *member, earl_scope scope, size_t index);
