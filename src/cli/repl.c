/* The prompt. Readline edits the lines, and the shell gives them meaning. */
#include "base/vec.h"
#include "cli/session.h"
#include "cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <readline/history.h>
#include <readline/readline.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTORY_LINES = 10000 };

/* Readline's callbacks take no data. */
static struct {
  earl_shell *shell;
  char *line;
  bool has_line; /* With a NULL line at the end of the input. */
  EARL_VEC(char *) candidates;
  size_t replaced, word; /* The shell replaces the line from one byte, and readline from another. */
} prompt;

/* The user's files */

/* The path of `name` in earl's folder under an XDG base folder; NULL if the user has none. */
static char *user_path(const char *variable, const char *under_home, const char *name) {
  const char *base = getenv(variable);
  // A relative base would let the current folder supply code to run.
  if (base && *base == '/') under_home = "";
  else base = getenv("HOME");
  char *path;
  if (!base || *base != '/' || asprintf(&path, "%s%s/earl/%s", base, under_home, name) < 0)
    return NULL;
  return path;
}

static void run_start_up_file(earl_shell *shell) {
  EARL_AUTOFREE char *path = user_path("XDG_CONFIG_HOME", "/.config", "init.lua");
  earl_error *error = path && !access(path, F_OK) ? earl_shell_run(shell, path, NULL) : NULL;
  if (error) earl_cli_report(error);
}

/* Loads the history, and returns the path of its file; NULL if it cannot be kept. */
static char *open_history(void) {
  EARL_AUTOFREE char *path = user_path("XDG_STATE_HOME", "/.local/state", "history");
  if (!path) return NULL;
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = 0;
    mkdir(path, 0700);
  }
  int file = open(path, O_WRONLY | O_CREAT, 0600);
  if (file < 0) return earl_cli_note("no history is kept in '%s': %m", path), NULL;
  close(file);
  history_truncate_file(path, HISTORY_LINES);
  read_history(path);
  return EARL_TAKE(path);
}

/* Each line is saved at once, so that sessions side by side keep each other's. */
static void remember(const char *line, const char *history_path) {
  const HIST_ENTRY *last = history_get(history_base + history_length - 1);
  if (!line[strspn(line, " \t")] || (last && !strcmp(last->line, line))) return;
  add_history(line);
  if (history_path) append_history(1, history_path);
}

/* Completion */

static void add_candidate(void *data, const char *text, size_t length) {
  (void)data;
  // What lies before readline's word stays as it was typed.
  size_t typed = prompt.word > prompt.replaced ? prompt.word - prompt.replaced : 0;
  size_t kept = prompt.replaced > prompt.word ? prompt.replaced - prompt.word : 0;
  char *candidate;
  if (typed > length || asprintf(&candidate, "%.*s%.*s", (int)kept, rl_line_buffer + prompt.word,
                                 (int)(length - typed), text + typed) < 0)
    return;
  earl_error *error = earl_vec_push(&prompt.candidates, candidate);
  if (error) free(candidate);
  earl_error_destroy(error);
}

static char *next_candidate(const char *word, int index) {
  (void)word;
  return (size_t)index < prompt.candidates.count ? prompt.candidates.at[index] : NULL;
}

static char **complete(const char *word, int start, int end) {
  rl_completion_suppress_append = rl_completion_suppress_quote = 1;
  prompt.word = (size_t)start;
  EARL_AUTOFREE char *line = strndup(rl_line_buffer, (size_t)end);
  if (!line) return NULL;
  earl_error_destroy(earl_shell_complete(prompt.shell, line, &prompt.replaced, add_candidate, 0));
  char **matches = rl_completion_matches(word, next_candidate);
  earl_vec_free(&prompt.candidates);
  // A string that stands for nothing of earl's is probably the name of a file.
  rl_attempted_completion_over = matches || !rl_completion_quote_character;
  return matches;
}

/* Tab indents at the start of a line, so that pasted code keeps its shape. */
static int complete_or_indent(int count, int key) {
  int start = rl_point;
  while (start && strchr(" \t", rl_line_buffer[start - 1])) start--;
  if (!start || rl_line_buffer[start - 1] == '\n') return rl_insert_text("  "), 0;
  return rl_complete(count, key);
}

static void set_up_readline(void) {
  // Readline takes the user's locale in place of this one, if there is any.
  setlocale(LC_CTYPE, "C.UTF-8");
  rl_readline_name = "earl";
  rl_outstream = isatty(STDOUT_FILENO) ? stdout : stderr;
  rl_persistent_signal_handlers = 1;
  rl_change_environment = 0;
  rl_attempted_completion_function = complete;
  rl_completer_word_break_characters = " \t\n\"'.:,;=<>~+-*/%^#&|()[]{}";
  rl_completer_quote_characters = "\"'";
  rl_variable_bind("show-all-if-ambiguous", "on");
#if RL_READLINE_VERSION < 0x0801 /* Later ones do so by themselves. */
  if (getenv("TERM") && strcmp(getenv("TERM"), "dumb") != 0)
    rl_variable_bind("enable-bracketed-paste", "on");
#endif
  rl_bind_key('\t', complete_or_indent);
  rl_initialize();
}

/* Reading */

static void take_line(char *line) {
  prompt.line = line;
  prompt.has_line = true;
  rl_callback_handler_remove();
}

static const char *prompt_text(void) {
  bool color = earl_cli_has_color(rl_outstream);
  if (earl_shell_is_unfinished(prompt.shell))
    return color ? "\1\033[2m\2 ...>\1\033[0m\2 " : " ...> ";
  return color ? "\1\033[1;36m\2earl>\1\033[0m\2 " : "earl> ";
}

static void drop_line(void) {
  rl_free_line_state();
  rl_callback_sigcleanup();
  rl_point = rl_end;
  rl_redisplay();
  fputs("^C\n", rl_outstream);
  rl_callback_handler_remove();
  earl_shell_abandon(prompt.shell);
  rl_callback_handler_install(prompt_text(), take_line);
}

#if RL_VERSION_MAJOR < 8 /* RHEL 8's readline exports only what the later function calls. */
void _rl_signal_handler(int number); // NOLINT(bugprone-reserved-identifier): readline's name.

static void rl_check_signals(void) {
  if (rl_pending_signal()) _rl_signal_handler(rl_pending_signal());
}
#endif

static void follow_signal(void) {
  bool suspends = rl_pending_signal() == SIGTSTP;
  rl_check_signals();
  if (suspends) rl_forced_update_display();
}

/* Waits for a key or a signal, under the mask `usual`. Returns as pselect() does, and 0 at once if
 * readline has noted a signal that it has yet to act on. */
static int await_key(const sigset_t *usual) {
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  fd_set input = {0};
  FD_SET(STDIN_FILENO, &input);
  int ready = rl_pending_signal() ? 0 : pselect(STDIN_FILENO + 1, &input, NULL, NULL, NULL, usual);
  sigprocmask(SIG_SETMASK, &before, NULL);
  return ready;
}

/* Returns the next line, or NULL at the end. Ctrl-C is let in only while it waits for a key, so
 * that none is missed between looking for one and waiting. Readline looks after the other signals.
 */
static char *read_line(void) {
  sigset_t held, usual;
  sigemptyset(&held);
  sigaddset(&held, SIGINT);
  sigprocmask(SIG_BLOCK, &held, &usual);
  earl_cli_take_interrupt();
  prompt.has_line = false;
  rl_reset_screen_size();
  rl_callback_handler_install(prompt_text(), take_line);
  while (!prompt.has_line) {
    earl_cli_catch_interrupt();
    int ready = await_key(&usual);
    if (ready < 0 && errno != EINTR) take_line(NULL);
    else if (earl_cli_take_interrupt()) drop_line();
    else if (ready > 0) rl_callback_read_char();
    else follow_signal();
  }
  sigprocmask(SIG_SETMASK, &usual, NULL);
  return prompt.line;
}

/* Running */

static void show_error(earl_error *error) {
  earl_cli_clear_progress();
  fflush(stdout);
  bool color = earl_cli_has_color(stderr);
  if (earl_error_get_code(error) == EARL_ERR_CANCELLED) {
    fputs("\nInterrupted.", stderr);
  } else {
    fputs(color ? "\033[1;31merror:\033[0m " : "error: ", stderr);
    earl_cli_write_lines(earl_error_message(error), stderr);
  }
  fputc('\n', stderr);
  earl_error_destroy(error);
}

static earl_error *converse(earl_cli *cli, earl_shell *shell) {
  prompt.shell = shell;
  set_up_readline();
  earl_cli_catch_interrupt();
  if (!earl_cli_value(cli, OPTION_QUIET)) EARL_TRY(earl_shell_greet(shell));
  run_start_up_file(shell);
  EARL_AUTOFREE char *history_path = open_history();
  while (!earl_shell_has_exited(shell, &cli->status)) {
    EARL_TRY(earl_cli_flush());
    EARL_AUTOFREE char *line = read_line();
    if (!line) return fputc('\n', rl_outstream), NULL;
    remember(line, history_path);
    earl_cli_fit_shell(shell);
    earl_error *error = earl_shell_enter(shell, line);
    if (error) show_error(error);
  }
  return NULL;
}

static earl_error *read_pipe(earl_cli *cli, earl_shell *shell) {
  run_start_up_file(shell);
  EARL_AUTOFREE char *line = NULL;
  size_t room = 0;
  for (bool more = true; more && !earl_shell_has_exited(shell, &cli->status);) {
    more = getline(&line, &room, stdin) >= 0;
    if (ferror(stdin)) return earl_error_errno("cannot read the input");
    earl_error *error = earl_shell_enter(shell, more ? line : NULL);
    if (error) show_error(error), cli->status = EARL_EXIT_FAILURE;
    EARL_TRY(earl_cli_flush());
  }
  return NULL;
}

earl_error *earl_cli_repl(earl_cli *cli) {
  return earl_cli_run_batch(cli, cli->operands[0], isatty(STDIN_FILENO) ? converse : read_pipe);
}
