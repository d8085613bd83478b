/* Reads the locations of an archive on threads, and accounts for what is damaged. */
#include "otf2/archive.h"
#include "otf2/callbacks.h"
#include "otf2/decode.h"
#include "otf2/refusal.h"
#include "otf2/screen.h"

#include <inttypes.h>
#include <unistd.h>

/* libotf2 searches a reader's locations one by one, so each of its readers gets only so many. */
enum { LIBOTF2_BATCH = 64 };

typedef struct {
  uint64_t id, declared_events;
  uint32_t number;
  bool has_definitions;
  earl_error *losses[2]; /* Of its definitions, and of its events. */
} item;

/* What one worker reuses from location to location. */
typedef struct {
  earl_file file;
  earl_local local;
  earl_builder builder;
} workspace;

typedef struct {
  const earl_archive *archive;
  EARL_VEC(item) items;
  size_t batch; /* Items per task. */
  EARL_VEC(workspace *) workspaces;
} reading;

static void free_reading(reading *r) {
  EARL_EACH (location, r->items) {
    earl_error_destroy(location->losses[0]);
    earl_error_destroy(location->losses[1]);
  }
  EARL_EACH (w, r->workspaces) {
    if (!*w) continue;
    earl_file_free(&(*w)->file);
    earl_local_free(&(*w)->local);
    earl_vec_free(&(*w)->builder.list);
    free(*w);
  }
  earl_vec_free(&r->items);
  earl_vec_free(&r->workspaces);
}

static earl_error *read_definitions(const earl_archive *archive, item *location, workspace *w) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(earl_archive_file(archive->anchor, &location->id, "def", &path));
  EARL_TRY(earl_file_open(&w->file, path, archive->definition_chunk_size));
  EARL_TRY(earl_local_read(&w->local, &w->file));
  location->has_definitions = !w->file.is_absent;
  if (w->file.is_absent || !*w->file.damage) return NULL;
  if (!archive->salvage) return earl_file_refuse(&w->file, path, EARL_TRY_SALVAGE);
  location->losses[0] = earl_error_create(
      EARL_ERR_FORMAT, "'%s' %s; the location's ids and times may be wrong", path, w->file.damage);
  return NULL;
}

static earl_error *read_through_libotf2(const earl_archive *archive, OTF2_Reader *reader,
                                        const item *location, workspace *w, earl_worker *worker) {
  uint64_t declared = archive->is_plain ? earl_screen_events(&w->file) : 0;
  earl_file_close(&w->file);
  if (*w->file.damage) return NULL;
  if (declared <= w->file.size / 2) EARL_TRY(earl_builder_expect(&w->builder, declared));
  EARL_TRY(earl_callbacks_read(reader, location->id, location->has_definitions, &w->file,
                               &w->builder, worker));
  uint32_t found = earl_builder_count(&w->builder);
  if (archive->is_plain && found != declared)
    earl_file_blame(&w->file, "is damaged: it holds %" PRIu32 " events and declares %" PRIu64,
                    found, declared);
  return NULL;
}

static earl_error *read_events(const earl_archive *archive, OTF2_Reader *reader, item *location,
                               workspace *w, earl_worker *worker) {
  EARL_AUTOFREE char *path = NULL;
  EARL_TRY(earl_archive_file(archive->anchor, &location->id, "evt", &path));
  *w->file.damage = 0;
  if (archive->is_plain) EARL_TRY(earl_file_open(&w->file, path, archive->event_chunk_size));
  earl_error *error =
      reader ? read_through_libotf2(archive, reader, location, w, worker)
             : earl_decode_events(&w->file, &w->local, &w->builder, archive->salvage, worker);
  if (error && earl_error_get_code(error) == EARL_ERR_LIMIT)
    return earl_error_wrap(error, "'%s'", path);
  if (error || !*w->file.damage) return error;
  if (!archive->salvage) return earl_file_refuse(&w->file, path, EARL_TRY_SALVAGE);
  location->losses[1] = earl_error_create(
      EARL_ERR_FORMAT, "'%s' %s; %" PRIu32 " events were read, of %" PRIu64 " declared", path,
      w->file.damage, earl_builder_count(&w->builder), location->declared_events);
  return NULL;
}

static earl_error *read_location(const earl_archive *archive, OTF2_Reader *reader, item *location,
                                 workspace *w, earl_worker *worker) {
  earl_builder_start(&w->builder, archive->source.trace, location->number);
  location->has_definitions = true;
  if (archive->is_plain) EARL_TRY(read_definitions(archive, location, w));
  EARL_TRY(read_events(archive, reader, location, w, worker));
  if ((location->losses[0] || location->losses[1]) &&
      !w->builder.defects[EARL_DEFECT_LOST_DATA].count)
    earl_builder_note(&w->builder, EARL_DEFECT_LOST_DATA, EARL_NONE);
  return earl_builder_finish(&w->builder);
}

static earl_error *open_batch(const char *anchor, const item *first, const item *end,
                              OTF2_Reader **reader) {
  bool ok = (*reader = earl_otf2_open(anchor));
  for (const item *location = first; ok && location < end; location++)
    ok = !OTF2_Reader_SelectLocation(*reader, location->id);
  if (ok && !OTF2_Reader_OpenDefFiles(*reader) && !OTF2_Reader_OpenEvtFiles(*reader)) return NULL;
  return earl_error_create(EARL_ERR_IO, "libotf2 cannot open the files of '%s': %s", anchor,
                           earl_otf2_cause());
}

static earl_error *read_batch(void *context, size_t task, earl_worker *worker) {
  reading *r = context;
  workspace **w = &r->workspaces.at[worker->index];
  if (!*w && !(*w = calloc(1, sizeof **w))) return &earl_error_nomem;
  item *first = r->items.at + task * r->batch;
  item *end = r->items.at + earl_min((int64_t)((task + 1) * r->batch), (int64_t)r->items.count);
  EARL_CLEANUP(earl_otf2_closep) OTF2_Reader *reader = NULL;
  if (r->archive->uses_libotf2) EARL_TRY(open_batch(r->archive->anchor, first, end, &reader));
  for (item *location = first; location < end; location++)
    EARL_TRY(read_location(r->archive, reader, location, *w, worker));
  return NULL;
}

/* A location that declares no events may have any number. */
static uint64_t weigh_batch(void *context, size_t task) {
  const reading *r = context;
  const uint64_t events = r->items.at[task * r->batch].declared_events;
  return events && events < UINT32_MAX ? events * r->batch : UINT32_MAX;
}

static item item_of(const earl_definitions *defs, uint32_t number) {
  uint32_t index = defs->places.at[number].definition;
  const uint64_t *fields = earl_def_values(defs, EARL_DEF_LOCATION, index);
  return (item){defs->tables[EARL_DEF_LOCATION].at[index].id,
                fields[EARL_AT(LOCATION, declared_events)], .number = number};
}

static int by_number(const void *a, const void *b) {
  return EARL_ORDER(((const item *)a)->number, ((const item *)b)->number);
}

static int largest_first(const void *left, const void *right) {
  const item *a = left, *b = right;
  int order = EARL_ORDER(b->declared_events, a->declared_events);
  return order ? order : by_number(a, b);
}

/* Whether any location has its own definitions, even one that another process reads. */
static earl_error *any_has_definitions(const reading *r, bool *ret) {
  const earl_trace *trace = r->archive->source.trace;
  EARL_EACH (location, r->items) *ret |= location->has_definitions;
  for (uint32_t number = 0; !*ret && number < trace->locations.count; number++) {
    if (number >= trace->own_first && number < trace->own_end) continue;
    EARL_AUTOFREE char *path = NULL;
    uint64_t id = item_of(&trace->defs, number).id;
    EARL_TRY(earl_archive_file(r->archive->anchor, &id, "def", &path));
    *ret = !access(path, F_OK);
  }
  return NULL;
}

static earl_error *keep_loss(earl_trace *trace, const earl_error *loss) {
  if (!loss) return NULL;
  if (loss == &earl_error_nomem) return &earl_error_nomem;
  uint64_t text = 0;
  EARL_TRY(earl_text_add(&trace->defs, earl_error_message(loss), &text));
  return earl_vec_push(&trace->losses, text);
}

static earl_error *account(reading *r) {
  earl_trace *trace = r->archive->source.trace;
  bool expects_definitions = false;
  EARL_TRY(any_has_definitions(r, &expects_definitions));
  earl_vec_sort(&r->items, by_number);
  EARL_EACH (location, r->items) {
    EARL_TRY(keep_loss(trace, location->losses[0]));
    EARL_TRY(keep_loss(trace, location->losses[1]));
    if (expects_definitions && !location->has_definitions)
      EARL_TRY(earl_defects_note(&trace->locations.at[location->number].defects,
                                 EARL_DEFECT_MISSING_LOCAL_DEFINITIONS,
                                 earl_id_make(location->number, EARL_NONE)));
  }
  return NULL;
}

earl_error *earl_archive_read(earl_source *source) {
  const earl_archive *archive = (const earl_archive *)source;
  earl_trace *trace = source->trace;
  EARL_CLEANUP(free_reading) reading r = {archive, .batch = 1};
  EARL_TRY(earl_vec_fill(&r.workspaces, trace->job.threads, 0));
  for (uint32_t number = trace->own_first; number < trace->own_end; number++)
    EARL_TRY(earl_vec_push(&r.items, item_of(&trace->defs, number)));
  earl_vec_sort(&r.items, largest_first);
  if (archive->uses_libotf2) /* Small traces still get a task per location. */
    r.batch = (size_t)earl_min(LIBOTF2_BATCH, (int64_t)r.items.count / LIBOTF2_BATCH + 1);
  size_t tasks = (r.items.count + r.batch - 1) / r.batch;
  earl_error *error =
      earl_parallel_each(&trace->job, "reading", tasks, weigh_batch, read_batch, &r);
  return error ? earl_name_other_losses(archive, error) : account(&r);
}
