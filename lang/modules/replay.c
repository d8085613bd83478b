/* What-if, clock repair and the inputs of efficiencies, for stdlib/earl/api/replay.lua. */
#include "binding.h"

#include <earl/replay.h>
#include <earl/report.h>

/* The trace at index 1, which stays readable until the calling function returns. */
static const earl_trace *pinned_trace(lua_State *L, int arguments) {
  lua_settop(L, arguments);
  earl_lua_pin(L, 1);
  return earl_lua_check_scope(L, 1).trace;
}

static const earl_filter *push_filter_field(lua_State *L, int change, const char *key) {
  return lua_getfield(L, change, key) == LUA_TNIL ? NULL : earl_lua_push_filter(L, lua_gettop(L));
}

/* Applies the change on top of the stack, and pops it. */
static void apply_change(lua_State *L, earl_whatif *whatif) {
  int change = lua_gettop(L);
  luaL_checktype(L, change, LUA_TTABLE);
  const earl_filter *callpaths = push_filter_field(L, change, "callpaths");
  const earl_filter *locations = push_filter_field(L, change, "locations");
  earl_whatif_set_callees(whatif,
                          lua_getfield(L, change, "callees") == LUA_TNIL || lua_toboolean(L, -1));
  lua_getfield(L, change, "scale");
  const double scale = lua_tonumber(L, -1);
  static const char *const actions[] = {"scale", "teams", "balance", "iteration", NULL};
  lua_getfield(L, change, "action");
  switch (luaL_checkoption(L, -1, NULL, actions)) {
  case 0:
    earl_lua_check(L, earl_whatif_scale(whatif, callpaths, locations, scale));
    break;
  case 1:
    earl_lua_check(L, earl_whatif_scale_teams(whatif, locations, scale));
    break;
  case 2:
    earl_lua_check(L, earl_whatif_balance(whatif, callpaths, locations));
    break;
  default:
    earl_lua_check(L, earl_whatif_balance_iterations(whatif, callpaths, locations));
  }
  lua_settop(L, change - 1);
}

static void release_whatif(void *whatif) { earl_whatif_destroy(whatif); }

static int whatif(lua_State *L) {
  const earl_trace *trace = pinned_trace(L, 4);
  luaL_checktype(L, 2, LUA_TTABLE);
  earl_whatif **made = (earl_whatif **)earl_lua_push_box(L, release_whatif);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_whatif_create(trace, made));
  for (lua_Integer i = 1; lua_rawgeti(L, 2, i) != LUA_TNIL; i++) apply_change(L, *made);
  earl_whatif_set_instant_network(*made, lua_toboolean(L, 3));
  const earl_result *result = earl_lua_check_scope(L, 1).result;
  if (result) earl_lua_check(L, earl_whatif_follow(*made, result));
  double runtime, main_runtime;
  if (lua_toboolean(L, 4)) {
    earl_lua_check(L, earl_whatif_run(*made, &runtime, earl_lua_push_new_trace(L)));
    return 1;
  }
  earl_lua_check(L,
                 earl_whatif_run_all((const earl_whatif *const *)made, 1, &runtime, &main_runtime));
  lua_pushnumber(L, runtime);
  lua_pushnumber(L, main_runtime);
  return 2;
}

static int fix_clocks(lua_State *L) {
  const earl_trace *trace = pinned_trace(L, 1);
  earl_trace **view = earl_lua_push_new_trace(L);
  uint64_t moved;
  double largest, mean;
  earl_lua_check(L, earl_trace_fix_clocks(trace, view));
  earl_lua_check(L, earl_trace_shifts(*view, &moved, &largest, &mean));
  lua_pushinteger(L, (lua_Integer)moved);
  lua_pushnumber(L, largest);
  lua_pushnumber(L, mean);
  return 4;
}

static int unseen(lua_State *L) {
  char sentence[EARL_UNSEEN_SIZE];
  if (!earl_trace_unseen(pinned_trace(L, 1), sentence, sizeof sentence)) return 0;
  lua_pushstring(L, sentence);
  return 1;
}

static int windows(lua_State *L) {
  const earl_trace *trace = pinned_trace(L, 1);
  double from, to;
  earl_trace_main_window(trace, &from, &to);
  lua_pushnumber(L, from);
  lua_pushnumber(L, to);
  lua_pushnumber(L, (double)(earl_trace_last_ticks(trace) - earl_trace_first_ticks(trace)) /
                        earl_trace_resolution(trace));
  return 3;
}

static int ideal_runtime(lua_State *L) {
  const earl_trace *trace = pinned_trace(L, 3);
  double seconds;
  earl_lua_check(
      L, earl_trace_ideal_runtime(trace, luaL_checknumber(L, 2), luaL_checknumber(L, 3), &seconds));
  lua_pushnumber(L, seconds);
  return 1;
}

int earl_lua_open_replay(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"whatif", whatif}, {"fix_clocks", fix_clocks},       {"windows", windows},
      {"unseen", unseen}, {"ideal_runtime", ideal_runtime}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
