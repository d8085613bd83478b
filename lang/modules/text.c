/* The module earl.native.text: what a terminal makes of text, and figures as text. */
#include "binding.h"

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

static int text_quantity(lua_State *L) {
  long double value =
      lua_isinteger(L, 1) ? (long double)lua_tointeger(L, 1) : luaL_checknumber(L, 1);
  const char *unit = luaL_checkstring(L, 2);
  size_t size = earl_format_quantity(NULL, 0, value, unit) + 1;
  luaL_Buffer buffer;
  earl_format_quantity(luaL_buffinitsize(L, &buffer, size), size, value, unit);
  luaL_pushresultsize(&buffer, size - 1);
  return 1;
}

int earl_lua_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"printable", text_printable}, {"width", text_width}, {"quantity", text_quantity}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
