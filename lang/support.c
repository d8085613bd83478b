/* Errors, boxes and the checks of arguments. */
#include "userdata.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

/* Pushes the position of the innermost Lua code that is no mere wrapper of the bindings. */
void earl_lua_push_position(lua_State *L) {
  enum { DEEPEST = 16 };
  lua_Debug frame;
  int level = 1;
  while (level < DEEPEST && lua_getstack(L, level, &frame) && lua_getinfo(L, "S", &frame) &&
         (*frame.what == 'C' || starts_with(frame.source, "@stdlib/earl/api/") ||
          starts_with(frame.source, "@stdlib/earl/python/") ||
          starts_with(frame.source, "@stdlib/earl/guesses.lua") ||
          starts_with(frame.source, "@stdlib/earl/rows.lua") ||
          starts_with(frame.source, "@stdlib/earl/core.lua")))
    level++;
  luaL_where(L, level);
}

void earl_lua_error(lua_State *L, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  lua_pushvfstring(L, format, arguments);
  va_end(arguments);
  earl_lua_push_position(L);
  lua_insert(L, -2);
  lua_concat(L, 2);
  lua_error(L);
  abort(); /* lua_error() does not return, but is not declared so. */
}

void earl_lua_type_error(lua_State *L, int index, const char *expected) {
  bool is_named = luaL_getmetafield(L, index, "__name") == LUA_TSTRING;
  bool is_self = index == 1 && starts_with(expected, "earl.");
  earl_lua_error(L, "expected %s, found %s%s", expected,
                 is_named ? lua_tostring(L, -1) : luaL_typename(L, index),
                 is_self && !is_named ? "; a method is called with ':'" : "");
}

static int push_message(lua_State *L) {
  earl_lua_push_position(L);
  lua_pushstring(L, earl_error_message(lua_touserdata(L, 1)));
  lua_concat(L, 2);
  return 1;
}

void earl_lua_check(lua_State *L, earl_error *error) {
  if (!error) return;
  /* Protected, so that the error is destroyed even if Lua has no memory for its text. */
  lua_pushcfunction(L, push_message);
  lua_pushlightuserdata(L, error);
  lua_pcall(L, 1, 1, 0);
  earl_error_destroy(error);
  lua_error(L);
}

/* The message of the last misuse is in the registry, under the address of this. */
static const char MISUSE = 0;

int earl_lua_misuse(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_settop(L, 1);
  lua_pushvalue(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &MISUSE);
  return lua_error(L);
}

earl_error *earl_lua_take_error(lua_State *L, int status, earl_error_code code) {
  bool is_text = lua_type(L, -1) == LUA_TSTRING;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &MISUSE);
  if (is_text && lua_rawequal(L, -1, -2)) code = EARL_ERR_ARGUMENT;
  const char *text = is_text ? lua_tostring(L, -2) : "it raised an error that is no text";
  earl_error *error = status == LUA_ERRMEM ? earl_error_create(EARL_ERR_NOMEM, "out of memory")
                                           : earl_error_create(code, "%s", text);
  lua_pop(L, 2);
  return error;
}

typedef struct {
  void *pointer;
  void (*release)(void *);
} box;

static int release_box(lua_State *L) {
  box *self = luaL_checkudata(L, 1, "earl.Box");
  if (self->pointer) self->release(self->pointer);
  self->pointer = NULL;
  return 0;
}

void **earl_lua_push_box(lua_State *L, void (*release)(void *)) {
  static const luaL_Reg metamethods[] = {{"__gc", release_box}, {"__close", release_box}, {0}};
  /* Up to Lua 5.4.4, popping a value that is to be closed corrupts a stack that must grow for it.
   */
  if (!lua_checkstack(L, 2 * LUA_MINSTACK)) earl_lua_error(L, "out of memory");
  box *self = lua_newuserdatauv(L, sizeof *self, 0);
  *self = (box){NULL, release};
  if (luaL_getmetatable(L, "earl.Box") == LUA_TNIL) { /* Registered only once it is complete. */
    lua_pop(L, 1);
    luaL_newlib(L, metamethods);
    lua_pushliteral(L, "earl.Box");
    lua_setfield(L, -2, "__metatable");
    lua_pushvalue(L, -1);
    lua_setfield(L, LUA_REGISTRYINDEX, "earl.Box");
  }
  lua_setmetatable(L, -2);
  return &self->pointer;
}

void earl_lua_push_methods(lua_State *L, const char *class_name) {
  luaL_getsubtable(L, LUA_REGISTRYINDEX, "earl.methods");
  luaL_getsubtable(L, -1, class_name);
  lua_remove(L, -2);
}

const char *earl_lua_check_text(lua_State *L, int index) {
  size_t length;
  if (lua_type(L, index) != LUA_TSTRING) earl_lua_type_error(L, index, "string");
  const char *text = lua_tolstring(L, index, &length);
  if (strlen(text) != length) earl_lua_error(L, "'%s' is followed by a NUL byte", text);
  return text;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Counts the string keys of the tables from index `first` to `last`, and stores up to `room`. */
static size_t list_keys(lua_State *L, int first, int last, const char **keys, size_t room) {
  size_t count = 0;
  for (int table = first; table <= last; table++)
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
      if (lua_type(L, -2) == LUA_TSTRING && count++ < room) keys[count - 1] = lua_tostring(L, -2);
  return count;
}

const char *earl_lua_push_hint(lua_State *L, const char *typed, int tables) {
  enum { MOST_LISTED = 24 };
  int last = lua_gettop(L), first = last - tables + 1;
  size_t room = list_keys(L, first, last, NULL, 0);
  const char **keys = lua_newuserdatauv(L, room * sizeof *keys, 0);
  size_t count = list_keys(L, first, last, keys, room);
  if (count > room) count = room; /* A finalizer has added some. */
  qsort(keys, count, sizeof *keys, compare_names);
  const char *best = earl_nearest_name(typed, keys, count);
  if (best) return lua_pushfstring(L, "; did you mean '%s'?", best);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t i = 0; count <= MOST_LISTED && i < count; i++) {
    luaL_addstring(&text, i ? ", " : "; choose from ");
    luaL_addstring(&text, keys[i]);
  }
  luaL_pushresult(&text);
  return lua_tostring(L, -1);
}

void earl_lua_unknown(lua_State *L, const char *what, const char *noun, int key_index, int tables) {
  if (lua_type(L, key_index) != LUA_TSTRING)
    earl_lua_error(L, "%s has no %s [%s]", what, noun, luaL_tolstring(L, key_index, NULL));
  const char *typed = lua_tostring(L, key_index);
  earl_lua_error(L, "%s has no %s '%s'%s", what, noun, typed, earl_lua_push_hint(L, typed, tables));
}

int earl_lua_index_methods(lua_State *L, const char *class_name, int tables) {
  earl_lua_push_methods(L, class_name);
  lua_pushvalue(L, 2);
  if (lua_rawget(L, -2) != LUA_TNIL) return 1;
  lua_pop(L, 1);
  lua_getglobal(L, "require");
  lua_pushliteral(L, "earl.guesses");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "refuse_method");
  lua_pushstring(L, class_name);
  lua_pushvalue(L, 2);
  lua_call(L, 2, 0);
  lua_pop(L, 1);
  earl_lua_unknown(L, class_name, "member", 2, tables + 1);
}

void earl_lua_check_keys(lua_State *L, int index, const char *const *keys) {
  index = lua_absindex(L, index);
  luaL_checktype(L, index, LUA_TTABLE);
  lua_newtable(L);
  for (; *keys; keys++) {
    lua_pushboolean(L, true);
    lua_setfield(L, -2, *keys);
  }
  int known = lua_gettop(L);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 2)) {
    lua_pushvalue(L, -2);
    if (lua_rawget(L, known) != LUA_TNIL) continue;
    lua_pushvalue(L, known);
    earl_lua_unknown(L, "this call", "option", known + 1, 1);
  }
  lua_pop(L, 1);
}

static void destroy_field(void *field) { earl_field_destroy(field); }

const earl_field *earl_lua_push_chain(lua_State *L, const earl_type *type, int index) {
  const char *path = earl_lua_check_text(L, index);
  earl_field **field = (earl_field **)earl_lua_push_box(L, destroy_field);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_field_create(type, path, field));
  return *field;
}

const earl_type *earl_lua_check_type(lua_State *L, int index) {
  const earl_type *type = earl_type_find(earl_lua_check_text(L, index));
  if (type) return type;
  index = lua_absindex(L, index);
  lua_newtable(L);
  for (size_t i = 0; (type = earl_type_at(i)); i++) {
    lua_pushboolean(L, true);
    lua_setfield(L, -2, earl_type_name(type));
  }
  earl_lua_unknown(L, "the event model", "type", index, 1);
}

const char *const *earl_lua_push_texts(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  lua_newtable(L); /* It keeps the strings, whatever becomes of the array. */
  lua_Integer count = 0;
  while (lua_rawgeti(L, index, count + 1) == LUA_TSTRING) lua_rawseti(L, -2, ++count);
  if (!lua_isnil(L, -1)) earl_lua_error(L, "a name is a string, not a %s", luaL_typename(L, -1));
  lua_pop(L, 1);
  const char **texts = lua_newuserdatauv(L, ((size_t)count + 1) * sizeof *texts, 1);
  for (lua_Integer i = 0; i < count; i++) {
    lua_rawgeti(L, -2, i + 1);
    texts[i] = earl_lua_check_text(L, -1);
    lua_pop(L, 1);
  }
  texts[count] = NULL;
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
  return texts;
}

bool earl_lua_to_position(lua_State *L, int index, lua_Integer *position) {
  if (lua_type(L, index) != LUA_TNUMBER) return false;
  int is_integer;
  *position = lua_tointegerx(L, index, &is_integer);
  if (!is_integer) earl_lua_error(L, "position %f is no integer", lua_tonumber(L, index));
  return true;
}

int earl_lua_display(lua_State *L) {
  luaL_checkany(L, 1);
  const earl_lua_resource *resource = earl_lua_to_resource(L, 1);
  if (resource && !earl_lua_is_open(resource)) {
    lua_pushfstring(L, "closed %s", resource->class->name);
    return 1;
  }
  lua_getglobal(L, "require");
  lua_pushliteral(L, "earl.display");
  lua_call(L, 1, 1);
  lua_getfield(L, -1, "text");
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  return 1;
}

void earl_lua_make_printable(lua_State *L) {
  static const luaL_Reg metamethods[] = {{"__tostring", earl_lua_display}, {0}};
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, metamethods) == LUA_TNIL) {
    lua_pop(L, 1);
    luaL_newlib(L, metamethods);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, metamethods);
  }
  lua_setmetatable(L, -2);
}
