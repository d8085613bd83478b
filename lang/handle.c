/* Handles: one kind of userdata for every object of the event model, whose members come from the
 * model's own tables. */
#include "userdata.h"

#include <ctype.h>
#include <string.h>

enum { SHORT_LIST = 64 };

static const char handle_tag;

const earl_lua_handle *earl_lua_to_handle(lua_State *L, int index) {
  const earl_lua_handle *self = lua_touserdata(L, index);
  return self && lua_rawlen(L, index) == sizeof *self && self->tag == &handle_tag ? self : NULL;
}

/* Pushes the name of a type in the stubs: "earl.TeamMember" for "team_member". */
static const char *push_title(lua_State *L, const earl_type *type) {
  luaL_Buffer title;
  luaL_buffinit(L, &title);
  luaL_addstring(&title, "earl.");
  const char *name = earl_type_name(type);
  for (const char *c = name; *c; c++)
    if (*c != '_') luaL_addchar(&title, c == name || c[-1] == '_' ? (char)toupper(*c) : *c);
  luaL_pushresult(&title);
  return lua_tostring(L, -1);
}

const earl_lua_handle *earl_lua_check_handle(lua_State *L, int index, const earl_type *type) {
  const earl_lua_handle *self = earl_lua_to_handle(L, index);
  if (self && (!type || self->type == type)) {
    earl_lua_check_open(L, self->owner);
    return self;
  }
  index = lua_absindex(L, index);
  if (lua_isnone(L, index)) lua_settop(L, index); /* Or the title would take its place. */
  earl_lua_type_error(L, index, type ? push_title(L, type) : "an object of a trace");
}

/* The first location of the process whose number is at `index`. */
static earl_id location_of_rank(lua_State *L, int index, const earl_trace *trace) {
  const earl_type *process = earl_type_find("process");
  const earl_scope scope = {trace, NULL};
  const lua_Integer rank = lua_tointeger(L, index);
  if (!earl_type_has(process, scope, rank))
    earl_lua_error(L, "there is no process %I; the trace has %I, from 0", rank,
                   (lua_Integer)earl_type_count(process, trace));
  const earl_id count = earl_trace_location_count(trace);
  earl_id low = 0;
  earl_value owner = {.cell = EARL_NIL};
  for (earl_id high = count; low < high;) { /* Locations are in the order of their processes. */
    const earl_id middle = low + (high - low) / 2;
    earl_value found;
    earl_lua_check(L, earl_get(scope, earl_type_find("location"), middle, "process", &found));
    if (found.cell < rank) low = middle + 1;
    else high = middle, owner = found;
  }
  if (owner.cell != rank) earl_lua_error(L, "process %I has no location", rank);
  return low;
}

earl_id earl_lua_check_object(lua_State *L, int index, const earl_type *type,
                              const earl_trace *trace) {
  if (lua_isinteger(L, index) && type == earl_type_find("location"))
    return location_of_rank(L, index, trace);
  const earl_lua_handle *self = earl_lua_check_handle(L, index, type);
  if (earl_lua_scope_of(L, self->owner).trace != trace)
    earl_lua_error(L, "the %s belongs to another trace", earl_type_name(self->type));
  return self->id;
}

uint32_t earl_lua_opt_place(lua_State *L, int index, const char *type, const earl_trace *trace) {
  if (lua_isnoneornil(L, index)) return EARL_EVERY;
  return (uint32_t)earl_lua_check_object(L, index, earl_type_find(type), trace);
}

void earl_lua_push_owner(lua_State *L, int index) {
  earl_lua_check_handle(L, index, NULL);
  lua_getiuservalue(L, index, 1);
}

void earl_lua_push_members(lua_State *L, const earl_type *type) {
  const void *key = (const char *)type + 1; /* The type's own address leads to its metatable. */
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_newtable(L);
  const earl_field *member;
  for (size_t i = 0; (member = earl_type_member(type, i)); i++) {
    lua_pushlightuserdata(L, (void *)member);
    lua_setfield(L, -2, earl_field_name(member));
  }
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

int earl_lua_get(lua_State *L) {
  const earl_lua_handle *self = earl_lua_check_handle(L, 1, NULL);
  const earl_field *field = earl_lua_push_chain(L, self->type, 2);
  earl_lua_push_owner(L, 1);
  earl_lua_push_field(L, -1, field, self->id);
  return 1;
}

/* The upvalues are the type, its members and its methods. */
static int handle_index(lua_State *L) {
  const earl_lua_handle *self = earl_lua_to_handle(L, 1);
  if (!self || self->type != lua_touserdata(L, lua_upvalueindex(1)))
    return luaL_argerror(L, 1, "wrong type of object");
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(2)) == LUA_TLIGHTUSERDATA) {
    lua_getiuservalue(L, 1, 1);
    earl_lua_push_field(L, -1, lua_touserdata(L, -2), self->id);
    return 1;
  }
  lua_pushvalue(L, 2);
  if (lua_rawget(L, lua_upvalueindex(3)) != LUA_TNIL) return 1;
  if (lua_type(L, 2) == LUA_TSTRING && strpbrk(lua_tostring(L, 2), ".[")) return earl_lua_get(L);
  lua_pushvalue(L, lua_upvalueindex(2));
  return earl_lua_index_methods(L, earl_type_name(self->type), 1);
}

static const earl_lua_resource *trace_of(const earl_lua_resource *owner) {
  return owner->parent ? owner->parent : owner;
}

static bool same_pointer(const earl_lua_resource *a, const earl_lua_resource *b) {
  return a == b || (a->pointer && a->pointer == b->pointer);
}

/* Whether two handles stand for one object. Those of a trace may be reached through its results. */
static bool same_object(const earl_lua_handle *a, const earl_lua_handle *b) {
  if (a->type != b->type || a->id != b->id) return false;
  if (same_pointer(a->owner, b->owner)) return true;
  const earl_lua_resource *trace = trace_of(a->owner);
  return same_pointer(trace, trace_of(b->owner)) && earl_lua_is_open(trace) &&
         earl_type_has(a->type, (earl_scope){trace->pointer, NULL}, a->id);
}

static int handle_eq(lua_State *L) {
  const earl_lua_handle *a = earl_lua_to_handle(L, 1), *b = earl_lua_to_handle(L, 2);
  lua_pushboolean(L, a && b && same_object(a, b));
  return 1;
}

void earl_lua_push_description(lua_State *L, earl_scope scope, const earl_type *type, earl_id id) {
  if (!scope.trace) {
    lua_pushfstring(L, "closed %s", earl_type_name(type));
    return;
  }
  char text[EARL_DESCRIPTION_SIZE];
  earl_describe(scope, type, id, text, sizeof text);
  lua_pushstring(L, text);
}

static int handle_tostring(lua_State *L) {
  const earl_lua_handle *self = earl_lua_to_handle(L, 1);
  if (!self) earl_lua_type_error(L, 1, "an object of a trace");
  lua_getiuservalue(L, 1, 1);
  earl_lua_push_description(L, earl_lua_to_scope(L, -1), self->type, self->id);
  return 1;
}

int earl_lua_refuse_change(lua_State *L) {
  luaL_getmetafield(L, 1, "__name");
  earl_lua_error(L, "an %s cannot be changed", lua_tostring(L, -1));
}

static void push_metatable(lua_State *L, const earl_type *type) {
  static const luaL_Reg metamethods[] = {{"__eq", handle_eq},
                                         {"__tostring", handle_tostring},
                                         {"__newindex", earl_lua_refuse_change},
                                         {0}};
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, type) != LUA_TNIL) return;
  lua_pop(L, 1);
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  luaL_newlib(L, metamethods);
  push_title(L, type);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "__name");
  lua_setfield(L, -2, "__metatable");
  lua_pushlightuserdata(L, (void *)type);
  earl_lua_push_members(L, type);
  earl_lua_push_methods(L, earl_type_name(type));
  lua_pushcclosure(L, handle_index, 3);
  lua_setfield(L, -2, "__index");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, type);
}

static void push_new_handle(lua_State *L, int owner_index, const earl_type *type, earl_id id) {
  earl_lua_handle *self = lua_newuserdatauv(L, sizeof *self, 1);
  *self = (earl_lua_handle){&handle_tag, lua_touserdata(L, owner_index), type, id};
  lua_pushvalue(L, owner_index);
  lua_setiuservalue(L, -2, 1);
  push_metatable(L, type);
  lua_setmetatable(L, -2);
}

/* A definition has one handle, which its trace owns and keeps, so that it can be a table's key. */
static void push_definition(lua_State *L, int owner_index, const earl_type *type, earl_id id) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (lua_getiuservalue(L, owner_index, EARL_LUA_PARENT) == LUA_TNIL) lua_copy(L, owner_index, -1);
  int trace = lua_gettop(L);
  earl_lua_push_cache(L, trace);
  if (lua_rawgetp(L, -1, type) == LUA_TNIL) {
    lua_newtable(L);
    lua_copy(L, -1, -2);
    lua_rawsetp(L, -3, type);
  }
  if (lua_rawgeti(L, -1, id + 1) == LUA_TNIL) {
    push_new_handle(L, trace, type, id);
    lua_copy(L, -1, -2);
    lua_rawseti(L, -3, id + 1);
  }
  lua_copy(L, -1, trace);
  lua_settop(L, trace);
}

void earl_lua_push_object(lua_State *L, int owner_index, const earl_type *type, earl_id id) {
  owner_index = lua_absindex(L, owner_index);
  const earl_trace *trace = trace_of(lua_touserdata(L, owner_index))->pointer;
  if (id == EARL_NIL) lua_pushnil(L);
  else if (trace && earl_type_count(type, trace) >= 0) push_definition(L, owner_index, type, id);
  else push_new_handle(L, owner_index, type, id);
}

static void push_array(lua_State *L, size_t count) {
  lua_createtable(L, count < INT_MAX ? (int)count : INT_MAX, 0);
  earl_lua_make_printable(L);
}

void earl_lua_push_objects(lua_State *L, int owner_index, const earl_type *type, const earl_id *ids,
                           size_t count) {
  owner_index = lua_absindex(L, owner_index);
  push_array(L, count);
  for (size_t i = 0; i < count; i++) {
    earl_lua_push_object(L, owner_index, type, ids[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

void earl_lua_push_value(lua_State *L, int owner_index, earl_value value) {
  if (value.cell == EARL_NIL) lua_pushnil(L);
  else if (value.type == EARL_CELL_INTEGER) lua_pushinteger(L, value.cell);
  else if (value.type == EARL_CELL_BOOLEAN) lua_pushboolean(L, value.cell != 0);
  else if (value.type == EARL_CELL_OBJECT)
    earl_lua_push_object(L, owner_index, value.target, value.cell);
  else {
    earl_scope scope = earl_lua_scope_of(L, lua_touserdata(L, owner_index));
    if (value.type == EARL_CELL_STRING) lua_pushstring(L, earl_cell_string(value.cell));
    else lua_pushnumber(L, earl_cell_number(scope.trace, value.type, value.cell));
  }
}

void earl_lua_push_cell(lua_State *L, int owner_index, const earl_field *field, int64_t cell) {
  earl_lua_push_value(L, owner_index,
                      (earl_value){earl_field_cell_type(field), earl_field_target(field), cell});
}

static void push_list(lua_State *L, int owner_index, const earl_field *field, earl_id id) {
  const earl_lua_resource *owner = lua_touserdata(L, owner_index);
  int64_t few[SHORT_LIST], *cells = few;
  size_t count = earl_field_read_list(field, earl_lua_scope_of(L, owner), id, SHORT_LIST, few);
  if (count > SHORT_LIST) {
    cells = lua_newuserdatauv(L, count * sizeof *cells, 0);
    earl_field_read_list(field, earl_lua_scope_of(L, owner), id, count, cells);
  }
  push_array(L, count);
  for (size_t i = 0; i < count; i++) {
    earl_lua_push_cell(L, owner_index, field, cells[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  if (cells != few) lua_remove(L, -2);
}

void earl_lua_push_field(lua_State *L, int owner_index, const earl_field *field, earl_id id) {
  owner_index = lua_absindex(L, owner_index);
  earl_scope scope = earl_lua_scope_of(L, lua_touserdata(L, owner_index));
  earl_lua_check(L, earl_field_prepare(field, scope));
  if (earl_field_is_list(field)) {
    push_list(L, owner_index, field, id);
    return;
  }
  int64_t cell;
  earl_field_read(field, scope, &id, 1, &cell);
  earl_lua_push_cell(L, owner_index, field, cell);
}
