/* The module earl.native.report: reports, exports and comparisons. */
#include "binding.h"

#include <earl/compare.h>
#include <errno.h>
#include <math.h>
#include <string.h>

static void discard_output(void *output) { earl_output_discard(output); }
static void close_file(void *file) { fclose(file); }
static void destroy_summary(void *summary) { earl_summary_destroy(summary); }
static void destroy_diff(void *diff) { earl_diff_destroy(diff); }
static void destroy_scaling(void *scaling) { earl_scaling_destroy(scaling); }

/* A file; or, without a path, a temporary one whose text goes to Lua. */
typedef struct {
  earl_output **output; /* NULL without a path. */
  FILE *stream;
  earl_format format;
} destination;

/* Reads the arguments 2 and 3, a path and a format. Either may be nil. */
static destination push_destination(lua_State *L, const earl_trace *trace, earl_format format) {
  const char *path = lua_isnil(L, 2) ? NULL : earl_lua_check_text(L, 2);
  destination to = {.format = path ? earl_format_of_path(path, format) : format};
  if (!lua_isnil(L, 3)) earl_lua_check(L, earl_format_find(earl_lua_check_text(L, 3), &to.format));
  void **box = earl_lua_push_box(L, path ? discard_output : close_file);
  if (path) {
    to.output = (earl_output **)box;
    earl_lua_check(L, earl_output_open(path, earl_trace_path(trace), to.output));
    to.stream = earl_output_stream(*to.output);
  } else {
    *box = to.stream = tmpfile();
    if (!to.stream) luaL_error(L, "cannot make a temporary file: %s", strerror(errno));
  }
  return to;
}

static int finish(lua_State *L, destination to) {
  if (to.output) {
    earl_output *output = *to.output;
    *to.output = NULL;
    earl_lua_check(L, earl_output_commit(output));
    return 0;
  }
  size_t size = (size_t)ftell(to.stream);
  rewind(to.stream);
  luaL_Buffer text;
  if (fread(luaL_buffinitsize(L, &text, size), 1, size, to.stream) != size)
    return luaL_error(L, "cannot read a temporary file: %s", strerror(errno));
  luaL_pushresultsize(&text, size);
  return 1;
}

static const earl_result *pin_result(lua_State *L, int index) {
  earl_lua_pin(L, index);
  const earl_result *result = earl_lua_check_scope(L, index).result;
  if (!result) luaL_error(L, "expected a result, not a trace");
  return result;
}

static int report_write(lua_State *L) {
  lua_settop(L, 5);
  lua_Integer width = luaL_optinteger(L, 4, 0);
  if (width < 0) return luaL_error(L, "a width cannot be negative");
  earl_style style = width < EARL_STYLE_COLOR ? (earl_style)width : EARL_STYLE_COLOR - 1;
  if (lua_toboolean(L, 5)) style |= EARL_STYLE_COLOR;
  const earl_result *result = pin_result(L, 1);
  destination to = push_destination(L, earl_result_trace(result), EARL_FORMAT_TEXT);
  earl_lua_check(L, earl_result_write(result, to.format, style, to.stream));
  return finish(L, to);
}

static const uint32_t *push_processes(lua_State *L, int index, size_t *count) {
  if (lua_isnil(L, index)) return NULL;
  luaL_checktype(L, index, LUA_TTABLE);
  *count = lua_rawlen(L, index);
  uint32_t *processes = lua_newuserdatauv(L, *count * sizeof *processes, 0);
  for (size_t i = 0; i < *count; lua_pop(L, 1), i++) {
    int is_integer;
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    lua_Integer process = lua_tointegerx(L, -1, &is_integer);
    if (!is_integer || process < 0 || process > UINT32_MAX)
      luaL_error(L, "processes are integers from 0 up");
    processes[i] = (uint32_t)process;
  }
  return processes;
}

static int report_export(lua_State *L) {
  lua_settop(L, 7);
  double from = luaL_checknumber(L, 4), until = luaL_checknumber(L, 5);
  size_t count = 0;
  const uint32_t *processes = push_processes(L, 6, &count);
  const earl_result *result = lua_isnil(L, 7) ? NULL : pin_result(L, 7);
  earl_lua_pin(L, 1);
  const earl_trace *trace = earl_lua_check_scope(L, 1).trace;
  destination to = push_destination(L, trace, EARL_FORMAT_CSV);
  earl_lua_check(
      L, earl_trace_export(trace, result, to.format, from, until, processes, count, to.stream));
  return finish(L, to);
}

static int report_archive(lua_State *L) {
  enum { FOLDER = 2, FROM, TO, PROCESSES, TINY };
  lua_settop(L, TINY);
  size_t count = 0;
  const uint32_t *processes = push_processes(L, PROCESSES, &count);
  earl_cut_counts cut;
  earl_lua_check(L, earl_trace_export_archive(earl_lua_check_scope(L, 1).trace,
                                              luaL_checknumber(L, FROM), luaL_checknumber(L, TO),
                                              processes, count, luaL_optnumber(L, TINY, 0),
                                              earl_lua_check_text(L, FOLDER), &cut));
  lua_pushinteger(L, (lua_Integer)cut.messages);
  lua_pushinteger(L, (lua_Integer)cut.collectives);
  return 2;
}

static const earl_summary *push_summary(lua_State *L, int index) {
  earl_summary **summary = (earl_summary **)earl_lua_push_box(L, destroy_summary);
  if (lua_type(L, index) == LUA_TSTRING)
    earl_lua_check(L, earl_summary_read(earl_lua_check_text(L, index), summary));
  else earl_lua_check(L, earl_summary_create(pin_result(L, index), summary));
  return *summary;
}

static void push_change(lua_State *L, const earl_diff *diff, const earl_change *change) {
  const char *texts[][2] = {
      {"metric", change->name}, {"title", change->title}, {"unit", change->unit}};
  lua_newtable(L);
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    lua_pushstring(L, texts[i][1]);
    lua_setfield(L, -2, texts[i][0]);
  }
  lua_pushnumber(L, change->before);
  lua_setfield(L, -2, "before");
  lua_pushnumber(L, change->after);
  lua_setfield(L, -2, "after");
  lua_pushnumber(L, change->after - change->before);
  lua_setfield(L, -2, "change");
  if (change->callpath == EARL_EVERY) return;
  size_t size = earl_diff_callpath(diff, change->callpath, NULL, 0) + 1;
  luaL_Buffer path;
  earl_diff_callpath(diff, change->callpath, luaL_buffinitsize(L, &path, size), size);
  luaL_pushresultsize(&path, size - 1);
  lua_setfield(L, -2, "callpath");
}

static int report_diff(lua_State *L) {
  lua_settop(L, 2);
  const earl_summary *before = push_summary(L, 1), *after = push_summary(L, 2);
  earl_diff **diff = (earl_diff **)earl_lua_push_box(L, destroy_diff);
  earl_lua_check(L, earl_diff_create(before, after, diff));
  lua_newtable(L);
  const earl_change *change;
  for (size_t i = 0; (change = earl_diff_change(*diff, i)); i++) {
    push_change(L, *diff, change);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_pushboolean(L, earl_diff_is_per_location(*diff));
  return 2;
}

static void push_scaling_rows(lua_State *L, const earl_scaling *scaling, size_t runs,
                              const earl_scaling_row *(*row_at)(const earl_scaling *, size_t)) {
  lua_newtable(L);
  const earl_scaling_row *row;
  for (size_t i = 0; (row = row_at(scaling, i)); i++) {
    lua_newtable(L);
    lua_pushstring(L, row->name);
    lua_setfield(L, -2, "name");
    lua_pushstring(L, row->unit);
    lua_setfield(L, -2, "unit");
    lua_pushnumber(L, row->lost);
    lua_setfield(L, -2, "lost");
    for (size_t run = 0; run < runs; run++) {
      if (isnan(row->values[run])) continue;
      lua_pushnumber(L, row->values[run]);
      lua_rawseti(L, -2, (lua_Integer)run + 1);
    }
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
}

static int report_scaling(lua_State *L) {
  luaL_checkany(L, 1);
  size_t count = (size_t)lua_gettop(L) - 1;
  const earl_summary **runs = lua_newuserdatauv(L, count * sizeof(earl_summary *), 0);
  for (size_t i = 0; i < count; i++) {
    luaL_checkstack(L, LUA_MINSTACK, "too many runs");
    runs[i] = push_summary(L, (int)i + 2);
  }
  earl_scaling **scaling = (earl_scaling **)earl_lua_push_box(L, destroy_scaling);
  earl_lua_check(L, earl_scaling_create(runs, count, lua_toboolean(L, 1), scaling));
  push_scaling_rows(L, *scaling, count, earl_scaling_figure);
  push_scaling_rows(L, *scaling, count, earl_scaling_region);
  lua_newtable(L);
  const char *note;
  for (size_t i = 0; (note = earl_scaling_note(*scaling, i)); i++) {
    lua_pushstring(L, note);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 3;
}

static int report_is_saved(lua_State *L) {
  lua_pushboolean(L, earl_summary_is_saved(earl_lua_check_text(L, 1)));
  return 1;
}

int earl_lua_open_report(lua_State *L) {
  static const luaL_Reg functions[] = {{"write", report_write},
                                       {"export", report_export},
                                       {"archive", report_archive},
                                       {"diff", report_diff},
                                       {"scaling", report_scaling},
                                       {"is_saved", report_is_saved},
                                       {0}};
  luaL_newlib(L, functions);
  return 1;
}
