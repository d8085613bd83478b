/* Opens a trace: puts reading and linking in order. */
#include "api/options.h"
#include "link/link.h"
#include "otf2/archive.h"

static void close_archive(earl_archive **archive) { earl_archive_close(*archive); }

earl_error *earl_trace_open(const char *path, const earl_options *options, earl_trace **ret) {
  static const earl_options defaults;
  if (!options) options = &defaults;
  EARL_AUTOFREE char *anchor = NULL;
  EARL_TRY(earl_archive_find(path, &anchor));
  earl_job job = {options->threads ? options->threads : earl_cpu_count(), NULL, options->progress,
                  options->progress_data};
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  EARL_TRY(earl_trace_create(&job, &trace));
  EARL_CLEANUP(close_archive) earl_archive *archive = NULL;
  EARL_TRY(earl_archive_open(anchor, options->reader, options->salvage, trace, &archive));
  EARL_TRY(earl_archive_read(archive));
  EARL_TRY(earl_link_within(trace));
  EARL_TRY(earl_link_between(trace));
  EARL_TRY(earl_trace_summarize(trace));
  *ret = EARL_TAKE(trace);
  return NULL;
}
