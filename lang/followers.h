/* The Lua states of other threads that work for a shell, so that an interrupt reaches them too. */
#pragma once

#include <lua.h>
#include <stdatomic.h>

typedef struct earl_lua_follower {
  lua_State *L;
  struct earl_lua_follower *next;
} earl_lua_follower;

/** All zeros is an empty list. */
typedef struct {
  atomic_bool is_busy;
  earl_lua_follower *first;
} earl_lua_followers;

/** Makes `list` that of the state. It must outlast the state. */
void earl_lua_set_followers(lua_State *L, earl_lua_followers *list);

/** The list of a state, or NULL. */
earl_lua_followers *earl_lua_get_followers(lua_State *L);

/** Both accept the list NULL. Threads: any. */
void earl_lua_follow(earl_lua_followers *list, earl_lua_follower *follower);
void earl_lua_unfollow(earl_lua_followers *list, const earl_lua_follower *follower);

/** Makes each follower call `hook` at once. It is safe in a signal handler, and does nothing while
 *  the list is being changed; the next interrupt then does. It does not reach their coroutines.
 *  Lua promises lua_sethook only against signals, not other threads, so this races with a
 *  collection that trims a follower's call frames at that instant. A hook that polled instead would
 *  slow every instruction. */
void earl_lua_hook_followers(earl_lua_followers *list, lua_Hook hook);
