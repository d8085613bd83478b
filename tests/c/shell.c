/* The shell as another program would embed it. */
#include "support/check.h"

#include <earl/lua_shell.h>
#include <stdio.h>
#include <string.h>

static char shown[4096];
static earl_shell *shell;

static void collect(void *data, const char *text, size_t length) {
  size_t used = strlen(shown);
  snprintf(shown + used, sizeof shown - used, "%.*s%s", (int)length, text, (const char *)data);
  if (strstr(shown, "stop me")) earl_shell_interrupt(shell);
}

static int set_up(void **state) {
  (void)state;
  *shown = 0;
  earl_trace *trace;
  assert_ok(earl_shell_create(collect, "", &shell));
  assert_ok(earl_trace_open("examples/stencil", NULL, &trace));
  assert_ok(earl_shell_adopt_trace(shell, trace));
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  earl_shell_destroy(shell);
  return 0;
}

static void assert_failure(earl_error *error, earl_error_code code, const char *message) {
  assert_non_null(error);
  assert_int_equal(earl_error_get_code(error), code);
  assert_string_equal(earl_error_message(error), message);
  earl_error_destroy(error);
}

static void hands_all_output_to_the_host(void **state) {
  (void)state;
  assert_ok(earl_shell_enter(shell, "local n = #trace.processes\nprint('ranks', n)\nn *"));
  assert_true(earl_shell_is_unfinished(shell));
  assert_ok(earl_shell_enter(shell, "2"));
  assert_false(earl_shell_is_unfinished(shell));
  assert_string_equal(shown, "ranks\t6\n12\n");
}

static void completes(void **state) {
  (void)state;
  size_t start;
  assert_ok(earl_shell_enter(shell, "local busy = trace:visits{"));
  assert_ok(earl_shell_complete(shell, "  depth = 1, dur", &start, collect, ";"));
  assert_int_equal(start, 13);
  assert_string_equal(shown, "duration;");
}

static void outlives_errors_interrupts_and_exits(void **state) {
  (void)state;
  int status = 0;
  assert_failure(earl_shell_eval(shell, "error('oops')"), EARL_ERR_SCRIPT,
                 "oops\n    1 | error('oops')");
  assert_failure(earl_shell_eval(shell, "print('stop me') while true do end"), EARL_ERR_CANCELLED,
                 "interrupted");
  assert_false(earl_shell_has_exited(shell, &status));
  *shown = 0;
  assert_ok(earl_shell_eval(shell, "os.exit(9) print('never')"));
  assert_true(earl_shell_has_exited(shell, &status));
  assert_int_equal(status, 9);
  earl_shell_interrupt(shell);
  assert_ok(earl_shell_eval(shell, "#trace"));
  assert_string_equal(shown, "7924\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(hands_all_output_to_the_host, set_up, tear_down),
      cmocka_unit_test_setup_teardown(completes, set_up, tear_down),
      cmocka_unit_test_setup_teardown(outlives_errors_interrupts_and_exits, set_up, tear_down),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
