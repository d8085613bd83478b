/* A host with a Lua state of its own. It runs a Lua pattern there, beside the standard ones, and
 * then reads the result from C and from Lua.
 *
 *    cc lua_host.c $(pkg-config --cflags --libs earl-lua) -o lua_host
 *    ./lua_host TRACE lua_host_pattern.lua
 */
#include <earl/earl.h>
#include <earl/lua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

static const char script[] = "local result = ...\n"
                             "print('longest wait: ' .. tostring(result:waits():top(1)[1]))";

/* Runs under lua_pcall(), since any of these calls may raise a Lua error. */
static int query(lua_State *L) {
  const earl_result *result = lua_touserdata(L, 1);
  luaL_requiref(L, "earl", luaopen_earl, 1);
  if (luaL_loadstring(L, script)) return lua_error(L);
  earl_lua_push_borrowed(L, (earl_scope){earl_result_trace(result), result});
  lua_call(L, 1, 0);
  return 0;
}

static bool report(lua_State *L, earl_result *result) {
  const earl_metric *metric;
  for (size_t i = 0; (metric = earl_result_metric(result, i)); i++) {
    double value = earl_metric_value(metric, EARL_EVERY, EARL_EVERY);
    if (!earl_metric_parent(metric) && value != 0)
      printf("%s: %g %s\n", earl_metric_name(metric), value, earl_metric_unit(metric));
  }
  lua_pushcfunction(L, query);
  lua_pushlightuserdata(L, result);
  if (lua_pcall(L, 1, 0, 0) == LUA_OK) return true;
  fprintf(stderr, "lua_host: %s\n", lua_tostring(L, -1));
  return false;
}

int main(int argc, char **argv) {
  if (argc != 3) return fputs("usage: lua_host TRACE PATTERN\n", stderr), 2;
  lua_State *L = luaL_newstate();
  if (!L) return fputs("lua_host: out of memory\n", stderr), 1;
  luaL_openlibs(L);
  const char *const paths[] = {argv[2], NULL};
  earl_trace *trace = NULL;
  earl_analysis *analysis = NULL;
  earl_result *result = NULL;

  earl_error *error = earl_trace_open(argv[1], NULL, &trace);
  if (!error) error = earl_analysis_create(&analysis);
  if (!error) error = earl_lua_add_patterns(analysis, L, paths, NULL);
  if (!error) error = earl_analysis_run(analysis, trace, &result);
  if (error) fprintf(stderr, "lua_host: %s\n", earl_error_message(error));
  bool ok = !error && report(L, result);

  /* The state outlasts the analysis, and what it has borrowed outlasts the state. */
  earl_error_destroy(error);
  earl_analysis_destroy(analysis);
  lua_close(L);
  earl_result_destroy(result);
  earl_trace_close(trace);
  return !ok;
}
