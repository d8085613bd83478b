/* Drives the prompt through a pseudo-terminal. Each step waits for the output that it expects. */
#include "support/check.h"

#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROMPT "earl> "
#define MORE " ...> "
#define CTRL_C "\003"
#define CTRL_D "\004"
#define CTRL_U "\025"
#define UP "\033[A"
#define PASTE(text) "\033[200~" text "\033[201~"

/* Only a failure waits this long. */
enum { PATIENCE_MILLISECONDS = 60 * 1000 };

static struct {
  pid_t child;
  int master;
  char text[1 << 18]; /* All that has come, without carriage returns. */
  size_t length, seen;
} terminal;

/* Starts `earl ARGUMENTS` on a terminal, with variables such as "NO_COLOR=1". */
static void start_with(const char *variables, const char *arguments, unsigned short columns) {
  char command[512];
  snprintf(command, sizeof command,
           "unset NO_COLOR; exec env TERM=xterm LC_ALL=C.UTF-8 INPUTRC=/dev/null %s $EARL_EMULATOR "
           "\"$EARL_BUILD/earl\" %s",
           variables, arguments);
  memset(&terminal, 0, sizeof terminal);
  terminal.child = forkpty(&terminal.master, NULL, NULL, &(struct winsize){24, columns, 0, 0});
  assert_true(terminal.child >= 0);
  if (terminal.child) return;
  execl("/bin/sh", "sh", "-c", command, NULL);
  _exit(127);
}

/* Returns false once the program has closed the terminal. */
static bool read_more(void) {
  if (poll(&(struct pollfd){terminal.master, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) != 1)
    fail_msg("no more output after:\n%s", terminal.text + terminal.seen);
  char block[4096];
  ssize_t count = read(terminal.master, block, sizeof block);
  for (ssize_t i = 0; i < count && terminal.length + 1 < sizeof terminal.text; i++)
    if (block[i] != '\r') terminal.text[terminal.length++] = block[i];
  return count > 0;
}

static void expect(const char *text) {
  const char *found;
  while (!(found = strstr(terminal.text + terminal.seen, text)))
    if (!read_more()) fail_msg("'%s' is not in:\n%s", text, terminal.text + terminal.seen);
  terminal.seen = (size_t)(found - terminal.text) + strlen(text);
}

static void type(const char *keys) {
  assert_int_equal(write(terminal.master, keys, strlen(keys)), strlen(keys));
}

/* Types a line, and requires `output` to come before the next prompt. */
static void enter(const char *line, const char *output) {
  type(line);
  type("\r");
  expect("\033[?2004l"); /* Readline hands the terminal back. */
  size_t start = terminal.seen;
  expect("\033[?2004h");
  if (!memmem(terminal.text + start, terminal.seen - start, output, strlen(output)))
    fail_msg("'%s' is not in:\n%s", output, terminal.text + start);
}

static void start(const char *arguments) {
  start_with("NO_COLOR=1", arguments, 80);
  expect(PROMPT);
}

static int wait_for_exit(void) {
  while (read_more()) continue;
  close(terminal.master);
  int status;
  assert_int_equal(waitpid(terminal.child, &status, 0), terminal.child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void leave(void) {
  type(CTRL_D);
  assert_int_equal(wait_for_exit(), 0);
}

static void write_file(const char *folder, const char *name, const char *text) {
  char path[2 * PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
}

static void greets_and_keeps_locals(void **state) {
  (void)state;
  start_with("NO_COLOR=1", "examples/stencil", 80);
  expect("6 processes, 12 locations");
  expect("trace:timeline()");
  expect(PROMPT);
  enter("local n = 20", "");
  enter("function bump() n = n + 1 end", "");
  enter("bump()", "");
  enter("n * 2", "42\n");
  enter("_ + 1", "43\n");
  enter("rawget(_G, 'n')", "nil\n");
  assert_null(strstr(terminal.text, "\033[1"));
  leave();
}

static void continues_unfinished_input(void **state) {
  (void)state;
  start("repl");
  enter("for i = 1, 3 do", "");
  expect(MORE);
  enter("\tprint(i * 11)", "");
  enter("end", "11\n22\n33\n");
  expect(PROMPT);
  enter("1 +", "");
  expect(MORE);
  type(CTRL_C);
  expect(PROMPT);
  enter("5", "5\n");
  enter(PASTE("local word = ('ab')\r  :rep(2)\rif word then\r\tword = word:upper()\rend\rword"),
        "ABAB\n");
  leave();
}

static void completes(void **state) {
  (void)state;
  start("examples/stencil");
  type("tra\t:visi\t{reg\t = \"^boundary_p\t\"}:cou\t()");
  enter("", "120\n");
  type("trace:waits{pattern = \"mpi_latesen\t");
  expect("mpi_latesender_wo");
  type(CTRL_U "trace[1].location.proc\t");
  enter(" >= 0", "true\n");
  type("#earl.open('examples/stencil/traces.o\t') == #trace");
  enter("", "true\n");
  leave();
}

static void remembers_history(void **state) {
  (void)state;
  start("repl");
  enter("1111 * 3", "3333\n");
  leave();
  start("repl");
  enter(UP, "3333\n");
  leave();
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/earl/history", getenv("XDG_STATE_HOME"));
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  assert_int_equal(status.st_mode & 0777, 0600);
}

static void shows_the_users_line_in_errors(void **state) {
  (void)state;
  start("examples/stencil");
  enter("trace[1].regoin", "did you mean 'region'?\n    1 | trace[1].regoin\n");
  enter("trace:timeline{form = 1}", "did you mean 'from'?");
  enter("x = = 1", "error: unexpected symbol near '='\n    1 | x = = 1\n");
  enter("error('\\27[2J')", "error: \\x1b[2J\n");
  enter("print('\\27[2J')", "\\x1b[2J\n");
  assert_null(strstr(terminal.text, "stdlib/"));
  assert_null(strstr(terminal.text, "\033[2J"));
  leave();
}

/* Runs code that never ends, after it has said "go", and stops it. */
static void interrupt(const char *code) {
  type(code);
  type("\r");
  expect("\033[?2004l");
  expect("go\n");
  type(CTRL_C);
  expect("Interrupted.");
  expect(PROMPT);
}

/* ThreadSanitizer holds a signal back until the next call of the C library. */
static void need_prompt_signals(void) {
#ifdef __SANITIZE_THREAD__
  skip();
#endif
}

static void stops_lua(void **state) {
  (void)state;
  need_prompt_signals();
  start("examples/stencil");
  interrupt("print('go') while true do end");
  interrupt("print('go') while true do pcall(function() while true do end end) end");
  interrupt("coroutine.wrap(function() print('go') while true do end end)()");
  enter("trace:messages():count()", "280\n");
  leave();
}

/* Each of the two locations is a task, and the second thread takes one while the first is stuck. */
static void stops_a_pattern_on_another_thread(void **state) {
  (void)state;
  need_prompt_signals();
  EARL_AUTOFREE char *pattern = temporary_path();
  FILE *file = fopen(pattern, "w");
  assert_non_null(file);
  fputs("return require('earl').pattern { name = 'spin', on = 'visit', detect = function(visit)\n"
        "  if visit.process == 1 then io.stdout:write('go\\n'):flush() end\n"
        "  while true do end end }\n",
        file);
  assert_int_equal(fclose(file), 0);
  start("examples/stencil -j 2");
  enter("run = require('earl.test').trace({ ranks = 2 })", "");
  enter("for t = 1, 70000 do run:rank(t % 2):call('f', t, t) end", "");
  enter("wide = run:open({ threads = 2 })", "");
  char code[4096];
  snprintf(code, sizeof code, "wide:analyze({ patterns = { '%s' } })", pattern);
  interrupt(code);
  enter("trace:messages():count()", "280\n");
  leave();
}

/* A finalizer runs with hooks off, and this one asks nothing of C. */
static void ends_if_it_cannot_stop(void **state) {
  (void)state;
  need_prompt_signals();
  start("examples/stencil");
  type(
      "setmetatable({}, {__gc = function() print('go') while true do end end}) collectgarbage()\r");
  expect("\033[?2004l");
  expect("go\n");
  type(CTRL_C);
  expect("^C");
  usleep(100000); /* Two signals that are pending at once count as one. */
  type(CTRL_C);
  expect("once more ends earl");
  type(CTRL_C);
  assert_int_equal(wait_for_exit(), 128 + SIGINT);
}

/* A finalizer runs with hooks off, so there only the progress callback can stop a query. */
static void stops_a_query_in_c(void **state) {
  (void)state;
  start("examples/stencil");
  enter("function ask() return trace:visits():by('region'):count() end", "");
  enter("function spin() print('go') repeat ok, why = pcall(ask) until not ok end", "");
  interrupt("setmetatable({}, {__gc = spin}) collectgarbage() while true do end");
  enter("why", "interrupted");
  enter("trace:messages():count()", "280\n");
  leave();
}

static void reads_the_start_up_file_only_from_the_configuration(void **state) {
  (void)state;
  const char *home = getenv("TMPDIR");
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/earl", home);
  assert_int_equal(mkdir(folder, 0700), 0);
  write_file(folder, "init.lua", "favourite = 7 * 11");
  start_with("XDG_CONFIG_HOME=\"$TMPDIR\"", "repl", 80);
  expect("\033[1;36mearl>");
  enter("favourite", "77\n");
  leave();
  start_with("env -C \"$TMPDIR\" XDG_CONFIG_HOME=. HOME=\"$TMPDIR\"", "repl", 80);
  expect("earl>");
  enter("favourite", "nil\n");
  leave();
}

static void fits_the_terminal(void **state) {
  (void)state;
  start_with("NO_COLOR=1", "-q examples/stencil", 40);
  expect(PROMPT);
  enter("trace:messages()", "… 260 more messages\n");
  enter("trace:messages()", "more columns");
  leave();
}

static void restores_the_terminal_when_killed(void **state) {
  (void)state;
  start("repl");
  assert_int_equal(kill(terminal.child, SIGTERM), 0);
  expect("\033[?2004l");
  assert_int_equal(wait_for_exit(), 128 + SIGTERM);
}

static void exits_with_the_status_asked_for(void **state) {
  (void)state;
  start("repl");
  type("os.exit(7)\r");
  assert_int_equal(wait_for_exit(), 7);
  start("repl");
  type("exit\r");
  assert_int_equal(wait_for_exit(), 0);
}

static void leaves_no_file_if_interrupted(void **state) {
  (void)state;
  need_prompt_signals();
  start_with("", "eval 'io.stderr:write(\"go\\n\") while true do end' -o \"$TMPDIR/out/x\"", 80);
  assert_int_equal(wait_for_exit(), 1);
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/out", getenv("TMPDIR"));
  assert_int_equal(mkdir(folder, 0700), 0);
  start_with("", "eval 'io.stderr:write(\"go\\n\") while true do end' -o \"$TMPDIR/out/x\"", 80);
  expect("go\n");
  type(CTRL_C);
  assert_int_equal(wait_for_exit(), 128 + SIGINT);
  assert_int_equal(rmdir(folder), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(greets_and_keeps_locals),
      cmocka_unit_test(continues_unfinished_input),
      cmocka_unit_test(completes),
      cmocka_unit_test(remembers_history),
      cmocka_unit_test(shows_the_users_line_in_errors),
      cmocka_unit_test(stops_lua),
      cmocka_unit_test(stops_a_pattern_on_another_thread),
      cmocka_unit_test(stops_a_query_in_c),
      cmocka_unit_test(ends_if_it_cannot_stop),
      cmocka_unit_test(reads_the_start_up_file_only_from_the_configuration),
      cmocka_unit_test(fits_the_terminal),
      cmocka_unit_test(restores_the_terminal_when_killed),
      cmocka_unit_test(exits_with_the_status_asked_for),
      cmocka_unit_test(leaves_no_file_if_interrupted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
