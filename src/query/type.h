/* How the types of the event model are declared. A type is a few static tables of members:
 *
 *    EARL_GETTER(ticks) { return earl_ticks(at->l, at->index); }
 *    static const earl_field members[] = {{"ticks", "The timestamp.", EARL_INTEGER(ticks)}, {0}};
 *
 * Each getter is inlined into a loop over a batch, and a chain of members runs those loops one
 * after another, in place. */
#pragma once

#include "store/trace.h"

#include <earl/object.h>

/** The object that a getter is asked about. */
typedef struct {
  const earl_trace *trace;
  const earl_result *result;
  const earl_field *member;
  earl_id id;               /* Never EARL_NIL. */
  uint32_t location, index; /* The halves of the id. A definition has only an index. */
  const earl_location *l;
  /* For earl_row_find_near(), in two tables. They carry over to the batch's next object. */
  uint32_t hint, other_hint;
} earl_reading;

/** Collects a list, and goes on counting when it runs out of room. */
typedef struct {
  int64_t *cells;
  size_t capacity, count;
} earl_list;

typedef void earl_read_fn(const earl_field *member, earl_scope scope, const earl_id *ids,
                          size_t count, int64_t *cells);

struct earl_field {
  const char *name, *description;
  earl_cell_type cell_type;
  const earl_type *target;

  /* A member has `read` or `list`, and the rest as it needs. */
  earl_read_fn *read;
  void (*list)(const earl_reading *at, earl_list *list);
  earl_error *(*prepare)(earl_scope scope);
  /** For text from a fixed set: the value at `index`, from 0, or NULL past the last. */
  const char *(*choice)(const earl_field *member, earl_scope scope, size_t index);
  unsigned table, column; /* For a getter that serves several members. */
  const char *key;        /* What stands in the brackets of a keyed member. */
  const char *unit;       /* Or NULL, if its type and name tell. */
  const void *data;       /* For a member that a selection adds. */
  struct earl_expression *expression;

  /* A chain has only these. */
  size_t step_count;
  const earl_field *const *steps;
};

enum { EARL_MEMBER_TABLES = 5 };

struct earl_type {
  const char *name, *description;
  const earl_field *members[EARL_MEMBER_TABLES]; /* Each ends with an entry without a name. */

  /* A type has one of these. Its ids either count from 0, or are a location and a row. */
  size_t (*count)(const earl_type *type, const earl_trace *trace);
  bool (*has)(earl_scope scope, earl_id id); /* The id's location exists. */

  unsigned table; /* For a `count` that serves several types. */

  /** Members that end a field with a name in brackets, as in "inclusive[PAPI_TOT_INS]"; or NULL. */
  const earl_field *keyed;

  /** For earl_describe(): text in which "{a.b}" stands for a field that needs no preparing, and
   *  "{text|a.b}" for the text and the field unless that is nil. NULL gives the type and the name.
   */
  const char *summary;
};

static inline earl_reading earl_reading_start(const earl_field *member, earl_scope scope) {
  return (earl_reading){scope.trace, scope.result, member, .hint = EARL_NONE,
                        .other_hint = EARL_NONE};
}

static inline void earl_reading_move(earl_reading *at, earl_id id) {
  at->id = id;
  at->location = earl_id_location(id);
  at->index = earl_id_index(id);
  at->l = at->trace->locations.at + at->location;
}

/** Defines the earl_read_fn `name`, which applies `getter` to each object. */
#define EARL_BATCHED(name, getter)                                                                 \
  void name(const earl_field *member, earl_scope scope, const earl_id *ids, size_t count,          \
            int64_t *cells) {                                                                      \
    earl_reading at = earl_reading_start(member, scope);                                           \
    for (size_t i = 0; i < count; i++) {                                                           \
      cells[i] = ids[i] == EARL_NIL ? EARL_NIL : (earl_reading_move(&at, ids[i]), (getter)(&at));  \
    }                                                                                              \
  }

/** Starts the definition of `int64_t name(earl_reading *at)`, and defines its loop. */
#define EARL_GETTER(name)                                                                          \
  static inline __attribute__((always_inline)) int64_t name(earl_reading *at);                     \
  static EARL_BATCHED(read_##name, name) static inline int64_t name(earl_reading *at)

/* What follows a member's name and description in its table. */
#define EARL_BOOLEAN(getter) EARL_CELL_BOOLEAN, .read = read_##getter
#define EARL_INTEGER(getter) EARL_CELL_INTEGER, .read = read_##getter
#define EARL_SECONDS(getter) EARL_CELL_SECONDS, .read = read_##getter
#define EARL_NUMBER(getter) EARL_CELL_NUMBER, .read = read_##getter
#define EARL_STRING(getter) EARL_CELL_STRING, .read = read_##getter
#define EARL_LINK(type, getter) EARL_CELL_OBJECT, &earl_type_##type, .read = read_##getter
#define EARL_LINKS(type, lister) EARL_CELL_OBJECT, &earl_type_##type, .list = (lister)

/** The members `location`, `process` and `thread`, for any type whose ids hold a location. */
extern const earl_field earl_place_members[];

/* Making cells. */

static inline int64_t earl_string_cell(const char *text) {
  return text ? (int64_t)(intptr_t)text : EARL_NIL;
}

/** A text of the trace, or EARL_NIL if it is empty. */
static inline int64_t earl_text_cell(const earl_trace *trace, uint64_t offset) {
  const char *text = earl_text(&trace->defs, offset);
  return *text ? earl_string_cell(text) : EARL_NIL;
}

static inline int64_t earl_number_cell(double number) {
  int64_t cell;
  memcpy(&cell, &number, sizeof cell);
  return cell;
}

/** An index, or EARL_NIL for EARL_NONE. */
static inline int64_t earl_index_cell(uint32_t index) {
  return index == EARL_NONE ? EARL_NIL : index;
}

/** A timestamp as a time since the first event. */
static inline int64_t earl_time_cell(const earl_trace *trace, int64_t ticks) {
  return ticks - trace->facts.first_ticks;
}

/** The id of an event or row on the object's own location, or EARL_NIL for EARL_NONE. */
static inline earl_id earl_here(const earl_reading *at, uint32_t index) {
  return earl_id_or_nil(at->location, index);
}

static inline void earl_list_add(earl_list *list, int64_t cell) {
  if (list->count < list->capacity) list->cells[list->count] = cell;
  list->count++;
}

/** Adds a cell unless it is EARL_NIL. */
static inline void earl_list_offer(earl_list *list, int64_t cell) {
  if (cell != EARL_NIL) earl_list_add(list, cell);
}

/** The member whose name is the first `length` bytes of `name`, or NULL. */
const earl_field *earl_member_named(const earl_type *type, const char *name, size_t length);

static inline const earl_field *earl_member_find(const earl_type *type, const char *name) {
  return earl_member_named(type, name, strlen(name));
}

/** Moves `*callee`, which starts as `enter`, to the next visit directly inside that of `enter`. */
static inline bool earl_next_callee(const earl_location *l, uint32_t enter, uint32_t *callee) {
  uint32_t end = earl_end_of(l, enter), last = *callee == enter ? enter : earl_end_of(l, *callee);
  for (*callee = last + 1; *callee < end; ++*callee) {
    if (earl_kind_is_enter(l->kind.at[*callee])) return true;
  }
  return false;
}

/** Runs `step_count` members, none of them a list, one after another. `cells` may be `ids`. */
void earl_steps_read(const earl_field *const *steps, size_t step_count, earl_scope scope,
                     const earl_id *ids, size_t count, int64_t *cells);

static inline void earl_field_destroyp(earl_field **field) { earl_field_destroy(*field); }

// clang-format off

/* X(name), and X(name, its earl_def_kind) for the types that stand for recorded definitions. */
#define EARL_MODEL_TYPES(X) X(event) X(visit) X(message) X(collective) X(participant) X(team) \
  X(team_member) X(wait) X(segment) X(callpath) X(process) X(trace) X(defect) X(device)
#define EARL_DEFINITION_TYPES(X) X(location, LOCATION) X(location_group, LOCATION_GROUP) \
  X(system_node, SYSTEM_NODE) X(system_domain, SYSTEM_DOMAIN) X(region, REGION) \
  X(callsite, CALLSITE) X(recorded_path, RECORDED_PATH) X(source_position, SOURCE_POSITION) \
  X(calling_context, CALLING_CONTEXT) X(interrupt_generator, INTERRUPT_GENERATOR) \
  X(parameter, PARAMETER) X(group, GROUP) X(communicator, COMM) X(window, RMA_WIN) \
  X(topology, TOPOLOGY) X(dimension, DIMENSION) X(coordinate, COORDINATE) X(counter, COUNTER) \
  X(metric, METRIC) X(metric_recorder, METRIC_RECORDER) X(io_paradigm, IO_PARADIGM) \
  X(io_file, IO_FILE) X(io_handle, IO_HANDLE) X(io_handle_state, IO_HANDLE_STATE) \
  X(attribute, ATTRIBUTE) X(paradigm, PARADIGM) X(property, PROPERTY)

#define EARL_DECLARE_TYPE(name, ...) extern const earl_type earl_type_##name;
EARL_MODEL_TYPES(EARL_DECLARE_TYPE)
EARL_DEFINITION_TYPES(EARL_DECLARE_TYPE)

// clang-format on
