/* The account, as plain tables for stdlib/earl/api/account.lua. */
#include "binding.h"

#include <earl/account.h>
#include <earl/fix.h>
#include <earl/object.h>
#include <math.h>

/* A figure that is not known stays nil. */
static void set_seconds(lua_State *L, const char *key, double seconds) {
  if (isnan(seconds)) return;
  lua_pushnumber(L, seconds);
  lua_setfield(L, -2, key);
}

static void push_lines(lua_State *L, const earl_account *account, earl_side side, uint32_t index) {
  lua_createtable(L, 0, EARL_LINE_TOTAL + 1);
  for (earl_account_line line = 0; line <= EARL_LINE_TOTAL; line++)
    set_seconds(L, earl_line_name(line), earl_account_seconds(account, side, index, line));
}

/* What the efficiencies need of one side: its sums, and the greatest of any one. */
static void push_side(lua_State *L, const earl_account *account, earl_side side) {
  double most_useful = 0, most_busy = 0, longest = 0;
  for (uint32_t i = 0; i < earl_account_count(account, side); i++) {
    const double useful = earl_account_seconds(account, side, i, EARL_LINE_USEFUL);
    most_useful = fmax(most_useful, useful);
    longest = fmax(longest, earl_account_seconds(account, side, i, EARL_LINE_TOTAL));
    most_busy = fmax(most_busy, earl_account_seconds(account, side, i, EARL_LINE_TOTAL) -
                                    earl_account_seconds(account, side, i, EARL_LINE_IDLE));
  }
  lua_newtable(L);
  push_lines(L, account, side, EARL_EVERY);
  lua_setfield(L, -2, "lines");
  lua_pushinteger(L, earl_account_count(account, side));
  lua_setfield(L, -2, "count");
  set_seconds(L, "most_useful", most_useful);
  set_seconds(L, "most_busy", most_busy);
  set_seconds(L, "longest", longest);
}

/* The time that the first thread of each process spends outside MPI. */
static void push_processes(lua_State *L, const earl_account *account, const earl_trace *trace) {
  lua_Integer count = 0;
  double sum = 0, most = 0;
  for (uint32_t i = 0; i < earl_account_count(account, EARL_SIDE_HOST); i++) {
    earl_value thread;
    earl_lua_check(L,
                   earl_get((earl_scope){.trace = trace}, earl_type_find("location"),
                            earl_account_location(account, EARL_SIDE_HOST, i), "thread", &thread));
    if (thread.cell) continue;
    const double outside = earl_account_seconds(account, EARL_SIDE_HOST, i, EARL_LINE_TOTAL) -
                           earl_account_seconds(account, EARL_SIDE_HOST, i, EARL_LINE_IDLE) -
                           earl_account_runtime_seconds(account, i, "mpi");
    count++;
    sum += outside;
    most = fmax(most, outside);
  }
  lua_newtable(L);
  lua_pushinteger(L, count);
  lua_setfield(L, -2, "count");
  set_seconds(L, "sum", sum);
  set_seconds(L, "most", most);
}

static void release_account(void *account) { earl_account_destroy(account); }

/* That of the result at index 1, of its window from index 2 to index 3, or of its `within` if
 * index 2 is true. Only the last may be NULL. */
static const earl_account *check_account(lua_State *L) {
  lua_settop(L, 3);
  const earl_result *result = earl_lua_check_scope(L, 1).result;
  luaL_argexpected(L, result, 1, "earl.Result");
  earl_lua_pin(L, 1);
  if (lua_isnil(L, 2)) return earl_result_account(result);
  if (lua_isboolean(L, 2)) return earl_result_within_account(result);
  earl_account **made = (earl_account **)earl_lua_push_box(L, release_account);
  lua_toclose(L, -1);
  earl_lua_check(L,
                 earl_account_create(result, luaL_checknumber(L, 2), luaL_checknumber(L, 3), made));
  return *made;
}

static int summary(lua_State *L) {
  const earl_account *account = check_account(L);
  if (!account) return 0;
  double from, to;
  earl_account_window(account, &from, &to);
  lua_newtable(L);
  set_seconds(L, "from", from);
  set_seconds(L, "to", to);
  if (lua_isnil(L, 2))
    set_seconds(L, "ideal", earl_result_ideal_runtime(earl_lua_check_scope(L, 1).result));
  set_seconds(L, "in_mpi", earl_account_runtime_seconds(account, EARL_EVERY, "mpi"));
  set_seconds(L, "in_openmp", earl_account_runtime_seconds(account, EARL_EVERY, "openmp"));
  set_seconds(L, "in_device_calls", earl_account_runtime_seconds(account, EARL_EVERY, "device"));
  push_side(L, account, EARL_SIDE_HOST);
  lua_setfield(L, -2, "host");
  push_side(L, account, EARL_SIDE_DEVICE);
  lua_setfield(L, -2, "device");
  push_processes(L, account, earl_lua_check_scope(L, 1).trace);
  lua_setfield(L, -2, "outside_mpi");
  return 1;
}

static int rows(lua_State *L) {
  const earl_account *account = check_account(L);
  lua_Integer count = 0;
  lua_newtable(L);
  for (earl_side side = EARL_SIDE_HOST; side <= EARL_SIDE_DEVICE; side++) {
    for (uint32_t i = 0; i < earl_account_count(account, side); i++) {
      push_lines(L, account, side, i);
      earl_lua_push_object(L, 1, earl_type_find("location"),
                           earl_account_location(account, side, i));
      lua_setfield(L, -2, "location");
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

static int main_value(lua_State *L) {
  const earl_result *result = earl_lua_check_scope(L, 1).result;
  luaL_argexpected(L, result, 1, "earl.Result");
  const earl_metric *metric = earl_result_find_metric(result, earl_lua_check_text(L, 2));
  luaL_argcheck(L, metric, 2, "no such metric");
  lua_pushnumber(L, earl_metric_main_value(metric, (uint32_t)luaL_checkinteger(L, 3)));
  return 1;
}

int earl_lua_open_account(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"summary", summary}, {"rows", rows}, {"main_value", main_value}, {0}};
  luaL_newlib(L, functions);
  return 1;
}
