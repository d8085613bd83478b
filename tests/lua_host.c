/* Runs a Lua file in a state that has earl, so that Lua tests run under the sanitizers too. */
#include <earl/lua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

int main(int argc, char **argv) {
  lua_State *L = argc > 1 ? luaL_newstate() : NULL;
  if (!L) return 2;
  luaL_openlibs(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  lua_pushcfunction(L, luaopen_earl);
  lua_setfield(L, -2, "earl");
  int status = luaL_loadfile(L, argv[1]);
  for (int i = 2; !status && i < argc; i++) lua_pushstring(L, argv[i]);
  if (!status) status = lua_pcall(L, argc - 2, 0, 0);
  if (status) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return status != 0;
}
