/* The C side of the shell: it calls the evaluator in stdlib/earl/shell, and can stop it. */
#include "binding.h"
#include "followers.h"

#include <earl/lua_shell.h>
#include <signal.h>
#include <stdlib.h>

struct earl_shell {
  lua_State *L;
  earl_text_fn write, warn;
  void *data, *warn_data;
  unsigned columns, rows;
  bool color, unfinished, exited;
  int status;
  volatile sig_atomic_t running, stopping;
  earl_lua_followers followers;
};

/* One call of a method of the evaluator. */
typedef struct {
  earl_shell *shell;
  const char *method, *text;
  const char *const *words; /* Further arguments. */
  earl_trace *trace;        /* An argument, until Lua owns it. */
  size_t *start;
  earl_text_fn offer;
  void *data;
} call;

/* The evaluator is in the registry, under the address of this. */
static const char EVALUATOR = 0;

enum { COROUTINE_HOOK_INSTRUCTIONS = 10000 };

/* Stopping */

static earl_shell *shell_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

/* The hook stays until the call has ended, so pcall cannot keep the code alive. */
static void raise_stop(lua_State *L, lua_Debug *where) {
  (void)where;
  lua_pushliteral(L, "stopped");
  lua_error(L);
}

void earl_shell_interrupt(earl_shell *shell) {
  if (!shell->running) return;
  shell->stopping = true;
  lua_sethook(shell->L, raise_stop, LUA_MASKCOUNT, 1);
  earl_lua_hook_followers(&shell->followers, raise_stop);
}

/* A signal handler can only hook the main thread, so coroutines look there now and then. */
static void follow_main_thread(lua_State *L, lua_Debug *where) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
  bool stopping = lua_gethook(lua_tothread(L, -1)) == raise_stop;
  lua_pop(L, 1);
  if (!stopping) return;
  lua_sethook(L, raise_stop, LUA_MASKCOUNT, 1);
  raise_stop(L, where);
}

/* The host, as the evaluator sees it */

static int l_watch_coroutine(lua_State *L) {
  lua_sethook(L, follow_main_thread, LUA_MASKCOUNT, COROUTINE_HOOK_INSTRUCTIONS);
  return 0;
}

static int l_exit(lua_State *L) {
  earl_shell *shell = shell_of(L);
  lua_Integer status = lua_isboolean(L, 1) ? !lua_toboolean(L, 1) : luaL_optinteger(L, 1, 0);
  /* The system keeps one byte, so a count of 256 failures would pass for success. */
  shell->status = status < 0 || status > UINT8_MAX ? UINT8_MAX : (int)status;
  shell->exited = true;
  earl_shell_interrupt(shell);
  lua_sethook(L, raise_stop, LUA_MASKCOUNT, 1);
  return luaL_error(L, "exit");
}

static int l_write(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  shell_of(L)->write(shell_of(L)->data, text, length);
  return 0;
}

static int l_warn(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  if (shell_of(L)->warn) shell_of(L)->warn(shell_of(L)->warn_data, text, length);
  else lua_warning(L, text, false);
  return 0;
}

static int l_screen(lua_State *L) {
  lua_pushinteger(L, shell_of(L)->columns);
  lua_pushinteger(L, shell_of(L)->rows);
  lua_pushboolean(L, shell_of(L)->color);
  return 3;
}

/* Sets whether the input is unfinished, if given that, and returns what it was. */
static int l_unfinished(lua_State *L) {
  bool before = shell_of(L)->unfinished;
  if (lua_gettop(L)) shell_of(L)->unfinished = lua_toboolean(L, 1);
  lua_pushboolean(L, before);
  return 1;
}

static int make_evaluator(lua_State *L) {
  static const luaL_Reg HOST[] = {{"write", l_write},
                                  {"warn", l_warn},
                                  {"screen", l_screen},
                                  {"unfinished", l_unfinished},
                                  {"exit", l_exit},
                                  {"watch_coroutine", l_watch_coroutine},
                                  {0}};
  earl_shell *shell = ((call *)lua_touserdata(L, 1))->shell;
  earl_lua_set_followers(L, &shell->followers);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "earl");
  lua_call(L, 1, 0);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "earl.shell.evaluator");
  lua_call(L, 1, 1);
  lua_newtable(L);
  lua_pushlightuserdata(L, shell);
  luaL_setfuncs(L, HOST, 1);
  lua_call(L, 1, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &EVALUATOR);
  return 0;
}

/* Calling */

/* Pushes a method of the evaluator, and the evaluator. */
static void push_method(lua_State *L, const char *name) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &EVALUATOR);
  lua_getfield(L, -1, name);
  lua_insert(L, -2);
}

/* Runs where the error was raised, and so can find the user's line. */
static int describe_error(lua_State *L) {
  if (lua_gethook(L) == raise_stop || lua_rawgetp(L, LUA_REGISTRYINDEX, &EVALUATOR) == LUA_TNIL)
    return lua_settop(L, 1), 1;
  push_method(L, "describe");
  lua_pushvalue(L, 1);
  lua_call(L, 2, 1);
  return 1;
}

/* Hands on the offset and the list of candidates that are on top of the stack. */
static void offer_candidates(lua_State *L, const call *request) {
  *request->start = (size_t)lua_tointeger(L, -2);
  for (lua_Integer i = 1; lua_rawgeti(L, -1, i) == LUA_TSTRING; lua_pop(L, 1), i++) {
    size_t length;
    const char *candidate = lua_tolstring(L, -1, &length);
    request->offer(request->data, candidate, length);
  }
}

static int call_method(lua_State *L) {
  call *request = lua_touserdata(L, 1);
  push_method(L, request->method);
  if (request->trace) {
    *earl_lua_push_new_trace(L) = request->trace;
    request->trace = NULL;
  } else lua_pushstring(L, request->text);
  for (const char *const *word = request->words; word && *word; word++) {
    luaL_checkstack(L, 1, "too many arguments");
    lua_pushstring(L, *word);
  }
  lua_call(L, lua_gettop(L) - 2, 2);
  if (request->offer) offer_candidates(L, request);
  return 0;
}

earl_error *earl_shell_protect(earl_shell *shell, lua_CFunction body, void *data) {
  lua_State *L = shell->L;
  int top = lua_gettop(L);
  bool is_nested = shell->running;
  lua_pushcfunction(L, describe_error);
  lua_pushcfunction(L, body);
  lua_pushlightuserdata(L, data);
  if (!is_nested) shell->stopping = shell->exited = false;
  shell->running = true;
  int status = lua_pcall(L, 1, 0, top + 1);
  shell->running = is_nested;
  if (!is_nested) lua_sethook(L, NULL, 0, 0);
  if (!is_nested) shell->followers.hook = NULL;

  earl_error *error = NULL;
  if (status != LUA_OK && !shell->exited)
    error = shell->stopping ? earl_error_create(EARL_ERR_CANCELLED, "interrupted")
                            : earl_lua_take_error(L, status, EARL_ERR_SCRIPT);
  lua_settop(L, top);
  return error;
}

static earl_error *protect(lua_CFunction body, call *request) {
  return earl_shell_protect(request->shell, body, request);
}

/* The interface */

earl_error *earl_shell_create(earl_text_fn write, void *data, earl_shell **ret) {
  earl_shell *shell = malloc(sizeof *shell);
  if (shell) *shell = (earl_shell){earl_lua_new_state(), write, .data = data};
  earl_error *error = shell && shell->L ? protect(make_evaluator, &(call){.shell = shell})
                                        : earl_error_create(EARL_ERR_NOMEM, "out of memory");
  if (error) earl_shell_destroy(shell);
  else *ret = shell;
  return error;
}

lua_State *earl_shell_state(const earl_shell *shell) { return shell->L; }

void earl_shell_destroy(earl_shell *shell) {
  if (shell && shell->L) lua_close(shell->L);
  free(shell);
}

earl_error *earl_shell_adopt_trace(earl_shell *shell, earl_trace *trace) {
  call request = {shell, "adopt", .trace = trace};
  earl_error *error = protect(call_method, &request);
  earl_trace_close(request.trace);
  return error;
}

void earl_shell_set_screen(earl_shell *shell, unsigned columns, unsigned rows, bool color) {
  shell->columns = columns;
  shell->rows = rows;
  shell->color = color;
}

void earl_shell_set_warner(earl_shell *shell, earl_text_fn warn, void *data) {
  shell->warn = warn;
  shell->warn_data = data;
}

earl_error *earl_shell_run(earl_shell *shell, const char *path, const char *const *arguments) {
  return protect(call_method, &(call){shell, "run", path, .words = arguments});
}

earl_error *earl_shell_eval(earl_shell *shell, const char *code) {
  return protect(call_method, &(call){shell, "eval", .text = code});
}

earl_error *earl_shell_enter(earl_shell *shell, const char *lines) {
  return protect(call_method, &(call){shell, "enter", .text = lines});
}

bool earl_shell_is_unfinished(const earl_shell *shell) { return shell->unfinished; }

void earl_shell_abandon(earl_shell *shell) { shell->unfinished = false; }

earl_error *earl_shell_complete(earl_shell *shell, const char *line, size_t *start,
                                earl_text_fn offer, void *data) {
  return protect(call_method,
                 &(call){shell, "complete", line, .start = start, .offer = offer, .data = data});
}

earl_error *earl_shell_greet(earl_shell *shell) {
  return protect(call_method, &(call){shell, .method = "greet"});
}

bool earl_shell_has_exited(const earl_shell *shell, int *status) {
  if (shell->exited) *status = shell->status;
  return shell->exited;
}
