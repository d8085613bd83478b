#include "base/watch.h"

#include "base/slots.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

struct earl_watch {
  int file;
  int notices; /* Or -1. */
  struct stat status;
  char name[];
};

static earl_slots watches;
static atomic_bool wants_signal;

void earl_watch_by_signal(void) { wants_signal = true; }

/* Without notices, the change is still found at a fault or before an output. */
static int ask_for_notices(int file) {
  const int notices = wants_signal ? inotify_init1(IN_CLOEXEC) : -1;
  if (notices < 0) return -1;
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  fcntl(notices, F_SETOWN, getpid());
  fcntl(notices, F_SETFL, O_ASYNC | O_NONBLOCK);
  inotify_add_watch(notices, path, IN_MODIFY);
  return notices;
}

earl_error *earl_watch_create(int file, const char *name, earl_watch **ret) {
  const size_t size = strlen(name) + 1;
  EARL_AUTOFREE earl_watch *watch = malloc(sizeof *watch + size);
  if (!watch) return &earl_error_nomem;
  memcpy(watch->name, name, size);
  if (fstat(file, &watch->status) || (watch->file = fcntl(file, F_DUPFD_CLOEXEC, 0)) < 0)
    return earl_error_errno("cannot open '%s'", name);
  earl_slots_replace(&watches, NULL, watch);
  watch->notices = ask_for_notices(watch->file);
  *ret = EARL_TAKE(watch);
  return NULL;
}

void earl_watch_destroy(earl_watch *watch) {
  if (!watch) return;
  earl_slots_replace(&watches, watch, NULL);
  if (watch->notices >= 0) close(watch->notices);
  close(watch->file);
  free(watch);
}

const char *earl_watch_changed(void) {
  for (size_t i = 0; i < EARL_SLOTS; i++) {
    const earl_watch *watch = watches.at[i];
    struct stat now;
    if (watch && (fstat(watch->file, &now) || now.st_size != watch->status.st_size ||
                  now.st_mtim.tv_sec != watch->status.st_mtim.tv_sec ||
                  now.st_mtim.tv_nsec != watch->status.st_mtim.tv_nsec))
      return watch->name;
  }
  return NULL;
}
