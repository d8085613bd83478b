/* Calls a pattern's `detect` for each object of a batch, and gives it its `report`. */
#include "patterns.h"
#include "userdata.h"

enum { MOST_FIELDS = 64, OWNER = EARL_LUA_WORKER + 1, PATTERN, DETECT, REPORT };

static earl_batch *current_batch(lua_State *L) {
  earl_batch *batch = ((earl_lua_context *)lua_touserdata(L, lua_upvalueindex(1)))->batch;
  if (!batch) luaL_error(L, "a pattern can report only while its detect function runs");
  return batch;
}

/* An event as a reference or a handle; a visit stands for its Enter. nil is a missing event. */
static inline earl_id event_at(lua_State *L, int index, const earl_batch *batch) {
  int is_integer = 0;
  earl_id reference = lua_tointegerx(L, index, &is_integer);
  if (is_integer) return reference;
  if (lua_isnoneornil(L, index)) return EARL_NIL;
  const earl_type *visit = earl_type_find("visit");
  const earl_lua_handle *handle = earl_lua_to_handle(L, index);
  return earl_lua_check_object(L, index,
                               handle && handle->type == visit ? visit : earl_type_find("event"),
                               earl_batch_scope(batch).trace);
}

static inline int64_t ticks_at(lua_State *L, int index) {
  int is_integer = 0;
  int64_t ticks = lua_tointegerx(L, index, &is_integer);
  if (!is_integer) luaL_typeerror(L, index, "a timestamp in ticks");
  return ticks;
}

static inline int64_t ticks_or_nil(lua_State *L, int index, int top) {
  return index > top || lua_isnil(L, index) ? EARL_NIL : ticks_at(L, index);
}

static int report_add(lua_State *L) {
  earl_batch *batch = current_batch(L);
  earl_lua_check(L, earl_report_add(batch, event_at(L, 2, batch), luaL_checknumber(L, 3)));
  return 0;
}

static int report_span(lua_State *L) {
  earl_batch *batch = current_batch(L);
  earl_lua_check(L, earl_report_span(batch, event_at(L, 2, batch), ticks_at(L, 3), ticks_at(L, 4)));
  return 0;
}

static int report_wait(lua_State *L) {
  earl_batch *batch = current_batch(L);
  int top = lua_gettop(L);
  earl_lua_check(L, earl_report_wait(batch, event_at(L, 2, batch), ticks_at(L, 3), ticks_at(L, 4),
                                     event_at(L, 5, batch), ticks_or_nil(L, 6, top),
                                     ticks_or_nil(L, 7, top)));
  return 0;
}

static int report_wait_inside(lua_State *L) {
  earl_batch *batch = current_batch(L);
  earl_lua_check(L, earl_report_wait_inside(batch, event_at(L, 2, batch), ticks_at(L, 3),
                                            ticks_at(L, 4), event_at(L, 5, batch)));
  return 0;
}

static int report_wait_above(lua_State *L) {
  earl_batch *batch = current_batch(L);
  const lua_Integer levels = luaL_checkinteger(L, 3);
  luaL_argcheck(L, levels >= 0 && levels <= UINT16_MAX, 3, "out of range");
  earl_lua_check(L, earl_report_wait_above(batch, event_at(L, 2, batch), (unsigned)levels,
                                           ticks_at(L, 4), ticks_at(L, 5), event_at(L, 6, batch)));
  return 0;
}

static int report_depends(lua_State *L) {
  earl_batch *batch = current_batch(L);
  earl_lua_check(L, earl_report_dependency(batch, event_at(L, 2, batch), event_at(L, 3, batch)));
  return 0;
}

static int report_group(lua_State *L) {
  earl_batch *batch = current_batch(L);
  earl_lua_check(L, earl_report_group(batch, event_at(L, 2, batch), ticks_at(L, 3), ticks_at(L, 4),
                                      event_at(L, 5, batch), ticks_or_nil(L, 6, lua_gettop(L))));
  return 0;
}

static int report_event(lua_State *L) {
  earl_batch *batch = current_batch(L);
  const earl_type *type = earl_type_find("event");
  earl_scope scope = {earl_batch_scope(batch).trace, NULL};
  earl_id event = event_at(L, 2, batch);
  luaL_argcheck(L, event == EARL_NIL || earl_type_has(type, scope, event), 2, "no such event");
  lua_settop(L, 1);
  lua_pushvalue(L, lua_upvalueindex(2));
  earl_lua_push_lent(L, scope);
  earl_lua_push_object(L, lua_gettop(L), type, event);
  return 1;
}

/* Pushes the pattern's table on this worker, its `detect` and its `report`. */
static void push_pattern(lua_State *L, const earl_lua_pattern *pattern) {
  static const luaL_Reg methods[] = {{"add", report_add},
                                     {"span", report_span},
                                     {"wait", report_wait},
                                     {"group", report_group},
                                     {"wait_inside", report_wait_inside},
                                     {"wait_above", report_wait_above},
                                     {"depends", report_depends},
                                     {"event", report_event},
                                     {0}};
  if (lua_rawgetp(L, EARL_LUA_TABLE, pattern) == LUA_TNIL) {
    lua_pop(L, 1);
    earl_lua_push_function(L, "earl.analysis.source", "reload");
    lua_pushstring(L, pattern->chunk_name);
    lua_pushlstring(L, pattern->source, pattern->source_size);
    lua_pushstring(L, pattern->name);
    lua_pushstring(L, pattern->constructors);
    lua_call(L, 4, 1);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, EARL_LUA_TABLE, pattern);
  }
  lua_getfield(L, PATTERN, "detect");
  if (lua_getfield(L, PATTERN, "report") != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_createtable(L, 0, 8);
  lua_rawgeti(L, EARL_LUA_TABLE, EARL_LUA_CONTEXT);
  lua_pushvalue(L, EARL_LUA_TABLE);
  luaL_setfuncs(L, methods, 2);
  lua_getfield(L, PATTERN, "parameters");
  lua_setfield(L, REPORT, "parameters");
  lua_pushvalue(L, REPORT);
  lua_setfield(L, PATTERN, "report");
}

/* How one field reaches `detect`. */
typedef struct {
  const earl_field *field; /* NULL for the object itself. */
  const int64_t *cells;    /* NULL for a list. */
  bool is_integer;         /* Or an event, which arrives as a reference. */
} argument;

static inline void push_value(lua_State *L, const argument *arg, const earl_batch *batch,
                              int64_t cell) {
  if (cell == EARL_NIL) lua_pushnil(L);
  else if (arg->is_integer) lua_pushinteger(L, cell);
  else if (arg->field) earl_lua_push_cell(L, OWNER, arg->field, cell);
  else earl_lua_push_object(L, OWNER, earl_batch_type(batch), cell);
}

/* A missing item is false, so that the array has no holes. It is the table at index `reused`, or a
 * new one if that is 0. */
static void push_list(lua_State *L, const argument *arg, const earl_batch *batch, earl_id id,
                      int reused) {
  int64_t few[256], *cells = few;
  earl_scope scope = earl_batch_scope(batch);
  size_t count = earl_field_read_list(arg->field, scope, id, sizeof few / sizeof *few, few);
  if (count > sizeof few / sizeof *few) {
    cells = lua_newuserdatauv(L, count * sizeof *cells, 0);
    count = earl_field_read_list(arg->field, scope, id, count, cells);
  }
  if (reused) lua_pushvalue(L, reused);
  else lua_createtable(L, (int)count, 0);
  for (size_t i = reused ? lua_rawlen(L, -1) : 0; i > count; i--) {
    lua_pushnil(L);
    lua_rawseti(L, -2, (lua_Integer)i);
  }
  for (size_t i = 0; i < count; i++) {
    if (cells[i] == EARL_NIL) lua_pushboolean(L, false);
    else push_value(L, arg, batch, cells[i]);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  if (cells != few) lua_remove(L, -2);
}

typedef struct {
  const earl_lua_pattern *pattern;
  earl_batch *batch;
  earl_id current; /* The object in hand, or EARL_NIL. */
} call;

static void detect_with_fields(lua_State *L, call *c) {
  const earl_batch *batch = c->batch;
  const earl_type *event = earl_type_find("event");
  argument args[MOST_FIELDS];
  size_t arg_count = c->pattern->field_count;
  if (arg_count > MOST_FIELDS) luaL_error(L, "a pattern takes at most %d fields", MOST_FIELDS);
  luaL_checkstack(L, 2 * MOST_FIELDS + LUA_MINSTACK, NULL);
  for (size_t i = 0; i < arg_count; i++) {
    const earl_field *field = earl_batch_field(batch, i);
    bool is_integer = field ? earl_field_cell_type(field) == EARL_CELL_INTEGER ||
                                  earl_field_target(field) == event
                            : earl_batch_type(batch) == event;
    args[i] = (argument){field, earl_batch_cells(batch, i), is_integer};
  }
  /* Fields that have names go into one table, and their names wait on the stack. */
  const bool has_names = lua_getfield(L, PATTERN, "names") == LUA_TTABLE;
  const int names = lua_gettop(L) + 1;
  for (size_t i = 0; has_names && i < arg_count; i++) lua_rawgeti(L, names - 1, (lua_Integer)i + 1);
  /* A pattern without state keeps nothing, so that table and its arrays serve the whole batch. */
  const int shared = has_names && !c->pattern->has_state ? lua_gettop(L) + 1 : 0;
  if (shared) lua_createtable(L, 0, (int)arg_count);
  for (size_t i = 0; shared && i < arg_count; i++) lua_newtable(L);
  const earl_id *ids = earl_batch_ids(batch);
  for (size_t n = 0, count = earl_batch_count(batch); n < count; n++) {
    c->current = ids[n];
    lua_pushvalue(L, DETECT);
    if (has_names && !shared) lua_createtable(L, 0, (int)arg_count);
    else lua_pushvalue(L, shared ? shared : REPORT);
    for (const argument *arg = args; arg < args + arg_count; arg++) {
      if (has_names) lua_pushvalue(L, names + (int)(arg - args));
      if (arg->cells) push_value(L, arg, batch, arg->cells[n]);
      else push_list(L, arg, batch, ids[n], shared ? shared + 1 + (int)(arg - args) : 0);
      if (has_names) lua_rawset(L, -3);
    }
    if (has_names) lua_pushvalue(L, REPORT);
    lua_call(L, has_names ? 2 : (int)arg_count + 1, 0);
  }
}

static void detect_with_objects(lua_State *L, call *c) {
  for (size_t n = 0; n < earl_batch_count(c->batch); n++) {
    c->current = earl_batch_ids(c->batch)[n];
    lua_pushvalue(L, DETECT);
    earl_lua_push_object(L, OWNER, earl_batch_type(c->batch), c->current);
    lua_pushvalue(L, REPORT);
    lua_call(L, 2, 0);
  }
}

static void finish(lua_State *L) {
  lua_getfield(L, PATTERN, "finish");
  lua_pushvalue(L, REPORT);
  lua_call(L, 1, 0);
}

static int detect_batch(lua_State *L) {
  call *c = lua_touserdata(L, EARL_LUA_DATA);
  const earl_lua_worker *worker = lua_touserdata(L, EARL_LUA_WORKER);
  earl_scope scope = earl_batch_scope(c->batch);
  /* The rows of waits move between stages, so their handles must not outlast the batch. */
  if (earl_batch_type(c->batch) != earl_type_find("wait")) scope.result = NULL;
  earl_lua_push_lent(L, scope);
  push_pattern(L, c->pattern);
  earl_lua_push_lent(L, (earl_scope){scope.trace, NULL});
  lua_setfield(L, REPORT, "trace");
  if (earl_batch_is_first(c->batch)) {
    lua_pushnumber(L, earl_trace_resolution(scope.trace));
    lua_setfield(L, REPORT, "resolution");
    if (c->pattern->has_state) lua_newtable(L);
    else lua_pushnil(L);
    lua_setfield(L, REPORT, "state");
  }
  worker->context->batch = c->batch;
  if (!earl_batch_count(c->batch)) finish(L);
  else if (c->pattern->field_count) detect_with_fields(L, c);
  else detect_with_objects(L, c);
  return 0;
}

earl_error *earl_lua_detect(void *pattern, earl_batch *batch) {
  call c = {pattern, batch, EARL_NIL};
  earl_error *error =
      earl_lua_call_on(c.pattern->library, earl_batch_worker(batch), detect_batch, &c);
  if (!error || c.current == EARL_NIL) return error;
  char object[EARL_DESCRIPTION_SIZE];
  earl_describe(earl_batch_scope(batch), earl_batch_type(batch), c.current, object, sizeof object);
  earl_error *placed =
      earl_error_create(earl_error_get_code(error), "%s, at %s", earl_error_message(error), object);
  earl_error_destroy(error);
  return placed;
}
