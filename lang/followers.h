/* The Lua states of other threads that work for a shell, so that an interrupt reaches them too.
 * Lua allows lua_sethook() from a signal handler, but only on the state's own thread. So each
 * thread is sent SIGURG, which is ignored by default, and sets its hook itself. */
#pragma once

#include <lua.h>
#include <stdatomic.h>

typedef struct earl_lua_follower {
  lua_State *L;
  atomic_int thread; /* The one that runs the state, or 0. */
  struct earl_lua_follower *next;
} earl_lua_follower;

/** All zeros is an empty list. */
typedef struct {
  atomic_bool is_busy;
  _Atomic(lua_Hook) hook; /* From an interrupt until the shell clears it. */
  earl_lua_follower *first;
} earl_lua_followers;

/** Makes `list` that of the state. It must outlast the state. */
void earl_lua_set_followers(lua_State *L, earl_lua_followers *list);

/** The list of a state, or NULL. */
earl_lua_followers *earl_lua_get_followers(lua_State *L);

/** Both accept the list NULL. Threads: any. */
void earl_lua_follow(earl_lua_followers *list, earl_lua_follower *follower);
void earl_lua_unfollow(earl_lua_followers *list, const earl_lua_follower *follower);

/** The calling thread starts and stops running the follower's state. `list` may be NULL. */
void earl_lua_follower_enter(earl_lua_followers *list, earl_lua_follower *follower);
void earl_lua_follower_leave(earl_lua_follower *follower);

/** Makes each follower call `hook` soon. It is safe in a signal handler. It does not reach their
 *  coroutines; and if the host handles SIGURG itself, a follower stops only at its next batch. */
void earl_lua_hook_followers(earl_lua_followers *list, lua_Hook hook);
