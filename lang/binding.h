/* What the native modules share. A Lua error jumps past C's scope guards, so a userdata must own
 * whatever a binding acquires. Any call that allocates can run a finalizer that closes a trace, so
 * fetch a scope after the last such call. */
#pragma once

#include <earl/filter.h>
#include <earl/lua.h>
#include <earl/select.h>
#include <lauxlib.h>
#include <lua.h>

/** Raises the message of `error`, which it destroys; does nothing for NULL. */
void earl_lua_check(lua_State *L, earl_error *error);

/** Like luaL_error(), but it names the line of the user's code, past earl's own wrappers. */
_Noreturn void earl_lua_error(lua_State *L, const char *format, ...);

/** Pushes that position, as "FILE:LINE: ". */
void earl_lua_push_position(lua_State *L);

/** A Lua function that raises its argument as a mistake of the host's caller, not of Lua code. */
int earl_lua_misuse(lua_State *L);

/** Pops the message of a call that failed with `status`, and returns it as an error of `code`; or
 *  of EARL_ERR_ARGUMENT, if it comes unchanged from earl_lua_misuse(). It needs one free slot. */
EARL_NODISCARD earl_error *earl_lua_take_error(lua_State *L, int status, earl_error_code code);

/** Raises that the value at `index` is not what was `expected`. */
_Noreturn void earl_lua_type_error(lua_State *L, int index, const char *expected);

/** Pushes a box that calls `release` on its pointer, unless that is NULL, when it is closed or
 *  collected. Returns the pointer's address. */
void **earl_lua_push_box(lua_State *L, void (*release)(void *));

/** Pushes the table of methods of a class, such as "trace" or "wait". */
void earl_lua_push_methods(lua_State *L, const char *class_name);

/** Raises unless every key of the table at `index` is one of `keys`, which end with NULL. */
void earl_lua_check_keys(lua_State *L, int index, const char *const *keys);

/** The string at `index`. Raises unless it is one, without a NUL. */
const char *earl_lua_check_text(lua_State *L, int index);

/* An owner is the userdata that handles depend on: a trace, or a result, which needs its trace.
 * <earl/lua.h> declares how to lend one. */

/** Pushes an owner for a trace that the caller then stores at the returned address. */
earl_trace **earl_lua_push_new_trace(lua_State *L);

/** The same for a result of the trace whose owner is at `trace_index`. */
earl_result **earl_lua_push_new_result(lua_State *L, int trace_index);

/** The scope of the trace or result at `index`. Raises if it is neither, or is closed. */
earl_scope earl_lua_check_scope(lua_State *L, int index);

/** Keeps the memory of the owner at `index` until the pushed to-be-closed value is closed, even if
 *  a script closes the owner. It is for C code that calls or allocates in Lua while it uses the
 *  scope. Raises if the owner is closed already. */
void earl_lua_pin(lua_State *L, int index);

/** Pushes a handle, or nil for EARL_NIL. */
void earl_lua_push_object(lua_State *L, int owner_index, const earl_type *type, earl_id id);

/** Pushes a cell of `field` as a Lua value: nil, a boolean, a number, a string or a handle. */
void earl_lua_push_cell(lua_State *L, int owner_index, const earl_field *field, int64_t cell);

/** The same for a cell that says what it holds. */
void earl_lua_push_value(lua_State *L, int owner_index, earl_value value);

/** Pushes an array of handles. */
void earl_lua_push_objects(lua_State *L, int owner_index, const earl_type *type, const earl_id *ids,
                           size_t count);

/** Pushes the value of any field of an object; an array for a list. */
void earl_lua_push_field(lua_State *L, int owner_index, const earl_field *field, earl_id id);

/** The id of the handle at `index`. Raises unless it is a live object of `type` from `trace`.
 *  For a location, the number of a process stands for its first. */
earl_id earl_lua_check_object(lua_State *L, int index, const earl_type *type,
                              const earl_trace *trace);

/** Pushes the owner of the handle at `index`. Raises if that is no handle. */
void earl_lua_push_owner(lua_State *L, int index);

/** Converts the filter table at `index`, and pushes the box that owns the returned filter. */
const earl_filter *earl_lua_push_filter(lua_State *L, int index);

/** Pushes an earl.Selection in the scope of the owner at `owner_index`, which the caller then
 *  stores at the returned address. */
earl_selection **earl_lua_push_new_selection(lua_State *L, int owner_index);

/** The selection at `index`. Raises unless it is one, of an open trace. */
const earl_selection *earl_lua_check_selection(lua_State *L, int index);

/** Copies the array of strings at the absolute `index`, up to its first nil, and pushes the value
 *  that owns the returned list, which ends with NULL. */
const char *const *earl_lua_push_texts(lua_State *L, int index);

/** Calls `body` in the shell's state, with `data` as a light userdata, as the shell runs its own
 *  code. It may be called again from within `body`. */
EARL_NODISCARD earl_error *earl_shell_protect(earl_shell *shell, lua_CFunction body, void *data);

/** A state with Lua's libraries, in which `require "earl"` works; NULL if memory is short. */
lua_State *earl_lua_new_state(void);
