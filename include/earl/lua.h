/* Earl in a host's own Lua 5.4 state. Link with `pkg-config earl-lua`. Like Lua's own API, a
 * function that takes a state raises a Lua error if memory is short, unless it says otherwise. */
#ifndef EARL_LUA_H
#define EARL_LUA_H

#include <earl/lua_patterns.h>
#include <earl/lua_shell.h>

struct lua_State;

/** Opens the module "earl", for luaL_requiref() or package.preload. The state needs Lua's standard
 *  libraries. Afterwards `require` finds the rest of earl's standard library too. */
EARL_API int luaopen_earl(struct lua_State *L);

/** Sets some options, before those that a script asks for. */
typedef void (*earl_configure_fn)(void *data, earl_options *options);

/** Has `configure`, unless it is NULL, set up every trace that Lua opens in this state: with a
 *  number of threads, say, or a progress callback that cancels queries. */
EARL_API void earl_lua_set_defaults(struct lua_State *L, earl_configure_fn configure, void *data);

/** Lends Lua a trace: pushes an earl.Result if the scope has a result, and else an earl.Trace.
 *  Ownership: the caller keeps both open until earl_lua_revoke() or lua_close(). A script cannot
 *  close them. */
EARL_API void earl_lua_push_borrowed(struct lua_State *L, earl_scope scope);

/** Takes back what was lent at `index`, so that its handles raise errors. It needs a few free stack
 *  slots, and never raises. */
EARL_API void earl_lua_revoke(struct lua_State *L, int index);

/** The scope of the earl.Trace or earl.Result at `index`; its `trace` is NULL for any other value,
 *  and for one that is closed. It holds until Lua next runs or allocates. It never raises. */
EARL_API earl_scope earl_lua_to_scope(struct lua_State *L, int index);

#endif
