/* Finds the files of a trace, and puts the steps of reading them in order. The names of the regions
 * lie all over the files, so the definitions are known only when everything is parsed. */
#include "kineto/reader.h"

#include "kineto/json.h"
#include "kineto/run.h"
#include "store/builder.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/stat.h>

/* Files */

static bool ends_in(const char *text, const char *end) {
  const size_t length = strlen(text), size = strlen(end);
  return length >= size && !strcasecmp(text + length - size, end);
}

static bool is_json(const char *name) {
  return ends_in(name, ".json") || ends_in(name, ".json.gz");
}

static int is_listed(const struct dirent *entry) {
  return *entry->d_name != '.' && is_json(entry->d_name);
}

static bool is_folder(const char *path) {
  struct stat status;
  return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool claims(const char *path) {
  bool has_json = false;
  DIR *folder = opendir(path);
  if (!folder) return is_json(path) || earl_json_kind_of(path) != EARL_JSON_NONE;
  for (const struct dirent *entry; !has_json && (entry = readdir(folder));)
    has_json = is_listed(entry);
  closedir(folder);
  return has_json;
}

static earl_error *add_path(earl_paths *paths, const char *folder, const char *name) {
  EARL_AUTOFREE char *path = NULL;
  if (asprintf(&path, "%s%s%s", folder, ends_in(folder, "/") ? "" : "/", name) < 0)
    return path = NULL, &earl_error_nomem;
  return earl_paths_add(paths, path);
}

static earl_error *list_paths(const char *path, earl_paths *paths) {
  if (!is_folder(path)) return earl_paths_add(paths, path);
  struct dirent **entries = NULL;
  const int count = scandir(path, &entries, is_listed, versionsort);
  if (count < 0) return earl_error_errno("cannot list '%s'", path);
  earl_error *error = NULL;
  for (int i = 0; i < count; i++) {
    if (!error) error = add_path(paths, path, entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  return error;
}

static earl_error *list_files(const earl_trace *trace, earl_paths *paths) {
  return list_paths(earl_trace_path(trace), paths);
}

static void forget_files(earl_run_source *run) {
  EARL_EACH (p, run->processes) {
    earl_vec_free(&p->tracks);
    earl_vec_free(&p->operations);
    earl_vec_free(&p->pauses);
    earl_vec_free(&p->links);
  }
  EARL_EACH (r, run->recordings) earl_recording_deinit(r);
  earl_vec_free(&run->processes);
  earl_vec_free(&run->recordings);
}

static void close_run(earl_source *source) {
  earl_run_source *run = (earl_run_source *)source;
  forget_files(run);
  EARL_EACH (group, run->groups) earl_vec_free(&group->members);
  earl_vec_free(&run->groups);
  earl_paths_free(&run->paths);
  earl_interner_free(&run->strings);
  earl_map_free(&run->attributes);
  earl_map_free(&run->named_groups);
  earl_map_free(&run->positions);
  free(run);
}

static earl_error *open_run(const char *path, earl_read_options options, earl_trace *trace,
                            uint64_t *needed_bytes, earl_source **ret) {
  enum { GZIP_RATIO = 20 };
  earl_run_source *run = calloc(1, sizeof *run);
  if (!run) return &earl_error_nomem;
  *run = (earl_run_source){
      {&earl_kineto_reader, trace}, options.salvage, .is_folder = is_folder(path)};
  *ret = &run->source;
  EARL_TRY(earl_text_add(&trace->defs, path, &trace->facts.path));
  EARL_TRY(list_paths(path, &run->paths));
  for (size_t i = 0; i < run->paths.starts.count; i++) {
    const char *file = earl_paths_at(&run->paths, i);
    struct stat status;
    if (!stat(file, &status))
      *needed_bytes += (uint64_t)status.st_size * (ends_in(file, ".gz") ? GZIP_RATIO : 1) / 2;
  }
  return NULL;
}

/* Parsing */

static earl_error *parse_file(void *context, size_t task, earl_worker *worker) {
  earl_run_source *run = context;
  earl_recording *r = &run->recordings.at[task];
  if (!earl_run_parses(run, task)) return NULL;
  earl_error *error = earl_recording_parse(r, worker);
  if (error) {
    const earl_error_code code = earl_error_get_code(error);
    const bool is_damage = code == EARL_ERR_FORMAT || code == EARL_ERR_LIMIT || code == EARL_ERR_IO;
    if (!run->salvage || !is_damage || (!run->is_folder && !r->slices.count)) return error;
    const char *text = earl_error_message(error);
    earl_error *failure = earl_vec_append(&r->loss, text, strlen(text) + 1);
    earl_error_destroy(error);
    EARL_TRY(failure);
  } else if (!r->is_trace && !run->is_folder) {
    return earl_error_create(EARL_ERR_FORMAT, "'%s' is JSON, but no trace: it has no traceEvents",
                             r->path);
  }
  return earl_recording_arrange(r, worker);
}

static earl_error *note_loss(earl_trace *trace, const earl_recording *r) {
  EARL_AUTOFREE char *text = NULL;
  uint64_t offset = 0;
  if (asprintf(&text, "%s; kept the %zu slices before that", r->loss.at, r->slices.count) < 0)
    return text = NULL, &earl_error_nomem;
  EARL_TRY(earl_text_add(&trace->defs, text, &offset));
  EARL_TRY(earl_vec_push(&trace->losses, offset));
  return earl_defects_note(&trace->definition_defects, EARL_DEFECT_LOST_DATA, EARL_NIL);
}

static earl_error *check_times(const earl_recording *r) {
  EARL_EACH (track, r->tracks) {
    for (const earl_slice *s = r->slices.at + track->first, *end = s + track->count; s < end; s++) {
      if (earl_ticks_fit(s->stop) && earl_ticks_fit(r->base + s->start) &&
          earl_ticks_fit(r->base + s->stop))
        continue;
      return earl_error_create(EARL_ERR_FORMAT, "'%s' has a time beyond 2^62 nanoseconds", r->path);
    }
  }
  return NULL;
}

/* The base may follow the events, so a salvage may have lost it. The ranks of a run share theirs.
 */
static earl_error *take_stock(earl_run_source *run) {
  earl_trace *trace = run->source.trace;
  int64_t common_base = 0;
  bool is_pytorch = false, has_slices = false;
  EARL_EACH (r, run->recordings) common_base = r->base == EARL_NIL ? common_base : r->base;
  EARL_EACH (r, run->recordings) {
    const bool is_relative = r->loss.count && r->slices.count && r->slices.at->start < common_base;
    if (r->base == EARL_NIL) r->base = is_relative ? common_base : 0;
    if (r->slices.count) EARL_TRY(check_times(r));
    EARL_EACH (defect, r->defects) EARL_TRY(earl_defects_add(&trace->definition_defects, *defect));
    if (r->loss.count) EARL_TRY(note_loss(trace, r));
    is_pytorch |= r->is_pytorch;
    has_slices |= r->slices.count > 0;
  }
  if (!has_slices)
    return earl_error_create(EARL_ERR_FORMAT, "'%s' holds no %s", earl_trace_path(trace),
                             run->is_folder ? "OTF2 anchor file, and no JSON trace with slices"
                                            : "slices");
  return earl_text_add(&trace->defs, is_pytorch ? "PyTorch profiler" : "", &trace->facts.producer);
}

static earl_error *list_operations(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  earl_run_source *run = context;
  return earl_list_operations(run, &run->processes.at[task]);
}

static earl_error *match_operations(void *context, size_t task, earl_worker *worker) {
  (void)task;
  return earl_match_operations(context, worker);
}

static earl_error *define(earl_source *source) {
  earl_run_source *run = (earl_run_source *)source;
  earl_trace *trace = source->trace;
  run->strings = earl_interner_empty(trace->job.space);
  EARL_TRY(earl_vec_resize(&run->recordings, run->paths.starts.count));
  for (size_t i = 0; i < run->recordings.count; i++)
    earl_recording_init(&run->recordings.at[i], earl_paths_at(&run->paths, i), trace->job.space);
  EARL_TRY(earl_parallel_for(&trace->job, "reading", run->recordings.count, parse_file, run));
  EARL_TRY(earl_run_share(run));
  EARL_TRY(take_stock(run));
  EARL_TRY(earl_run_define(run));
  EARL_TRY(earl_run_define_groups(run));
  EARL_TRY(earl_trace_add_locations(trace));
  EARL_TRY(earl_parallel_for(&trace->job, "matching", run->processes.count, list_operations, run));
  return earl_parallel_for(&trace->job, "matching", 1, match_operations, run);
}

/* Events */

static earl_error *weigh(earl_source *source, uint32_t location, uint64_t *ret) {
  const earl_run_source *run = (earl_run_source *)source;
  const earl_traced_process *p = &run->processes.at[earl_process_of(source->trace, location)];
  *ret = earl_track_at(p, location - p->first_location)->count * sizeof(earl_slice);
  return NULL;
}

static bool is_own(const earl_run_source *run, const earl_traced_process *p) {
  const earl_trace *trace = run->source.trace;
  return p->first_location >= trace->own_first && p->first_location < trace->own_end;
}

static earl_error *write_process(void *context, size_t task, earl_worker *worker) {
  const earl_run_source *run = context;
  earl_traced_process *p = &run->processes.at[task];
  if (!is_own(run, p)) return NULL;
  EARL_TRY(earl_link_syncs(run, p, worker));
  EARL_TRY(earl_link_threads(run, p));
  EARL_TRY(earl_write_events(run, p, worker));
  earl_vec_free(&p->links);
  if (p->recording->processes == 1) earl_recording_deinit(p->recording);
  return NULL;
}

static earl_error *read_events(earl_source *source) {
  earl_run_source *run = (earl_run_source *)source;
  EARL_EACH (p, run->processes) {
    if (is_own(run, p)) EARL_TRY(earl_run_take_slices(run, p->recording));
  }
  EARL_TRY(
      earl_parallel_for(&source->trace->job, "linking", run->processes.count, write_process, run));
  forget_files(run);
  return NULL;
}

const earl_trace_reader earl_kineto_reader = {
    "Trace Event JSON", claims, open_run, define, weigh, read_events, close_run, list_files};
