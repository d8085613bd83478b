/* The lifetime of what lives in C's memory: traces, results, and whatever depends on them. */
#include "userdata.h"

static const char resource_tag, pin_tag;

earl_lua_resource *earl_lua_to_resource(lua_State *L, int index) {
  earl_lua_resource *self = lua_touserdata(L, index);
  return self && lua_rawlen(L, index) == sizeof *self && self->tag == &resource_tag ? self : NULL;
}

/* The outermost resource that is closed, of this one and those it depends on; or NULL. */
static const earl_lua_resource *first_closed(const earl_lua_resource *resource) {
  const earl_lua_resource *found = NULL;
  for (; resource; resource = resource->parent)
    if (resource->closed || !resource->pointer) found = resource;
  return found;
}

bool earl_lua_is_open(const earl_lua_resource *resource) { return !first_closed(resource); }

void earl_lua_check_open(lua_State *L, const earl_lua_resource *resource) {
  const earl_lua_resource *closed = first_closed(resource);
  if (closed) earl_lua_error(L, "%s is closed", closed->class->name);
}

void *earl_lua_check_resource(lua_State *L, int index, const earl_lua_class *class) {
  earl_lua_resource *self = earl_lua_to_resource(L, index);
  if (!self || self->class != class) earl_lua_type_error(L, index, class->title);
  earl_lua_check_open(L, self);
  return self->pointer;
}

static void release_if_unused(earl_lua_resource *self) {
  if (!self->closed || self->pins) return;
  if (self->pointer && !self->borrowed) self->class->release(self->pointer);
  self->pointer = NULL;
}

/* Closes the resource at `index` after its dependents. It allocates nothing. */
static void close_resource(lua_State *L, int index) {
  earl_lua_resource *self = earl_lua_to_resource(L, index);
  if (!self) return;
  if (lua_getiuservalue(L, index, EARL_LUA_DEPENDENTS) == LUA_TTABLE) {
    for (lua_pushnil(L); lua_next(L, -2);) {
      lua_pop(L, 1);
      close_resource(L, -1);
    }
  }
  lua_pop(L, 1);
  self->closed = true;
  release_if_unused(self);
}

static int collect(lua_State *L) {
  close_resource(L, 1);
  return 0;
}

static int leave_scope(lua_State *L) {
  const earl_lua_resource *self = earl_lua_to_resource(L, 1);
  return self && !self->borrowed ? collect(L) : 0;
}

int earl_lua_close(lua_State *L) {
  const earl_lua_resource *self = earl_lua_to_resource(L, 1);
  if (!self) earl_lua_type_error(L, 1, "earl.Trace or earl.Result");
  if (self->borrowed)
    earl_lua_error(L, "this %s belongs to the host program, which closes it", self->class->name);
  return collect(L);
}

void earl_lua_revoke(lua_State *L, int index) {
  const earl_lua_resource *self = earl_lua_to_resource(L, index);
  if (!self || !self->borrowed) return;
  if (self->parent) lua_getiuservalue(L, index, EARL_LUA_PARENT);
  else lua_pushvalue(L, index);
  close_resource(L, -1);
  lua_pop(L, 1);
}

static void push_metatable(lua_State *L, const earl_lua_class *class) {
  static const luaL_Reg lifetime[] = {
      {"__gc", collect}, {"__close", leave_scope}, {"__newindex", earl_lua_refuse_change}, {0}};
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, class) != LUA_TNIL) return;
  lua_pop(L, 1);
  luaL_newlib(L, lifetime);
  if (class->metamethods) luaL_setfuncs(L, class->metamethods, 0);
  lua_pushstring(L, class->title);
  lua_pushvalue(L, -1);
  lua_setfield(L, -3, "__name");
  lua_setfield(L, -2, "__metatable");
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, class);
}

/* Pushes a table among the user values of a resource, which is made on first use. */
static void push_own_table(lua_State *L, int index, int slot, const char *weakness) {
  index = lua_absindex(L, index);
  if (lua_getiuservalue(L, index, slot) == LUA_TTABLE) return;
  lua_pop(L, 1);
  lua_newtable(L);
  if (weakness) {
    lua_createtable(L, 0, 1);
    lua_pushstring(L, weakness);
    lua_setfield(L, -2, "__mode");
    lua_setmetatable(L, -2);
  }
  lua_pushvalue(L, -1);
  lua_setiuservalue(L, index, slot);
}

void earl_lua_push_cache(lua_State *L, int index) {
  push_own_table(L, index, EARL_LUA_CACHE, NULL);
}

earl_lua_resource *earl_lua_push_resource(lua_State *L, const earl_lua_class *class,
                                          int parent_index) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (parent_index) parent_index = lua_absindex(L, parent_index);
  earl_lua_resource *parent = parent_index ? earl_lua_to_resource(L, parent_index) : NULL;
  if (parent_index && !parent) earl_lua_type_error(L, parent_index, earl_lua_trace_class.title);
  earl_lua_resource *self = lua_newuserdatauv(L, sizeof *self, EARL_LUA_CACHE);
  *self = (earl_lua_resource){.tag = &resource_tag, .class = class, .parent = parent};
  if (parent) {
    lua_pushvalue(L, parent_index);
    lua_setiuservalue(L, -2, EARL_LUA_PARENT);
    push_own_table(L, parent_index, EARL_LUA_DEPENDENTS, "k");
    lua_pushvalue(L, -2);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 1);
  }
  push_metatable(L, class);
  lua_setmetatable(L, -2);
  return self;
}

typedef struct {
  const void *tag;
  earl_lua_resource *resource; /* Also its user value. NULL once it is unpinned. */
} pin;

static int unpin(lua_State *L) {
  pin *self = lua_touserdata(L, 1);
  if (!self || lua_rawlen(L, 1) != sizeof *self || self->tag != &pin_tag) return 0;
  for (; self->resource; self->resource = self->resource->parent) {
    self->resource->pins--;
    release_if_unused(self->resource);
  }
  return 0;
}

void earl_lua_pin(lua_State *L, int index) {
  static const luaL_Reg metamethods[] = {{"__gc", unpin}, {"__close", unpin}, {0}};
  static const earl_lua_class pin_class = {"pin", "earl.Pin", NULL, metamethods};
  index = lua_absindex(L, index);
  earl_lua_resource *resource = earl_lua_to_resource(L, index);
  if (!resource) earl_lua_type_error(L, index, "earl.Trace or earl.Result");
  pin *self = lua_newuserdatauv(L, sizeof *self, 1);
  *self = (pin){&pin_tag, NULL};
  lua_pushvalue(L, index);
  lua_setiuservalue(L, -2, 1);
  push_metatable(L, &pin_class);
  lua_setmetatable(L, -2);
  lua_toclose(L, -1);
  earl_lua_check_open(L, resource);
  for (self->resource = resource; resource; resource = resource->parent) resource->pins++;
}

static bool is_owner(const earl_lua_resource *self) {
  return self && (self->class == &earl_lua_trace_class || self->class == &earl_lua_result_class);
}

static earl_scope scope_of(const earl_lua_resource *owner) {
  return owner->parent ? (earl_scope){owner->parent->pointer, owner->pointer}
                       : (earl_scope){owner->pointer, NULL};
}

earl_scope earl_lua_scope_of(lua_State *L, const earl_lua_resource *owner) {
  earl_lua_check_open(L, owner);
  return scope_of(owner);
}

earl_scope earl_lua_to_scope(lua_State *L, int index) {
  const earl_lua_resource *self = earl_lua_to_resource(L, index);
  return is_owner(self) && earl_lua_is_open(self) ? scope_of(self) : (earl_scope){0};
}

earl_scope earl_lua_check_scope(lua_State *L, int index) {
  const earl_lua_resource *self = earl_lua_to_resource(L, index);
  if (is_owner(self)) return earl_lua_scope_of(L, self);
  earl_lua_type_error(L, index, "earl.Trace or earl.Result");
}

earl_trace **earl_lua_push_new_trace(lua_State *L) {
  return (earl_trace **)&earl_lua_push_resource(L, &earl_lua_trace_class, 0)->pointer;
}

earl_result **earl_lua_push_new_result(lua_State *L, int trace_index) {
  earl_lua_check_resource(L, trace_index, &earl_lua_trace_class);
  return (earl_result **)&earl_lua_push_resource(L, &earl_lua_result_class, trace_index)->pointer;
}

static void lend(earl_lua_resource *self, const void *pointer) {
  self->borrowed = true;
  self->pointer = (void *)pointer;
}

void earl_lua_push_borrowed(lua_State *L, earl_scope scope) {
  lend(earl_lua_push_resource(L, &earl_lua_trace_class, 0), scope.trace);
  if (!scope.result) return;
  lend(earl_lua_push_resource(L, &earl_lua_result_class, -1), scope.result);
  lua_remove(L, -2);
}

int earl_lua_same_owner(lua_State *L) {
  earl_scope a = earl_lua_to_scope(L, 1), b = earl_lua_to_scope(L, 2);
  lua_pushboolean(L, a.trace && a.trace == b.trace && a.result == b.result);
  return 1;
}
