#include "api/options.h"

#include "store/rules.h"

earl_error *earl_options_create(earl_options **ret) {
  earl_options *options = calloc(1, sizeof *options);
  if (!options) return &earl_error_nomem;
  *ret = options;
  return NULL;
}

void earl_options_destroy(earl_options *options) {
  if (!options) return;
  EARL_EACH (text, options->rules) free(*text);
  earl_vec_free(&options->rules);
  free(options->scratch);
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

earl_error *earl_options_add_role(earl_options *options, const char *pattern, const char *words) {
  EARL_TRY(earl_rule_check(pattern, words));
  EARL_TRY(earl_vec_reserve(&options->rules, 2));
  EARL_AUTOFREE char *own_pattern = strdup(pattern);
  EARL_AUTOFREE char *own_words = strdup(words);
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it overlooks the guard.
  if (!own_pattern || !own_words) return &earl_error_nomem;
  options->rules.at[options->rules.count++] = EARL_TAKE(own_pattern);
  options->rules.at[options->rules.count++] = EARL_TAKE(own_words);
  return NULL;
}

void earl_options_set_progress(earl_options *options, earl_progress_fn progress, void *data) {
  options->progress = progress;
  options->progress_data = data;
}
