/* The module earl.native.core: traces, results, and a view of the event model's own tables. */
#include "userdata.h"

static int core_class(lua_State *L) {
  const earl_lua_handle *handle = earl_lua_to_handle(L, 1);
  const earl_lua_resource *resource = earl_lua_to_resource(L, 1);
  lua_pushstring(L, handle     ? earl_type_name(handle->type)
                    : resource ? resource->class->name
                               : NULL);
  return 1;
}

static int core_methods(lua_State *L) {
  earl_lua_push_methods(L, earl_lua_check_text(L, 1));
  return 1;
}

static void push_described(lua_State *L, const char *name, const char *description) {
  lua_newtable(L);
  lua_pushstring(L, name);
  lua_setfield(L, -2, "name");
  lua_pushstring(L, description);
  lua_setfield(L, -2, "description");
}

static int core_types(lua_State *L) {
  lua_newtable(L);
  const earl_type *type;
  for (size_t i = 0; (type = earl_type_at(i)); i++) {
    push_described(L, earl_type_name(type), earl_type_description(type));
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

void earl_lua_push_field_facts(lua_State *L, const earl_field *field) {
  static const char *const cells[] = {
      [EARL_CELL_BOOLEAN] = "boolean", [EARL_CELL_INTEGER] = "integer",
      [EARL_CELL_SECONDS] = "seconds", [EARL_CELL_NUMBER] = "number",
      [EARL_CELL_STRING] = "string",   [EARL_CELL_OBJECT] = "object"};
  const earl_type *target = earl_field_target(field);
  push_described(L, earl_field_name(field), earl_field_description(field));
  lua_pushstring(L, cells[earl_field_cell_type(field)]);
  lua_setfield(L, -2, "cell");
  lua_pushstring(L, target ? earl_type_name(target) : NULL);
  lua_setfield(L, -2, "target");
  lua_pushboolean(L, earl_field_is_list(field));
  lua_setfield(L, -2, "list");
}

static int core_fields(lua_State *L) {
  const earl_type *type = earl_lua_check_type(L, 1);
  lua_newtable(L);
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++) {
    earl_lua_push_field_facts(L, member);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static int core_field(lua_State *L) {
  earl_lua_push_field_facts(L, earl_lua_push_chain(L, earl_lua_check_type(L, 1), 2));
  return 1;
}

static int core_id(lua_State *L) {
  lua_pushinteger(L, earl_lua_check_handle(L, 1, NULL)->id);
  return 1;
}

static int core_owner(lua_State *L) {
  earl_lua_push_owner(L, 1);
  return 1;
}

static int core_object(lua_State *L) {
  const earl_type *type = earl_lua_check_type(L, 2);
  earl_id id = luaL_checkinteger(L, 3);
  bool exists = earl_type_has(type, earl_lua_check_scope(L, 1), id);
  earl_lua_push_object(L, 1, type, exists ? id : EARL_NIL);
  return 1;
}

static int core_cache(lua_State *L) {
  earl_lua_check_scope(L, 1);
  earl_lua_push_cache(L, 1);
  luaL_getsubtable(L, -1, "lua");
  return 1;
}

static int core_fail(lua_State *L) { earl_lua_error(L, "%s", luaL_checkstring(L, 1)); }

static int core_position(lua_State *L) {
  earl_lua_push_position(L);
  return 1;
}

static int core_warn(lua_State *L) {
  lua_warning(L, luaL_checkstring(L, 1), false);
  return 0;
}

static int core_arity(lua_State *L) {
  lua_Debug facts;
  luaL_checktype(L, 1, LUA_TFUNCTION);
  lua_settop(L, 1);
  lua_getinfo(L, ">u", &facts);
  lua_pushinteger(L, facts.nparams);
  return !facts.isvararg;
}

static int core_hint(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  earl_lua_push_hint(L, luaL_checkstring(L, 1), 1);
  return 1;
}

static int core_unknown(lua_State *L) {
  luaL_checktype(L, 4, LUA_TTABLE);
  lua_settop(L, 4);
  earl_lua_unknown(L, earl_lua_check_text(L, 1), earl_lua_check_text(L, 2), 3, 1);
}

int earl_lua_open_core(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"open", earl_lua_open},       {"close", earl_lua_close}, {"class", core_class},
      {"methods", core_methods},     {"types", core_types},     {"fields", core_fields},
      {"field", core_field},         {"get", earl_lua_get},     {"id", core_id},
      {"owner", core_owner},         {"object", core_object},   {"cache", core_cache},
      {"display", earl_lua_display}, {"fail", core_fail},       {"hint", core_hint},
      {"misuse", earl_lua_misuse},   {"unknown", core_unknown}, {"position", core_position},
      {"warn", core_warn},           {"arity", core_arity},     {0}};
  luaL_newlib(L, functions);
  luaL_setfuncs(L, earl_lua_trace_functions, 0);
  luaL_setfuncs(L, earl_lua_result_functions, 0);
  earl_lua_push_files(L);
  lua_setfield(L, -2, "files");
  lua_pushstring(L, earl_version());
  lua_setfield(L, -2, "version");
  return 1;
}
