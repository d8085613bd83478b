/* The module earl.native.select. Most of its functions take a selection first. */
#include "userdata.h"

#include <math.h>

static int select_stream(lua_State *L) {
  const char *stream = earl_lua_check_text(L, 2);
  earl_selection **made = earl_lua_push_new_selection(L, 1);
  earl_lua_check(L, earl_selection_create(earl_lua_check_scope(L, 1), stream, made));
  return 1;
}

/* Pushes a copy of the array of handles or ids at `index`, as ids. */
static const earl_id *push_ids(lua_State *L, int index, int owner, const earl_type *type,
                               size_t *count) {
  owner = lua_absindex(L, owner);
  luaL_checktype(L, index, LUA_TTABLE);
  for (*count = 0; lua_rawgeti(L, index, (lua_Integer)*count + 1) != LUA_TNIL; ++*count)
    lua_pop(L, 1);
  earl_id *ids = lua_newuserdatauv(L, *count * sizeof *ids, 0);
  earl_scope scope = earl_lua_check_scope(L, owner);
  for (size_t i = 0; i < *count; i++) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    const earl_lua_handle *handle = earl_lua_to_handle(L, -1);
    if (handle ? handle->type != type : !lua_isinteger(L, -1))
      earl_lua_error(L, "item %I of the list is no %s", (lua_Integer)i + 1, earl_type_name(type));
    ids[i] = handle ? earl_lua_check_object(L, -1, type, scope.trace) : lua_tointeger(L, -1);
    if (handle && earl_lua_scope_of(L, handle->owner).result != scope.result &&
        !earl_type_has(type, (earl_scope){scope.trace, NULL}, ids[i]))
      earl_lua_error(L, "the %s belongs to another result", earl_type_name(type));
    lua_pop(L, 1);
  }
  return ids;
}

static int select_list(lua_State *L) {
  const earl_type *type = earl_lua_check_type(L, 2);
  size_t count;
  const earl_id *ids = push_ids(L, 3, 1, type, &count);
  earl_selection **made = earl_lua_push_new_selection(L, 1);
  earl_lua_check(L, earl_selection_create_list(earl_lua_check_scope(L, 1), type, ids, count, made));
  return 1;
}

static int select_keep(lua_State *L) {
  const earl_type *type = earl_selection_type(earl_lua_check_selection(L, 1));
  lua_settop(L, 2);
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  size_t count;
  const earl_id *ids = push_ids(L, 2, -1, type, &count);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_keep(earl_lua_check_selection(L, 1), ids, count, made));
  return 1;
}

static int select_filter(lua_State *L) {
  static const char *const skipped[] = {"from", "to", "within", NULL};
  lua_settop(L, 2);
  earl_selection **made = earl_lua_push_derived(L);
  const earl_filter *filter = earl_lua_push_filter_on(L, 2, 1, skipped);
  lua_toclose(L, -1);
  earl_lua_check(L, earl_selection_filter(earl_lua_check_selection(L, 1), filter, made));
  lua_pop(L, 1);
  return 1;
}

static int select_window(lua_State *L) {
  double from = luaL_checknumber(L, 2), to = luaL_checknumber(L, 3);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_window(earl_lua_check_selection(L, 1), from, to, made));
  return 1;
}

static int select_within(lua_State *L) {
  const char *pattern = earl_lua_check_text(L, 2);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_within(earl_lua_check_selection(L, 1), pattern, made));
  return 1;
}

static int select_inside(lua_State *L) {
  lua_settop(L, 2);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_selection_inside(earl_lua_check_selection(L, 1),
                                          earl_lua_check_selection(L, 2), made));
  return 1;
}

static int select_idle_name(lua_State *L) {
  earl_lua_check_selection(L, 1);
  earl_lua_pin(L, 1);
  lua_pushstring(L, earl_selection_idle_name(earl_lua_check_selection(L, 1)));
  return 1;
}

static int select_sort(lua_State *L) {
  const char *field = lua_isnoneornil(L, 2) ? NULL : earl_lua_check_text(L, 2);
  bool descending = lua_toboolean(L, 3);
  size_t limit = (size_t)luaL_optinteger(L, 4, LUA_MAXINTEGER);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(
      L, earl_selection_sort(earl_lua_check_selection(L, 1), field, descending, limit, made));
  return 1;
}

static void release_listing(void *listing) { earl_listing_destroy(listing); }

static const earl_lua_class listing_class = {"listing", "earl.Listing", release_listing, NULL};

/* The ids that a listing has yielded, and that are not handed out yet. */
typedef struct {
  const earl_type *type;
  const earl_id *ids;
  size_t count;
} pending;

enum { OWNER = 1, LISTING, PENDING };

static int next_object(lua_State *L) {
  earl_listing *listing = earl_lua_check_resource(L, lua_upvalueindex(LISTING), &listing_class);
  pending *rest = lua_touserdata(L, lua_upvalueindex(PENDING));
  if (!rest->count) earl_lua_check(L, earl_listing_next(listing, &rest->ids, &rest->count));
  earl_id id = EARL_NIL;
  if (rest->count) {
    rest->count--;
    id = *rest->ids++;
  }
  earl_lua_push_object(L, lua_upvalueindex(OWNER), rest->type, id);
  return 1;
}

/* Returns the four values of a generic `for`, which frees the listing when the loop ends. */
static int select_each(lua_State *L) {
  const earl_type *type = earl_selection_type(earl_lua_check_selection(L, 1));
  lua_settop(L, 1);
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  earl_lua_resource *listing = earl_lua_push_resource(L, &listing_class, -1);
  earl_lua_check(
      L, earl_listing_create(earl_lua_check_selection(L, 1), (earl_listing **)&listing->pointer));
  lua_copy(L, -1, 1);
  *(pending *)lua_newuserdatauv(L, sizeof(pending), 0) = (pending){.type = type};
  lua_pushcclosure(L, next_object, PENDING);
  lua_settop(L, 4);
  lua_pushvalue(L, 1);
  return 4;
}

static int select_table(lua_State *L) {
  const char *const *fields = earl_lua_push_texts(L, 2);
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(
      L, table, earl_selection_table(earl_lua_check_selection(L, 1), fields, table));
}

static int select_profile(lua_State *L) {
  unsigned flags = (lua_toboolean(L, 2) ? EARL_PROFILE_TREE : 0) |
                   (lua_toboolean(L, 3) ? EARL_PROFILE_COUNTERS : 0);
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(
      L, table, earl_selection_profile(earl_lua_check_selection(L, 1), flags, table));
}

static int select_overlap(lua_State *L) {
  lua_settop(L, 5);
  const char *key = lua_isnil(L, 2) ? NULL : earl_lua_check_text(L, 2);
  const char *other_key = lua_isnil(L, 4) ? NULL : earl_lua_check_text(L, 4);
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(
      L, table,
      earl_selection_overlap(earl_lua_check_selection(L, 1), key, earl_lua_check_selection(L, 3),
                             other_key, lua_toboolean(L, 5), table));
}

static earl_grouping *check_groups(lua_State *L) {
  return earl_lua_check_resource(L, 1, &earl_lua_groups_class);
}

static int select_groups(lua_State *L) {
  earl_lua_check_selection(L, 1);
  lua_getiuservalue(L, 1, EARL_LUA_PARENT);
  earl_lua_resource *groups = earl_lua_push_resource(L, &earl_lua_groups_class, -1);
  earl_lua_check(
      L, earl_grouping_create(earl_lua_check_selection(L, 1), (earl_grouping **)&groups->pointer));
  return 1;
}

static int groups_add_key(lua_State *L) {
  earl_lua_check(L, earl_grouping_add_key(check_groups(L), earl_lua_check_text(L, 2)));
  return 0;
}

static int groups_add_bins(lua_State *L) {
  static const char *const binnings[] = {
      [EARL_BINS_COUNT] = "bins", [EARL_BINS_WIDTH] = "width", [EARL_BINS_LOG] = "log", NULL};
  earl_binning how = luaL_checkoption(L, 3, NULL, binnings);
  double size = luaL_checknumber(L, 4);
  earl_lua_check(L, earl_grouping_add_bins(check_groups(L), earl_lua_check_text(L, 2), how, size));
  return 0;
}

static int groups_edge(lua_State *L) {
  size_t key = (size_t)luaL_checkinteger(L, 2) - 1, index = (size_t)luaL_checkinteger(L, 3) - 1;
  double edge = earl_grouping_edge(check_groups(L), key, index);
  if (isnan(edge)) return 0;
  lua_pushnumber(L, edge);
  return 1;
}

static int groups_count(lua_State *L) {
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(L, table, earl_grouping_count(check_groups(L), table));
}

static int groups_sum(lua_State *L) {
  const char *field = earl_lua_check_text(L, 2);
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(L, table, earl_grouping_sum(check_groups(L), field, table));
}

static int groups_stats(lua_State *L) {
  const char *field = earl_lua_check_text(L, 2);
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(L, table,
                                       earl_grouping_stats(check_groups(L), field, table));
}

static int groups_aggregate(lua_State *L) {
  const char *const *names = earl_lua_push_texts(L, 2), *const *texts = earl_lua_push_texts(L, 3);
  for (size_t i = 0; texts[i]; i++) luaL_argcheck(L, names[i], 2, "too few names");
  earl_table **table = earl_lua_push_table_box(L);
  return earl_lua_return_derived_table(
      L, table, earl_grouping_aggregate(check_groups(L), names, texts, table));
}

static int groups_top(lua_State *L) {
  const char *field = earl_lua_check_text(L, 2);
  size_t limit = (size_t)luaL_checkinteger(L, 3);
  earl_selection **made = earl_lua_push_derived(L);
  earl_lua_check(L, earl_grouping_top(check_groups(L), field, limit, made));
  return 1;
}

int earl_lua_open_select(lua_State *L) {
  static const luaL_Reg functions[] = {{"stream", select_stream},
                                       {"list", select_list},
                                       {"keep", select_keep},
                                       {"filter", select_filter},
                                       {"window", select_window},
                                       {"within", select_within},
                                       {"sort", select_sort},
                                       {"each", select_each},
                                       {"table", select_table},
                                       {"profile", select_profile},
                                       {"groups", select_groups},
                                       {"add_key", groups_add_key},
                                       {"add_bins", groups_add_bins},
                                       {"edge", groups_edge},
                                       {"count", groups_count},
                                       {"sum", groups_sum},
                                       {"stats", groups_stats},
                                       {"aggregate", groups_aggregate},
                                       {"top", groups_top},
                                       {"inside", select_inside},
                                       {"overlap", select_overlap},
                                       {"idle_name", select_idle_name},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
