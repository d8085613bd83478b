/* The module earl.native.text: what a terminal makes of text. */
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

int earl_lua_open_text(lua_State *L) {
  static const luaL_Reg functions[] = {{"printable", text_printable}, {"width", text_width}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
