/* The saved index: a folder with the whole store as one segment, and a seal.
 *
 * The segment lists the size and time of every file of the trace. The seal holds the same for the
 * segment itself, with its inode and its time of change, which no copy or edit can keep. While the
 * seal holds, the segment is mapped unread; otherwise its checksum is tested first. */
#include "api/open.h"
#include "base/temporary.h"
#include "base/watch.h"
#include "store/columns.h"
#include "store/segment.h"

#include <dirent.h>
#include <earl/index.h>
#include <earl/output.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define STORE_NAME "earl-index.store"
#define SEAL_NAME "earl-index.seal"

typedef struct {
  int64_t size, modified_ns; /* The size is -1 for a file that is absent. */
} stamp;

typedef struct {
  stamp stamp;
  int64_t changed_ns;
  uint64_t inode;
} seal;

typedef struct {
  earl_trace *trace;
  bool is_saving;
  EARL_VEC(earl_facts) facts; /* One. */
  EARL_VEC(char) text;        /* The trace's, and then the whole path of the trace. */
  earl_paths sources;         /* The trace's files. */
  EARL_VEC(stamp) stamps;     /* By source. */
} contents;

static void release(contents *c) {
  earl_vec_free(&c->facts);
  earl_vec_free(&c->text);
  earl_paths_free(&c->sources);
  earl_vec_free(&c->stamps);
}

static int64_t nanoseconds(struct timespec time) { return time.tv_sec * 1000000000 + time.tv_nsec; }

static seal seal_of(const struct stat *status) {
  return (seal){{status->st_size, nanoseconds(status->st_mtim)},
                nanoseconds(status->st_ctim),
                status->st_ino};
}

/* `folder` may be NULL. */
static earl_error *join(const char *folder, const char *name, char **ret) {
  if (asprintf(ret, "%s%s%s", folder ? folder : "", folder ? "/" : "", name) >= 0) return NULL;
  *ret = NULL;
  return &earl_error_nomem;
}

static seal inspect(const char *path) {
  struct stat status;
  return stat(path, &status) ? (seal){.stamp.size = -1} : seal_of(&status);
}

static earl_error *stamp_source(void *context, size_t source, earl_worker *worker) {
  (void)worker;
  contents *c = context;
  const char *path = earl_paths_at(&c->sources, source);
  const seal now = inspect(path);
  c->stamps.at[source] = now.stamp;
  struct timespec present;
  clock_gettime(CLOCK_REALTIME, &present);
  if (now.changed_ns <= nanoseconds(c->trace->opened) || now.changed_ns > nanoseconds(present))
    return NULL;
  return earl_error_create(EARL_ERR_IO, "'%s' has changed since the trace was opened", path);
}

static earl_error *check_source(void *context, size_t source, earl_worker *worker) {
  (void)worker;
  const contents *c = context;
  const char *path = earl_paths_at(&c->sources, source);
  const seal now = inspect(path);
  stamp then = c->stamps.at[source];
  if (now.stamp.size == then.size && now.stamp.modified_ns == then.modified_ns) return NULL;
  return earl_error_create(EARL_ERR_FORMAT, "it is stale: '%s' %s", path,
                           now.stamp.size < 0 ? "is gone" : "has changed");
}

static earl_error *pass_store(earl_segment *segment, void *context) {
  contents *c = context;
  earl_trace *trace = c->trace;
  EARL_TRY(earl_segment_pass(segment, &c->facts));
  EARL_TRY(earl_segment_pass(segment, &c->stamps));
  EARL_EACH_COLUMN (vec, column, earl_trace_columns, trace) {
    bool is_replaced = c->is_saving && vec == &trace->defs.text.raw;
    EARL_TRY(earl_segment_pass_raw(segment, is_replaced ? &c->text.raw : vec, column->item_size));
  }
  if (!c->is_saving) EARL_TRY(earl_trace_reset_locations(trace));
  if (c->facts.count != 1) return earl_error_create(EARL_ERR_FORMAT, "it holds no whole trace");
  return earl_segment_pass_locations(segment, trace, 0, (uint32_t)trace->locations.count, UINT_MAX);
}

/* What a folder holds. */
enum { FINISHED = 1, UNFINISHED = 2, OTHER_FILES = 4, UNREADABLE = 8 };

static unsigned survey(const char *folder) {
  DIR *listing = opendir(folder);
  if (!listing) return UNREADABLE;
  unsigned found = 0;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    const char *name = entry->d_name;
    if (!strcmp(name, STORE_NAME) || !strcmp(name, SEAL_NAME)) found |= FINISHED;
    else if (strstr(name, EARL_TEMPORARY_PREFIX) == name) found |= UNFINISHED;
    else if (name[0] != '.') found |= OTHER_FILES;
  }
  closedir(listing);
  return found;
}

bool earl_is_index(const char *path) {
  unsigned found = survey(path);
  return found & FINISHED || found == UNFINISHED;
}

static bool is_sealed(const char *seal_path, const struct stat *store) {
  seal expected = seal_of(store), found;
  int file = open(seal_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) return false;
  bool holds =
      read(file, &found, sizeof found) == sizeof found && !memcmp(&found, &expected, sizeof found);
  close(file);
  return holds;
}

static void close_file(const int *file) {
  if (*file >= 0) close(*file);
}

static earl_error *open_index(const char *folder, const earl_options *options, earl_trace *trace) {
  EARL_AUTOFREE char *store_path = NULL;
  EARL_AUTOFREE char *seal_path = NULL;
  EARL_TRY(join(folder, STORE_NAME, &store_path));
  EARL_TRY(join(folder, SEAL_NAME, &seal_path));
  EARL_CLEANUP(close_file) int file = open(store_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0 && errno == ENOENT)
    return earl_error_create(EARL_ERR_FORMAT, "it is half-written: " STORE_NAME " is missing");
  struct stat status;
  if (file < 0 || fstat(file, &status)) return earl_error_errno("cannot open " STORE_NAME);
  EARL_TRY(earl_watch_create(file, folder, &trace->index_watch));
  /* The store is mapped; an analysis needs memory of up to twice its size. */
  EARL_TRY(earl_budget_memory(trace, options, (uint64_t)status.st_size * 2));
  EARL_CLEANUP(release) contents c = {.trace = trace};
  EARL_TRY(earl_segment_read(file, !is_sealed(seal_path, &status), trace, pass_store, &c));
  memcpy(&trace->facts, c.facts.at, sizeof trace->facts);
  EARL_TRY(earl_list_trace_files(trace, &c.sources));
  if (c.sources.starts.count != c.stamps.count)
    return earl_error_create(EARL_ERR_FORMAT, "it is stale: '%s' has gained or lost files",
                             earl_trace_path(trace));
  return earl_parallel_for(&trace->job, "verifying", c.stamps.count, check_source, &c);
}

earl_error *earl_open_index(const char *folder, const earl_options *options, earl_trace *trace) {
  earl_error *error = open_index(folder, options, trace);
  if (!error || earl_error_get_code(error) != EARL_ERR_FORMAT) return error;
  return earl_error_wrap(error, "cannot use the index '%s' (`earl index` makes a new one)", folder);
}

static earl_error *prepare_folder(const char *folder) {
  unsigned found = mkdir(folder, 0777) && errno != EEXIST ? UNREADABLE : survey(folder);
  if (found == UNREADABLE) return earl_error_errno("cannot make the folder '%s'", folder);
  if (!(found & OTHER_FILES)) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "'%s' holds other files; an index needs a folder of its own", folder);
}

static earl_error *gather(contents *c) {
  const earl_trace *trace = c->trace;
  EARL_AUTOFREE char *here = get_current_dir_name();
  EARL_AUTOFREE char *whole = NULL;
  const char *path = earl_trace_path(trace);
  if (!here) return earl_error_errno("cannot name the working directory");
  EARL_TRY(join(path[0] == '/' ? NULL : here, path, &whole));
  EARL_TRY(earl_vec_push(&c->facts, trace->facts));
  size_t kept = c->facts.at->path = trace->defs.text.count;
  EARL_TRY(earl_vec_resize(&c->text, kept + strlen(whole) + 1));
  memcpy(c->text.at, trace->defs.text.at, kept);
  memcpy(c->text.at + kept, whole, c->text.count - kept);
  EARL_TRY(earl_list_trace_files(trace, &c->sources));
  EARL_TRY(earl_vec_resize(&c->stamps, c->sources.starts.count));
  return earl_parallel_for(&trace->job, "saving", c->stamps.count, stamp_source, c);
}

static void discard(earl_output **output) { earl_output_discard(*output); }

earl_error *earl_trace_save_index(const earl_trace *trace, const char *folder) {
  if (trace->base)
    return earl_error_create(EARL_ERR_ARGUMENT, "a view of a trace has no index of its own");
  EARL_AUTOFREE char *store_path = NULL;
  EARL_AUTOFREE char *seal_path = NULL;
  EARL_CLEANUP(release) contents c = {.trace = (earl_trace *)trace, .is_saving = true};
  EARL_CLEANUP(discard) earl_output *output = NULL;
  EARL_TRY(join(folder, STORE_NAME, &store_path));
  EARL_TRY(join(folder, SEAL_NAME, &seal_path));
  EARL_TRY(gather(&c));
  EARL_TRY(prepare_folder(folder));

  EARL_TRY(earl_output_open(store_path, earl_trace_path(trace), &output));
  earl_error *error =
      earl_segment_write(earl_output_stream(output), true, &trace->job, pass_store, &c);
  if (error) return earl_error_wrap(error, "'%s'", store_path);
  EARL_TRY(earl_output_commit(EARL_TAKE(output)));

  struct stat status;
  if (stat(store_path, &status)) return earl_error_errno("cannot find '%s'", store_path);
  seal made = seal_of(&status);
  EARL_TRY(earl_output_open(seal_path, NULL, &output));
  fwrite(&made, sizeof made, 1, earl_output_stream(output));
  return earl_output_commit(EARL_TAKE(output));
}
