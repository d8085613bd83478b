/* Finds the modules that are built into the library, and starts the module "earl". */
#include "modules.h"
#include "userdata.h"

#include <lualib.h>
#include <string.h>

/* As tools/embed.lua writes them. */
typedef struct {
  const char *path, *text;
  size_t size;
} embedded_file;

extern const embedded_file earl_lua_files[];

#define AS_DECLARATION(name) int earl_lua_open_##name(lua_State *L);
EARL_LUA_MODULES(AS_DECLARATION)

#define AS_ENTRY(name) {"earl.native." #name, earl_lua_open_##name},
static const luaL_Reg native_modules[] = {EARL_LUA_MODULES(AS_ENTRY){0}};

static const embedded_file *find_file(const char *path) {
  for (const embedded_file *file = earl_lua_files; file->path; file++)
    if (!strcmp(file->path, path)) return file;
  return NULL;
}

/* Pushes the file's chunk, and its path. */
static int load_file(lua_State *L, const embedded_file *file) {
  const char *chunk_name = lua_pushfstring(L, "@%s", file->path);
  if (luaL_loadbufferx(L, file->text, file->size, chunk_name, "t")) return lua_error(L);
  lua_pushstring(L, file->path);
  return 2;
}

static int search(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (const luaL_Reg *module = native_modules; module->name; module++) {
    if (strcmp(module->name, name) != 0) continue;
    lua_pushcfunction(L, module->func);
    return 1;
  }
  const char *stem = luaL_gsub(L, name, ".", "/");
  const embedded_file *file = find_file(lua_pushfstring(L, "stdlib/%s.lua", stem));
  if (!file) file = find_file(lua_pushfstring(L, "stdlib/%s/init.lua", stem));
  return file ? load_file(L, file) : 0;
}

/* Puts the searcher after package.preload's, so that no file stands in for a part of earl. */
static void add_searcher(lua_State *L) {
  luaL_requiref(L, LUA_LOADLIBNAME, luaopen_package, false);
  if (lua_getfield(L, -1, "searchers") != LUA_TTABLE)
    earl_lua_error(L, "package.searchers is missing");
  lua_rawgeti(L, -1, 2);
  if (lua_tocfunction(L, -1) != search) {
    for (lua_Integer i = (lua_Integer)lua_rawlen(L, -2); i >= 2; i--) {
      lua_rawgeti(L, -2, i);
      lua_rawseti(L, -3, i + 1);
    }
    lua_pushcfunction(L, search);
    lua_rawseti(L, -3, 2);
  }
  lua_pop(L, 3);
}

void earl_lua_push_files(lua_State *L) {
  lua_newtable(L);
  for (const embedded_file *file = earl_lua_files; file->path; file++) {
    lua_pushlstring(L, file->text, file->size);
    lua_setfield(L, -2, file->path);
  }
}

int luaopen_earl(lua_State *L) {
  luaL_checkversion(L);
  add_searcher(L);
  load_file(L, find_file("stdlib/earl/init.lua"));
  lua_call(L, 1, 1);
  return 1;
}

static int open_libraries(lua_State *L) {
  luaL_openlibs(L);
  add_searcher(L);
  return 0;
}

lua_State *earl_lua_new_state(void) {
  lua_State *L = luaL_newstate();
  if (!L) return NULL;
  lua_pushcfunction(L, open_libraries);
  if (lua_pcall(L, 0, 0, 0) == LUA_OK) return L;
  lua_close(L);
  return NULL;
}
