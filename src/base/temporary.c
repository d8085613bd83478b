#include "base/temporary.h"

#include "base/map.h"
#include "base/slots.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static earl_slots existing;

/* The end of this machine's names. */
static void name_machine(char ending[16]) {
  char host[HOST_NAME_MAX + 1] = "";
  gethostname(host, HOST_NAME_MAX);
  snprintf(ending, 16, "@%08x.tmp", (unsigned)earl_hash_text(host));
}

/* A lock may not reach across machines, so another's temporary must also be a week old. */
static bool is_stale(int file, const char *name, const char *own_ending) {
  const time_t week = 7L * 24 * 3600;
  const char *ending = strchr(name, '@');
  struct stat status;
  if (fstat(file, &status) || status.st_uid != geteuid()) return false;
  if (ending && strcmp(ending, own_ending) != 0 && status.st_mtime > time(NULL) - week)
    return false;
  return flock(file, LOCK_SH | LOCK_NB) == 0;
}

/* Closes `file`. */
static void remove_stale(int folder, const char *name, int file) {
  DIR *inside = fdopendir(file);
  for (const struct dirent *entry; inside && (entry = readdir(inside));)
    unlinkat(file, entry->d_name, 0);
  unlinkat(folder, name, inside ? AT_REMOVEDIR : 0);
  if (inside) closedir(inside);
  else close(file);
}

/* A script may write thousands of files into one folder, so it is not listed twice in a row. */
static void clear_stale(const char *folder, const char *own_ending) {
  static _Atomic uint64_t last_cleared;
  const uint64_t hash = earl_hash_text(folder);
  DIR *listing = atomic_exchange(&last_cleared, hash) == hash ? NULL : opendir(folder);
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (fnmatch(EARL_TEMPORARY_PREFIX "[0-9]*-[0-9]*.tmp", entry->d_name, 0)) continue;
    const int file =
        openat(dirfd(listing), entry->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) continue;
    if (is_stale(file, entry->d_name, own_ending))
      remove_stale(dirfd(listing), entry->d_name, file);
    else close(file);
  }
  closedir(listing);
}

/* Fails with EEXIST too if another earl has taken it for stale before it was locked. */
static int create_locked(const char *path, bool is_folder) {
  if (is_folder && mkdir(path, 0700)) return -1;
  const int file =
      open(path, O_CLOEXEC | (is_folder ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL), 0666);
  struct stat status;
  if (file < 0) return -1;
  const bool is_taken = flock(file, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
  if (!is_taken && !fstat(file, &status) && status.st_nlink) return file;
  close(file);
  errno = EEXIST;
  return -1;
}

int earl_temporary_create(earl_temporary *temporary, const char *folder, int length,
                          bool is_folder) {
  static atomic_uint serial;
  char ending[16], path[PATH_MAX];
  name_machine(ending);
  snprintf(path, sizeof path, "%.*s.", length, folder);
  clear_stale(path, ending);
  int file = -1;
  do {
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%.*s" EARL_TEMPORARY_PREFIX "%d-%u%s", length, folder,
                 getpid(), serial++, ending) < PATH_MAX)
      file = create_locked(path, is_folder);
  } while (file < 0 && errno == EEXIST);
  if (file < 0) return -1;
  memcpy(temporary->path, path, sizeof path);
  temporary->lock = file;
  earl_slots_replace(&existing, NULL, temporary);
  return fcntl(file, F_DUPFD_CLOEXEC, 0);
}

static void remove_path(const char *path) {
  if (unlink(path)) rmdir(path);
}

void earl_temporary_release(earl_temporary *temporary) {
  if (!*temporary->path) return;
  remove_path(temporary->path);
  earl_slots_replace(&existing, temporary, NULL);
  close(temporary->lock);
  *temporary->path = '\0';
}

void earl_temporaries_remove(void) {
  for (size_t i = 0; i < EARL_SLOTS; i++) {
    const earl_temporary *temporary = existing.at[i];
    if (temporary) remove_path(temporary->path);
  }
}
