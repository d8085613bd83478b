/* Arrow streams of Lua's selections and rows, and the capsules that carry them to Python. */
#include "native.h"

enum { TARGET = 1, SOURCE, KEYS, UNITS };

static const char CAPSULE_NAME[] = "arrow_array_stream";

/* Pops a value, and returns it as a plain one. The table at `texts` keeps its text. */
static earl_value pop_plain(lua_State *L, int texts) {
  char buffer[EARL_DESCRIPTION_SIZE];
  earl_scope scope;
  earl_value value = earl_lua_to_cell(L, &scope);
  if (value.target)
    earl_lua_check(L, earl_object_label(scope, value.target, value.cell, buffer, &value));
  if (value.type == EARL_CELL_STRING && value.cell != EARL_NIL) {
    lua_pushstring(L, earl_cell_string(value.cell));
    lua_pushvalue(L, -1);
    if (lua_rawget(L, texts) == LUA_TNIL) { /* Equal texts share one copy. */
      lua_copy(L, -2, -1);
      lua_pushvalue(L, -1);
      lua_pushvalue(L, -1);
      lua_rawset(L, texts);
    }
    value.cell = (intptr_t)lua_tostring(L, -1);
    lua_pop(L, 2);
  }
  lua_pop(L, 1);
  return value;
}

static void stream_rows(lua_State *L, const char *const *keys, struct ArrowArrayStream *target) {
  const char *const *units = earl_lua_push_texts(L, UNITS);
  size_t rows = lua_rawlen(L, SOURCE), columns = lua_rawlen(L, KEYS);
  earl_value *values = lua_newuserdatauv(L, rows * columns * sizeof *values, 0);
  lua_newtable(L);
  int texts = lua_gettop(L);
  for (size_t row = 0; row < rows; row++, lua_pop(L, 1)) {
    lua_rawgeti(L, SOURCE, (lua_Integer)row + 1);
    for (size_t column = 0; column < columns; column++) {
      lua_getfield(L, texts + 1, keys[column]);
      values[row * columns + column] = pop_plain(L, texts);
    }
  }
  earl_lua_check(L, earl_values_to_arrow(keys, units, values, rows, target));
}

int earl_python_stream(lua_State *L) {
  luaL_checktype(L, TARGET, LUA_TLIGHTUSERDATA);
  lua_settop(L, UNITS);
  struct ArrowArrayStream *target = lua_touserdata(L, TARGET);
  const char *const *keys = earl_lua_push_texts(L, KEYS);
  if (lua_istable(L, SOURCE)) stream_rows(L, keys, target);
  else
    earl_lua_check(L, earl_selection_to_arrow(earl_lua_check_selection(L, SOURCE), keys, target));
  return 0;
}

/* A consumer reads batches outside any call of earl's, so a wrapper watches for Ctrl-C. */

static int get_schema(struct ArrowArrayStream *wrapper, struct ArrowSchema *ret) {
  struct ArrowArrayStream *inner = wrapper->private_data;
  return inner->release ? inner->get_schema(inner, ret) : EINTR;
}

static int get_next(struct ArrowArrayStream *wrapper, struct ArrowArray *ret) {
  struct ArrowArrayStream *inner = wrapper->private_data;
  if (!inner->release) return EINTR;
  bool is_watching = earl_python_watch(NULL);
  int status = inner->get_next(inner, ret);
  if (!earl_python_unwatch(is_watching) || status) return status;
  if (ret->release) ret->release(ret); /* It came after the batch's last poll. */
  inner->release(inner);
  return EINTR;
}

static const char *get_last_error(struct ArrowArrayStream *wrapper) {
  struct ArrowArrayStream *inner = wrapper->private_data;
  return inner->release ? inner->get_last_error(inner) : "interrupted";
}

static void release(struct ArrowArrayStream *wrapper) {
  struct ArrowArrayStream *inner = wrapper->private_data;
  if (inner->release) inner->release(inner);
  free(inner);
  wrapper->release = NULL;
}

static void destroy_capsule(PyObject *capsule) {
  struct ArrowArrayStream *wrapper = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
  if (wrapper->release) wrapper->release(wrapper);
  free(wrapper);
}

PyObject *earl_python_capsule(struct ArrowArrayStream *stream) {
  struct ArrowArrayStream *wrapper = malloc(sizeof *wrapper), *inner = malloc(sizeof *inner);
  PyObject *capsule =
      wrapper && inner ? PyCapsule_New(wrapper, CAPSULE_NAME, destroy_capsule) : NULL;
  if (!capsule) {
    stream->release(stream);
    free(wrapper);
    free(inner);
    return PyErr_NoMemory();
  }
  *inner = *stream;
  *wrapper = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release, inner};
  return capsule;
}
