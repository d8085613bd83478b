/* Turns an earl_table into plain Lua tables, and their values back into cells. */
#include "userdata.h"

#include <string.h>

static void destroy_table(void *table) { earl_table_destroy(table); }

earl_table **earl_lua_push_table_box(lua_State *L) {
  earl_table **table = (earl_table **)earl_lua_push_box(L, destroy_table);
  lua_toclose(L, -1);
  return table;
}

/* Pushes the column's name, which gets a number if an earlier column has it too. */
static void push_key(lua_State *L, int taken, const char *name) {
  lua_pushstring(L, name);
  for (int number = 2; lua_getfield(L, taken, lua_tostring(L, -1)) != LUA_TNIL; number++) {
    lua_pop(L, 2);
    lua_pushfstring(L, "%s_%d", name, number);
  }
  lua_pop(L, 1);
  lua_pushboolean(L, true);
  lua_setfield(L, taken, lua_tostring(L, -2));
}

/* Pushes an array of the columns' keys, and one of their descriptions. */
static int push_columns(lua_State *L, const earl_table *table) {
  lua_newtable(L);
  int keys = lua_gettop(L), count = 0;
  lua_newtable(L);
  for (const char *name; (name = earl_table_column_name(table, (size_t)count)); count++) {
    const char *unit = earl_table_unit(table, (size_t)count);
    lua_newtable(L);
    push_key(L, keys, name);
    lua_pushvalue(L, -1);
    lua_rawseti(L, keys, count + 1);
    lua_setfield(L, -2, "key");
    lua_pushstring(L, *unit ? unit : NULL);
    lua_setfield(L, -2, "unit");
    lua_rawseti(L, -2, count + 1);
  }
  return count;
}

int earl_lua_return_table(lua_State *L, int owner_index, const earl_table *table) {
  owner_index = lua_absindex(L, owner_index);
  earl_lua_pin(L, owner_index);
  const char *path = earl_trace_path(earl_lua_check_scope(L, owner_index).trace);
  int count = push_columns(L, table), keys = lua_gettop(L) - 1;
  lua_newtable(L);
  lua_pushstring(L, path);
  lua_setfield(L, -2, "source");
  for (size_t row = 0; row < earl_table_row_count(table); row++) {
    lua_createtable(L, 0, count);
    for (size_t column = 0; column < (size_t)count; column++) {
      lua_rawgeti(L, keys, (lua_Integer)column + 1);
      earl_lua_push_value(L, owner_index,
                          (earl_value){earl_table_cell_type(table, column),
                                       earl_table_target(table, column),
                                       earl_table_cell(table, row, column)});
      lua_rawset(L, -3);
    }
    lua_rawseti(L, -2, (lua_Integer)row + 1);
  }
  lua_pushvalue(L, keys + 1);
  return 2;
}

earl_value earl_lua_to_cell(lua_State *L, earl_scope *scope) {
  const earl_lua_handle *handle = earl_lua_to_handle(L, -1);
  *scope = handle ? earl_lua_scope_of(L, handle->owner) : (earl_scope){0};
  if (handle) return (earl_value){EARL_CELL_OBJECT, handle->type, handle->id};
  if (lua_isinteger(L, -1)) return (earl_value){EARL_CELL_INTEGER, NULL, lua_tointeger(L, -1)};
  if (lua_isboolean(L, -1)) return (earl_value){EARL_CELL_BOOLEAN, NULL, lua_toboolean(L, -1)};
  earl_value value = {EARL_CELL_NUMBER, NULL, EARL_NIL};
  if (lua_type(L, -1) == LUA_TNUMBER) { /* The sum drops the sign of -0, whose bits are EARL_NIL. */
    memcpy(&value.cell, &(double){lua_tonumber(L, -1) + 0.0}, sizeof value.cell);
  } else if (!lua_isnil(L, -1)) {
    value = (earl_value){EARL_CELL_STRING, NULL, (intptr_t)luaL_tolstring(L, -1, NULL)};
    lua_remove(L, -2);
  }
  return value;
}

bool earl_lua_widen(lua_State *L, int index, earl_cell_type *type) {
  const int kind = lua_type(L, index);
  if (kind == LUA_TNIL) return true;
  const earl_cell_type own = kind == LUA_TBOOLEAN      ? EARL_CELL_BOOLEAN
                             : kind == LUA_TSTRING     ? EARL_CELL_STRING
                             : kind != LUA_TNUMBER     ? 0
                             : lua_isinteger(L, index) ? EARL_CELL_INTEGER
                                                       : EARL_CELL_NUMBER;
  if (!*type || (*type == EARL_CELL_INTEGER && own == EARL_CELL_NUMBER)) *type = own;
  return own && (*type == own || (*type == EARL_CELL_NUMBER && own == EARL_CELL_INTEGER));
}

int64_t earl_lua_to_column_cell(lua_State *L, int index, earl_cell_type type) {
  if (lua_isnil(L, index)) return EARL_NIL;
  if (type == EARL_CELL_STRING) return (int64_t)(intptr_t)earl_lua_check_text(L, index);
  if (type == EARL_CELL_BOOLEAN) return lua_toboolean(L, index);
  int64_t cell = lua_tointeger(L, index);
  if (type == EARL_CELL_NUMBER) memcpy(&cell, &(double){lua_tonumber(L, index)}, sizeof cell);
  return cell;
}
