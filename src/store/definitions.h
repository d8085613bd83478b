/* The global definitions: as recorded, in tables that follow the schema, and resolved. */
#pragma once

#include "store/defect.h"
#include "store/roles.h"
#include "store/schema.h"

/** One definition: `count` values from `first`, which are its fields and then its list. */
typedef struct {
  uint64_t id, first, count;
} earl_def;

/** A region. Texts are offsets for earl_text(); a missing one is EARL_TEXT_EMPTY. */
typedef struct {
  uint64_t name, file, operation;
  uint32_t line;
  earl_roles roles;
  uint8_t role, paradigm; /* As recorded. */
  uint8_t padding[6];
} earl_region;

/** A user's rule for roles: two texts, and the number of regions that it applies to. */
typedef struct {
  uint64_t pattern, words, regions;
} earl_user_rule;

/** A process's locations are neighbours. A rank that no location stands for has none. */
typedef struct {
  uint32_t first, count;
  uint32_t group;         /* Its LOCATION_GROUP definition, or EARL_NONE. */
  uint32_t world_size;    /* The number of MPI ranks if it is one of them, and else 0. */
  uint32_t rank, padding; /* EARL_NONE if it is no rank. */
  uint64_t label;         /* For earl_text(): "rank 3", or else its own name, or "process 3". */
} earl_process;

/** Who a location is. */
typedef struct {
  uint32_t definition, process, thread, type;
  uint32_t node, machine; /* See earl_host_of(). */
} earl_place;

/** The members of a GROUP definition that stands for ranks; empty for any other. */
typedef struct {
  uint64_t first;      /* In `members` and in `ranks_by_location`. */
  uint32_t count;      /* 1 for a self group, which lists no member. */
  uint32_t addressing; /* The group in which records count ranks: itself, or its paradigm's. */
  uint64_t is_self;
} earl_party;

/** A property of a location group, which gives a rank to a process outside MPI. */
#define EARL_RANK_PROPERTY "rank"

/** A location's `declared_events`, in a format that declares none. */
#define EARL_UNDECLARED_EVENTS UINT64_MAX

/* Texts that every trace has, at these offsets. */
enum { EARL_TEXT_EMPTY = 0, EARL_TEXT_THREADS = 1, EARL_TEXT_UNDEFINED = 9 };

typedef struct {
  EARL_VEC(char) text; /* Strings, each with its NUL. */
  EARL_VEC(uint64_t) values;
  EARL_VEC(earl_def) tables[EARL_DEF_COUNT]; /* By id once resolved; an index is a position here. */
  EARL_VEC(earl_user_rule) rules;

  /* Filled by earl_definitions_resolve(). */
  EARL_VEC(earl_region) regions; /* By REGION index. */
  EARL_VEC(earl_process) processes;
  EARL_VEC(earl_place) places;          /* By location number. */
  EARL_VEC(uint32_t) location_numbers;  /* By LOCATION index. */
  EARL_VEC(earl_party) parties;         /* By GROUP index. */
  EARL_VEC(uint32_t[2]) comm_groups;    /* By COMM index: its GROUP indices, or EARL_NONE. */
  EARL_VEC(uint32_t) members;           /* Location numbers by rank; EARL_NONE if undefined. */
  EARL_VEC(uint32_t) ranks_by_location; /* Each party's ranks, in order of their locations. */
} earl_definitions;

/** Copies `text` into the pool, for earl_text(). */
EARL_NODISCARD earl_error *earl_text_add(earl_definitions *defs, const char *text, uint64_t *ret);

static inline const char *earl_text(const earl_definitions *defs, uint64_t offset) {
  return defs->text.at + offset;
}

/** Adds a definition with all the `fields` of its schema. Kinds without an id ignore `id`. */
EARL_NODISCARD earl_error *earl_def_add(earl_definitions *defs, earl_def_kind kind, uint64_t id,
                                        const uint64_t *fields, const uint64_t *list,
                                        size_t list_count);

/** Sorts the tables, drops duplicates, and works out regions, processes and ranks. */
EARL_NODISCARD earl_error *earl_definitions_resolve(earl_definitions *defs, earl_defects *defects);

uint32_t earl_def_search(const earl_definitions *defs, earl_def_kind kind, uint64_t id);

/** The index of the definition with this id, or EARL_NONE. */
static inline uint32_t earl_def_find(const earl_definitions *defs, earl_def_kind kind,
                                     uint64_t id) {
  if (id < defs->tables[kind].count && defs->tables[kind].at[id].id == id) return (uint32_t)id;
  return earl_def_search(defs, kind, id);
}

/** A definition's fields, numbered by EARL_AT(), followed by its list. */
static inline const uint64_t *earl_def_values(const earl_definitions *defs, earl_def_kind kind,
                                              uint32_t index) {
  return defs->values.at + defs->tables[kind].at[index].first;
}

/** A definition's list, and its length. */
static inline const uint64_t *earl_def_list(const earl_definitions *defs, earl_def_kind kind,
                                            uint32_t index, size_t *count) {
  *count = defs->tables[kind].at[index].count - earl_def_schemas[kind].field_count;
  return earl_def_values(defs, kind, index) + earl_def_schemas[kind].field_count;
}

/** The index of the definition that a reference field names, or EARL_NONE; also for no `index`. */
uint32_t earl_def_follow(const earl_definitions *defs, earl_def_kind kind, uint32_t index,
                         unsigned field);

/** The text of a string id, or NULL. */
const char *earl_def_string(const earl_definitions *defs, uint64_t id);

/** The SYSTEM_NODE index of the node, or of the machine, that a LOCATION_GROUP is on; or EARL_NONE.
 */
uint32_t earl_host_of(const earl_definitions *defs, uint32_t group, bool is_machine);

/* Ranks. `comm` is a COMM index or EARL_NONE, and `own` is the location that uses it. */

/** The number of members, those of an intercommunicator's two groups together. */
uint32_t earl_comm_size(const earl_definitions *defs, uint32_t comm);

/** The location of the member at `position`, which is its rank, except that an intercommunicator's
 *  second group follows its first. EARL_NONE if there is none. */
uint32_t earl_comm_member(const earl_definitions *defs, uint32_t comm, uint32_t own,
                          uint32_t position);

/** The position of `own` itself or else of its process, or EARL_NONE. */
uint32_t earl_comm_position(const earl_definitions *defs, uint32_t comm, uint32_t own);

/** The location that a peer or root rank in a record of `own` means, or EARL_NONE. */
uint32_t earl_comm_peer(const earl_definitions *defs, uint32_t comm, uint32_t own, uint64_t rank);

/** Whether the communicators are PyTorch's process groups, so that no record is MPI's. */
static inline bool earl_has_process_groups(const earl_definitions *defs) {
  const uint32_t group = defs->comm_groups.count ? defs->comm_groups.at[0][0] : EARL_NONE;
  return group != EARL_NONE &&
         earl_def_values(defs, EARL_DEF_GROUP, group)[EARL_AT(GROUP, paradigm)] ==
             EARL_PARADIGM_NONE;
}

bool earl_comm_is_inter(const earl_definitions *defs, uint32_t comm);
