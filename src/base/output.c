/* Files that are written beside their place, and renamed into it once every byte is written. */
#include "base/output.h"
#include "base/temporary.h"

#include "base/util.h"

#include <earl/output.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct earl_output {
  FILE *stream;
  char target[PATH_MAX];    /* The path with its symbolic links followed. */
  earl_temporary temporary; /* None if the target is written directly. */
  char path[];
};

static earl_error *cannot_write(const char *path) {
  return earl_error_errno("cannot write '%s'", path);
}

/* The length of the folder in `path`, with its slash. */
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash + 1 - path) : 0;
}

/* Stores the first `length` bytes of `start`, and `rest`. Returns false if they do not fit. */
static bool join(char path[PATH_MAX], const char *start, int length, const char *rest) {
  if (snprintf(path, PATH_MAX, "%.*s%s", length, start, rest) < PATH_MAX) return true;
  errno = ENAMETOOLONG;
  return false;
}

static bool is_same_file(const char *a, const char *b) {
  struct stat first, second;
  return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

/* Whether a path names an open descriptor, as /dev/stdout does, and not a place in a folder. */
static bool is_descriptor(const char *path) {
  char folder[PATH_MAX];
  return join(folder, path, folder_length(path), ".") && is_same_file(folder, "/dev/fd");
}

/* Follows symbolic links, even one to a file that is yet to be made, so that they survive. */
static bool find_target(earl_output *output) {
  enum { MOST_LINKS = 40 };
  if (!join(output->target, "", 0, output->path)) return false;
  for (int links = 0; links < MOST_LINKS; links++) {
    char link[PATH_MAX], next[PATH_MAX];
    ssize_t length = readlink(output->target, link, sizeof link - 1);
    if (length < 0 || is_descriptor(output->target)) return true;
    link[length] = '\0';
    if (!join(next, output->target, *link == '/' ? 0 : folder_length(output->target), link))
      return false;
    memcpy(output->target, next, sizeof next);
  }
  errno = ELOOP;
  return false;
}

/* An archive NAME.otf2 has the files NAME.def and NAME.marker, and the folder NAME. */
bool earl_belongs_to_trace(const char *target, const char *anchor) {
  const char *dot = strrchr(anchor + folder_length(anchor), '.');
  int stem = dot ? (int)(dot - anchor) : (int)strlen(anchor);
  char own[PATH_MAX], folder[PATH_MAX];
  struct stat status;
  if (!stat(anchor, &status) && S_ISDIR(status.st_mode)) /* Every JSON file there is a rank's. */
    return strcasestr(target + folder_length(target), ".json") &&
           join(folder, target, folder_length(target), ".") && is_same_file(folder, anchor);
  return is_same_file(target, anchor) ||
         (join(own, anchor, stem, ".def") && is_same_file(target, own)) ||
         (join(own, anchor, stem, ".marker") && is_same_file(target, own)) ||
         (join(own, anchor, stem, "/.") && join(folder, target, folder_length(target), ".") &&
          is_same_file(folder, own));
}

static int create_temporary(earl_output *output) {
  return earl_temporary_create(&output->temporary, output->target, folder_length(output->target),
                               false);
}

static int open_descriptor(earl_output *output) {
  struct stat earlier;
  if (stat(output->target, &earlier) != 0) return errno == ENOENT ? create_temporary(output) : -1;
  if (!S_ISREG(earlier.st_mode) || is_descriptor(output->target))
    return open(output->target, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (access(output->target, W_OK) != 0) return -1;
  int descriptor = create_temporary(output);
  if (descriptor >= 0) fchmod(descriptor, earlier.st_mode & 0777); // Not all file systems can.
  return descriptor;
}

static void discardp(earl_output **output) { earl_output_discard(*output); }

earl_error *earl_output_open(const char *path, const char *anchor, earl_output **ret) {
  if (!*path) return earl_error_create(EARL_ERR_IO, "the name of the output file is empty");
  size_t size = strlen(path) + 1;
  EARL_CLEANUP(discardp) earl_output *output = calloc(1, sizeof *output + size);
  if (!output) return &earl_error_nomem;
  memcpy(output->path, path, size);
  if (!find_target(output)) return cannot_write(path);
  if (anchor && earl_belongs_to_trace(output->target, anchor))
    return earl_error_create(EARL_ERR_ARGUMENT, "will not write '%s': it is part of the trace",
                             path);
  int descriptor = open_descriptor(output);
  if (descriptor < 0) return cannot_write(path);
  output->stream = fdopen(descriptor, "w");
  if (!output->stream) {
    close(descriptor);
    return &earl_error_nomem;
  }
  *ret = EARL_TAKE(output);
  return NULL;
}

FILE *earl_output_stream(const earl_output *output) { return output->stream; }

earl_error *earl_output_commit(earl_output *output) {
  EARL_CLEANUP(discardp) earl_output *owned = output;
  if (fflush(owned->stream) != 0 || ferror(owned->stream)) {
    if (!errno) errno = EIO;
    return cannot_write(owned->path);
  }
  if (fclose(EARL_TAKE(owned->stream)) != 0) return cannot_write(owned->path);
  if (*owned->temporary.path && rename(owned->temporary.path, owned->target) != 0)
    return cannot_write(owned->path);
  return NULL;
}

void earl_output_discard(earl_output *output) {
  if (!output) return;
  if (output->stream) fclose(output->stream);
  earl_temporary_release(&output->temporary);
  free(output);
}
