/* The module earl.native.fields: adds fields to the selection that is each function's first
 * argument, and reads them. */
#include "userdata.h"

#include <earl/cause.h>
#include <earl/compound.h>
#include <math.h>

static int add_computed(lua_State *L) {
  const char *name = earl_lua_check_text(L, 2), *text = earl_lua_check_text(L, 3);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_add_field(earl_lua_check_selection(L, 1), name, text, made));
  return 1;
}

static int add_values(lua_State *L) {
  enum { NAME = 2, OBJECTS, VALUES, COUNT, KEPT };
  const char *name = earl_lua_check_text(L, NAME);
  luaL_checktype(L, VALUES, LUA_TTABLE);
  const lua_Integer count = luaL_checkinteger(L, COUNT);
  luaL_argcheck(L, count >= 0 && count < INT_MAX, COUNT, "too many values");
  lua_settop(L, COUNT);
  lua_newtable(L); /* It keeps the strings, whatever becomes of the array. */
  earl_cell_type type = 0;
  for (lua_Integer i = 1; i <= count; i++) {
    lua_rawgeti(L, VALUES, i);
    if (!earl_lua_widen(L, -1, &type))
      earl_lua_error(L, "value %I is a %s; all must be numbers, or all strings, or all booleans", i,
                     luaL_typename(L, -1));
    lua_rawseti(L, KEPT, i);
  }
  if (!type) type = EARL_CELL_NUMBER;
  int64_t *cells = lua_newuserdatauv(L, (size_t)count * sizeof *cells, 0);
  for (lua_Integer i = 0; i < count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, KEPT, i + 1);
    cells[i] = earl_lua_to_column_cell(L, -1, type);
  }
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_add_values(earl_lua_check_selection(L, 1), name,
                                              earl_lua_check_selection(L, OBJECTS), type, cells,
                                              (size_t)count, made));
  return 1;
}

static int add_neighbours(lua_State *L) {
  const char *previous = earl_lua_check_text(L, 2), *following = earl_lua_check_text(L, 3);
  const char *const *keys = lua_isnoneornil(L, 4) ? NULL : earl_lua_push_texts(L, 4);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_add_neighbours(earl_lua_check_selection(L, 1), previous,
                                                  following, keys, made));
  return 1;
}

static void release_iterations(void *iterations) { earl_iterations_destroy(iterations); }

static int add_iteration(lua_State *L) {
  enum { NAME = 2, RESULT, CALLPATHS };
  const char *name = earl_lua_check_text(L, NAME);
  lua_settop(L, CALLPATHS);
  const earl_filter *callpaths =
      lua_isnil(L, CALLPATHS) ? NULL : earl_lua_push_filter(L, CALLPATHS);
  earl_iterations **found = (earl_iterations **)earl_lua_push_box(L, release_iterations);
  lua_toclose(L, -1);
  earl_selection **made = earl_lua_push_derived(L);
  const earl_result *result = earl_lua_check_resource(L, RESULT, &earl_lua_result_class);
  earl_lua_check(L, earl_result_iterations(result, callpaths, found));
  earl_lua_check(L,
                 earl_selection_add_iteration(earl_lua_check_selection(L, 1), name, *found, made));
  return 1;
}

static void release_part(void *part) { earl_part_destroy(part); }

enum { PART = 2, WAY, START, SAME, LEAST, MOST, TARGET };

static void add_part_filters(lua_State *L, earl_part *part, const earl_trace *trace) {
  static const char *const uses[] = {[EARL_PART_WHERE] = "where",
                                     [EARL_PART_WITHOUT] = "without",
                                     [EARL_PART_WITHOUT_ANY] = "without_any"};
  const earl_type *type = earl_lua_check_type(L, TARGET);
  for (earl_part_filter use = 0; use < sizeof uses / sizeof *uses; use++, lua_pop(L, 1)) {
    if (lua_getfield(L, PART, uses[use]) == LUA_TNIL) continue;
    earl_lua_check(
        L, earl_part_add_filter(part, use, earl_lua_push_filter_for(L, -1, type, trace, NULL)));
    lua_pop(L, 1);
  }
}

static int add_part(lua_State *L) {
  static const char *const ways[] = {"link", "after", "before", NULL};
  static const char *const reaches[] = {"location", "process", "trace", NULL};
  lua_settop(L, TARGET);
  earl_selection **made = earl_lua_push_derived(L);
  const int derived = lua_gettop(L);
  const earl_trace *trace = earl_lua_check_scope(L, derived - 1).trace;
  earl_part **part = (earl_part **)earl_lua_push_box(L, release_part);
  lua_toclose(L, -1);
  lua_getfield(L, PART, "name");
  earl_lua_check(L,
                 earl_part_create(earl_lua_check_text(L, -1), luaL_checkoption(L, WAY, NULL, ways),
                                  earl_lua_check_text(L, START), part));
  add_part_filters(L, *part, trace);
  for (const char *const *field = earl_lua_push_texts(L, SAME); *field; field++)
    earl_lua_check(L, earl_part_add_same(*part, *field));
  lua_getfield(L, PART, "among");
  lua_getfield(L, PART, "within");
  earl_lua_check(L, earl_part_set_reach(*part, luaL_checkoption(L, -2, "location", reaches),
                                        luaL_optnumber(L, -1, INFINITY)));
  if (!lua_isnil(L, LEAST))
    earl_lua_check(L, earl_part_set_times(*part, (uint64_t)luaL_checkinteger(L, LEAST),
                                          (uint64_t)luaL_checkinteger(L, MOST)));
  earl_lua_check(L, earl_selection_add_part(earl_lua_check_selection(L, 1), *part, made));
  lua_pushvalue(L, derived);
  return 1;
}

static int added_names(lua_State *L) {
  earl_lua_check_selection(L, 1);
  earl_lua_pin(L, 1);
  lua_newtable(L);
  const char *name;
  for (size_t i = 0; (name = earl_selection_added_name(earl_lua_check_selection(L, 1), i)); i++) {
    lua_pushstring(L, name);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static void destroy_field(void *field) { earl_field_destroy(field); }

static int describe(lua_State *L) {
  const char *text = earl_lua_check_text(L, 2);
  earl_field **field = (earl_field **)earl_lua_push_box(L, destroy_field);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_selection_field(earl_lua_check_selection(L, 1), text, field));
  earl_lua_push_field_facts(L, *field);
  return 1;
}

int earl_lua_open_fields(lua_State *L) {
  static const luaL_Reg functions[] = {{"computed", add_computed},
                                       {"values", add_values},
                                       {"neighbours", add_neighbours},
                                       {"iteration", add_iteration},
                                       {"part", add_part},
                                       {"names", added_names},
                                       {"describe", describe},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
