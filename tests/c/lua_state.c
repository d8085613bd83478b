/* Earl in a host's own Lua state: lent traces, defaults, and a Lua that runs out of memory. */
#include "support/check.h"

#include <earl/lua.h>
#include <lauxlib.h>
#include <lualib.h>

#define TRACE "tests/fixtures/blocking"

/* Lua tries again after a collection, so it takes two failures in a row to make an error. */
typedef struct {
  long until_failure; /* Negative for never. */
  int failures;
} budget;

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  budget *b = data;
  if (!size) {
    free(block);
    return NULL;
  }
  bool grows = !block || size > old_size;
  if (grows && !b->until_failure && b->failures < 2) {
    b->failures++;
    return NULL;
  }
  b->until_failure -= grows && b->until_failure > 0;
  return realloc(block, size);
}

static int open_earl(lua_State *L) {
  luaL_requiref(L, "earl", luaopen_earl, true);
  return 0;
}

static lua_State *new_state(budget *b) {
  *b = (budget){-1, 0};
  lua_State *L = lua_newstate(allocate, b);
  assert_non_null(L);
  luaL_openlibs(L);
  return L;
}

static void run(lua_State *L, const char *code) {
  if (luaL_dostring(L, code)) assert_string_equal(lua_tostring(L, -1), "no error");
}

static void assert_raises(lua_State *L, const char *code, const char *part) {
  assert_int_not_equal(luaL_dostring(L, code), 0);
  if (!strstr(lua_tostring(L, -1), part)) assert_string_equal(lua_tostring(L, -1), part);
  lua_pop(L, 1);
}

static void a_lent_trace_is_the_hosts_to_close(void **state) {
  (void)state;
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open(TRACE, NULL, &trace));
  budget b;
  lua_State *L = new_state(&b);
  open_earl(L);
  earl_lua_push_borrowed(L, (earl_scope){trace, NULL});
  assert_ptr_equal(earl_lua_to_scope(L, -1).trace, trace);
  lua_pushvalue(L, -1);
  lua_setglobal(L, "t");
  run(L, "do local scoped <close> = t end e, s = t[1], t:visits():top(3) assert(e.pos == 1)");
  assert_raises(L, "t:close()", "belongs to the host");
  earl_lua_revoke(L, -1);
  assert_null(earl_lua_to_scope(L, -1).trace);
  earl_trace_close(trace);
  assert_raises(L, "return e.kind", "trace is closed");
  assert_raises(L, "return #s", "trace is closed");
  lua_close(L);
}

static bool go_on(void *data, const char *phase, double fraction) {
  (void)phase, (void)fraction;
  return !*(bool *)data;
}

static void configure(void *data, earl_options *options) {
  earl_options_set_threads(options, 5);
  earl_options_set_progress(options, go_on, data);
}

static unsigned threads_of(lua_State *L, const char *code) {
  run(L, code);
  return earl_trace_thread_count(earl_lua_to_scope(L, -1).trace);
}

static void defaults_reach_the_traces_that_lua_opens(void **state) {
  (void)state;
  budget b;
  lua_State *L = new_state(&b);
  open_earl(L);
  bool cancel = false;
  earl_lua_set_defaults(L, configure, &cancel);
  assert_int_equal(threads_of(L, "return earl.open('" TRACE "', { threads = 3 })"), 3);
  assert_int_equal(threads_of(L, "t = earl.open('" TRACE "') return t"), 5);
  run(L, "next_event = t:events():each()");
  cancel = true;
  assert_raises(L, "t:visits():sum('duration')", "interrupted");
  assert_raises(L, "next_event()", "interrupted");
  cancel = false;
  run(L, "assert(next_event() == t[1] and t:visits():sum('duration') > 0)");
  lua_close(L);
}

/* Calls the function on top of the stack with its n-th allocation failing, for n = 0, 1, ..., until
 * it needs no more. Returns how many calls ran out of memory. */
static int starve(lua_State *L, budget *b, long stride) {
  int errors = 0;
  for (long n = 0;; n += stride) {
    lua_pushvalue(L, -1);
    *b = (budget){n, 0};
    int status = lua_pcall(L, 0, 0, 0), failures = b->failures;
    *b = (budget){-1, 0};
    if (status == LUA_OK && !failures) return errors;
    if (status == LUA_OK) continue;
    if (!strstr(lua_tostring(L, -1), "memory")) assert_string_equal(lua_tostring(L, -1), "memory");
    lua_pop(L, 1);
    errors++;
  }
}

static void any_allocation_of_lua_may_fail(void **state) {
  (void)state;
  static const char *const scripts[] = {
      "local u <close> = earl.open('" TRACE
      "', { threads = 1 }) assert(u[9]:stack()[1].region.name)",
      "assert(t:queue(t:messages()[1].send)[1]:fields().bytes and t.regions[1].name)",
      "assert(#t:visits{ region = { 'a', 'b' }, process = { min = 1 }, to = 9, within = 'n' } > 0)",
      "assert(t:messages():by('sender', { 'time', bins = 2 }):stats('bytes'):top(1):json())",
      "assert(t:messages():top(3):where(tostring):csv() and t:messages():histogram('bytes', 2))",
      "assert(t:profile{ tree = true, region = 'Send' }[1].callpath.path)",
      "local _, problem = pcall(t.visits, t, { regoin = 1 })"
      "if not problem:find('did you mean') then error(problem) end",
  };
  budget b;
  lua_State *L = new_state(&b);
  lua_pushcfunction(L, open_earl);
  assert_true(starve(L, &b, 7) > 10);
  run(L, "t = earl.open('" TRACE "', { threads = 1 })");
  for (size_t i = 0; i < EARL_COUNT(scripts); i++) {
    assert_int_equal(luaL_loadstring(L, scripts[i]), LUA_OK);
    assert_true(starve(L, &b, 1) > 5);
  }
  lua_close(L);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_lent_trace_is_the_hosts_to_close),
                                     cmocka_unit_test(defaults_reach_the_traces_that_lua_opens),
                                     cmocka_unit_test(any_allocation_of_lua_may_fail)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
