/* The module earl.native.writer, which writes the archive that earl.test has laid out. */
#include "binding.h"

#include <earl/writer.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED_FIELDS = 16 };

static void destroy_writer(void *writer) { earl_writer_destroy(writer); }

/* The value on top of the stack. Its text lasts as long as the table that holds it. */
static earl_writer_field to_field(lua_State *L, const char *name) {
  earl_writer_field field = {.name = name};
  if (lua_type(L, -1) == LUA_TSTRING) field.text = lua_tostring(L, -1);
  else if (lua_isboolean(L, -1)) field.number = (uint64_t)lua_toboolean(L, -1);
  else {
    int is_integer = 0;
    field.number = (uint64_t)lua_tointegerx(L, -1, &is_integer);
    if (!is_integer)
      luaL_error(L, "%s is an integer or a name, not %s", name ? name : "an item",
                 luaL_tolstring(L, -1, NULL));
  }
  return field;
}

/* Like to_field(), for a value that may be a float and brings its own type. */
static earl_writer_field to_typed(lua_State *L) {
  if (lua_type(L, -1) != LUA_TNUMBER || lua_isinteger(L, -1)) {
    earl_writer_field field = to_field(L, NULL);
    field.name = field.text ? "string" : (int64_t)field.number < 0 ? "int64" : "uint64";
    return field;
  }
  earl_writer_field field = {.name = "double"};
  double value = lua_tonumber(L, -1);
  memcpy(&field.number, &value, sizeof value);
  return field;
}

static earl_writer_field to_metric_value(lua_State *L) {
  earl_writer_field value = to_typed(L);
  return (earl_writer_field){.text = value.name, .number = value.number};
}

static int by_name(const void *a, const void *b) {
  return strcmp(((const earl_writer_field *)a)->name, ((const earl_writer_field *)b)->name);
}

/* Converts the table at `index`, and pushes the userdata that holds the returned array. */
static earl_writer_field *push_fields(lua_State *L, int index, bool is_metric, size_t *count) {
  luaL_checktype(L, index, LUA_TTABLE);
  size_t length = lua_rawlen(L, index), named = 0;
  earl_writer_field *fields =
      lua_newuserdatauv(L, (length + MOST_NAMED_FIELDS) * sizeof *fields, 0);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING) continue;
    if (named == MOST_NAMED_FIELDS) luaL_error(L, "no record has so many fields");
    fields[named++] = to_field(L, lua_tostring(L, -2));
  }
  qsort(fields, named, sizeof *fields, by_name); /* Strings get their ids in this order. */
  for (size_t i = 0; i < length; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    fields[named + i] = is_metric ? to_metric_value(L) : to_field(L, NULL);
  }
  *count = named + length;
  return fields;
}

static earl_writer *own_writer(lua_State *L) {
  earl_writer *writer = *(earl_writer **)lua_touserdata(L, lua_upvalueindex(1));
  if (!writer) luaL_error(L, "the writer is closed");
  return writer;
}

static int define(lua_State *L) {
  size_t count = 0;
  const char *kind = luaL_checkstring(L, 1);
  uint64_t id = (uint64_t)luaL_checkinteger(L, 2);
  const earl_writer_field *fields = push_fields(L, 3, false, &count);
  earl_lua_check(L, earl_writer_define(own_writer(L), kind, id, fields, count));
  return 0;
}

static int start_location(lua_State *L) {
  earl_lua_check(L, earl_writer_start_location(own_writer(L), (uint64_t)luaL_checkinteger(L, 1)));
  return 0;
}

static int attribute(lua_State *L) {
  lua_settop(L, 2);
  earl_writer_field value = to_typed(L);
  uint32_t id = (uint32_t)luaL_checkinteger(L, 1);
  earl_lua_check(L, earl_writer_attribute(own_writer(L), id, &value));
  return 0;
}

static int event(lua_State *L) {
  size_t count = 0;
  const char *kind = luaL_checkstring(L, 1);
  uint64_t ticks = (uint64_t)luaL_checkinteger(L, 2);
  const earl_writer_field *fields = push_fields(L, 3, !strcmp(kind, "metric"), &count);
  earl_lua_check(L, earl_writer_event(own_writer(L), kind, ticks, fields, count));
  return 0;
}

static int write_archive(lua_State *L) {
  static const luaL_Reg functions[] = {{"define", define},
                                       {"start_location", start_location},
                                       {"attribute", attribute},
                                       {"event", event},
                                       {0}};
  const char *folder = luaL_checkstring(L, 1);
  uint64_t resolution = (uint64_t)luaL_checkinteger(L, 2);
  lua_settop(L, 3);
  earl_writer **writer = (earl_writer **)earl_lua_push_box(L, destroy_writer);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_writer_create(folder, resolution, writer));
  lua_pushvalue(L, 3);
  luaL_newlibtable(L, functions);
  lua_pushvalue(L, 4);
  luaL_setfuncs(L, functions, 1);
  lua_call(L, 1, 0);
  earl_lua_check(L, earl_writer_finish(*writer));
  return 0;
}

int earl_lua_open_writer(lua_State *L) {
  static const luaL_Reg functions[] = {{"write", write_archive}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
