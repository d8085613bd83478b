/* Hands one declaration, checked and laid out by stdlib/earl/analysis/lower.lua, to the core. */
#include "patterns.h"

#include <stdlib.h>

enum { SPEC = 1 };

static const char *const text_keys[] = {
    [EARL_PATTERN_TITLE] = "title",
    [EARL_PATTERN_UNIT] = "unit",
    [EARL_PATTERN_DESCRIPTION] = "description",
    [EARL_PATTERN_ADVICE] = "advice",
    [EARL_PATTERN_SOURCE] = "position",
    [EARL_PATTERN_PARENT] = "parent",
    [EARL_PATTERN_ON] = "on",
    [EARL_PATTERN_UNLESS] = "unless",
    [EARL_PATTERN_TALLY_AT] = "tally_at",
    [EARL_PATTERN_TALLY_VALUE] = "tally_value",
    [EARL_PATTERN_CAUSE_KIND] = "cause_kind",
    [EARL_PATTERN_CAUSE_FAMILY] = "cause_family",
    [EARL_PATTERN_CAUSE_GROUP] = "cause_group",
    [EARL_PATTERN_CAUSE_SUFFIX] = "cause_suffix",
    [EARL_PATTERN_OPERATOR] = "operator",
};

static const struct {
  const char *key;
  earl_pattern_flag flag;
} flag_keys[] = {
    {"keep_first", EARL_PATTERN_KEEP_FIRST},   {"keep_last", EARL_PATTERN_KEEP_LAST},
    {"by_location", EARL_PATTERN_BY_LOCATION}, {"one_worker", EARL_PATTERN_ONE_WORKER},
    {"in_order", EARL_PATTERN_IN_ORDER},       {"no_cause", EARL_PATTERN_NO_CAUSE},
    {"scalasca", EARL_PATTERN_SCALASCA},       {"capped", EARL_PATTERN_CAPPED},
    {"always_hop", EARL_PATTERN_ALWAYS_HOP},   {"hidden", EARL_PATTERN_HIDDEN},
};

static bool has(lua_State *L, const char *key) {
  lua_getfield(L, SPEC, key);
  bool present = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return present;
}

/* The text under `key`, or NULL. It lasts as long as the declaration's table. */
static const char *text_at(lua_State *L, const char *key, size_t *size) {
  const char *text = lua_getfield(L, SPEC, key) == LUA_TSTRING ? lua_tolstring(L, -1, size) : NULL;
  lua_pop(L, 1);
  return text;
}

/* Adds the texts of the array under `key` as fields, or as terms with a factor. Counts them. */
static size_t add_each(lua_State *L, earl_pattern *pattern, const char *key, double factor) {
  size_t count = lua_getfield(L, SPEC, key) == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
  for (size_t i = 1; i <= count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, -1, (lua_Integer)i);
    const char *text = earl_lua_check_text(L, -1);
    earl_lua_check(L, factor != 0 ? earl_pattern_add_term(pattern, text, factor)
                                  : earl_pattern_add_field(pattern, text));
  }
  lua_pop(L, 1);
  return count;
}

static void add_computed(lua_State *L, earl_pattern *pattern) {
  const int top = lua_gettop(L);
  if (lua_getfield(L, SPEC, "lender") != LUA_TNIL)
    earl_pattern_borrow_fields(pattern, earl_lua_check_selection(L, -1));
  if (lua_getfield(L, SPEC, "computed") != LUA_TNIL) {
    for (const char *const *pair = earl_lua_push_texts(L, top + 2); pair[0] && pair[1]; pair += 2)
      earl_lua_check(L, earl_pattern_add_computed(pattern, pair[0], pair[1]));
  }
  lua_settop(L, top);
}

static void add_wait(lua_State *L, earl_pattern *pattern) {
  if (!has(L, "wait_at")) return;
  earl_lua_check(L, earl_pattern_set_wait(
                        pattern, text_at(L, "wait_at", NULL), text_at(L, "wait_from", NULL),
                        text_at(L, "wait_to", NULL), text_at(L, "wait_cause", NULL),
                        text_at(L, "wait_resume", NULL), text_at(L, "wait_cause_resume", NULL)));
}

static unsigned describe(lua_State *L, earl_pattern *pattern) {
  for (earl_pattern_text key = 0; key < sizeof text_keys / sizeof *text_keys; key++) {
    const char *text = text_at(L, text_keys[key], NULL);
    if (text) earl_lua_check(L, earl_pattern_set(pattern, key, text));
  }
  unsigned flags = 0;
  for (size_t i = 0; i < sizeof flag_keys / sizeof *flag_keys; i++)
    flags |= has(L, flag_keys[i].key) ? flag_keys[i].flag : 0;
  earl_pattern_set_flags(pattern, flags);
  if (lua_getfield(L, SPEC, "where") != LUA_TNIL)
    earl_lua_check(L, earl_pattern_add_filter(pattern, earl_lua_push_filter(L, lua_gettop(L))));
  return flags;
}

int earl_lua_declare(lua_State *L) {
  earl_lua_library *library = ((earl_lua_context *)lua_touserdata(L, lua_upvalueindex(1)))->library;
  luaL_checktype(L, SPEC, LUA_TTABLE);
  const char *name = text_at(L, "name", NULL);
  if (!library || !name) return luaL_error(L, "no pattern can be declared now");
  earl_pattern *pattern = NULL;
  earl_lua_check(L, earl_analysis_add(library->analysis, name, &pattern));
  earl_lua_pattern made = {library, name, .next = library->patterns};
  made.has_state = describe(L, pattern) & (EARL_PATTERN_BY_LOCATION | EARL_PATTERN_IN_ORDER);
  add_computed(L, pattern);
  made.field_count = add_each(L, pattern, "fields", 0);
  add_wait(L, pattern);
  made.input_count = add_each(L, pattern, "of", 1);
  made.input_count += add_each(L, pattern, "minus", -1);
  made.chunk_name = text_at(L, "chunk_name", NULL);
  made.source = text_at(L, "source", &made.source_size);
  made.constructors = text_at(L, "constructors", NULL);

  earl_lua_pattern *own = malloc(sizeof *own);
  if (!own) return luaL_error(L, "out of memory");
  *own = made;
  library->patterns = own;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &library->first);
  lua_pushvalue(L, SPEC);
  lua_rawsetp(L, -2, own);
  if (has(L, "detect")) earl_pattern_set_detector(pattern, earl_lua_detect, own);
  if (has(L, "finish")) earl_pattern_set_finisher(pattern, earl_lua_detect);
  if (has(L, "class")) earl_pattern_set_class(pattern, earl_lua_classify, own);
  if (has(L, "compute")) earl_pattern_set_formula(pattern, earl_lua_compute, own);
  return 0;
}
