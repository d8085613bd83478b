/* Opens a trace: puts reading and linking in order. */
#include "api/open.h"

#include "base/memory.h"
#include "link/link.h"
#include "otf2/archive.h"
#include "store/cluster.h"

#include <sys/stat.h>
#include <time.h>

enum {
  SAMPLED_FILES = 256,
  BYTES_PER_FILE_BYTE = 3, /* Of the store and an analysis, for each byte of event files. */
  BYTES_PER_LOCATION = 4096
};

earl_error *earl_budget_memory(earl_trace *trace, const earl_options *options,
                               uint64_t needed_bytes) {
  uint64_t budget = options->memory;
  if (!budget) {
    uint64_t limit = earl_memory_limit();
    if (needed_bytes <= limit / 4 * 3) return NULL;
    budget = limit / 2;
  }
  const char *folder = options->scratch ? options->scratch : getenv("TMPDIR");
  EARL_TRY(earl_space_create(folder && *folder ? folder : "/var/tmp", budget, &trace->job.space));
  return earl_trace_reset_locations(trace);
}

earl_error *earl_event_file_size(const earl_trace *trace, uint32_t location, uint64_t *ret) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(
      earl_archive_file(earl_trace_path(trace), earl_location_id(trace, location), "evt", &path));
  struct stat status;
  *ret = stat(path, &status) ? 0 : (uint64_t)status.st_size;
  return NULL;
}

static earl_error *estimate_memory(const earl_trace *trace, uint64_t *ret) {
  /* An odd stride meets every thread number of an even team. */
  uint32_t count = (uint32_t)trace->locations.count, stride = count / SAMPLED_FILES | 1;
  *ret = (uint64_t)count * BYTES_PER_LOCATION;
  for (uint32_t location = 0; location < count; location += stride) {
    uint64_t size = 0;
    EARL_TRY(earl_event_file_size(trace, location, &size));
    *ret += size * stride * BYTES_PER_FILE_BYTE;
  }
  return NULL;
}

static earl_error *read_alone(earl_trace *trace, earl_archive *archive) {
  EARL_TRY(earl_archive_read(archive));
  EARL_TRY(earl_link_within(trace));
  return earl_link_between(trace);
}

static void close_archive(earl_archive **archive) { earl_archive_close(*archive); }

static earl_error *open_archive(const char *path, const earl_options *options, earl_trace *trace) {
  EARL_AUTOFREE char *anchor = NULL;
  EARL_CLEANUP(close_archive) earl_archive *archive = NULL;
  uint64_t needed_bytes = 0;
  EARL_TRY(earl_archive_find(path, &anchor));
  EARL_TRY(earl_archive_open(anchor, options->reader, options->salvage, trace, &archive));
  EARL_TRY(estimate_memory(trace, &needed_bytes));
  EARL_TRY(earl_budget_memory(trace, options, needed_bytes));
  earl_error *error =
      trace->cluster ? earl_read_together(trace, archive) : read_alone(trace, archive);
  if (!error) error = earl_trace_summarize(trace);
  bool names_no_file = error && earl_error_get_code(error) == EARL_ERR_LIMIT &&
                       !strchr(earl_error_message(error), '\'');
  return names_no_file ? earl_error_wrap(error, "'%s'", anchor) : error;
}

earl_error *earl_trace_open(const char *path, const earl_options *options, earl_trace **ret) {
  static const earl_options defaults;
  if (!options) options = &defaults;
  earl_job job = {options->threads ? options->threads : earl_cpu_count(), NULL, options->progress,
                  options->progress_data};
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  EARL_TRY(earl_trace_create(&job, &trace));
  trace->cluster = options->cluster;
  clock_gettime(CLOCK_REALTIME, &trace->opened);
  EARL_TRY(earl_is_index(path) ? earl_open_index(path, options, trace)
                               : open_archive(path, options, trace));
  *ret = EARL_TAKE(trace);
  return NULL;
}
