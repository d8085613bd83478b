/* Root causes and iterations, as plain tables for stdlib/earl/api/causes.lua. */
#include "binding.h"

#include <earl/cause.h>
#include <earl/fix.h>
#include <math.h>

/* The result at index 1, which stays readable until the calling function returns. */
static const earl_result *pinned_result(lua_State *L, int arguments) {
  lua_settop(L, arguments);
  const earl_result *result = earl_lua_check_scope(L, 1).result;
  luaL_argexpected(L, result, 1, "earl.Result");
  earl_lua_pin(L, 1);
  return result;
}

static void set_object(lua_State *L, const char *key, const char *type, earl_id id) {
  earl_lua_push_object(L, 1, earl_type_find(type), id);
  lua_setfield(L, -2, key);
}

/* A figure that is not known stays nil. */
static void set_seconds(lua_State *L, const char *key, double seconds) {
  if (isnan(seconds)) return;
  lua_pushnumber(L, seconds);
  lua_setfield(L, -2, key);
}

static void push_origin(lua_State *L, const earl_origin *origin) {
  static const char *const figures[] = {"cost",          "direct",        "propagated",
                                        "location_cost", "gain_balanced", "gain_halved"};
  lua_newtable(L);
  set_object(L, "callpath", "callpath", earl_origin_callpath(origin));
  set_object(L, "location", "location", earl_origin_location(origin));
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
    set_seconds(L, figures[i], earl_origin_seconds(origin, (earl_origin_figure)i));
  lua_pushinteger(L, earl_origin_location_count(origin));
  lua_setfield(L, -2, "location_count");
  lua_pushstring(L, earl_metric_name(earl_origin_metric(origin)));
  lua_setfield(L, -2, "metric");
}

static int origins(lua_State *L) {
  static const char *const phases[] = {"main", "startup", "shutdown", NULL};
  const earl_result *result = pinned_result(L, 3);
  earl_phase phase = (earl_phase)luaL_checkoption(L, 2, NULL, phases);
  lua_Integer most = luaL_checkinteger(L, 3);
  lua_newtable(L);
  const earl_origin *origin;
  for (lua_Integer i = 0; i < most && (origin = earl_result_origin(result, phase, (size_t)i));
       i++) {
    push_origin(L, origin);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int fixes(lua_State *L) {
  const earl_result *result = pinned_result(L, 1);
  lua_newtable(L);
  const earl_fix *fix;
  for (size_t i = 0; (fix = earl_result_fix(result, i)); i++) {
    lua_newtable(L);
    lua_pushstring(L, earl_fix_kind_name(earl_fix_get_kind(fix)));
    lua_setfield(L, -2, "kind");
    if (earl_fix_callpath(fix) != EARL_EVERY)
      set_object(L, "callpath", "callpath", earl_fix_callpath(fix));
    lua_newtable(L);
    const int64_t paths = earl_type_count(earl_type_find("callpath"), earl_result_trace(result));
    for (uint32_t path = 0, covered = 0; path < paths; path++) {
      if (!earl_fix_covers(result, fix, path)) continue;
      lua_pushinteger(L, path);
      lua_rawseti(L, -2, ++covered);
    }
    lua_setfield(L, -2, "change");
    set_seconds(L, "gain", earl_fix_gain(fix));
    set_seconds(L, "main_gain", earl_fix_main_gain(fix));
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int predict(lua_State *L) {
  earl_result *result = (earl_result *)pinned_result(L, 2);
  earl_lua_check(L, earl_result_predict(result, (size_t)luaL_checkinteger(L, 2)));
  return 0;
}

static void push_hop(lua_State *L, const earl_hop *hop) {
  static const char *const objects[][2] = {{"wait", "wait"},         {"event", "event"},
                                           {"cause", "event"},       {"since", "event"},
                                           {"cause_since", "event"}, {"delayed", "callpath"}};
  static const char *const figures[] = {"waited",      "delay",   "cause_waited", "cause_work",
                                        "waiter_work", "carried", "charged"};
  lua_newtable(L);
  for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
    set_object(L, objects[i][0], objects[i][1], earl_hop_id(hop, (earl_hop_object)i));
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
    set_seconds(L, figures[i], earl_hop_seconds(hop, (earl_hop_figure)i));
}

static void release_explanation(void *explanation) { earl_explanation_destroy(explanation); }

static int explain(lua_State *L) {
  const earl_result *result = pinned_result(L, 2);
  earl_id wait = earl_lua_check_object(L, 2, earl_type_find("wait"), earl_result_trace(result));
  earl_explanation **made = (earl_explanation **)earl_lua_push_box(L, release_explanation);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_result_explain(result, wait, made));
  lua_newtable(L);
  const earl_hop *hop;
  for (size_t i = 0; (hop = earl_explanation_hop(*made, i)); i++) {
    push_hop(L, hop);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int critical_path(lua_State *L) {
  const earl_result *result = pinned_result(L, 1);
  earl_lua_check(L, earl_result_critical_path(result, earl_lua_push_new_selection(L, 1)));
  return 1;
}

static void release_iterations(void *steps) { earl_iterations_destroy(steps); }

static int iterations(lua_State *L) {
  static const char *const figures[] = {"from", "to", "duration", "waiting", "excess"};
  const earl_result *result = pinned_result(L, 2);
  const earl_filter *callpaths = lua_isnil(L, 2) ? NULL : earl_lua_push_filter(L, 2);
  earl_iterations **made = (earl_iterations **)earl_lua_push_box(L, release_iterations);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_result_iterations(result, callpaths, made));
  lua_newtable(L);
  set_object(L, "callpath", "callpath", earl_iterations_callpath(*made));
  for (size_t row = 0; row < earl_iterations_count(*made); row++) {
    lua_newtable(L);
    for (size_t i = 0; i < sizeof figures / sizeof *figures; i++)
      set_seconds(L, figures[i], earl_iterations_seconds(*made, row, (earl_iteration_figure)i));
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  return 1;
}

static int scope_of_result(lua_State *L) {
  const earl_result *result = pinned_result(L, 1);
  double from, to;
  earl_result_window(result, &from, &to);
  lua_pushboolean(L, earl_result_has_causes(result));
  lua_pushnumber(L, from);
  lua_pushnumber(L, to);
  return 3;
}

int earl_lua_open_cause(lua_State *L) {
  static const luaL_Reg functions[] = {{"origins", origins},
                                       {"predict", predict},
                                       {"fixes", fixes},
                                       {"explain", explain},
                                       {"critical_path", critical_path},
                                       {"iterations", iterations},
                                       {"scope", scope_of_result},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
