/* Root causes and replays through the public interface, and the tree of inherited costs. */
#include "cause/heirs.h"
#include "support/check.h"
#include "support/random_trace.h"

#include <earl/cause.h>
#include <earl/fix.h>
#include <earl/lua.h>
#include <earl/replay.h>
#include <math.h>

static earl_trace *trace;
static earl_result *result;
static const char *phase_to_cancel;

static bool report_progress(void *data, const char *phase, double fraction) {
  (void)data, (void)fraction;
  return !phase_to_cancel || strcmp(phase, phase_to_cancel) != 0;
}

static earl_error *analyze(earl_causes causes, earl_result **ret) {
  earl_analysis *analysis = NULL;
  EARL_TRY(earl_analysis_create(&analysis));
  earl_analysis_set_causes(analysis, causes);
  earl_error *error = earl_lua_add_patterns(analysis, NULL, NULL, NULL);
  if (!error) error = earl_analysis_run(analysis, trace, ret);
  earl_analysis_destroy(analysis);
  return error;
}

static int open_stencil(void **state) {
  (void)state;
  earl_options *options = NULL;
  assert_ok(earl_options_create(&options));
  earl_options_set_threads(options, 1); /* A helper could finish a phase before it is reported. */
  earl_options_set_progress(options, report_progress, NULL);
  assert_ok(earl_trace_open("examples/stencil", options, &trace));
  earl_options_destroy(options);
  assert_ok(analyze(EARL_CAUSES_ALL, &result));
  return 0;
}

static int close_stencil(void **state) {
  (void)state;
  earl_result_destroy(result);
  earl_trace_close(trace);
  return 0;
}

static void assert_fails_with(earl_error *error, earl_error_code code) {
  assert_non_null(error);
  assert_int_equal(earl_error_get_code(error), code);
  earl_error_destroy(error);
}

static void origins_add_up_to_the_delay_costs(void **state) {
  (void)state;
  double sum = 0;
  for (earl_phase phase = EARL_PHASE_MAIN; phase <= EARL_PHASE_SHUTDOWN; phase++) {
    const earl_origin *origin;
    double previous = INFINITY;
    for (size_t i = 0; (origin = earl_result_origin(result, phase, i)); i++) {
      assert_true(earl_origin_seconds(origin, EARL_ORIGIN_COST) <= previous);
      sum += previous = earl_origin_seconds(origin, EARL_ORIGIN_COST);
    }
  }
  assert_true(fabs(sum - earl_metric_value(earl_result_find_metric(result, "delay"), EARL_EVERY,
                                           EARL_EVERY)) < 1e-9);
  assert_null(earl_result_origin(result, (earl_phase)3, 0));
}

static void the_origins_of_fixes_and_those_asked_for_are_predicted(void **state) {
  (void)state;
  const earl_origin *first = earl_result_origin(result, EARL_PHASE_MAIN, 0);
  const earl_origin *fifth = earl_result_origin(result, EARL_PHASE_MAIN, 4);
  assert_true(earl_origin_seconds(first, EARL_ORIGIN_GAIN_BALANCED) > 0.1);
  assert_true(earl_fix_gain(earl_result_fix(result, 0)) ==
              earl_origin_seconds(first, EARL_ORIGIN_GAIN_BALANCED));
  assert_true(isnan(earl_origin_seconds(fifth, EARL_ORIGIN_GAIN_HALVED)));
  assert_ok(earl_result_predict(result, 5));
  assert_true(earl_origin_seconds(fifth, EARL_ORIGIN_GAIN_HALVED) >= 0);
}

static void legs_follow_each_other_and_cover_the_path(void **state) {
  (void)state;
  uint32_t location;
  int64_t from, to, previous = INT64_MIN, ticks = 0;
  for (size_t i = 0; earl_result_critical_leg(result, i, &location, &from, &to); i++) {
    assert_true(location < earl_trace_location_count(trace) && previous <= to && from <= to);
    ticks += to - from;
    previous = to;
  }
  double path =
      earl_metric_value(earl_result_find_metric(result, "critical_path"), EARL_EVERY, EARL_EVERY);
  assert_true(fabs((double)ticks / earl_trace_resolution(trace) - path) < 1e-6);
}

static void what_does_not_exist_is_refused(void **state) {
  (void)state;
  earl_explanation *explanation = NULL;
  assert_fails_with(earl_result_explain(result, EARL_NIL, &explanation), EARL_ERR_ARGUMENT);
  assert_fails_with(earl_result_explain(result, INT32_MAX, &explanation), EARL_ERR_ARGUMENT);
  earl_result *plain = NULL;
  assert_ok(analyze(EARL_CAUSES_NONE, &plain));
  assert_false(earl_result_has_causes(plain));
  assert_null(earl_result_origin(plain, EARL_PHASE_MAIN, 0));
  assert_fails_with(earl_result_predict(plain, 1), EARL_ERR_ARGUMENT);
  earl_result_destroy(plain);
}

static void each_long_phase_can_be_cancelled(void **state) {
  (void)state;
  static const char *const phases[] = {"finding intervals", "finding sync points", "costing delays",
                                       "tracing the critical path"};
  for (size_t i = 0; i < EARL_COUNT(phases); i++) {
    earl_result *unfinished = NULL;
    phase_to_cancel = phases[i];
    assert_fails_with(analyze(EARL_CAUSES_ALL, &unfinished), EARL_ERR_CANCELLED);
  }
  earl_trace *view = NULL;
  phase_to_cancel = "replaying";
  assert_fails_with(earl_trace_fix_clocks(trace, &view), EARL_ERR_CANCELLED);
  phase_to_cancel = NULL;
}

static void heirs_get_what_was_left_to_their_ranges(void **state) {
  (void)state;
  enum { WAITS = 5000 };
  static double sums[WAITS], greatest[WAITS];
  earl_heirs heirs;
  assert_ok(earl_heirs_init(&heirs, WAITS, 2, NULL));
  uint64_t seed = 1;
  size_t open = WAITS;
  for (int round = 0; round < 300; round++) {
    size_t first = random_next(&seed) % WAITS;
    size_t end = first + random_next(&seed) % (WAITS - first + 1) / (round % 3 ? 100 : 1);
    const double rates[] = {(double)(random_next(&seed) % 9), (double)(random_next(&seed) % 99)};
    assert_ok(earl_heirs_bequeath(&heirs, first, end, rates));
    for (size_t i = first; i < end; i++) {
      sums[i] += rates[0];
      greatest[i] = fmax(greatest[i], rates[1]);
    }
    /* From the back, so that the room of closed waits is used again. */
    for (size_t taken = round == 299 ? WAITS : random_next(&seed) % 24; taken && open; taken--) {
      double got[2];
      earl_heirs_collect(&heirs, --open, got);
      assert_true(got[0] == sums[open] && got[1] == greatest[open]);
      earl_heirs_close(&heirs, open);
    }
  }
  earl_heirs_deinit(&heirs);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(origins_add_up_to_the_delay_costs),
      cmocka_unit_test(the_origins_of_fixes_and_those_asked_for_are_predicted),
      cmocka_unit_test(legs_follow_each_other_and_cover_the_path),
      cmocka_unit_test(what_does_not_exist_is_refused),
      cmocka_unit_test(each_long_phase_can_be_cancelled),
      cmocka_unit_test(heirs_get_what_was_left_to_their_ranges)};
  return cmocka_run_group_tests(tests, open_stencil, close_stencil);
}
