/* earl.Result: the metrics of an analysis, and the conclusions drawn from them. */
#include "userdata.h"

#include <earl/findings.h>
#include <string.h>

static const earl_result *check_result(lua_State *L) {
  return earl_lua_check_resource(L, 1, &earl_lua_result_class);
}

/* The result, which stays readable until the calling function returns. */
static const earl_result *pin_result(lua_State *L) {
  const earl_result *result = check_result(L);
  earl_lua_pin(L, 1);
  return result;
}

static void set_text(lua_State *L, const char *key, const char *text) {
  lua_pushstring(L, text);
  lua_setfield(L, -2, key);
}

static void set_number(lua_State *L, const char *key, double number) {
  lua_pushnumber(L, number);
  lua_setfield(L, -2, key);
}

/* Pushes a metric's value; an integer if it counts something. */
static void push_value(lua_State *L, const earl_metric *metric, double value) {
  const char *unit = earl_metric_unit(metric);
  bool counts = !strcmp(unit, "count") || !strcmp(unit, "bytes");
  lua_Integer whole;
  if (counts && lua_numbertointeger(value, &whole) && (double)whole == value)
    lua_pushinteger(L, whole);
  else lua_pushnumber(L, value);
}

static const earl_metric *check_metric(lua_State *L, const earl_result *result, int index) {
  const earl_metric *metric = earl_result_find_metric(result, earl_lua_check_text(L, index));
  if (metric) return metric;
  earl_lua_pin(L, 1);
  lua_newtable(L);
  for (size_t i = 0; (metric = earl_result_metric(result, i)); i++)
    set_number(L, earl_metric_name(metric), 0);
  earl_lua_unknown(L, "the result", "metric", index, 1);
}

static int result_value(lua_State *L) {
  const earl_result *result = check_result(L);
  const earl_metric *metric = check_metric(L, result, 2);
  uint32_t callpath = earl_lua_opt_place(L, 3, "callpath", earl_result_trace(result));
  uint32_t location = earl_lua_opt_place(L, 4, "location", earl_result_trace(result));
  push_value(L, metric, earl_metric_value(metric, callpath, location));
  return 1;
}

/* Returns a metric's value for each of `count` places, in an array. */
static int spread(lua_State *L, const char *fixed_type, uint32_t (*count_of)(const earl_trace *),
                  void (*fill)(const earl_metric *, uint32_t, double *)) {
  lua_settop(L, 3);
  const earl_result *result = pin_result(L);
  const earl_metric *metric = check_metric(L, result, 2);
  uint32_t count = count_of(earl_result_trace(result));
  double *values = lua_newuserdatauv(L, count * sizeof *values, 0);
  fill(metric, earl_lua_opt_place(L, 3, fixed_type, earl_result_trace(result)), values);
  lua_newtable(L);
  for (uint32_t i = 0; i < count; i++) {
    push_value(L, metric, values[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int result_by_location(lua_State *L) {
  return spread(L, "callpath", earl_trace_location_count, earl_metric_by_location);
}

static int result_by_callpath(lua_State *L) {
  return spread(L, "location", earl_trace_callpath_count, earl_metric_by_callpath);
}

static void push_metric(lua_State *L, const earl_metric *metric) {
  const earl_metric *parent = earl_metric_parent(metric);
  lua_newtable(L);
  set_text(L, "name", earl_metric_name(metric));
  set_text(L, "title", earl_metric_title(metric));
  set_text(L, "unit", earl_metric_unit(metric));
  set_text(L, "description", earl_metric_description(metric));
  set_text(L, "advice", earl_metric_advice(metric));
  set_text(L, "parent", parent ? earl_metric_name(parent) : NULL);
  lua_Integer depth = 0;
  for (; parent; parent = earl_metric_parent(parent)) depth++;
  lua_pushinteger(L, depth);
  lua_setfield(L, -2, "depth");
  lua_pushboolean(L, earl_metric_has_waits(metric));
  lua_setfield(L, -2, "has_waits");
  lua_pushnumber(L, earl_metric_main_value(metric, EARL_EVERY));
  lua_setfield(L, -2, "main_value");
  push_value(L, metric, earl_metric_value(metric, EARL_EVERY, EARL_EVERY));
  lua_setfield(L, -2, "value");
}

static int result_metrics(lua_State *L) {
  const earl_result *result = pin_result(L);
  lua_newtable(L);
  const earl_metric *metric;
  for (size_t i = 0; (metric = earl_result_metric(result, i)); i++) {
    push_metric(L, metric);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int result_findings(lua_State *L) {
  const earl_result *result = pin_result(L);
  lua_newtable(L);
  const earl_finding *finding;
  for (size_t i = 0; (finding = earl_result_finding(result, i)); i++) {
    /* Read before Lua allocates: a finalizer may add a finding, which moves the others. */
    const char *property = earl_finding_property(finding), *text = earl_finding_text(finding);
    const earl_metric *metric = earl_finding_metric(finding);
    uint32_t callpath = earl_finding_callpath(finding);
    double severity = earl_finding_severity(finding), confidence = earl_finding_confidence(finding);
    lua_newtable(L);
    set_text(L, "property", property);
    set_text(L, "text", text);
    set_text(L, "metric", metric ? earl_metric_name(metric) : NULL);
    set_number(L, "severity", severity);
    set_number(L, "confidence", confidence);
    earl_lua_push_object(L, 1, earl_type_find("callpath"),
                         callpath == EARL_EVERY ? EARL_NIL : callpath);
    lua_setfield(L, -2, "callpath");
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int result_figures(lua_State *L) {
  const earl_result *result = pin_result(L);
  lua_newtable(L);
  const earl_figure *figure;
  for (size_t i = 0; (figure = earl_result_figure(result, i)); i++) {
    const char *name = earl_figure_name(figure), *title = earl_figure_title(figure);
    const char *unit = earl_figure_unit(figure);
    double value = earl_figure_value(figure);
    lua_newtable(L);
    set_text(L, "name", name);
    set_text(L, "title", title);
    set_text(L, "unit", unit);
    set_number(L, "value", value);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int result_index(lua_State *L) {
  if (lua_type(L, 2) == LUA_TSTRING && !strcmp(lua_tostring(L, 2), "trace")) {
    check_result(L);
    lua_getiuservalue(L, 1, EARL_LUA_PARENT);
    return 1;
  }
  return earl_lua_index_methods(L, "result", 0);
}

static int result_tostring(lua_State *L) {
  earl_lua_push_description(L, earl_lua_to_scope(L, 1), earl_type_find("trace"), 0);
  lua_pushfstring(L, "result of %s", lua_tostring(L, -1));
  return 1;
}

static void release_result(void *result) { earl_result_destroy(result); }

static const luaL_Reg metamethods[] = {
    {"__index", result_index}, {"__eq", earl_lua_same_owner}, {"__tostring", result_tostring}, {0}};

const earl_lua_class earl_lua_result_class = {"result", "earl.Result", release_result, metamethods};

const luaL_Reg earl_lua_result_functions[] = {{"value", result_value},
                                              {"by_location", result_by_location},
                                              {"by_callpath", result_by_callpath},
                                              {"metrics", result_metrics},
                                              {"findings", result_findings},
                                              {"figures", result_figures},
                                              {0}};
