/* The module earl.native.picture: what plots need of the core. */
#include "binding.h"

#include <earl/output.h>
#include <earl/timeline.h>

enum { MOST_BINS = 1 << 20 };

static void push_bin(lua_State *L, const earl_bin *bin) {
  static const char *const ACTIVITIES[] = {
      [EARL_ACTIVITY_NONE] = "none", [EARL_ACTIVITY_COMPUTE] = "compute",
      [EARL_ACTIVITY_MPI] = "mpi",   [EARL_ACTIVITY_THREADS] = "threads",
      [EARL_ACTIVITY_IO] = "io",     [EARL_ACTIVITY_DEVICE] = "device"};
  lua_createtable(L, 0, 4);
  lua_pushstring(L, ACTIVITIES[bin->activity]);
  lua_setfield(L, -2, "activity");
  if (bin->callpath != EARL_EVERY) {
    lua_pushinteger(L, bin->callpath);
    lua_setfield(L, -2, "callpath");
  }
  lua_pushnumber(L, bin->busy);
  lua_setfield(L, -2, "busy");
  lua_pushnumber(L, bin->waiting);
  lua_setfield(L, -2, "waiting");
}

static int picture_bins(lua_State *L) {
  double from = luaL_checknumber(L, 2), to = luaL_checknumber(L, 3);
  luaL_checktype(L, 4, LUA_TTABLE);
  lua_Integer count = (lua_Integer)lua_rawlen(L, 4);
  lua_Integer rows = luaL_checkinteger(L, 5), columns = luaL_checkinteger(L, 6);
  luaL_argcheck(L, rows > 0 && columns > 0 && rows <= MOST_BINS / columns, 5, "out of range");
  uint32_t *locations = lua_newuserdatauv(L, (size_t)count * sizeof *locations, 0);
  for (lua_Integer i = 0; i < count; lua_pop(L, 1), i++) {
    lua_rawgeti(L, 4, i + 1);
    locations[i] = (uint32_t)lua_tointeger(L, -1);
  }
  earl_bin *bins = lua_newuserdatauv(L, (size_t)(rows * columns) * sizeof *bins, 0);
  earl_scope scope = earl_lua_check_scope(L, 1);
  earl_lua_check(L, earl_trace_timeline(scope.trace, scope.result, from, to, locations,
                                        (uint32_t)count, (uint32_t)rows, (uint32_t)columns, bins));
  lua_createtable(L, (int)(rows * columns), 0);
  for (lua_Integer i = 0; i < rows * columns; i++) {
    push_bin(L, &bins[i]);
    lua_rawseti(L, -2, i + 1);
  }
  return 1;
}

static int picture_save(lua_State *L) {
  const char *path = earl_lua_check_text(L, 1), *text = earl_lua_check_text(L, 2);
  const char *anchor = lua_isnoneornil(L, 3) ? NULL : earl_lua_check_text(L, 3);
  earl_output *output;
  earl_lua_check(L, earl_output_open(path, anchor, &output));
  fputs(text, earl_output_stream(output));
  earl_lua_check(L, earl_output_commit(output));
  return 0;
}

int earl_lua_open_picture(lua_State *L) {
  static const luaL_Reg functions[] = {{"bins", picture_bins}, {"save", picture_save}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
