#include "followers.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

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

/* What this thread runs, for its signal handler. */
static _Thread_local struct {
  lua_State *volatile L;
  earl_lua_followers *list;
  int thread;
} own;

static void set_own_hook(int number) {
  (void)number;
  const lua_Hook hook = own.L ? own.list->hook : NULL;
  if (hook) lua_sethook(own.L, hook, LUA_MASKCOUNT, 1);
}

void earl_lua_follower_enter(earl_lua_followers *list, earl_lua_follower *follower) {
  if (!list) return;
  if (!own.thread) own.thread = (int)syscall(SYS_gettid);
  own.list = list;
  atomic_signal_fence(memory_order_seq_cst);
  own.L = follower->L;
  follower->thread = own.thread;
  set_own_hook(0);
}

void earl_lua_follower_leave(earl_lua_follower *follower) {
  follower->thread = 0;
  own.L = NULL;
}

void earl_lua_hook_followers(earl_lua_followers *list, lua_Hook hook) {
  list->hook = hook;
  if (atomic_exchange(&list->is_busy, true)) return;
  struct sigaction action;
  const int saved = errno;
  if (list->first && !sigaction(SIGURG, NULL, &action) &&
      (action.sa_handler == SIG_DFL || action.sa_handler == set_own_hook)) {
    sigaction(SIGURG, &(struct sigaction){.sa_handler = set_own_hook, .sa_flags = SA_RESTART},
              NULL);
    for (const earl_lua_follower *each = list->first; each; each = each->next) {
      const int thread = each->thread;
      if (thread) syscall(SYS_tgkill, getpid(), thread, SIGURG);
    }
  }
  errno = saved;
  list->is_busy = false;
}
