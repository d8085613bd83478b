/* The Lua states that run an analysis' patterns: one for each worker. */
#include "patterns.h"

#include <stdlib.h>

static earl_error *out_of_memory(void) {
  return earl_error_create(EARL_ERR_NOMEM, "out of memory");
}

void earl_lua_push_function(lua_State *L, const char *module, const char *name) {
  lua_getglobal(L, "require");
  lua_pushstring(L, module);
  lua_call(L, 1, 1);
  lua_getfield(L, -1, name);
  lua_remove(L, -2);
}

/* Pushes the worker's table, which is made on first use. */
static void push_table(lua_State *L, earl_lua_worker *worker) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, worker) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_createtable(L, EARL_LUA_DECLARATIONS, 0);
  earl_lua_context *context = lua_newuserdatauv(L, sizeof *context, 0);
  *context = (earl_lua_context){0};
  lua_rawseti(L, -2, EARL_LUA_CONTEXT);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, worker);
  worker->context = context;
}

/* Closes what was lent under `key`. It allocates nothing. */
static void revoke(const earl_lua_worker *worker, int key) {
  lua_State *L = worker->L;
  if (!worker->context) return;
  lua_rawgetp(L, LUA_REGISTRYINDEX, worker);
  if (lua_rawgeti(L, -1, key) != LUA_TNIL) {
    earl_lua_revoke(L, -1);
    lua_pushnil(L);
    lua_rawseti(L, -3, key);
  }
  lua_pop(L, 2);
}

void earl_lua_push_lent(lua_State *L, earl_scope scope) {
  int key = scope.result ? EARL_LUA_RESULT : EARL_LUA_TRACE;
  if (lua_rawgeti(L, EARL_LUA_TABLE, key) != LUA_TNIL) return;
  lua_pop(L, 1);
  earl_lua_push_borrowed(L, scope);
  lua_pushvalue(L, -1);
  lua_rawseti(L, EARL_LUA_TABLE, key);
}

static earl_lua_worker *find_worker(earl_lua_library *library, unsigned index) {
  earl_lua_worker *worker = &library->first;
  if (!index) return worker;
  pthread_mutex_lock(&library->lock);
  while (worker && worker->index != index) worker = worker->next;
  if (!worker && (worker = malloc(sizeof *worker))) {
    *worker = (earl_lua_worker){.index = index, .next = library->first.next};
    library->first.next = worker;
  }
  pthread_mutex_unlock(&library->lock);
  if (worker && !worker->L && (worker->L = earl_lua_new_state())) {
    worker->follower.L = worker->L;
    earl_lua_follow(library->followers, &worker->follower);
  }
  return worker && worker->L ? worker : NULL;
}

static int enter_worker(lua_State *L) {
  lua_CFunction function = lua_tocfunction(L, 2);
  push_table(L, lua_touserdata(L, EARL_LUA_WORKER));
  lua_replace(L, EARL_LUA_TABLE);
  return function(L);
}

static int refuse_exit(lua_State *L) {
  return luaL_error(L, "a pattern cannot call os.exit; error() ends the analysis");
}

/* Like lua_pcall(), but os.exit is an error meanwhile: it would end the host, from any thread. */
static int call_pattern_code(lua_State *L, int arguments, int results) {
  const int os = lua_gettop(L) - arguments;
  const bool has_os = lua_getfield(L, LUA_REGISTRYINDEX, LUA_LOADED_TABLE) == LUA_TTABLE &&
                      (lua_getfield(L, -1, "os"), lua_remove(L, -2), lua_istable(L, -1));
  if (has_os) lua_getfield(L, -1, "exit");
  else lua_pushnil(L);
  const bool has_exit = !lua_isnil(L, -1);
  lua_rotate(L, os, 2);
  if (has_exit) lua_pushcfunction(L, refuse_exit), lua_setfield(L, os, "exit");
  const int status = lua_pcall(L, arguments, results, 0);
  if (has_exit) lua_pushvalue(L, os + 1), lua_setfield(L, os, "exit");
  lua_rotate(L, os, -2);
  lua_pop(L, 2);
  return status;
}

earl_error *earl_lua_call_on(earl_lua_library *library, unsigned index, lua_CFunction function,
                             void *data) {
  earl_lua_worker *worker = find_worker(library, index);
  if (!worker || !lua_checkstack(worker->L, LUA_MINSTACK)) return out_of_memory();
  lua_State *L = worker->L;
  lua_pushcfunction(L, enter_worker);
  lua_pushlightuserdata(L, data);
  lua_pushcfunction(L, function);
  lua_pushlightuserdata(L, worker);
  if (index) earl_lua_follower_enter(library->followers, &worker->follower);
  int status = call_pattern_code(L, 3, 0);
  if (index) earl_lua_follower_leave(&worker->follower);
  earl_error *error = status == LUA_OK ? NULL : earl_lua_take_error(L, status, EARL_ERR_PATTERN);
  if (worker->context) *worker->context = (earl_lua_context){0};
  revoke(worker, EARL_LUA_RESULT);
  return error;
}

/* Pushes the function that declares a pattern, which works until the current call ends. */
static void push_declare(lua_State *L, earl_lua_library *library, int table) {
  lua_rawgeti(L, table, EARL_LUA_CONTEXT);
  ((earl_lua_context *)lua_touserdata(L, -1))->library = library;
  lua_pushcclosure(L, earl_lua_declare, 1);
}

typedef struct {
  earl_lua_library *library;
  const earl_trace *trace;
} occasion;

static int declare_for_trace(lua_State *L) {
  const occasion *now = lua_touserdata(L, EARL_LUA_DATA);
  earl_lua_push_function(L, "earl.analysis.lower", "prepare");
  if (lua_rawgeti(L, EARL_LUA_TABLE, EARL_LUA_DECLARATIONS) == LUA_TNIL)
    return luaL_error(L, "the patterns failed to load");
  earl_lua_push_lent(L, (earl_scope){now->trace, NULL});
  push_declare(L, now->library, EARL_LUA_TABLE);
  lua_call(L, 3, 0);
  return 0;
}

static earl_error *start_run(void *data, earl_analysis *analysis, const earl_trace *trace) {
  (void)analysis;
  const earl_lua_library *library = data;
  for (const earl_lua_worker *worker = library->first.next; worker; worker = worker->next) {
    if (worker->L) lua_sethook(worker->L, NULL, 0, 0); /* An interrupt may have left one. */
  }
  return earl_lua_call_on(data, 0, declare_for_trace, &(occasion){data, trace});
}

static earl_error *end_run(void *data, earl_result *result) {
  earl_lua_library *library = data;
  earl_error *error = result ? earl_lua_conclude(library, result) : NULL;
  for (earl_lua_worker *worker = &library->first; worker; worker = worker->next)
    revoke(worker, EARL_LUA_TRACE);
  return error;
}

static void release(void *data) {
  earl_lua_library *library = data;
  for (earl_lua_worker *worker = library->first.next, *next; worker; worker = next) {
    next = worker->next;
    if (worker->L) {
      earl_lua_unfollow(library->followers, &worker->follower);
      lua_close(worker->L);
    }
    free(worker);
  }
  if (library->owns_state) {
    lua_close(library->first.L);
  } else if (library->first.context) {
    lua_pushnil(library->first.L);
    lua_rawsetp(library->first.L, LUA_REGISTRYINDEX, &library->first);
  }
  for (earl_lua_pattern *pattern = library->patterns, *next; pattern; pattern = next) {
    next = pattern->next;
    free(pattern);
  }
  pthread_mutex_destroy(&library->lock);
  free(library);
}

earl_error *earl_lua_library_create(earl_analysis *analysis, lua_State *L, earl_lua_library **ret) {
  earl_lua_library *library = malloc(sizeof *library);
  if (!library) return out_of_memory();
  *library = (earl_lua_library){analysis, {.L = L ? L : earl_lua_new_state()},
                                !L,       PTHREAD_MUTEX_INITIALIZER,
                                NULL,     L ? earl_lua_get_followers(L) : NULL};
  if (!library->first.L) return free(library), out_of_memory();
  earl_error *error = earl_analysis_add_hook(analysis, start_run, end_run, release, library);
  if (error) release(library);
  else *ret = library;
  return error;
}

void earl_lua_install(lua_State *L, earl_lua_library *library) {
  int options = lua_gettop(L);
  push_table(L, &library->first);
  earl_lua_push_function(L, "earl.analysis.lower", "install");
  lua_pushvalue(L, options);
  push_declare(L, library, options + 1);
  int status = call_pattern_code(L, 2, 1);
  library->first.context->library = NULL;
  if (status != LUA_OK) lua_error(L);
  lua_rawseti(L, options + 1, EARL_LUA_DECLARATIONS);
  lua_settop(L, options - 1);
}

typedef struct {
  earl_lua_library *library;
  const char *const *paths, *const *settings;
} request;

static void set_texts(lua_State *L, const char *key, const char *const *texts) {
  lua_newtable(L);
  for (lua_Integer i = 0; texts && texts[i]; i++) {
    lua_pushstring(L, texts[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_setfield(L, -2, key);
}

static int install_request(lua_State *L) {
  const request *asked = lua_touserdata(L, EARL_LUA_DATA);
  luaL_requiref(L, "earl", luaopen_earl, false);
  lua_newtable(L);
  set_texts(L, "patterns", asked->paths);
  set_texts(L, "set", asked->settings);
  earl_lua_install(L, asked->library);
  return 0;
}

earl_error *earl_lua_add_patterns(earl_analysis *analysis, lua_State *L, const char *const *paths,
                                  const char *const *settings) {
  request asked = {NULL, paths, settings};
  earl_error *error = earl_lua_library_create(analysis, L, &asked.library);
  return error || !asked.library ? error
                                 : earl_lua_call_on(asked.library, 0, install_request, &asked);
}
