#include "api/options.h"

#include "base/util.h"

earl_error *earl_options_create(earl_options **ret) {
  earl_options *options = calloc(1, sizeof *options);
  if (!options) return &earl_error_nomem;
  *ret = options;
  return NULL;
}

void earl_options_destroy(earl_options *options) {
  if (options) free(options->scratch);
  free(options);
}

void earl_options_set_threads(earl_options *options, unsigned count) { options->threads = count; }

void earl_options_set_reader(earl_options *options, earl_reader reader) {
  options->reader = reader;
}

void earl_options_set_salvage(earl_options *options, bool salvage) { options->salvage = salvage; }

void earl_options_set_memory(earl_options *options, uint64_t bytes) { options->memory = bytes; }

earl_error *earl_options_set_scratch(earl_options *options, const char *folder) {
  char *copy = strdup(folder);
  if (!copy) return &earl_error_nomem;
  free(options->scratch);
  options->scratch = copy;
  return NULL;
}

void earl_options_set_progress(earl_options *options, earl_progress_fn progress, void *data) {
  options->progress = progress;
  options->progress_data = data;
}
