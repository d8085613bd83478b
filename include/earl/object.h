/* The event model. Everything in a trace is an object of some type ("event", "visit", "message",
 * "region", ...), and each type has named members. A field is a chain of members, such as
 * "recv.enter.ticks", which earl reads for many objects at a time. Lua, filters, selections and
 * patterns all see the same members. */
#ifndef EARL_OBJECT_H
#define EARL_OBJECT_H

#include <earl/trace.h>

typedef struct earl_result earl_result;

/** Names an object among those of its type and trace. Opaque, except that the id of a location or
 *  a call path is its number, and that of a visit is the id of its Enter event. */
typedef int64_t earl_id;

/** The cell or id that stands for a missing value or link. */
#define EARL_NIL (INT64_MIN + 0x6e696c)

/** Stands for every call path, location or process. */
#define EARL_EVERY UINT32_MAX

/** Where objects live. `result` may be NULL, except for objects of an analysis, such as waits. */
typedef struct {
  const earl_trace *trace;
  const earl_result *result;
} earl_scope;

/** What a cell, the 64 bits that a field yields for one object, holds unless it is EARL_NIL. */
typedef enum {
  EARL_CELL_BOOLEAN = 1, /**< 0 or 1. */
  EARL_CELL_INTEGER,     /**< An integer; an unsigned one keeps its 64 bits. */
  EARL_CELL_SECONDS,     /**< Ticks that are shown as seconds; see earl_cell_number(). */
  EARL_CELL_NUMBER,      /**< The bits of a double; see earl_cell_number(). */
  EARL_CELL_STRING,      /**< Text that lasts as long as the scope; see earl_cell_string(). */
  EARL_CELL_OBJECT       /**< An earl_id. */
} earl_cell_type;

/** The value of a boolean or numeric cell, in seconds for a time. NaN for any other. */
EARL_API double earl_cell_number(const earl_trace *trace, earl_cell_type type, int64_t cell);

/** The text of a string cell, or NULL for EARL_NIL. */
EARL_API const char *earl_cell_string(int64_t cell);

/** A type of object. Types and their members are static, and safe to use from any thread. */
typedef struct earl_type earl_type;

/** The type at `index`, from 0, or NULL past the last. */
EARL_API const earl_type *earl_type_at(size_t index);

/** The type called `name`, or NULL. */
EARL_API const earl_type *earl_type_find(const char *name);

/** The type's name in snake case. */
EARL_API const char *earl_type_name(const earl_type *type);

/** What the type stands for, in a sentence. */
EARL_API const char *earl_type_description(const earl_type *type);

/** The number of a trace's definitions of this type, such as regions, locations or call paths.
 * Their ids count from 0. It is -1 for events and the like, which selections list. */
EARL_API int64_t earl_type_count(const earl_type *type, const earl_trace *trace);

/** Whether `id` names an object of `type`. Other functions take that for granted, so check an id
 *  that did not come from earl. */
EARL_API bool earl_type_has(const earl_type *type, earl_scope scope, earl_id id);

/** A member of a type, or a chain of members. */
typedef struct earl_field earl_field;

/** The member of `type` at `index`, from 0, or NULL past the last. */
EARL_API const earl_field *earl_type_member(const earl_type *type, size_t index);

/** Compiles a dotted chain of members of `type`, through at most one list. It may end in a
 *  number that is chosen by name: an event's "attribute[NAME]" or "counter[NAME]", or the growth of
 *  a counter in a visit, "inclusive[NAME]" or "exclusive[NAME]". Those are nil where unrecorded.
 *
 *  `path` may also be an expression over such chains, as in "send.enter.time - recv.enter.time";
 *  the manual's page on queries gives the language. That holds wherever a field is named.
 *  Ownership: release `*ret` with earl_field_destroy().
 *  Errors: EARL_ERR_ARGUMENT for an unknown member, with the nearest name, or a mistake in an
 *  expression, with its column; EARL_ERR_LIMIT past one of the limits below. */
EARL_API EARL_NODISCARD earl_error *earl_field_create(const earl_type *type, const char *path,
                                                      earl_field **ret);

/** The longest expression, in bytes. */
#define EARL_EXPRESSION_BYTES 4096

/** The most names, constants, calls and brackets in one, with those of the fields that it names. */
#define EARL_EXPRESSION_TERMS 1024

/** How deeply its brackets, operators and computed fields may nest. */
#define EARL_EXPRESSION_DEPTH 64

/** Releases a field from earl_field_create(). Accepts NULL. */
EARL_API void earl_field_destroy(earl_field *field);

/** The member's name, or the whole chain. */
EARL_API const char *earl_field_name(const earl_field *field);

/** What the last member means, in a sentence. */
EARL_API const char *earl_field_description(const earl_field *field);

/** What the field's cells hold. */
EARL_API earl_cell_type earl_field_cell_type(const earl_field *field);

/** The type of the objects that the field yields, or NULL if it yields plain values. */
EARL_API const earl_type *earl_field_target(const earl_field *field);

/** Whether the field yields a list for each object. */
EARL_API bool earl_field_is_list(const earl_field *field);

/** Builds whatever the field needs in `scope`, such as the time order for "pos". Call it before
 *  reading; later calls cost next to nothing. Errors: EARL_ERR_ARGUMENT if a result is needed. */
EARL_API EARL_NODISCARD earl_error *earl_field_prepare(const earl_field *field, earl_scope scope);

/** Reads a prepared field that is no list, for `count` objects. An id of EARL_NIL, or a missing
 *  link on the way, yields EARL_NIL. `cells` may be `ids`. Ascending ids are the fastest. */
EARL_API void earl_field_read(const earl_field *field, earl_scope scope, const earl_id *ids,
                              size_t count, int64_t *cells);

/** Reads a prepared list field of one object. Returns the length of the list; if that exceeds
 *  `capacity`, the cells are unspecified and the caller tries again with more room. */
EARL_API size_t earl_field_read_list(const earl_field *field, earl_scope scope, earl_id id,
                                     size_t capacity, int64_t *cells);

/** A cell together with what it holds. */
typedef struct {
  earl_cell_type type;
  const earl_type *target; /**< The type of an object, and else NULL. */
  int64_t cell;
} earl_value;

/** Reads one field, which is no list, of one object. For many objects, compile the field once.
 *  Errors: EARL_ERR_ARGUMENT for an unknown member, a list, or an id that names no such object. */
EARL_API EARL_NODISCARD earl_error *earl_get(earl_scope scope, const earl_type *type, earl_id id,
                                             const char *path, earl_value *ret);

/** Describes an object in one line, with control characters escaped and long names shortened.
 *  Writes at most `size` bytes, the NUL among them; EARL_DESCRIPTION_SIZE is always enough. */
EARL_API void earl_describe(earl_scope scope, const earl_type *type, earl_id id, char *buffer,
                            size_t size);

#define EARL_DESCRIPTION_SIZE 1024

#endif
