/* The two layouts of userdata behind earl's Lua values. Each starts with a tag that only C can
 * write, so no change of metatable passes one off as another. */
#pragma once

#include "binding.h"

/** A class of resource. */
typedef struct {
  const char *name;  /* As in messages and for earl_lua_push_methods(): "trace". */
  const char *title; /* As in the type stubs: "earl.Trace". */
  void (*release)(void *pointer);
  const luaL_Reg *metamethods;
} earl_lua_class;

/** Something that lives in C's memory: a trace, or what depends on one. Closing it closes all that
 *  depend on it. */
typedef struct earl_lua_resource {
  const void *tag;
  const earl_lua_class *class;
  struct earl_lua_resource *parent; /* NULL for a trace. */
  void *pointer;
  unsigned pins; /* While there are any, closing leaves the memory alone. */
  bool closed, borrowed;
} earl_lua_resource;

/** The user values of a resource. */
enum { EARL_LUA_PARENT = 1, EARL_LUA_DEPENDENTS, EARL_LUA_CACHE };

/** An object of the event model. Its one user value is its owner. */
typedef struct {
  const void *tag;
  const earl_lua_resource *owner;
  const earl_type *type;
  earl_id id;
} earl_lua_handle;

extern const earl_lua_class earl_lua_trace_class, earl_lua_result_class, earl_lua_selection_class,
    earl_lua_groups_class;

/** Pushes a resource whose `pointer` the caller then sets. `parent_index` is 0 for a trace. */
earl_lua_resource *earl_lua_push_resource(lua_State *L, const earl_lua_class *class,
                                          int parent_index);

/** The resource at `index`, open or not; NULL if the value is none. */
earl_lua_resource *earl_lua_to_resource(lua_State *L, int index);

/** The pointer of the resource at `index`. Raises unless it is open and of this class. */
void *earl_lua_check_resource(lua_State *L, int index, const earl_lua_class *class);

bool earl_lua_is_open(const earl_lua_resource *resource);

/** Raises unless the resource is open. */
void earl_lua_check_open(lua_State *L, const earl_lua_resource *resource);

/** The scope of an owner. Raises unless it is open. */
earl_scope earl_lua_scope_of(lua_State *L, const earl_lua_resource *owner);

/** The method close() of a trace or a result. */
int earl_lua_close(lua_State *L);

/** Pushes the table in which the resource at `index` keeps what it has worked out. */
void earl_lua_push_cache(lua_State *L, int index);

/** The handle at `index`, live or not; NULL if the value is none. */
const earl_lua_handle *earl_lua_to_handle(lua_State *L, int index);

/** The handle at `index`. Raises unless it is live, and of `type` if that is not NULL. */
const earl_lua_handle *earl_lua_check_handle(lua_State *L, int index, const earl_type *type);

/** The type whose name is at `index`. Raises if there is none. */
const earl_type *earl_lua_check_type(lua_State *L, int index);

/** Compiles the field of `type` whose path is at `index`, and pushes its to-be-closed box. */
const earl_field *earl_lua_push_chain(lua_State *L, const earl_type *type, int index);

/** Pushes a private table from the names of the type's members to their fields. */
void earl_lua_push_members(lua_State *L, const earl_type *type);

/** Pushes and returns the end of a message about an unknown name: the nearest among the keys of the
 *  `tables` tables on top of the stack, or else all of them if they are few, or else nothing. */
const char *earl_lua_push_hint(lua_State *L, const char *typed, int tables);

/** Raises that `what` has no `noun` like the value at `key_index`, with that hint. */
_Noreturn void earl_lua_unknown(lua_State *L, const char *what, const char *noun, int key_index,
                                int tables);

/** For __index: returns the method of a class that argument 2 names, or else raises, with a
 *  suggestion from among the methods and the keys of the `tables` tables on top of the stack. */
int earl_lua_index_methods(lua_State *L, const char *class_name, int tables);

/** Pushes a line about an object, or that it is closed if the scope has no trace. */
void earl_lua_push_description(lua_State *L, earl_scope scope, const earl_type *type, earl_id id);

/** The number of the call path or location at `index`, or EARL_EVERY for nil. */
uint32_t earl_lua_opt_place(lua_State *L, int index, const char *type, const earl_trace *trace);

/** Whether the key at `index` is a number. Raises if it is one, but no integer. */
bool earl_lua_to_position(lua_State *L, int index, lua_Integer *position);

/** Pushes the to-be-closed box of a table that the caller then stores at the returned address. */
earl_table **earl_lua_push_table_box(lua_State *L);

/** Returns the array of a table's rows, whose `source` is the trace's path, and that of its
 * columns, from a C function. */
int earl_lua_return_table(lua_State *L, int owner_index, const earl_table *table);

/** The value on top of the stack as the cell of a row, and the scope that an object needs. What is
 *  no plain value or handle is replaced by its text, which lasts as long as Lua keeps it. */
earl_value earl_lua_to_cell(lua_State *L, earl_scope *scope);

/** Converts the filter table at `index`, without the top-level keys in `skipped`, which end with
 *  NULL. Handles in it must be of `trace`, and of the type that their field has in `type`; either
 *  may be NULL if it is not known yet. Pushes the box that owns the returned filter. */
const earl_filter *earl_lua_push_filter_for(lua_State *L, int index, const earl_type *type,
                                            const earl_trace *trace, const char *const *skipped);

/** The same for the objects and fields of the selection at the absolute index `selection`. */
const earl_filter *earl_lua_push_filter_on(lua_State *L, int index, int selection,
                                           const char *const *skipped);

/** Pushes the owner of the selection or groups at index 1, and then a selection that the caller
 *  derives and stores at the returned address. */
earl_selection **earl_lua_push_derived(lua_State *L);

/** Raises `error`, or else returns the rows and columns of a table about the selection or the
 *  groups at index 1, from a C function. */
int earl_lua_return_derived_table(lua_State *L, earl_table *const *table, earl_error *error);

/** Pushes what `core.field` tells of a field. */
void earl_lua_push_field_facts(lua_State *L, const earl_field *field);

/** The cell for the nil, boolean, number or string at `index`, in a column of `type`. */
int64_t earl_lua_to_column_cell(lua_State *L, int index, earl_cell_type type);

/** Widens `*type`, which starts as 0, to hold the value at `index` too. False if it cannot. */
bool earl_lua_widen(lua_State *L, int index, earl_cell_type *type);

/** Pushes a table from the path of each embedded file to its text. */
void earl_lua_push_files(lua_State *L);

/** The __tostring that lays a value out as the prompt does. */
int earl_lua_display(lua_State *L);

/** Gives the plain table on top of the stack that __tostring. */
void earl_lua_make_printable(lua_State *L);

/** The __newindex of every userdata. */
int earl_lua_refuse_change(lua_State *L);

/** The __eq of traces and results, which may be lent to a state that also owns them. */
int earl_lua_same_owner(lua_State *L);

/** earl.open(). */
int earl_lua_open(lua_State *L);

/** The functions behind the methods of traces and results. */
extern const luaL_Reg earl_lua_trace_functions[], earl_lua_result_functions[];

/** Returns the value of a handle's field, whose path is the second argument. */
int earl_lua_get(lua_State *L);
