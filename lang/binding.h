/* What the native modules share. A Lua error jumps past C's scope guards, so a userdata must own
 * whatever a binding acquires. Any call that allocates can run a finalizer that closes a trace, so
 * fetch a scope after the last such call. */
#pragma once

#include <earl/filter.h>
#include <earl/result.h>
#include <lauxlib.h>
#include <lua.h>

/** Raises the message of `error`, which it destroys; does nothing for NULL. */
void earl_lua_check(lua_State *L, earl_error *error);

/** Pushes a box that calls `release` on its pointer, unless that is NULL, when it is closed or
 *  collected. Returns the pointer's address. */
void **earl_lua_push_box(lua_State *L, void (*release)(void *));

/* An owner is the userdata that handles depend on: a trace, or a result, which needs its trace. */

/** Pushes an owner for a scope that the caller keeps alive until earl_lua_revoke(): a result if
 *  the scope has one, and else a trace. Lua's close() refuses to release it. */
void earl_lua_push_borrowed(lua_State *L, earl_scope scope);

/** Closes the borrowed owner at `index`, so that its handles raise. It does not raise itself. */
void earl_lua_revoke(lua_State *L, int index);

/** Pushes an owner for a trace that the caller then stores at the returned address. */
earl_trace **earl_lua_push_new_trace(lua_State *L);

/** The same for a result of the trace whose owner is at `trace_index`. */
earl_result **earl_lua_push_new_result(lua_State *L, int trace_index);

/** The scope of the trace or result at `index`. Raises if it is neither, or is closed. */
earl_scope earl_lua_check_scope(lua_State *L, int index);

/** Keeps the owner at `index` from being closed until the pushed to-be-closed value is, for C code
 *  that calls back into Lua while it uses the scope. */
void earl_lua_pin(lua_State *L, int index);

/** Pushes a handle, or nil for EARL_NIL. */
void earl_lua_push_object(lua_State *L, int owner_index, const earl_type *type, earl_id id);

/** Pushes a cell of `field` as a Lua value: nil, a boolean, a number, a string or a handle. */
void earl_lua_push_cell(lua_State *L, int owner_index, const earl_field *field, int64_t cell);

/** The id of the handle at `index`. Raises unless it is a live object of `type` from `trace`. */
earl_id earl_lua_check_object(lua_State *L, int index, const earl_type *type,
                              const earl_trace *trace);

/** Pushes the owner of the handle at `index`. Raises if that is no handle. */
void earl_lua_push_owner(lua_State *L, int index);

/** Converts the filter table at `index`, and pushes the box that owns the returned filter. */
const earl_filter *earl_lua_push_filter(lua_State *L, int index);

/** A state with Lua's libraries, in which `require "earl"` works; NULL if memory is short. */
lua_State *earl_lua_new_state(void);
