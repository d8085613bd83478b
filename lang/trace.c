/* earl.Trace, and what can be asked of a trace and its events beyond their members. */
#include "userdata.h"

#include <earl/definition.h>
#include <earl/event.h>
#include <math.h>

enum { FEW_IDS = 64 };

static const earl_trace *check_trace(lua_State *L) {
  return earl_lua_check_resource(L, 1, &earl_lua_trace_class);
}

static const earl_type *event_type(void) {
  static const earl_type *_Atomic type;
  if (!type) type = earl_type_find("event");
  return type;
}

static int trace_at(lua_State *L, lua_Integer position) {
  const earl_trace *trace = check_trace(L);
  earl_id event = EARL_NIL;
  if (position >= 1 && (uint64_t)position <= earl_trace_event_count(trace))
    earl_lua_check(L, earl_event_at(trace, (uint64_t)position, &event));
  earl_lua_push_object(L, 1, event_type(), event);
  return 1;
}

static int trace_index(lua_State *L) {
  lua_Integer position;
  if (earl_lua_to_position(L, 2, &position)) return trace_at(L, position);
  earl_lua_push_members(L, earl_type_find("trace"));
  lua_pushvalue(L, 2);
  lua_rawget(L, -2);
  const earl_field *member = lua_touserdata(L, -1);
  lua_pop(L, 1);
  if (!member) return earl_lua_index_methods(L, "trace", 1);
  check_trace(L);
  earl_lua_push_cache(L, 1); /* So that a loop over trace.locations[i] builds the list once. */
  if (lua_rawgetp(L, -1, member) != LUA_TNIL) return 1;
  earl_lua_push_field(L, 1, member, 0);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, -4, member);
  return 1;
}

static int trace_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)earl_trace_event_count(check_trace(L)));
  return 1;
}

static int trace_tostring(lua_State *L) {
  earl_lua_push_description(L, earl_lua_to_scope(L, 1), earl_type_find("trace"), 0);
  return 1;
}

static void release_trace(void *trace) { earl_trace_close(trace); }

static const luaL_Reg metamethods[] = {{"__index", trace_index},
                                       {"__len", trace_length},
                                       {"__eq", earl_lua_same_owner},
                                       {"__tostring", trace_tostring},
                                       {0}};

const earl_lua_class earl_lua_trace_class = {"trace", "earl.Trace", release_trace, metamethods};

/* The timestamp for the seconds at `index`. */
static int64_t check_ticks(lua_State *L, const earl_trace *trace, int index) {
  luaL_checktype(L, index, LUA_TNUMBER);
  luaL_argcheck(L, !isnan(lua_tonumber(L, index)), index, "the time is NaN");
  return earl_trace_ticks_at(trace, lua_tonumber(L, index));
}

static int find_by_time(lua_State *L, earl_id (*find)(const earl_trace *, uint32_t, int64_t)) {
  const earl_trace *trace = check_trace(L);
  uint32_t location = earl_lua_opt_place(L, 3, "location", trace);
  earl_lua_push_object(L, 1, event_type(), find(trace, location, check_ticks(L, trace, 2)));
  return 1;
}

static int trace_before(lua_State *L) { return find_by_time(L, earl_event_before); }
static int trace_after(lua_State *L) { return find_by_time(L, earl_event_after); }

/* A question about the state after an event, whose answer is a list. */
typedef struct {
  earl_id event;
  uint32_t sender, receiver;
} question;

typedef earl_error *lister(const earl_trace *trace, question q, size_t capacity, earl_id *ids,
                           size_t *count);

static int return_list(lua_State *L, int owner, const earl_type *type, lister *list, question q) {
  earl_id few[FEW_IDS], *ids = few;
  size_t count = 0;
  if (q.event != EARL_NIL)
    earl_lua_check(L, list(earl_lua_check_scope(L, owner).trace, q, FEW_IDS, few, &count));
  if (count > FEW_IDS) {
    ids = lua_newuserdatauv(L, count * sizeof *ids, 0);
    earl_lua_check(L, list(earl_lua_check_scope(L, owner).trace, q, count, ids, &count));
  }
  earl_lua_push_objects(L, owner, type, ids, count);
  return 1;
}

static earl_error *list_stack(const earl_trace *trace, question q, size_t capacity, earl_id *ids,
                              size_t *count) {
  *count = earl_event_stack(trace, q.event, capacity, ids);
  return NULL;
}

static earl_error *list_inherited(const earl_trace *trace, question q, size_t capacity,
                                  earl_id *ids, size_t *count) {
  *count = earl_event_inherited_stack(trace, q.event, capacity, ids);
  return NULL;
}

static earl_error *list_queue(const earl_trace *trace, question q, size_t capacity, earl_id *ids,
                              size_t *count) {
  return earl_event_queue(trace, q.event, q.sender, q.receiver, capacity, ids, count);
}

static earl_error *list_collectives(const earl_trace *trace, question q, size_t capacity,
                                    earl_id *ids, size_t *count) {
  return earl_event_under_way(trace, q.event, capacity, ids, count);
}

/* Checks the handle at index 1, puts its owner after the `arguments`, and returns its id. */
static earl_id check_self(lua_State *L, const earl_type *type, int arguments) {
  earl_id id = earl_lua_check_handle(L, 1, type)->id;
  lua_settop(L, arguments);
  lua_getiuservalue(L, 1, 1);
  return id;
}

static int event_stack(lua_State *L) {
  return return_list(L, 2, event_type(), list_stack,
                     (question){.event = check_self(L, event_type(), 1)});
}

static int event_inherited_stack(lua_State *L) {
  return return_list(L, 2, event_type(), list_inherited,
                     (question){.event = check_self(L, event_type(), 1)});
}

/* The event at index 2, or the last one by the time there. */
static earl_id check_moment(lua_State *L) {
  const earl_trace *trace = check_trace(L);
  if (lua_type(L, 2) != LUA_TNUMBER) return earl_lua_check_object(L, 2, event_type(), trace);
  return earl_event_before(trace, EARL_EVERY, check_ticks(L, trace, 2));
}

static uint32_t opt_process(lua_State *L, int index) {
  if (lua_isnoneornil(L, index)) return EARL_EVERY;
  lua_Integer process = luaL_checkinteger(L, index);
  if (process < 0 || process >= earl_trace_process_count(check_trace(L)))
    earl_lua_error(L, "the trace has no process %I", process);
  return (uint32_t)process;
}

static int trace_queue(lua_State *L) {
  question q = {check_moment(L), opt_process(L, 3), opt_process(L, 4)};
  return return_list(L, 1, event_type(), list_queue, q);
}

static int trace_under_way(lua_State *L) {
  return return_list(L, 1, earl_type_find("collective"), list_collectives,
                     (question){.event = check_moment(L)});
}

static int trace_find(lua_State *L) {
  const earl_type *type = earl_lua_check_type(L, 2);
  const char *name = earl_lua_check_text(L, 3);
  earl_lua_push_object(L, 1, type,
                       earl_definition_find(earl_lua_check_scope(L, 1).trace, type, name));
  return 1;
}

static int event_is(lua_State *L) {
  earl_id event = check_self(L, event_type(), 2);
  const char *name = earl_lua_check_text(L, 2);
  bool is;
  earl_lua_check(L, earl_event_is(earl_lua_check_scope(L, 3).trace, event, name, &is));
  lua_pushboolean(L, is);
  return 1;
}

static int event_fields(lua_State *L) {
  earl_id event = check_self(L, event_type(), 1);
  lua_newtable(L);
  earl_lua_make_printable(L);
  const earl_field *field;
  for (size_t i = 0; (field = earl_event_field(earl_lua_check_scope(L, 2).trace, event, i)); i++) {
    earl_lua_push_field(L, 2, field, event);
    lua_setfield(L, -2, earl_field_name(field));
  }
  return 1;
}

/* Returns a table from the names of definitions of a type to the values that an event has. */
static int return_named(lua_State *L, const char *type_name,
                        bool (*read)(const earl_trace *, earl_id, size_t, earl_id *,
                                     earl_value *)) {
  earl_id event = check_self(L, event_type(), 1), definition;
  earl_lua_pin(L, 2);
  earl_scope scope = earl_lua_check_scope(L, 2);
  lua_newtable(L);
  earl_lua_make_printable(L);
  earl_value name, value;
  for (size_t i = 0; read(scope.trace, event, i, &definition, &value); i++) {
    if (definition == EARL_NIL) continue;
    earl_lua_check(L, earl_get(scope, earl_type_find(type_name), definition, "name", &name));
    if (name.cell == EARL_NIL) continue;
    earl_lua_push_value(L, 2, name);
    earl_lua_push_value(L, 2, value);
    lua_rawset(L, -3);
  }
  return 1;
}

static int event_attributes(lua_State *L) {
  return return_named(L, "attribute", earl_event_attribute);
}

static int event_values(lua_State *L) { return return_named(L, "counter", earl_event_counter); }

static int event_counter(lua_State *L) {
  earl_id event = check_self(L, event_type(), 2);
  const earl_trace *trace = earl_lua_check_scope(L, 3).trace;
  earl_id counter = earl_lua_check_object(L, 2, earl_type_find("counter"), trace);
  earl_value value;
  earl_lua_check(L, earl_counter_value(trace, counter, event, &value));
  earl_lua_push_value(L, 3, value);
  return 1;
}

static int visit_counter(lua_State *L) {
  earl_id visit = check_self(L, earl_type_find("visit"), 2);
  const earl_trace *trace = earl_lua_check_scope(L, 3).trace;
  earl_id counter = earl_lua_check_object(L, 2, earl_type_find("counter"), trace);
  double change;
  earl_lua_check(L, earl_counter_change(trace, counter, visit, &change));
  if (isnan(change)) lua_pushnil(L);
  else lua_pushnumber(L, change);
  return 1;
}

static int communicator_location(lua_State *L) {
  earl_id communicator = check_self(L, earl_type_find("communicator"), 2);
  lua_Integer rank = luaL_checkinteger(L, 2);
  earl_id location =
      earl_communicator_location(earl_lua_check_scope(L, 3).trace, communicator, rank);
  earl_lua_push_object(L, 3, earl_type_find("location"), location);
  return 1;
}

static int communicator_rank(lua_State *L) {
  earl_id communicator = check_self(L, earl_type_find("communicator"), 2);
  const earl_trace *trace = earl_lua_check_scope(L, 3).trace;
  earl_id location = earl_lua_check_object(L, 2, earl_type_find("location"), trace);
  int64_t rank = earl_communicator_rank(trace, communicator, location);
  earl_lua_push_value(L, 3, (earl_value){EARL_CELL_INTEGER, NULL, rank});
  return 1;
}

static int property_read(lua_State *L) {
  earl_id property = check_self(L, earl_type_find("property"), 1);
  earl_value owner, value;
  earl_property_read(earl_lua_check_scope(L, 2).trace, property, &owner, &value);
  earl_lua_push_value(L, 2, value);
  earl_lua_push_value(L, 2, owner);
  return 2;
}

static int kinds(lua_State *L) {
  const char *(*const sources[])(size_t) = {earl_kind_at, earl_family_at};
  for (int source = 0; source < 2; source++) {
    lua_newtable(L);
    for (size_t i = 0; lua_pushstring(L, sources[source](i)); i++)
      lua_rawseti(L, -2, (lua_Integer)i + 1);
    lua_pop(L, 1);
  }
  return 2;
}

const luaL_Reg earl_lua_trace_functions[] = {{"before", trace_before},
                                             {"after", trace_after},
                                             {"queue", trace_queue},
                                             {"under_way", trace_under_way},
                                             {"find", trace_find},
                                             {"is", event_is},
                                             {"stack", event_stack},
                                             {"inherited_stack", event_inherited_stack},
                                             {"record", event_fields},
                                             {"attributes", event_attributes},
                                             {"values", event_values},
                                             {"counter_value", event_counter},
                                             {"counter_change", visit_counter},
                                             {"location_of", communicator_location},
                                             {"rank_of", communicator_rank},
                                             {"read_property", property_read},
                                             {"kinds", kinds},
                                             {0}};
