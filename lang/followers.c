#include "followers.h"

#include <sched.h>
#include <stdbool.h>

/* The list is in the registry, under the address of this. */
static const char FOLLOWERS = 0;

void earl_lua_set_followers(lua_State *L, earl_lua_followers *list) {
  lua_pushlightuserdata(L, list);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &FOLLOWERS);
}

earl_lua_followers *earl_lua_get_followers(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &FOLLOWERS);
  earl_lua_followers *list = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return list;
}

/* A signal handler may not touch a mutex. */
static void lock(earl_lua_followers *list) {
  while (atomic_exchange(&list->is_busy, true)) sched_yield();
}

void earl_lua_follow(earl_lua_followers *list, earl_lua_follower *follower) {
  if (!list) return;
  lock(list);
  follower->next = list->first;
  list->first = follower;
  list->is_busy = false;
}

void earl_lua_unfollow(earl_lua_followers *list, const earl_lua_follower *follower) {
  if (!list) return;
  lock(list);
  earl_lua_follower **link = &list->first;
  while (*link != follower) link = &(*link)->next;
  *link = follower->next;
  list->is_busy = false;
}

void earl_lua_hook_followers(earl_lua_followers *list, lua_Hook hook) {
  if (atomic_exchange(&list->is_busy, true)) return;
  for (const earl_lua_follower *each = list->first; each; each = each->next)
    lua_sethook(each->L, hook, LUA_MASKCOUNT, 1);
  list->is_busy = false;
}
