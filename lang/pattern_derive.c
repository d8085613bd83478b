/* The Lua functions that run after the detectors: classes, formulas and conclusions. */
#include "patterns.h"

#include <earl/findings.h>

typedef struct {
  const earl_lua_pattern *pattern;
  const earl_trace *trace;
  uint32_t callpath;
  bool *accepted;
  const double *const *inputs;
  double *values;
} call;

/* Pushes a function of the pattern, and the call path as its first argument. */
static void push_call(lua_State *L, const call *c, const char *name) {
  earl_lua_push_lent(L, (earl_scope){c->trace, NULL});
  int owner = lua_gettop(L);
  lua_rawgetp(L, EARL_LUA_TABLE, c->pattern);
  lua_getfield(L, -1, name);
  earl_lua_push_object(L, owner, earl_type_find("callpath"), c->callpath);
}

static int classify(lua_State *L) {
  const call *c = lua_touserdata(L, EARL_LUA_DATA);
  push_call(L, c, "class");
  lua_call(L, 1, 1);
  *c->accepted = lua_toboolean(L, -1);
  return 0;
}

earl_error *earl_lua_classify(void *pattern, earl_scope scope, uint32_t callpath, bool *ret) {
  call c = {pattern, scope.trace, callpath, .accepted = ret};
  return earl_lua_call_on(c.pattern->library, 0, classify, &c);
}

static int compute(lua_State *L) {
  const call *c = lua_touserdata(L, EARL_LUA_DATA);
  uint32_t locations = earl_trace_location_count(c->trace);
  luaL_checkstack(L, (int)c->pattern->input_count + LUA_MINSTACK, NULL);
  push_call(L, c, "compute");
  for (size_t i = 0; i < c->pattern->input_count; i++) {
    lua_createtable(L, (int)locations, 0);
    for (uint32_t n = 0; n < locations; n++) {
      lua_pushnumber(L, c->inputs[i][n]);
      lua_rawseti(L, -2, n + 1);
    }
  }
  lua_call(L, (int)c->pattern->input_count + 1, 1);
  if (lua_isnil(L, -1)) return 0;
  if (!lua_istable(L, -1)) return luaL_error(L, "compute must return a table or nil");
  for (uint32_t n = 0; n < locations; n++, lua_pop(L, 1)) {
    int type = lua_rawgeti(L, -1, n + 1);
    if (type != LUA_TNIL && type != LUA_TNUMBER)
      return luaL_error(L, "compute returns a %s for a location", lua_typename(L, type));
    c->values[n] = lua_tonumber(L, -1);
  }
  return 0;
}

earl_error *earl_lua_compute(void *pattern, earl_scope scope, uint32_t callpath,
                             const double *const *inputs, double *values) {
  call c = {pattern, scope.trace, callpath, .inputs = inputs, .values = values};
  return earl_lua_call_on(c.pattern->library, 0, compute, &c);
}

static earl_result *current_result(lua_State *L) {
  earl_result *result = ((earl_lua_context *)lua_touserdata(L, lua_upvalueindex(1)))->result;
  if (!result) luaL_error(L, "the analysis is over");
  return result;
}

/* (property, metric or nil, call path or nil, severity, confidence, text) */
static int add_finding(lua_State *L) {
  earl_result *result = current_result(L);
  const earl_metric *metric = NULL;
  if (!lua_isnoneornil(L, 2) &&
      !(metric = earl_result_find_metric(result, earl_lua_check_text(L, 2))))
    return luaL_error(L, "the result has no metric '%s'", lua_tostring(L, 2));
  uint32_t callpath = EARL_EVERY;
  if (!lua_isnoneornil(L, 3))
    callpath = (uint32_t)earl_lua_check_object(L, 3, earl_type_find("callpath"),
                                               earl_result_trace(result));
  earl_lua_check(L, earl_result_add_finding(result, earl_lua_check_text(L, 1), metric, callpath,
                                            luaL_checknumber(L, 4), luaL_checknumber(L, 5),
                                            earl_lua_check_text(L, 6)));
  return 0;
}

/* (metric, advice) */
static int advise(lua_State *L) {
  earl_result *result = current_result(L);
  const earl_metric *metric = earl_result_find_metric(result, earl_lua_check_text(L, 1));
  luaL_argcheck(L, metric, 1, "no such metric");
  earl_lua_check(L, earl_result_advise(result, metric, earl_lua_check_text(L, 2)));
  return 0;
}

/* (name, title, unit, value) */
static int add_figure(lua_State *L) {
  earl_lua_check(L, earl_result_add_figure(current_result(L), earl_lua_check_text(L, 1),
                                           earl_lua_check_text(L, 2), earl_lua_check_text(L, 3),
                                           luaL_checknumber(L, 4)));
  return 0;
}

static int conclude(lua_State *L) {
  earl_result *result = lua_touserdata(L, EARL_LUA_DATA);
  const earl_lua_worker *worker = lua_touserdata(L, EARL_LUA_WORKER);
  const lua_CFunction adders[] = {add_finding, add_figure, advise};
  earl_lua_push_function(L, "earl.analysis.conclude", "run");
  earl_lua_push_lent(L, (earl_scope){earl_result_trace(result), result});
  lua_rawgeti(L, EARL_LUA_TABLE, EARL_LUA_DECLARATIONS);
  for (size_t i = 0; i < 3; i++) {
    lua_rawgeti(L, EARL_LUA_TABLE, EARL_LUA_CONTEXT);
    lua_pushcclosure(L, adders[i], 1);
  }
  worker->context->result = result;
  lua_pushnumber(L, earl_result_total_time(result));
  lua_call(L, 6, 0);
  return 0;
}

earl_error *earl_lua_conclude(earl_lua_library *library, earl_result *result) {
  return earl_lua_call_on(library, 0, conclude, result);
}
