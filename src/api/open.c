/* Opens a trace: puts reading and linking in order. */
#include "api/open.h"

#include "base/memory.h"
#include "graph/infer.h"
#include "link/link.h"
#include "store/cluster.h"

#include <time.h>

earl_error *earl_budget_memory(earl_trace *trace, const earl_options *options,
                               uint64_t needed_bytes) {
  uint64_t budget = options->memory;
  if (!budget) {
    uint64_t limit = earl_memory_limit();
    if (needed_bytes <= limit / 4 * 3)
      return trace->cluster ? earl_space_create_for_mappings(&trace->job.space) : NULL;
    budget = limit / 2;
  }
  const char *folder = options->scratch ? options->scratch : getenv("TMPDIR");
  EARL_TRY(earl_space_create(folder && *folder ? folder : "/var/tmp", budget, &trace->job.space));
  return earl_trace_reset_locations(trace);
}

static earl_error *read_alone(earl_source *source) {
  EARL_TRY(source->reader->read(source));
  EARL_TRY(earl_link_within(source->trace));
  EARL_TRY(earl_link_between(source->trace));
  return earl_graph_infer(source->trace);
}

static earl_error *copy_rules(const earl_options *options, earl_definitions *defs) {
  for (size_t i = 0; i < options->rules.count; i += 2) {
    earl_user_rule rule = {0};
    EARL_TRY(earl_text_add(defs, options->rules.at[i], &rule.pattern));
    EARL_TRY(earl_text_add(defs, options->rules.at[i + 1], &rule.words));
    EARL_TRY(earl_vec_push(&defs->rules, rule));
  }
  return NULL;
}

/* An index brings the rules that made it, and can take no others. */
static earl_error *open_index(const char *path, const earl_options *options, earl_trace *trace) {
  EARL_TRY(earl_open_index(path, options, trace));
  const earl_definitions *defs = &trace->defs;
  bool agree = options->rules.count == 2 * defs->rules.count;
  for (size_t i = 0; agree && i < defs->rules.count; i++)
    agree = !strcmp(options->rules.at[2 * i], earl_text(defs, defs->rules.at[i].pattern)) &&
            !strcmp(options->rules.at[2 * i + 1], earl_text(defs, defs->rules.at[i].words));
  if (agree || !options->rules.count) return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "the index '%s' was made with other roles; give these to `earl index`",
                           path);
}

static earl_error *open_files(const char *path, const earl_options *options, earl_trace *trace) {
  const earl_trace_reader *reader = earl_reader_of_path(path);
  const earl_read_options how = {options->reader, options->salvage};
  EARL_CLEANUP(earl_source_closep) earl_source *source = NULL;
  uint64_t needed_bytes = 0;
  EARL_TRY(earl_text_add(&trace->defs, reader->format, &trace->facts.format));
  EARL_TRY(copy_rules(options, &trace->defs));
  EARL_TRY(reader->open(path, how, trace, &needed_bytes, &source));
  EARL_TRY(earl_budget_memory(trace, options, needed_bytes));
  if (reader->define) EARL_TRY(reader->define(source));
  earl_error *error = trace->cluster ? earl_read_together(source) : read_alone(source);
  if (!error) error = earl_trace_summarize(trace);
  bool names_no_file = error && earl_error_get_code(error) == EARL_ERR_LIMIT &&
                       !strchr(earl_error_message(error), '\'');
  return names_no_file ? earl_error_wrap(error, "'%s'", earl_trace_path(trace)) : error;
}

static uint64_t weigh_events(void *trace, size_t location) {
  return ((const earl_trace *)trace)->locations.at[location].kind.count + 1;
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
  EARL_TRY(earl_is_index(path) ? open_index(path, options, trace)
                               : open_files(path, options, trace));
  if (trace->cluster && !trace->cluster->owners.count)
    EARL_TRY(earl_cluster_divide(trace->cluster, trace, weigh_events, trace));
  *ret = EARL_TAKE(trace);
  return NULL;
}
