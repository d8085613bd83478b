#include "otf2/writer.h"

#include <otf2/OTF2_Pthread_Locks.h>
#include <stdio.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" /* Old traces hold such records. */

static earl_error *check(const earl_writer *writer, OTF2_ErrorCode code) {
  if (code == OTF2_SUCCESS) return NULL;
  earl_error *error = earl_error_create(EARL_ERR_IO, "cannot write an archive in '%s': %s",
                                        writer->folder, earl_otf2_cause());
  earl_otf2_listen();
  return error;
}

static earl_error *check_handle(const earl_writer *writer, const void *handle) {
  return check(writer, handle ? OTF2_SUCCESS : OTF2_ERROR_INVALID);
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final) {
  (void)data, (void)type, (void)location, (void)caller, (void) final;
  return OTF2_FLUSH;
}

/* Each buffer has one chunk, so libotf2 writes that out when it is full, and not after 128 MiB. */
static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                        uint64_t size) {
  (void)data, (void)type, (void)location;
  return *lent ? NULL : (*lent = malloc(size));
}

static void take_chunk_back(void *data, OTF2_FileType type, OTF2_LocationRef location, void **lent,
                            bool final) {
  (void)data, (void)type, (void)location, (void) final;
  free(EARL_TAKE(*lent));
}

/* libotf2 would refuse too, but only after it has replaced the anchor file. */
static earl_error *check_vacant(const char *folder) {
  static const char *const parts[] = {"traces.otf2", "traces.def", "traces"};
  for (size_t i = 0; i < EARL_COUNT(parts); i++) {
    EARL_AUTOFREE char *path = NULL;
    if (asprintf(&path, "%s/%s", folder, parts[i]) < 0) return path = NULL, &earl_error_nomem;
    if (!access(path, F_OK))
      return earl_error_create(EARL_ERR_IO, "cannot write an archive in '%s': it holds one",
                               folder);
  }
  return NULL;
}

static earl_error *open_archive(earl_writer *w, const char *producer, size_t members) {
  static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
  static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
  uint64_t definition_chunk = 8 * OTF2_CHUNK_SIZE_MIN; /* It holds the longest name. */
  while (definition_chunk < 10 * members && definition_chunk < OTF2_CHUNK_SIZE_MAX)
    definition_chunk *= 2;
  earl_otf2_listen();
  w->archive = OTF2_Archive_Open(w->folder, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                 definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  EARL_TRY(check_handle(w, w->archive));
  EARL_TRY(check(w, OTF2_Archive_SetFlushCallbacks(w->archive, &flushing, NULL)));
  EARL_TRY(check(w, OTF2_Archive_SetSerialCollectiveCallbacks(w->archive)));
  EARL_TRY(check(w, OTF2_Archive_SetMemoryCallbacks(w->archive, &memory, NULL)));
  EARL_TRY(check(w, OTF2_Pthread_Archive_SetLockingCallbacks(w->archive, NULL)));
  EARL_TRY(check(w, OTF2_Archive_SetCreator(w->archive, producer)));
  EARL_TRY(check(w, OTF2_Archive_OpenDefFiles(w->archive)));
  EARL_TRY(check(w, OTF2_Archive_OpenEvtFiles(w->archive)));
  EARL_TRY(check_handle(w, w->definitions = OTF2_Archive_GetGlobalDefWriter(w->archive)));
  return check_handle(w, w->attributes = OTF2_AttributeList_New());
}

earl_error *earl_writer_create(const char *folder, uint64_t resolution, earl_writer **ret) {
  return earl_writer_open(folder, resolution, "earl " EARL_VERSION, 0, ret);
}

earl_error *earl_writer_fork(const earl_writer *parent, earl_writer **ret) {
  earl_writer *w = malloc(sizeof *w);
  if (!w) return &earl_error_nomem;
  *w = (earl_writer){parent, parent->folder, parent->archive,
                     .attributes = OTF2_AttributeList_New(), .first_ticks = UINT64_MAX};
  if (!w->attributes) return free(w), &earl_error_nomem;
  *ret = w;
  return NULL;
}

earl_error *earl_writer_open(const char *folder, uint64_t resolution, const char *producer,
                             size_t members, earl_writer **ret) {
  EARL_TRY(check_vacant(folder));
  earl_writer *w = malloc(sizeof *w);
  if (!w) return &earl_error_nomem;
  *w = (earl_writer){NULL, strdup(folder), .resolution = resolution, .first_ticks = UINT64_MAX};
  earl_error *error = w->folder ? open_archive(w, producer, members) : &earl_error_nomem;
  if (error) earl_writer_destroy(w);
  else *ret = w;
  return error;
}

earl_error *earl_writer_end_location(earl_writer *w) {
  if (!w->archive) return earl_error_create(EARL_ERR_ARGUMENT, "the archive is finished");
  if (!w->events) return NULL;
  EARL_TRY(check(w, OTF2_Archive_CloseEvtWriter(w->archive, EARL_TAKE(w->events))));
  return check(w, OTF2_Archive_CloseDefWriter(w->archive, EARL_TAKE(w->local)));
}

earl_error *earl_writer_start_location(earl_writer *w, uint64_t id) {
  EARL_TRY(earl_writer_end_location(w));
  EARL_TRY(check_handle(w, w->local = OTF2_Archive_GetDefWriter(w->archive, id)));
  return check_handle(w, w->events = OTF2_Archive_GetEvtWriter(w->archive, id));
}

earl_error *earl_writer_finish(earl_writer *w) {
  EARL_TRY(earl_writer_end_location(w));
  uint64_t first = w->first_ticks <= w->last_ticks ? w->first_ticks : 0;
  if (w->resolution)
    EARL_TRY(check(w, OTF2_GlobalDefWriter_WriteClockProperties(w->definitions, w->resolution,
                                                                first, w->last_ticks - first,
                                                                OTF2_UNDEFINED_TIMESTAMP)));
  EARL_TRY(check(w, OTF2_Archive_CloseEvtFiles(w->archive)));
  EARL_TRY(check(w, OTF2_Archive_CloseDefFiles(w->archive)));
  w->definitions = NULL;
  return check(w, OTF2_Archive_Close(EARL_TAKE(w->archive)));
}

void earl_writer_destroy(earl_writer *w) {
  if (!w) return;
  if (w->archive && !w->parent) OTF2_Archive_Close(w->archive);
  if (w->attributes) OTF2_AttributeList_Delete(w->attributes);
  earl_vec_free(&w->values);
  if (!w->parent) free(w->folder);
  free(w);
}

earl_error *earl_write_string(earl_writer *w, const char *text, uint64_t *ret) {
  EARL_TRY(check(w, OTF2_GlobalDefWriter_WriteString(w->definitions, w->string_count, text)));
  *ret = w->string_count++;
  return NULL;
}

static OTF2_AttributeValue value_of(uint64_t type, uint64_t bits) {
  OTF2_AttributeValue value = {.uint64 = bits};
  unsigned bytes = earl_value_bytes((unsigned)type);
  if (bytes == 1) value.uint8 = (uint8_t)bits;
  if (bytes == 2) value.uint16 = (uint16_t)bits;
  if (bytes == 4) value.uint32 = (uint32_t)bits;
  return value;
}

/* Inside these macros `v` is the record's values, and `layout` its struct earl_layout_. */
#define AS_ARGUMENT(TYPE, name) , (earl_c_##TYPE)v[offsetof(layout, name)]
#define WRITE(Record, ...) OTF2_GlobalDefWriter_Write##Record(out, __VA_ARGS__)

static OTF2_ErrorCode write_property(OTF2_GlobalDefWriter *out, const uint64_t *v) {
  uint64_t type = v[EARL_AT(PROPERTY, type)];
  switch (v[EARL_AT(PROPERTY, owner_kind)]) {
#define AS_PROPERTY_CASE(OWNER, Record, KEY)                                                       \
  case EARL_DEF_##OWNER:                                                                           \
    return WRITE(Record, (earl_c_##OWNER)v[EARL_AT(PROPERTY, owner_id)],                           \
                 (earl_c_##KEY)v[EARL_AT(PROPERTY, key)], (OTF2_Type)type,                         \
                 value_of(type, v[EARL_AT(PROPERTY, value)]));
    EARL_PROPERTY_RECORDS(AS_PROPERTY_CASE)
  default:
    return OTF2_ERROR_INVALID_ARGUMENT;
  }
}

static OTF2_ErrorCode write_io_paradigm(OTF2_GlobalDefWriter *out, uint32_t id, const uint64_t *v,
                                        size_t count) {
  OTF2_IoParadigmProperty keys[UINT8_MAX];
  OTF2_Type types[UINT8_MAX];
  OTF2_AttributeValue values[UINT8_MAX];
  for (size_t i = 0; i < count; i++) {
    const uint64_t *property = v + EARL_AT(IO_PARADIGM, end_) + 3 * i;
    keys[i] = (OTF2_IoParadigmProperty)property[0];
    types[i] = (OTF2_Type)property[1];
    values[i] = value_of(property[1], property[2]);
  }
  return WRITE(IoParadigm, id, v[0], v[1], v[2], v[3], count, keys, types, values);
}

/* Writes the kinds that have a list, or that stand for either of two records. */
static OTF2_ErrorCode write_irregular(OTF2_GlobalDefWriter *out, earl_def_kind kind, uint32_t id,
                                      const uint64_t *v, size_t count) {
  const uint64_t *list = v + earl_def_schemas[kind].field_count;
  size_t length = count - earl_def_schemas[kind].field_count;
  uint32_t items[UINT8_MAX];
  for (size_t i = 0; i < length && i < UINT8_MAX; i++) items[i] = (uint32_t)list[i];
  if (kind != EARL_DEF_GROUP && length > UINT8_MAX) return OTF2_ERROR_INVALID_ARGUMENT;
  switch (kind) {
  case EARL_DEF_GROUP:
    return WRITE(Group, id, v[0], v[1], v[2], v[3], length, list);
  case EARL_DEF_IO_PARADIGM:
    return write_io_paradigm(out, id, v, length / 3);
  case EARL_DEF_METRIC:
    if (v[EARL_AT(METRIC, class)] == OTF2_UNDEFINED_METRIC)
      return WRITE(MetricClass, id, length, items, v[0], v[1]);
    return WRITE(MetricInstance, id, v[2], v[3], v[4], v[5]);
  case EARL_DEF_COMM:
    if (v[EARL_AT(COMM, other_group)] == OTF2_UNDEFINED_GROUP)
      return WRITE(Comm, id, v[0], v[1], v[2], v[3]);
    return WRITE(InterComm, id, v[0], v[1], v[4], v[2], v[3]);
  case EARL_DEF_TOPOLOGY:
    return WRITE(CartTopology, id, v[0], v[1], length, items);
  case EARL_DEF_COORDINATE:
    return WRITE(CartCoordinate, v[0], v[1], length, items);
  case EARL_DEF_IO_FILE:
    if (v[EARL_AT(IO_FILE, is_directory)]) return WRITE(IoDirectory, id, v[0], v[1]);
    return WRITE(IoRegularFile, id, v[0], v[1]);
  default:
    return kind == EARL_DEF_PROPERTY ? write_property(out, v) : OTF2_ERROR_INVALID_ARGUMENT;
  }
}

earl_error *earl_write_definition(earl_writer *w, earl_def_kind kind, uint64_t id,
                                  const uint64_t *v, size_t count) {
#define ARGUMENT_ID(KIND) , (earl_c_##KIND)id
#define ARGUMENT_NO_ID(KIND)
#define AS_DEFINITION_CASE(KIND, Record, ID)                                                       \
  case EARL_DEF_##KIND: {                                                                          \
    typedef struct earl_layout_##KIND layout;                                                      \
    return check(w, OTF2_GlobalDefWriter_Write##Record(w->definitions ARGUMENT_##ID(KIND)          \
                                                           EARL_DEF_FIELDS_##KIND(AS_ARGUMENT)));  \
  }
  switch (kind) {
    EARL_PLAIN_DEFINITIONS(AS_DEFINITION_CASE)
  default:
    return check(w, write_irregular(w->definitions, kind, (uint32_t)id, v, count));
  }
}

earl_error *earl_write_attribute(earl_writer *w, uint32_t id, OTF2_Type type, uint64_t bits) {
  return check(w, OTF2_AttributeList_AddAttribute(w->attributes, id, type, value_of(type, bits)));
}

static earl_error *write_metric(earl_writer *w, uint64_t ticks, const uint64_t *v) {
  uint8_t count = (uint8_t)v[EARL_AT(Metric, value_count)];
  OTF2_Type types[UINT8_MAX];
  OTF2_MetricValue values[UINT8_MAX];
  for (size_t i = 0; i < count; i++) {
    values[i].unsigned_int = v[2 + i];
    types[i] = (OTF2_Type)(v[2 + count + i / 4] >> 8 * (i % 4));
  }
  return check(w,
               OTF2_EvtWriter_Metric(w->events, w->attributes, ticks, v[0], count, types, values));
}

static earl_error *write_program_begin(earl_writer *w, uint64_t ticks, const uint64_t *v) {
  EARL_AUTOVEC(OTF2_StringRef) arguments = {0};
  for (size_t i = 0; i < v[EARL_AT(ProgramBegin, argument_count)]; i++)
    EARL_TRY(earl_vec_push(&arguments, (OTF2_StringRef)v[2 + i]));
  return check(w, OTF2_EvtWriter_ProgramBegin(w->events, w->attributes, ticks, v[0],
                                              arguments.count, arguments.at));
}

/* Stands in for the two functions above in the calls that are made from the schema. */
OTF2_ErrorCode earl_never_called(OTF2_EvtWriter *events, ...);

earl_error *earl_write_event(earl_writer *w, earl_kind kind, uint64_t ticks, const uint64_t *v) {
  if (!w->events) return earl_error_create(EARL_ERR_ARGUMENT, "no location is started");
  if (ticks < w->first_ticks) w->first_ticks = ticks;
  if (ticks > w->last_ticks) w->last_ticks = ticks;
#define AS_EVENT_CASE(KIND, Record, name)                                                          \
  case EARL_KIND_##KIND: {                                                                         \
    typedef struct earl_layout_##Record layout __attribute__((unused));                            \
    return EARL_BY_KIND(                                                                           \
        KIND, write_metric(w, ticks, v), write_program_begin(w, ticks, v),                         \
        check(w,                                                                                   \
              EARL_BY_KIND(KIND, earl_never_called, earl_never_called, OTF2_EvtWriter_##Record)(   \
                  w->events, w->attributes, ticks EARL_FIELDS_##Record(AS_ARGUMENT))));            \
  }
  switch (kind) {
    EARL_RECORDS(AS_EVENT_CASE)
  default:
    return earl_error_create(EARL_ERR_ARGUMENT, "an unknown event cannot be written");
  }
}
