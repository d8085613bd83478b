/* The module earl.native.tables: hands Lua's tables to the core, to be queried, joined or pivoted.
 */
#include "userdata.h"

/* A table on its way. The values are first copied to an array, so nothing changes or frees them. */
typedef struct {
  lua_State *L;
  int values, owner; /* On the stack. The owner is nil without handles. */
  size_t rows, columns;
  earl_table_column *headings;
} import;

static void push_value(const import *in, size_t row, size_t column) {
  lua_rawgeti(in->L, in->values, (lua_Integer)(row * in->columns + column) + 1);
}

/* The first handle gives the scope, unless a later one has a result in the same trace. */
static void note_owner(const import *in) {
  lua_State *L = in->L;
  const earl_lua_handle *handle = earl_lua_to_handle(L, -1);
  if (!handle) return;
  const earl_scope own = earl_lua_scope_of(L, handle->owner),
                   known = earl_lua_to_scope(L, in->owner);
  if (known.trace && (known.result || !own.result || own.trace != known.trace)) return;
  earl_lua_push_owner(L, -1);
  lua_replace(L, in->owner);
}

static void copy_values(import *in, int rows, const char *const *keys) {
  lua_State *L = in->L;
  for (lua_Integer place = 0; lua_rawgeti(L, rows, (lua_Integer)in->rows + 1) != LUA_TNIL;
       in->rows++) {
    for (const char *const *key = keys; *key; key++) {
      lua_getfield(L, -1, *key);
      note_owner(in);
      lua_rawseti(L, in->values, ++place);
    }
    lua_pop(L, 1);
  }
  lua_pop(L, 1);
}

/* The type of a column's handles, if it holds nothing else, and they are all of the scope. */
static const earl_type *target_of(const import *in, size_t column) {
  const earl_scope scope = earl_lua_to_scope(in->L, in->owner);
  const earl_type *target = NULL;
  for (size_t row = 0; scope.trace && row < in->rows; row++) {
    push_value(in, row, column);
    const earl_lua_handle *handle = earl_lua_to_handle(in->L, -1);
    const bool is_nil = lua_isnil(in->L, -1);
    lua_pop(in->L, 1);
    if (is_nil) continue;
    if (!handle || (target && handle->type != target)) return NULL;
    const earl_scope own = earl_lua_scope_of(in->L, handle->owner);
    if (own.trace != scope.trace || (own.result && own.result != scope.result)) return NULL;
    target = handle->type;
  }
  return target;
}

/* Any other handle is replaced with its label. */
static earl_cell_type plain_type_of(const import *in, size_t column) {
  lua_State *L = in->L;
  earl_cell_type type = 0;
  for (size_t row = 0; row < in->rows; row++, lua_settop(L, in->values)) {
    push_value(in, row, column);
    const earl_lua_handle *handle = earl_lua_to_handle(L, -1);
    if (handle) {
      char buffer[EARL_DESCRIPTION_SIZE];
      earl_value label;
      earl_lua_push_owner(L, -1);
      earl_lua_check(L, earl_object_label(earl_lua_scope_of(L, handle->owner), handle->type,
                                          handle->id, buffer, &label));
      earl_lua_push_value(L, -1, label);
      lua_pushvalue(L, -1);
      lua_rawseti(L, in->values, (lua_Integer)(row * in->columns + column) + 1);
    }
    if (!earl_lua_widen(L, -1, &type))
      earl_lua_error(L,
                     "'%s' is a %s in row %I; a column holds numbers, strings, booleans or "
                     "handles, and only one of those",
                     in->headings[column].name, luaL_typename(L, -1), (lua_Integer)row + 1);
  }
  return type ? type : EARL_CELL_NUMBER;
}

/* Takes the rows, keys and units from `first` on. Pushes the table's box, and then its owner. */
static const earl_table *push_imported(lua_State *L, int first) {
  luaL_checktype(L, first, LUA_TTABLE);
  luaL_checkstack(L, 2 * LUA_MINSTACK, NULL);
  earl_table **table = earl_lua_push_table_box(L);
  lua_pushnil(L);
import in = {L, .owner = lua_gettop(L) };
  const char *const *keys = earl_lua_push_texts(L, first + 1), *const *units = earl_lua_push_texts(
                                                                   L, first + 2);
  for (; keys[in.columns]; in.columns++)
    luaL_argcheck(L, units[in.columns], first + 2, "too few units");
  in.headings = lua_newuserdatauv(L, in.columns * sizeof *in.headings, 0);
  lua_newtable(L);
  in.values = lua_gettop(L);
  copy_values(&in, first, keys);
  for (size_t c = 0; c < in.columns; c++) {
    in.headings[c] = (earl_table_column){keys[c], units[c], EARL_CELL_OBJECT, target_of(&in, c)};
    if (!in.headings[c].target) in.headings[c].type = plain_type_of(&in, c);
  }
  int64_t *cells = lua_newuserdatauv(L, in.rows * in.columns * sizeof *cells, 0);
  for (size_t i = 0; i < in.rows * in.columns; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, in.values, (lua_Integer)i + 1);
    const earl_lua_handle *handle = earl_lua_to_handle(L, -1);
    cells[i] =
        handle ? handle->id : earl_lua_to_column_cell(L, -1, in.headings[i % in.columns].type);
  }
  earl_lua_check(L, earl_table_make(earl_lua_to_scope(L, in.owner), in.headings, in.columns, cells,
                                    in.rows, table));
  lua_settop(L, in.owner);
  if (lua_isnil(L, -1)) { /* Whatever is derived from the table keeps its empty trace. */
    lua_pop(L, 1);
    earl_lua_push_borrowed(L, earl_table_scope(*table));
  }
  return *table;
}

static int select_rows(lua_State *L) {
  const earl_table *table = push_imported(L, 1);
  earl_selection **made = earl_lua_push_new_selection(L, -1);
  earl_lua_check(L, earl_selection_create_rows(table, made));
  return 1;
}

static int join(lua_State *L) {
  enum { LEFT = 1, RIGHT = 4, KEYS = 7, HOW, SUFFIX };
  static const char *const ways[] = {"inner", "left", "full", NULL};
  const earl_join how = luaL_checkoption(L, HOW, NULL, ways);
  const char *suffix = earl_lua_check_text(L, SUFFIX), *const *keys = earl_lua_push_texts(L, KEYS);
  const earl_table *left = push_imported(L, LEFT);
  const int left_owner = lua_gettop(L);
  const earl_table *right = push_imported(L, RIGHT);
  earl_table **made = earl_lua_push_table_box(L);
  earl_lua_check(L, earl_table_join(left, right, keys, how, suffix, made));
  const earl_scope scope = earl_table_scope(*made), of_left = earl_table_scope(left);
  return earl_lua_return_table(
      L, scope.trace == of_left.trace && scope.result == of_left.result ? left_owner : -2, *made);
}

static int pivot(lua_State *L) {
  enum { KEYS = 4, ACROSS, VALUE };
  const char *across = earl_lua_check_text(L, ACROSS), *value = earl_lua_check_text(L, VALUE);
  const char *const *keys = earl_lua_push_texts(L, KEYS);
  const earl_table *table = push_imported(L, 1);
  earl_table **made = earl_lua_push_table_box(L);
  earl_lua_check(L, earl_table_pivot(table, keys, across, value, made));
  return earl_lua_return_table(L, -2, *made);
}

int earl_lua_open_tables(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"select", select_rows}, {"join", join}, {"pivot", pivot}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
