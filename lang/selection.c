/* The userdata of selections and of their groups. */
#include "userdata.h"

#include <string.h>

enum { FIRST_HEAD = 64 };

static void release_selection(void *selection) { earl_selection_destroy(selection); }
static void release_grouping(void *grouping) { earl_grouping_destroy(grouping); }

earl_selection **earl_lua_push_new_selection(lua_State *L, int owner_index) {
  earl_lua_check_scope(L, owner_index);
  return (earl_selection **)&earl_lua_push_resource(L, &earl_lua_selection_class, owner_index)
      ->pointer;
}

const earl_selection *earl_lua_check_selection(lua_State *L, int index) {
  return earl_lua_check_resource(L, index, &earl_lua_selection_class);
}

/* Pushes a selection that lists at least the first `count` of that at index 1, or all if there are
 * fewer. The longest so far is kept, so a loop over positions takes linear time. */
static const earl_id *push_head(lua_State *L, int owner, size_t count, size_t *length) {
  const earl_id *ids = earl_selection_ids(earl_lua_check_selection(L, 1), length);
  if (ids) return ids;
  earl_lua_push_cache(L, 1);
  int cache = lua_gettop(L);
  lua_getfield(L, cache, "limit");
  size_t limit = (size_t)lua_tointeger(L, -1);
  if (lua_getfield(L, cache, "head") != LUA_TNIL) {
    ids = earl_selection_ids(earl_lua_check_selection(L, -1), length);
    if (count <= limit || *length < limit) return ids;
  }
  limit = count < LUA_MAXINTEGER / 4 ? 2 * count + FIRST_HEAD : LUA_MAXINTEGER;
  earl_selection **head = earl_lua_push_new_selection(L, owner);
  earl_lua_check(L, earl_selection_sort(earl_lua_check_selection(L, 1), NULL, false, limit, head));
  lua_pushvalue(L, -1);
  lua_setfield(L, cache, "head");
  lua_pushinteger(L, (lua_Integer)limit);
  lua_setfield(L, cache, "limit");
  return earl_selection_ids(earl_lua_check_selection(L, -1), length);
}

static int selection_at(lua_State *L, lua_Integer position) {
  const earl_type *type = earl_selection_type(earl_lua_check_selection(L, 1));
  if (position < 1) return 0;
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  int owner = lua_gettop(L);
  size_t length;
  const earl_id *ids = push_head(L, owner, (size_t)position, &length);
  earl_lua_push_object(L, owner, type, (size_t)position <= length ? ids[position - 1] : EARL_NIL);
  return 1;
}

static int selection_index(lua_State *L) {
  lua_Integer position;
  if (earl_lua_to_position(L, 2, &position)) return selection_at(L, position);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  if (!strcmp(key, "type")) {
    lua_pushstring(L, earl_type_name(earl_selection_type(earl_lua_check_selection(L, 1))));
  } else if (!strcmp(key, "trace")) {
    earl_lua_check_selection(L, 1);
    lua_pushvalue(L, 1);
    while (earl_lua_to_resource(L, -1)->parent) lua_getiuservalue(L, -1, EARL_LUA_PARENT);
  } else {
    return earl_lua_index_methods(L, "selection", 0);
  }
  return 1;
}

static int selection_length(lua_State *L) {
  const earl_selection *selection = earl_lua_check_selection(L, 1);
  uint64_t count;
  earl_lua_check(L, earl_selection_count(selection, &count));
  lua_pushinteger(L, (lua_Integer)count);
  return 1;
}

static int refuse_loop(lua_State *L) {
  earl_lua_error(L, "loop over a selection with 'for x in selection:each() do'");
}

static int groups_index(lua_State *L) { return earl_lua_index_methods(L, "groups", 0); }

static const luaL_Reg selection_metamethods[] = {
    {"__index", selection_index}, {"__len", selection_length},      {"__call", refuse_loop},
    {"__pairs", refuse_loop},     {"__tostring", earl_lua_display}, {0}};

static const luaL_Reg groups_metamethods[] = {
    {"__index", groups_index}, {"__tostring", earl_lua_display}, {0}};

const earl_lua_class earl_lua_selection_class = {"selection", "earl.Selection", release_selection,
                                                 selection_metamethods};

const earl_lua_class earl_lua_groups_class = {"groups", "earl.Groups", release_grouping,
                                              groups_metamethods};

earl_selection **earl_lua_push_derived(lua_State *L) {
  const earl_lua_resource *source = earl_lua_to_resource(L, 1);
  if (!source || source->class != &earl_lua_groups_class) earl_lua_check_selection(L, 1);
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  return earl_lua_push_new_selection(L, -1);
}

int earl_lua_return_derived_table(lua_State *L, earl_table *const *table, earl_error *error) {
  earl_lua_check(L, error);
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  return earl_lua_return_table(L, -1, *table);
}
