/* Writes a derived trace: its locations side by side, then its definitions, in a hidden folder from
 * which the finished files move up. */
#include "report/archive.h"

#include "base/output.h"
#include "base/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
  earl_derived derived;
  earl_writer *writer;
  EARL_VEC(earl_writer *) scribes; /* By worker. */
  const char *folder;
  earl_temporary hidden;
  bool has_made_folder;
} job;

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *place) {
  (void)facts, (void)type, (void)place;
  return remove(path);
}

static void job_deinit(job *j) {
  EARL_EACH (scribe, j->scribes) earl_writer_destroy(*scribe);
  earl_vec_free(&j->scribes);
  earl_writer_destroy(j->writer);
  if (*j->hidden.path) nftw(j->hidden.path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  earl_temporary_release(&j->hidden);
  if (j->has_made_folder) rmdir(j->folder); /* It fails, as it should, once the archive is there. */
  earl_derived *d = &j->derived;
  EARL_EACH (fates, d->fates) earl_vec_free(fates);
  for (size_t kind = 0; kind < EARL_DEF_COUNT; kind++) earl_vec_free(&d->ids[kind]);
  earl_vec_free(&d->fates);
  earl_vec_free(&d->ranks);
  earl_vec_free(&d->written);
  earl_vec_free(&d->part.chosen);
}

/* Events. */

/* OTF2's timestamps have no sign, but clock offsets can push earl's below 0. */
static uint64_t new_ticks(const earl_derived *d, int64_t ticks) {
  return (uint64_t)(earl_max(d->part.from, earl_min(d->part.to, ticks)) -
                    earl_min(0, d->part.trace->facts.first_ticks));
}

static earl_error *add_attributes(const earl_derived *d, const earl_location *l, uint32_t packed,
                                  earl_writer *w) {
  for (size_t i = 0, count = earl_unpack(l, packed, 0); i < count; i++) {
    const uint64_t id =
        earl_derived_value(d, EARL_FIELD_ATTRIBUTE, earl_unpack(l, packed, 1 + 3 * i));
    const unsigned type = (unsigned)earl_unpack(l, packed, 2 + 3 * i);
    const uint64_t bits =
        earl_derived_value(d, earl_value_reference(type), earl_unpack(l, packed, 3 + 3 * i));
    if (id != EARL_NONE && !OTF2_AttributeList_TestAttributeByID(w->attributes, (uint32_t)id))
      EARL_TRY(earl_write_attribute(w, (uint32_t)id, (OTF2_Type)type, bits));
  }
  return NULL;
}

/* The unwind distance that calls every frame of a context new. */
static uint64_t whole_distance(const earl_definitions *defs, uint64_t context) {
  uint64_t distance = 1;
  for (uint32_t at = earl_def_find(defs, EARL_DEF_CALLING_CONTEXT, context);
       at != EARL_NONE && distance <= defs->tables[EARL_DEF_CALLING_CONTEXT].count;
       at = earl_def_follow(defs, EARL_DEF_CALLING_CONTEXT, at, EARL_AT(CALLING_CONTEXT, parent)))
    distance++;
  return distance;
}

/* A view has moved the flush, which keeps its length. */
static uint64_t flush_stop(const earl_derived *d, earl_id event, uint64_t stop) {
  const earl_trace *recorded = d->part.trace;
  while (recorded->base) recorded = recorded->base;
  return new_ticks(d, (int64_t)stop - earl_ticks_of(recorded, event) +
                          earl_ticks_of(d->part.trace, event));
}

/* Puts the new fields of an event into the writer's values. */
static earl_error *translate(const earl_derived *d, uint32_t number, uint32_t event,
                             earl_writer *w) {
  const earl_trace *trace = d->part.trace;
  const earl_location *l = &trace->locations.at[number];
  const unsigned kind = l->kind.at[event];
  const earl_schema *schema = &earl_event_schemas[kind];
  size_t count = schema->field_count;
  if (kind == EARL_KIND_METRIC)
    count = earl_metric_field_count(earl_plain_field(l, event, count - 1));
  if (kind == EARL_KIND_PROGRAM_BEGIN) count += earl_plain_field(l, event, count - 1);
  w->values.count = 0;
  EARL_TRY(earl_vec_reserve(&w->values, count + 1));
  uint64_t *v = w->values.at;
  const earl_field_type rest =
      kind == EARL_KIND_PROGRAM_BEGIN ? EARL_FIELD_STRING : EARL_FIELD_NONE;
  for (size_t i = 0; i < count; i++)
    v[i] = earl_derived_value(d, i < schema->field_count ? schema->fields[i].type : rest,
                              earl_any_field(l, event, i));
  if (kind == EARL_KIND_BUFFER_FLUSH) *v = flush_stop(d, earl_id_make(number, event), *v);
  uint32_t comm;
  const uint32_t rank = d->has_all_processes ? EARL_NONE : earl_rank_field(trace, l, event, &comm);
  if (rank != EARL_NONE) v[rank] = earl_derived_rank(d, comm, number, v[rank]);
  return NULL;
}

/* Leaves the visits that the trace never leaves, if the window ends them. */
static earl_error *close_visits(earl_derived *d, uint32_t number, earl_writer *w) {
  const earl_location *l = &d->part.trace->locations.at[number];
  for (size_t depth = d->has_window ? l->open.count : 0; depth--;) {
    const uint32_t enter = l->open.at[depth];
    if (d->fates.at[number].at[enter] != EARL_KEPT) continue;
    EARL_TRY(translate(d, number, enter, w));
    const earl_kind kind =
        l->kind.at[enter] == EARL_KIND_ENTER ? EARL_KIND_LEAVE : EARL_KIND_CALLING_CONTEXT_LEAVE;
    EARL_TRY(earl_write_event(w, kind, new_ticks(d, earl_ticks(l, earl_event_count(l) - 1)),
                              w->values.at));
    d->written.at[number]++;
  }
  return NULL;
}

static earl_error *write_location(void *context, size_t task, earl_worker *worker) {
  job *j = context;
  earl_derived *d = &j->derived;
  const uint32_t number = (uint32_t)task;
  if (!earl_export_has(&d->part, number)) return NULL;
  const earl_location *l = &d->part.trace->locations.at[number];
  const uint8_t *fates = d->fates.count ? d->fates.at[number].at : NULL;
  earl_writer *w = j->scribes.at[worker->index];
  earl_otf2_listen();
  EARL_TRY(earl_writer_start_location(w, *earl_location_id(d->part.trace, number)));
  uint64_t written = 0;
  bool has_lost_context = false;
  for (uint32_t event = 0, row = 0; event < earl_event_count(l); event++) {
    EARL_POLL_AT(worker, event, earl_event_count(l));
    const earl_kind kind = l->kind.at[event];
    const bool has_context =
        kind == EARL_KIND_CALLING_CONTEXT_ENTER || kind == EARL_KIND_CALLING_CONTEXT_SAMPLE;
    if (kind == EARL_KIND_UNKNOWN || (fates && fates[event] != EARL_KEPT)) {
      has_lost_context |= has_context;
      continue;
    }
    while (row < l->attributes.count && l->attributes.at[row].event < event) row++;
    if (row < l->attributes.count && l->attributes.at[row].event == event)
      EARL_TRY(add_attributes(d, l, l->attributes.at[row].value, w));
    EARL_TRY(translate(d, number, event, w));
    if (has_context && has_lost_context) {
      w->values.at[EARL_AT(CallingContextEnter, unwind_distance)] =
          whole_distance(&d->part.trace->defs, earl_any_field(l, event, 0));
      has_lost_context = false;
    }
    EARL_TRY(earl_write_event(w, kind, new_ticks(d, earl_ticks(l, event)), w->values.at));
    written++;
  }
  d->written.at[number] = written;
  EARL_TRY(close_visits(d, number, w));
  return earl_writer_end_location(w);
}

static earl_error *write_archive(job *j) {
  const earl_trace *trace = j->derived.part.trace;
  char producer[256];
  const char *original = earl_trace_producer(trace);
  snprintf(producer, sizeof producer, "earl " EARL_VERSION "%s%s", *original ? ", from " : "",
           original);
  EARL_TRY(earl_writer_open(j->hidden.path, trace->facts.resolution, producer,
                            trace->locations.count, &j->writer));
  EARL_TRY(earl_vec_fill(&j->scribes, trace->job.threads, 0));
  EARL_EACH (scribe, j->scribes) EARL_TRY(earl_writer_fork(j->writer, scribe));
  EARL_TRY(earl_vec_fill(&j->derived.written, trace->locations.count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "exporting", trace->locations.count, write_location, j));
  EARL_EACH (scribe, j->scribes) {
    if ((*scribe)->first_ticks < j->writer->first_ticks)
      j->writer->first_ticks = (*scribe)->first_ticks;
    if ((*scribe)->last_ticks > j->writer->last_ticks)
      j->writer->last_ticks = (*scribe)->last_ticks;
  }
  EARL_TRY(earl_derived_define(&j->derived, j->writer));
  return earl_writer_finish(j->writer);
}

/* The folder. */

static const char *const parts[] = {"traces", "traces.def",
                                    "traces.otf2"}; /* The anchor is last. */

static earl_error *cannot_write(const char *folder) {
  return earl_error_errno("cannot write an archive in '%s'", folder);
}

static void close_folderp(DIR **folder) {
  if (*folder) closedir(*folder);
}

static earl_error *check_vacant(const char *folder) {
  EARL_CLEANUP(close_folderp) DIR *listing = opendir(folder);
  if (!listing) return cannot_write(folder);
  for (const struct dirent *entry; (entry = readdir(listing));) {
    const char *name = entry->d_name, *dot = strrchr(name, '.');
    if ((dot && !strcmp(dot, ".otf2")) || !strcmp(name, parts[0]) || !strcmp(name, parts[1]))
      return earl_error_create(EARL_ERR_IO, "will not write an archive in '%s', which holds '%s'",
                               folder, name);
  }
  return NULL;
}

static earl_error *prepare_folder(job *j) {
  char inside[PATH_MAX];
  const int length = snprintf(inside, sizeof inside, "%s/", j->folder);
  if (length >= PATH_MAX) return errno = ENAMETOOLONG, cannot_write(j->folder);
  const char *anchor = earl_trace_path(j->derived.part.trace);
  if (earl_belongs_to_trace(j->folder, anchor) || earl_belongs_to_trace(inside, anchor))
    return earl_error_create(EARL_ERR_ARGUMENT, "will not write '%s': it is part of the trace",
                             j->folder);
  j->has_made_folder = !mkdir(j->folder, 0777);
  if (!j->has_made_folder)
    EARL_TRY(errno == EEXIST ? check_vacant(j->folder) : cannot_write(j->folder));
  const int descriptor = earl_temporary_create(&j->hidden, inside, length, true);
  return descriptor < 0 || close(descriptor) ? cannot_write(j->folder) : NULL;
}

static earl_error *move_up(const job *j) {
  for (size_t i = 0; i < EARL_COUNT(parts); i++) {
    char from[PATH_MAX + 16], to[PATH_MAX + 16];
    snprintf(from, sizeof from, "%s/%s", j->hidden.path, parts[i]);
    snprintf(to, sizeof to, "%s/%s", j->folder, parts[i]);
    if (rename(from, to)) return cannot_write(j->folder);
  }
  return NULL;
}

earl_error *earl_trace_export_archive(const earl_trace *trace, double from, double to,
                                      const uint32_t *processes, size_t count, double tiny,
                                      const char *folder, earl_cut_counts *ret) {
  if (!(tiny >= 0))
    return earl_error_create(EARL_ERR_ARGUMENT, "a tiny region's time cannot be negative");
  EARL_CLEANUP(job_deinit) job j = {.derived.tiny = tiny, .folder = folder};
  earl_derived *d = &j.derived;
  EARL_TRY(earl_export_choose(&d->part, trace, from, to, processes, count));
  if (d->part.from > trace->facts.last_ticks || d->part.to < trace->facts.first_ticks)
    return earl_error_create(
        EARL_ERR_ARGUMENT, "the window lies outside the trace, which lasts %g s",
        earl_seconds(trace, (double)(trace->facts.last_ticks - trace->facts.first_ticks)));
  if (processes && !count)
    return earl_error_create(EARL_ERR_ARGUMENT, "an archive needs a process");
  d->has_window = d->part.from > trace->facts.first_ticks || d->part.to < trace->facts.last_ticks;
  d->has_all_processes =
      !d->part.chosen.count || !memchr(d->part.chosen.at, false, d->part.chosen.count);
  EARL_TRY(prepare_folder(&j));
  EARL_TRY(earl_derived_cut(d));
  EARL_TRY(earl_derived_number(d));
  EARL_TRY(write_archive(&j));
  EARL_TRY(move_up(&j));
  if (ret) *ret = d->counts;
  return NULL;
}
