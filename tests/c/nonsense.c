/* Well-formed records that make no sense together still give a result, in every format. */
#include "support/check.h"
#include "support/random_trace.h"

#include <earl/lua_patterns.h>
#include <earl/report.h>

static void analyze(earl_analysis *analysis, random_trace written, FILE *nowhere) {
  EARL_AUTOFREE char *folder = temporary_path();
  earl_trace *trace = NULL;
  earl_result *result = NULL;
  assert_ok(random_trace_write(&written, folder));
  assert_ok(earl_trace_open(folder, NULL, &trace));
  assert_int_equal(earl_trace_event_count(trace), written.locations * written.events);
  assert_ok(earl_trace_write_info(trace, analysis, EARL_FORMAT_TEXT, 0, nowhere));
  assert_ok(earl_analysis_run(analysis, trace, &result));
  for (earl_format format = EARL_FORMAT_TEXT; format <= EARL_FORMAT_CUBEX; format++)
    assert_ok(earl_result_write(result, format, 0, nowhere));
  assert_ok(earl_trace_export(trace, result, EARL_FORMAT_CHROME, 0, 1e30, NULL, 0, nowhere));
  earl_result_destroy(result);
  earl_trace_close(trace);
  random_trace_free(&written);
}

static void random_traces_are_analysed(void **state) {
  (void)state;
  const char *wanted = getenv("EARL_RANDOM_TRACES");
  FILE *nowhere = fopen("/dev/null", "w");
  earl_analysis *analysis = NULL;
  assert_ok(earl_analysis_create(&analysis));
  assert_ok(earl_lua_add_patterns(analysis, NULL, NULL, NULL));
  for (uint64_t seed = 1; seed <= (wanted ? strtoull(wanted, NULL, 10) : 6); seed++)
    analyze(analysis, (random_trace){seed, .locations = 1 + seed % 4, .events = 400}, nowhere);
  earl_analysis_destroy(analysis);
  fclose(nowhere);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_traces_are_analysed)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
