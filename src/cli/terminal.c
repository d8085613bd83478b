#include "cli/terminal.h"

#include "base/util.h"
#include "cli/endings.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static const char *program = "earl";
static bool silent, quiet, is_relayed;

static bool is_smart(FILE *stream) {
  const char *term = getenv("TERM");
  return !is_relayed && isatty(fileno(stream)) && !(term && !strcmp(term, "dumb"));
}

bool earl_cli_has_color(FILE *stream) {
  const char *refusal = getenv("NO_COLOR");
  return is_smart(stream) && !(refusal && *refusal);
}

earl_cli_size earl_cli_size_of(FILE *stream) {
  struct winsize size;
  if (!is_relayed && !ioctl(fileno(stream), TIOCGWINSZ, &size))
    return (earl_cli_size){size.ws_col ? size.ws_col : 80, size.ws_row ? size.ws_row : 24};
  const char *columns = getenv("COLUMNS");
  return (earl_cli_size){columns ? (uint16_t)strtoul(columns, NULL, 10) : 0, 0};
}

earl_style earl_cli_style_of(FILE *stream) {
  return earl_cli_size_of(stream).columns | (earl_cli_has_color(stream) ? EARL_STYLE_COLOR : 0);
}

/* Messages */

const char *earl_cli_program(void) { return program; }

void earl_cli_write_lines(const char *text, FILE *stream) {
  while (*text) {
    size_t length = strcspn(text, "\n\t");
    EARL_AUTOFREE char *line = malloc(4 * length + 1);
    if (line) earl_printable(line, 4 * length + 1, text, length);
    fputs(line ? line : "out of memory", stream);
    text += length;
    if (*text) fputc(*text++, stream);
  }
}

static void say(const char *message) {
  if (silent) return;
  earl_cli_clear_progress();
  fflush(stdout);
  fprintf(stderr, "%s: ", program);
  earl_cli_write_lines(message, stderr);
  fputc('\n', stderr);
}

void earl_cli_report(earl_error *error) {
  say(earl_error_message(error));
  earl_error_destroy(error);
}

void earl_cli_note(const char *format, ...) {
  char message[512];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  if (!quiet) say(message);
}

earl_error *earl_cli_flush(void) {
  earl_cli_clear_progress();
  if (fflush(stdout)) return earl_error_errno("cannot write the output");
  return ferror(stdout) ? earl_error_create(EARL_ERR_IO, "cannot write the output") : NULL;
}

/* Signals */

static const int ENDING_SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction actions_before[EARL_COUNT(ENDING_SIGNALS)];
static atomic_int caught;
static void (*volatile on_signal)(void);

/* The handlers run on the main thread alone, whose Lua state they touch. */
static bool is_forwarded(int number) {
  const int saved = errno;
  const bool is_other = syscall(SYS_gettid) != getpid();
  if (is_other) syscall(SYS_tgkill, getpid(), getpid(), number);
  errno = saved;
  return is_other;
}

static void note_signal(int number) {
  caught = number;
  if (on_signal) on_signal();
}

void earl_cli_on_signal(void (*notify)(void)) { on_signal = notify; }

/* Some code cannot be stopped, such as a finalizer that never ends. */
static void note_interrupt(int number) {
  static const char notice[] = "\nStill stopping; Ctrl-C once more ends earl.\n";
  static volatile sig_atomic_t presses;
  if (is_forwarded(number)) return;
  presses = caught ? presses + 1 : 1;
  if (presses == 2) (void)!write(STDERR_FILENO, notice, sizeof notice - 1);
  if (presses > 2) earl_cli_die_of(number);
  note_signal(number);
}

void earl_cli_catch_interrupt(void) {
  sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
            NULL);
}

/* A second signal ends even work that has stopped asking whether to go on. */
static void note_first_signal(int number) {
  if (is_forwarded(number)) return;
  if (caught) earl_cli_die_of(number);
  else note_signal(number);
}

void earl_cli_hold_signals(void) {
  struct sigaction once = {.sa_handler = note_first_signal};
  for (size_t i = 0; i < EARL_COUNT(ENDING_SIGNALS); i++) {
    sigaction(ENDING_SIGNALS[i], NULL, &actions_before[i]);
    if (actions_before[i].sa_handler != SIG_IGN) sigaction(ENDING_SIGNALS[i], &once, NULL);
  }
}

void earl_cli_release_signals(void) {
  for (size_t i = 0; i < EARL_COUNT(ENDING_SIGNALS); i++)
    sigaction(ENDING_SIGNALS[i], &actions_before[i], NULL);
  if (!caught) return;
  earl_cli_clear_progress();
  earl_cli_die_of(caught);
}

bool earl_cli_take_interrupt(void) { return atomic_exchange(&caught, 0); }

/* Progress */

static const double PATIENCE_SECONDS = 0.5, REDRAW_SECONDS = 0.1;
enum { BAR_WIDTH = 24 };

static struct {
  bool wanted, shown;
  double next_draw; /* 0 until work starts. */
} bar;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void draw_bar(const char *phase, double fraction) {
  static const char FULL[] = "########################";
  int percent = (int)earl_min(100, earl_max(0, (int64_t)(100 * fraction)));
  int room = (int)earl_max(0, (int64_t)earl_cli_size_of(stderr).columns - BAR_WIDTH - 10);
  char name[128];
  earl_printable(name, sizeof name, phase, strlen(phase));
  fprintf(stderr, "\r[%-*.*s] %3d%% %.*s\033[K", BAR_WIDTH, percent * BAR_WIDTH / 100, FULL,
          percent, room, name);
  bar.shown = true;
}

bool earl_cli_progress(void *data, const char *phase, double fraction) {
  (void)data;
  if (!bar.wanted) return !caught;
  double time = now();
  if (!bar.next_draw) bar.next_draw = time + PATIENCE_SECONDS;
  if (time >= bar.next_draw) {
    draw_bar(phase, fraction);
    bar.next_draw = time + REDRAW_SECONDS;
  }
  return !caught;
}

void earl_cli_clear_progress(void) {
  if (bar.shown) fputs("\r\033[K", stderr);
  bar.shown = false;
  bar.next_draw = 0;
}

void earl_cli_terminal_init(const earl_cli_host *host, bool wants_quiet) {
  if (host->name) program = host->name;
  silent = host->silent;
  is_relayed = host->is_relayed;
  quiet = wants_quiet;
  bar.wanted = !silent && !quiet && is_smart(stderr);
}
