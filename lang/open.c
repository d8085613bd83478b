/* earl.open() and its options. */
#include "userdata.h"

#include <string.h>

enum { PATH = 1, OPTIONS, MOST_THREADS = 1 << 16 };

typedef struct {
  earl_configure_fn configure;
  void *data;
} defaults;

static const char defaults_key;

void earl_lua_set_defaults(lua_State *L, earl_configure_fn configure, void *data) {
  *(defaults *)lua_newuserdatauv(L, sizeof(defaults), 0) = (defaults){configure, data};
  lua_rawsetp(L, LUA_REGISTRYINDEX, &defaults_key);
}

/* Pushes an option, which must be nil or of `type`; returns whether it is given. */
static bool push_option(lua_State *L, const char *name, int type) {
  int found = lua_getfield(L, OPTIONS, name);
  if (found != LUA_TNIL && found != type)
    earl_lua_error(L, "option '%s' must be a %s, not a %s", name, lua_typename(L, type),
                   lua_typename(L, found));
  return found == type;
}

static lua_Integer check_count(lua_State *L, const char *name, lua_Integer most) {
  int is_integer;
  lua_Integer count = lua_tointegerx(L, -1, &is_integer);
  if (!is_integer || count < 0 || count > most)
    earl_lua_error(L, "option '%s' must be an integer from 0 to %I", name, most);
  return count;
}

static earl_reader check_reader(lua_State *L) {
  const char *name = earl_lua_check_text(L, -1);
  if (!strcmp(name, "libotf2")) return EARL_READER_LIBOTF2;
  if (strcmp(name, "earl") != 0)
    earl_lua_error(L, "option 'reader' must be \"earl\" or \"libotf2\"");
  return EARL_READER_EARL;
}

static void add_roles(lua_State *L, earl_options *options) {
  const int rules = lua_gettop(L);
  lua_Integer count = 0;
  for (lua_pushnil(L); lua_next(L, rules); lua_pop(L, 1)) count++;
  for (lua_Integer i = 1; i <= count; i++, lua_settop(L, rules)) {
    if (lua_rawgeti(L, rules, i) != LUA_TTABLE || lua_rawgeti(L, -1, 1) != LUA_TSTRING ||
        lua_rawgeti(L, -2, 2) != LUA_TSTRING)
      earl_lua_error(L, "option 'roles' must be a list of pairs, such as "
                        "{ { \"^spin$\", \"synchronisation\" } }");
    earl_lua_check(
        L, earl_options_add_role(options, earl_lua_check_text(L, -2), earl_lua_check_text(L, -1)));
  }
}

static void read_options(lua_State *L, earl_options *options) {
  static const char *const names[] = {"threads", "memory", "salvage", "reader",
                                      "scratch", "roles",  NULL};
  earl_lua_check_keys(L, OPTIONS, names);
  if (push_option(L, "threads", LUA_TNUMBER))
    earl_options_set_threads(options, (unsigned)check_count(L, "threads", MOST_THREADS));
  if (push_option(L, "memory", LUA_TNUMBER))
    earl_options_set_memory(options, (uint64_t)check_count(L, "memory", LUA_MAXINTEGER));
  if (push_option(L, "salvage", LUA_TBOOLEAN))
    earl_options_set_salvage(options, lua_toboolean(L, -1));
  if (push_option(L, "reader", LUA_TSTRING)) earl_options_set_reader(options, check_reader(L));
  if (push_option(L, "roles", LUA_TTABLE)) add_roles(L, options);
  if (push_option(L, "scratch", LUA_TSTRING))
    earl_lua_check(L, earl_options_set_scratch(options, earl_lua_check_text(L, -1)));
}

static void destroy_options(void *options) { earl_options_destroy(options); }

int earl_lua_open(lua_State *L) {
  const char *path = earl_lua_check_text(L, PATH);
  lua_settop(L, OPTIONS);
  earl_options **options = (earl_options **)earl_lua_push_box(L, destroy_options);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_options_create(options));
  lua_rawgetp(L, LUA_REGISTRYINDEX, &defaults_key);
  const defaults *host = lua_touserdata(L, -1);
  if (host && host->configure) host->configure(host->data, *options);
  if (!lua_isnil(L, OPTIONS)) read_options(L, *options);
  earl_lua_check(L, earl_trace_open(path, *options, earl_lua_push_new_trace(L)));
  return 1;
}
