/* Timelines, against the profile of the same window. */
#include "report/names.h"
#include "support/check.h"

#include <earl/lua.h>
#include <earl/timeline.h>
#include <math.h>

enum { COLUMNS = 7, ROWS = 4, LOCATIONS = 12, CALLPATHS = 256 };

static earl_result *analyze(earl_analysis *analysis, const earl_trace *trace, double from,
                            double to) {
  earl_result *result = NULL;
  assert_ok(earl_analysis_set_window(analysis, from, to));
  assert_ok(earl_analysis_run(analysis, trace, &result));
  return result;
}

static void check_bin(const earl_result *slice, uint32_t row, double seconds, earl_bin bin) {
  const earl_trace *trace = slice->trace;
  double by_activity[EARL_ACTIVITY_DEVICE + 1] = {0}, by_callpath[CALLPATHS] = {0}, busy = 0,
                                            waiting = 0;
  const uint32_t size = LOCATIONS / ROWS;
  for (uint32_t location = row * size; location < (row + 1) * size; location++) {
    for (uint32_t path = 0; path < trace->callpaths.count; path++) {
      double value = earl_metric_value(earl_result_find_metric(slice, "execution"), path, location);
      by_activity[earl_callpath_activity(trace, path)] += value;
      by_callpath[path] += value;
      busy += value;
    }
    EARL_EACH (metric, slice->metrics) {
      if ((*metric)->has_waits && !((*metric)->parent && (*metric)->parent->has_waits))
        waiting += earl_metric_value(*metric, EARL_EVERY, location);
    }
  }
  assert_true(fabs(bin.busy - busy / size / seconds) < 1e-5);
  assert_true(fabs(bin.waiting - waiting / size / seconds) < 1e-5);
  assert_int_equal(earl_callpath_activity(trace, bin.callpath), bin.activity);
  for (uint32_t path = 0; path < trace->callpaths.count; path++) {
    earl_activity activity = earl_callpath_activity(trace, path);
    assert_true(by_activity[activity] <= by_activity[bin.activity] + 1e-8);
    if (activity == bin.activity)
      assert_true(by_callpath[path] <= by_callpath[bin.callpath] + 1e-8);
  }
}

static void bins_agree_with_the_profile(void **state) {
  (void)state;
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  earl_analysis *analysis = NULL;
  assert_ok(earl_trace_open("examples/stencil", NULL, &trace));
  assert_true(trace->locations.count == LOCATIONS && trace->callpaths.count <= CALLPATHS);
  assert_ok(earl_analysis_create(&analysis));
  assert_ok(earl_lua_add_patterns(analysis, NULL, NULL, NULL));
  earl_analysis_set_causes(analysis, EARL_CAUSES_NONE);
  EARL_CLEANUP(earl_result_destroyp)
  earl_result *whole = analyze(analysis, trace, -INFINITY, INFINITY);
  double width = earl_time_at(trace, trace->facts.last_ticks) / 10, from = 2.9 * width;
  earl_bin bins[ROWS * COLUMNS];
  assert_ok(earl_trace_timeline(trace, whole, from, from + COLUMNS * width, NULL, 0, ROWS, COLUMNS,
                                bins));
  for (uint32_t column = 0; column < COLUMNS; column++) {
    EARL_CLEANUP(earl_result_destroyp)
    earl_result *slice =
        analyze(analysis, trace, from + column * width, from + (column + 1) * width);
    for (uint32_t row = 0; row < ROWS; row++)
      check_bin(slice, row, width, bins[row * COLUMNS + column]);
  }
  earl_analysis_destroy(analysis);
}

static void assert_refused(earl_error *error, const char *message) {
  assert_non_null(error);
  assert_string_equal(earl_error_message(error), message);
  earl_error_destroy(error);
}

static void odd_windows_are_empty_or_refused(void **state) {
  (void)state;
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  assert_ok(earl_trace_open("examples/stencil", NULL, &trace));
  earl_bin bin;
  assert_ok(earl_trace_timeline(trace, NULL, 1e6, 1e7, NULL, 0, 1, 1, &bin));
  assert_true(bin.activity == EARL_ACTIVITY_NONE && bin.callpath == EARL_EVERY && bin.busy == 0);
  assert_refused(earl_trace_timeline(trace, NULL, 0, INFINITY, NULL, 0, 1, 1, &bin),
                 "a timeline must end after it starts");
  assert_refused(earl_trace_timeline(trace, NULL, 0, 1, &(uint32_t){LOCATIONS}, 1, 1, 1, &bin),
                 "the trace has no location 12");
  assert_refused(earl_trace_timeline(trace, NULL, 0, 1, NULL, 0, 13, 1, &bin),
                 "12 locations cannot fill 13 rows");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(bins_agree_with_the_profile),
                                     cmocka_unit_test(odd_windows_are_empty_or_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
