/* earl.Trace. */
#include "userdata.h"

static const earl_trace *check_trace(lua_State *L) {
  return earl_lua_check_resource(L, 1, &earl_lua_trace_class);
}

static int trace_index(lua_State *L) { return earl_lua_index_methods(L, "trace", 0); }

static int trace_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)earl_trace_event_count(check_trace(L)));
  return 1;
}

static void release_trace(void *trace) { earl_trace_close(trace); }

static const luaL_Reg metamethods[] = {
    {"__index", trace_index}, {"__len", trace_length}, {"__eq", earl_lua_same_owner}, {0}};

const earl_lua_class earl_lua_trace_class = {"trace", "earl.Trace", release_trace, metamethods};

const luaL_Reg earl_lua_trace_functions[] = {{0}};
