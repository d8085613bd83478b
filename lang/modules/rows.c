/* The module earl.native.rows: writes a selection, or an array of rows, as CSV or JSON. */
#include "userdata.h"

#include <earl/output.h>
#include <stdlib.h>

enum { SOURCE = 1, KEYS, FORMAT, PATH, ANCHOR };

/* A file, or text in memory. */
typedef struct {
  earl_sheet *sheet;
  earl_output *output;
  FILE *memory;
  char *text;
  size_t size;
} sink;

static void destroy_sink(void *pointer) {
  sink *self = pointer;
  earl_sheet_destroy(self->sheet);
  earl_output_discard(self->output);
  if (self->memory) fclose(self->memory);
  free(self->text);
  free(self);
}

static void *allocated(lua_State *L, void *pointer) {
  if (!pointer) earl_lua_error(L, "out of memory");
  return pointer;
}

static sink *push_sink(lua_State *L, const char *const *keys) {
  static const char *const formats[] = {[EARL_ROWS_CSV] = "csv", [EARL_ROWS_JSON] = "json", NULL};
  earl_row_format format = luaL_checkoption(L, FORMAT, NULL, formats);
  void **box = earl_lua_push_box(L, destroy_sink);
  lua_toclose(L, -1);
  sink *self = *box = allocated(L, calloc(1, sizeof *self));
  if (lua_isnil(L, PATH)) {
    self->memory = allocated(L, open_memstream(&self->text, &self->size));
  } else {
    const char *anchor = lua_isnil(L, ANCHOR) ? NULL : earl_lua_check_text(L, ANCHOR);
    earl_lua_check(L, earl_output_open(earl_lua_check_text(L, PATH), anchor, &self->output));
  }
  FILE *stream = self->output ? earl_output_stream(self->output) : self->memory;
  earl_lua_check(L, earl_sheet_create(stream, format, keys, &self->sheet));
  return self;
}

/* Writes the value on top of the stack. */
static void put_value(lua_State *L, earl_sheet *sheet) {
  earl_scope scope;
  earl_value value = earl_lua_to_cell(L, &scope);
  earl_lua_check(L, earl_sheet_put_cell(sheet, scope, value.type, value.target, value.cell));
}

static void put_rows(lua_State *L, earl_sheet *sheet, const char *const *keys) {
  int row = lua_gettop(L) + 1;
  for (lua_Integer i = 1; lua_rawgeti(L, SOURCE, i) != LUA_TNIL; i++) {
    for (const char *const *key = keys; *key; key++) {
      lua_getfield(L, row, *key);
      put_value(L, sheet);
      lua_settop(L, row);
    }
    lua_pop(L, 1);
  }
}

static int write_rows(lua_State *L) {
  lua_settop(L, ANCHOR);
  if (!lua_istable(L, SOURCE)) earl_lua_check_selection(L, SOURCE);
  const char *const *keys = earl_lua_push_texts(L, KEYS);
  sink *self = push_sink(L, keys);
  if (lua_istable(L, SOURCE)) put_rows(L, self->sheet, keys);
  else
    earl_lua_check(L, earl_selection_write(earl_lua_check_selection(L, SOURCE), keys, self->sheet));
  earl_lua_check(L, earl_sheet_finish(self->sheet));
  if (self->memory) {
    lua_pushlstring(L, self->text, self->size);
    return 1;
  }
  earl_output *output = self->output;
  self->output = NULL;
  earl_lua_check(L, earl_output_commit(output));
  return 0;
}

int earl_lua_open_rows(lua_State *L) {
  static const luaL_Reg functions[] = {{"write", write_rows}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
