#include "cli/endings.h"

#include "base/temporary.h"
#include "base/watch.h"
#include "cli/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

static const int ENDINGS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU};
static const int FAULTS[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE};

static struct sigaction faults_before[EARL_COUNT(FAULTS)];
static void (*host_clean_up)(void);
static struct termios terminal;
static bool has_terminal;

static void remove_temporaries(void) {
  if (host_clean_up) host_clean_up();
  earl_temporaries_remove();
}

void earl_cli_die_of(int number) {
  remove_temporaries();
  signal(number, SIG_DFL);
  raise(number);
}

void earl_cli_check_indexes(void) {
  const char *name = earl_watch_changed();
  if (!name) return;
  static atomic_flag is_ending = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&is_ending)) pause();
  if (has_terminal && tcgetpgrp(STDIN_FILENO) == getpgrp())
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal); /* The prompt changes its modes. */
  const char *texts[] = {earl_cli_program(), ": the index '", name,
                         "' was overwritten or cut while it was open\n"};
  struct iovec pieces[EARL_COUNT(texts)];
  for (size_t i = 0; i < EARL_COUNT(texts); i++)
    pieces[i] = (struct iovec){(void *)texts[i], strlen(texts[i])};
  (void)!writev(STDERR_FILENO, pieces, EARL_COUNT(pieces));
  remove_temporaries();
  _exit(EARL_EXIT_FAILURE);
}

static void on_notice(int number) {
  (void)number;
  const int saved = errno;
  earl_cli_check_indexes();
  errno = saved;
}

/* Any other fault goes to whoever handled it before, such as a sanitizer. */
static void on_fault(int number) {
  earl_cli_check_indexes();
  remove_temporaries();
  for (size_t i = 0; i < EARL_COUNT(FAULTS); i++) sigaction(FAULTS[i], &faults_before[i], NULL);
  raise(number);
}

void earl_cli_guard_endings(void (*clean_up)(void)) {
  host_clean_up = clean_up;
  has_terminal = tcgetattr(STDIN_FILENO, &terminal) == 0;
  atexit(earl_temporaries_remove);
  struct sigaction action = {.sa_handler = earl_cli_die_of, .sa_flags = SA_RESTART}, before;
  sigfillset(&action.sa_mask);
  for (size_t i = 0; i < EARL_COUNT(ENDINGS); i++) {
    sigaction(ENDINGS[i], NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(ENDINGS[i], &action, NULL);
  }
  action.sa_handler = on_fault;
  for (size_t i = 0; i < EARL_COUNT(FAULTS); i++) sigaction(FAULTS[i], &action, &faults_before[i]);
  action.sa_handler = on_notice;
  sigaction(SIGIO, &action, NULL);
  earl_watch_by_signal();
}
