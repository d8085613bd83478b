/* earl.native.analysis: runs an analysis from Lua, and lists folders of patterns. */
#include "patterns.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>

enum { TRACE = 1, OPTIONS };

static void destroy_analysis(void *analysis) { earl_analysis_destroy(analysis); }

static void configure(lua_State *L, earl_analysis *analysis) {
  static const char *const causes[] = {[EARL_CAUSES_ALL] = "all",
                                       [EARL_CAUSES_SCALASCA] = "scalasca",
                                       [EARL_CAUSES_NONE] = "none",
                                       NULL};
  static const char *const phases[] = {"all", "main", NULL};
  int top = lua_gettop(L);
  if (lua_getfield(L, OPTIONS, "only") == LUA_TTABLE) {
    for (lua_Integer i = 1; lua_rawgeti(L, top + 1, i) != LUA_TNIL; i++, lua_pop(L, 1))
      earl_lua_check(L, earl_analysis_add_only(analysis, earl_lua_check_text(L, -1)));
  }
  if (lua_getfield(L, OPTIONS, "within") != LUA_TNIL)
    earl_lua_check(L, earl_analysis_set_within(analysis, earl_lua_check_text(L, -1)));
  lua_getfield(L, OPTIONS, "causes");
  earl_analysis_set_causes(analysis, luaL_checkoption(L, -1, "all", causes));
  lua_getfield(L, OPTIONS, "phase");
  earl_analysis_set_main_phase(analysis, luaL_checkoption(L, -1, "all", phases));
  lua_getfield(L, OPTIONS, "from");
  lua_getfield(L, OPTIONS, "to");
  earl_lua_check(L, earl_analysis_set_window(analysis, luaL_optnumber(L, -2, -INFINITY),
                                             luaL_optnumber(L, -1, INFINITY)));
  lua_settop(L, top);
}

static int run(lua_State *L) {
  luaL_checktype(L, OPTIONS, LUA_TTABLE);
  lua_settop(L, OPTIONS);
  earl_result **result = earl_lua_push_new_result(L, TRACE);
  earl_lua_pin(L, TRACE);
  const earl_trace *trace = earl_lua_check_scope(L, TRACE).trace;
  earl_analysis **analysis = (earl_analysis **)earl_lua_push_box(L, destroy_analysis);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_analysis_create(analysis));
  configure(L, *analysis);
  earl_lua_library *library = NULL;
  earl_lua_check(L, earl_lua_library_create(*analysis, L, &library));
  lua_pushvalue(L, OPTIONS);
  earl_lua_install(L, library);
  earl_lua_check(L, earl_analysis_run(*analysis, trace, result));
  lua_pushvalue(L, OPTIONS + 1);
  return 1;
}

static void close_folder(void *folder) { closedir(folder); }

static int list(lua_State *L) {
  const char *path = earl_lua_check_text(L, 1);
  void **folder = earl_lua_push_box(L, close_folder);
  lua_toclose(L, -1);
  if (!(*folder = opendir(path))) return errno == ENOTDIR ? 0 : luaL_fileresult(L, false, path);
  lua_newtable(L);
  lua_Integer count = 0;
  for (const struct dirent *entry; (entry = readdir(*folder));) {
    lua_pushstring(L, entry->d_name);
    lua_rawseti(L, -2, ++count);
  }
  return 1;
}

int earl_lua_open_analysis(lua_State *L) {
  static const luaL_Reg functions[] = {{"run", run}, {"list", list}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
