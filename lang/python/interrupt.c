/* Ctrl-C. Python's own handler only sets a flag, which nobody reads while the GIL is released, so
 * another stands before it for the length of a call. */
#include "native.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sigaction pythons;
static pthread_t main_thread;
static earl_shell *watched;
static bool is_installed;
static atomic_bool is_pressed;

static void on_interrupt(int number) {
  if (!pthread_equal(pthread_self(), main_thread)) {
    pthread_kill(main_thread, number);
    return;
  }
  is_pressed = true;
  if (watched) earl_shell_interrupt(watched);
  pythons.sa_handler(number);
}

bool earl_python_watch(earl_shell *shell) {
  if (syscall(SYS_gettid) != getpid() || is_installed) return false;
  sigaction(SIGINT, NULL, &pythons);
  if (pythons.sa_flags & SA_SIGINFO || pythons.sa_handler == SIG_IGN ||
      pythons.sa_handler == SIG_DFL)
    return false;
  main_thread = pthread_self();
  watched = shell;
  struct sigaction own = pythons;
  own.sa_handler = on_interrupt;
  return is_installed = !sigaction(SIGINT, &own, NULL);
}

bool earl_python_unwatch(bool is_watching) {
  if (!is_watching) return false;
  sigaction(SIGINT, &pythons, NULL);
  is_installed = false;
  return atomic_exchange(&is_pressed, false);
}

static bool go_on(void *data, const char *phase, double fraction) {
  (void)data, (void)phase, (void)fraction;
  return !is_pressed || !pthread_equal(pthread_self(), main_thread);
}

void earl_python_configure(void *data, earl_options *options) {
  earl_options_set_progress(options, go_on, data);
}
