/* The module earl.native.text: what a terminal makes of text, and names to complete. */
#include "binding.h"

#include <earl/event.h>
#include <earl/output.h>

static int text_printable(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  size_t size = earl_printable(NULL, 0, text, length) + 1;
  luaL_Buffer buffer;
  earl_printable(luaL_buffinitsize(L, &buffer, size), size, text, length);
  luaL_pushresultsize(&buffer, size - 1);
  return 1;
}

static int text_width(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  lua_pushinteger(L, (lua_Integer)earl_printable_width(text, length));
  return 1;
}

static int text_nearest(lua_State *L) {
  const char *typed = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t count = lua_rawlen(L, 2);
  const char **names = lua_newuserdatauv(L, count * sizeof *names, 0);
  for (size_t i = 0; i < count; lua_pop(L, 1), i++) {
    luaL_argexpected(L, lua_rawgeti(L, 2, (lua_Integer)i + 1) == LUA_TSTRING, 2, "strings");
    names[i] = lua_tostring(L, -1);
  }
  lua_pushstring(L, earl_nearest_name(typed, names, count));
  return 1;
}

static int text_kinds(lua_State *L) {
  const char *(*const lists[])(size_t) = {earl_family_at, earl_kind_at};
  lua_newtable(L);
  for (size_t list = 0; list < sizeof lists / sizeof *lists; list++)
    for (size_t i = 0; lists[list](i); i++) {
      lua_pushstring(L, lists[list](i));
      lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
    }
  return 1;
}

int earl_lua_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {{"printable", text_printable},
                                       {"width", text_width},
                                       {"kinds", text_kinds},
                                       {"nearest", text_nearest},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
