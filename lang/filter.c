/* Turns a filter table into an earl_filter. */
#include "userdata.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32, MOST_CONDITIONS = 1 << 17 };

typedef struct {
  lua_State *L;
  const earl_type *type;
  const earl_trace *trace;
  int selection; /* The index of one whose fields it may name, or 0. */
  int depth, conditions;
} converter;

static void add_table(converter *c, earl_filter *filter, int index, const char *const *skipped);
static void add_condition(converter *c, earl_filter *filter, const char *field, int index);

static void destroy_filter(void *filter) { earl_filter_destroy(filter); }

static earl_filter *push_empty(lua_State *L) {
  earl_filter **filter = (earl_filter **)earl_lua_push_box(L, destroy_filter);
  earl_lua_check(L, earl_filter_create(filter));
  return *filter;
}

static earl_filter *begin_group(converter *c) {
  if (++c->depth > DEEPEST) earl_lua_error(c->L, "the filter is nested more than %d deep", DEEPEST);
  earl_filter *group = push_empty(c->L);
  lua_toclose(c->L, -1);
  return group;
}

static void end_group(converter *c, earl_filter *filter, earl_junction how, earl_filter *group) {
  earl_lua_check(c->L, earl_filter_add_group(filter, how, group));
  lua_pop(c->L, 1);
  c->depth--;
}

/* Raises unless the field can hold the handle. */
static void check_target(const converter *c, const char *path, const earl_lua_handle *handle) {
  if (c->trace && earl_lua_scope_of(c->L, handle->owner).trace != c->trace)
    earl_lua_error(c->L, "filter '%s': the %s belongs to another trace", path,
                   earl_type_name(handle->type));
  if (!c->type) return;
  earl_field *field;
  earl_lua_check(
      c->L, c->selection
                ? earl_selection_field(earl_lua_check_selection(c->L, c->selection), path, &field)
                : earl_field_create(c->type, path, &field));
  const earl_type *target = earl_field_target(field);
  earl_field_destroy(field);
  if (target != handle->type)
    earl_lua_error(c->L, "filter '%s' cannot be compared with this %s", path,
                   earl_type_name(handle->type));
}

/* Compares a field with a number, a handle, or the field that a string names. */
static void add_comparison(const converter *c, earl_filter *filter, const char *field,
                           earl_comparison how, int index) {
  lua_State *L = c->L;
  const earl_lua_handle *handle = earl_lua_to_handle(L, index);
  if (handle) {
    check_target(c, field, handle);
    earl_lua_check(L, earl_filter_add_integer(filter, field, how, handle->id));
  } else if (lua_isinteger(L, index)) {
    earl_lua_check(L, earl_filter_add_integer(filter, field, how, lua_tointeger(L, index)));
  } else if (lua_type(L, index) == LUA_TNUMBER) {
    if (isnan(lua_tonumber(L, index))) earl_lua_error(L, "filter '%s' is compared with NaN", field);
    earl_lua_check(L, earl_filter_add_number(filter, field, how, lua_tonumber(L, index)));
  } else if (lua_type(L, index) == LUA_TSTRING) {
    earl_lua_check(L, earl_filter_add_fields(filter, field, how, earl_lua_check_text(L, index)));
  } else {
    earl_lua_error(L, "filter '%s' cannot be compared with a %s", field, luaL_typename(L, index));
  }
}

static void add_bounds(const converter *c, earl_filter *filter, const char *field, int index) {
  static const char *const names[] = {[EARL_EQ] = "eq",    [EARL_NE] = "ne",    [EARL_LT] = "below",
                                      [EARL_LE] = "max",   [EARL_GT] = "above", [EARL_GE] = "min",
                                      [EARL_GE + 1] = NULL};
  earl_lua_check_keys(c->L, index, names);
  for (earl_comparison how = EARL_EQ; names[how]; how++) {
    lua_pushstring(c->L, names[how]);
    if (lua_rawget(c->L, index) != LUA_TNIL)
      add_comparison(c, filter, field, how, lua_gettop(c->L));
    lua_pop(c->L, 1);
  }
}

static size_t count_keys(lua_State *L, int index) {
  size_t count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) count++;
  return count;
}

static bool is_array(lua_State *L, int index) {
  return lua_istable(L, index) && count_keys(L, index) == lua_rawlen(L, index);
}

/* Requires any of the values in an array: conditions on `field`, or whole filters without one. */
static void add_choices(converter *c, earl_filter *filter, const char *field, int index) {
  lua_State *L = c->L;
  earl_filter *choices = begin_group(c);
  for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(L, index); i++) {
    bool is_compound = lua_rawgeti(L, index, i) == LUA_TTABLE || !field;
    int item = lua_gettop(L);
    earl_filter *choice = is_compound ? begin_group(c) : choices;
    if (field) add_condition(c, choice, field, item);
    else add_table(c, choice, item, NULL);
    if (is_compound) end_group(c, choices, EARL_ALL_OF, choice);
    lua_pop(L, 1);
  }
  end_group(c, filter, EARL_ANY_OF, choices);
}

static void count_condition(converter *c) {
  if (++c->conditions > MOST_CONDITIONS)
    earl_lua_error(c->L, "the filter has more than %d conditions", MOST_CONDITIONS);
}

static void add_condition(converter *c, earl_filter *filter, const char *field, int index) {
  lua_State *L = c->L;
  count_condition(c);
  if (lua_isboolean(L, index))
    earl_lua_check(L, earl_filter_add_flag(filter, field, lua_toboolean(L, index)));
  else if (lua_type(L, index) == LUA_TSTRING)
    earl_lua_check(L, earl_filter_add_text(filter, field, earl_lua_check_text(L, index)));
  else if (is_array(L, index)) add_choices(c, filter, field, index);
  else if (lua_istable(L, index)) add_bounds(c, filter, field, index);
  else add_comparison(c, filter, field, EARL_EQ, index);
}

static void add_entry(converter *c, earl_filter *filter, const char *key, int index) {
  if (!strcmp(key, "any")) {
    if (!is_array(c->L, index)) earl_lua_error(c->L, "filter 'any' must be an array of filters");
    add_choices(c, filter, NULL, index);
  } else if (!strcmp(key, "except")) {
    earl_filter *group = begin_group(c);
    add_table(c, group, index, NULL);
    end_group(c, filter, EARL_NOT_ALL_OF, group);
  } else {
    add_condition(c, filter, key, index);
  }
}

static bool is_among(const char *key, const char *const *keys) {
  for (; keys && *keys; keys++)
    if (!strcmp(key, *keys)) return true;
  return false;
}

/* Replaces the key on top of the stack, or nil, with the table's next in alphabetical order, so
 * that the order of `pairs` decides neither the speed of a filter nor which error it reports. */
static bool next_key(lua_State *L, int index) {
  int previous = lua_gettop(L), best = previous + 1;
  lua_pushnil(L);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      earl_lua_error(L, "the keys of a filter are names of fields, as in { kind = \"send\" }");
    const char *key = earl_lua_check_text(L, -2);
    if (!lua_isnil(L, previous) && strcmp(key, lua_tostring(L, previous)) <= 0) continue;
    if (lua_isnil(L, best) || strcmp(key, lua_tostring(L, best)) < 0) lua_copy(L, -2, best);
  }
  lua_replace(L, previous);
  return !lua_isnil(L, previous);
}

static void add_table(converter *c, earl_filter *filter, int index, const char *const *skipped) {
  lua_State *L = c->L;
  count_condition(c);
  if (!lua_istable(L, index))
    earl_lua_error(L, "a filter is a table, not a %s", luaL_typename(L, index));
  for (lua_pushnil(L); next_key(L, index); lua_pop(L, 1)) {
    const char *key = lua_tostring(L, -1);
    lua_pushvalue(L, -1);
    lua_rawget(L, index);
    if (!is_among(key, skipped)) add_entry(c, filter, key, lua_gettop(L));
  }
  lua_pop(L, 1);
}

static const earl_filter *push_converted(converter *c, int index, const char *const *skipped) {
  index = lua_absindex(c->L, index);
  bool is_absent = lua_isnoneornil(c->L, index);
  earl_filter *filter = push_empty(c->L);
  if (!is_absent) add_table(c, filter, index, skipped);
  return filter;
}

const earl_filter *earl_lua_push_filter_for(lua_State *L, int index, const earl_type *type,
                                            const earl_trace *trace, const char *const *skipped) {
  return push_converted(&(converter){.L = L, .type = type, .trace = trace}, index, skipped);
}

const earl_filter *earl_lua_push_filter_on(lua_State *L, int index, int selection,
                                           const char *const *skipped) {
  const earl_type *type = earl_selection_type(earl_lua_check_selection(L, selection));
  lua_getiuservalue(L, selection, EARL_LUA_PARENT);
  const earl_trace *trace = earl_lua_check_scope(L, -1).trace;
  lua_pop(L, 1);
  return push_converted(&(converter){L, type, trace, .selection = selection}, index, skipped);
}

const earl_filter *earl_lua_push_filter(lua_State *L, int index) {
  return earl_lua_push_filter_for(L, index, NULL, NULL, NULL);
}
