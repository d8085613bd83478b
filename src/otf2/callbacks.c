#include "otf2/callbacks.h"

typedef struct {
  earl_builder *builder;
  earl_file *file;
  earl_error *error;
} loader;

static earl_error *store_attributes(earl_builder *builder, OTF2_AttributeList *attributes) {
  uint32_t count = OTF2_AttributeList_GetNumberOfElements(attributes);
  if (!count) return NULL;
  EARL_TRY(earl_vec_resize(&builder->list, 1 + 3 * (size_t)count));
  uint64_t *out = builder->list.at;
  for (*out++ = count; count; count--, out += 3) {
    OTF2_AttributeRef id = 0;
    OTF2_Type type = 0;
    OTF2_AttributeValue value = {0};
    OTF2_AttributeList_PopAttribute(attributes, &id, &type, &value);
    out[0] = id;
    out[1] = type;
    out[2] = earl_otf2_bits(type, value);
  }
  return earl_builder_attributes(builder);
}

static earl_error *store_fields(earl_builder *builder, earl_kind kind, int64_t ticks,
                                const uint64_t *fields, size_t count) {
  if (kind == EARL_KIND_ENTER || kind == EARL_KIND_LEAVE)
    return earl_builder_push(builder, kind, ticks, (uint32_t)fields[0]);
  for (size_t i = 0; i < earl_event_schemas[kind].field_count && i < count; i++)
    earl_builder_field(builder, earl_event_schemas[kind].fields[i].type, fields[i]);
  return earl_builder_record(builder, kind, ticks, fields, count);
}

static OTF2_CallbackCode store(loader *l, earl_kind kind, OTF2_TimeStamp time,
                               OTF2_AttributeList *attributes, const uint64_t *fields,
                               size_t count) {
  if (!earl_ticks_fit((int64_t)time)) {
    earl_file_blame(l->file, "is damaged: it has a timestamp beyond the limit of 2^62 ticks");
    return OTF2_CALLBACK_INTERRUPT;
  }
  l->error = store_attributes(l->builder, attributes);
  if (!l->error) l->error = store_fields(l->builder, kind, (int64_t)time, fields, count);
  return l->error ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

#define COMMON_PARAMETERS                                                                          \
  __attribute__((unused)) OTF2_LocationRef location, OTF2_TimeStamp time,                          \
      __attribute__((unused)) uint64_t position, void *l, OTF2_AttributeList *attributes
#define AS_VALUE(TYPE, name) , (uint64_t)(name)
#define AS_CALLBACK(KIND, Record, name)                                                            \
  static OTF2_CallbackCode on_##Record(                                                            \
      COMMON_PARAMETERS EARL_FIELDS_##Record(EARL_AS_PARAMETER)) {                                 \
    const uint64_t fields[] = {0 EARL_FIELDS_##Record(AS_VALUE), 0};                               \
    return store(l, EARL_KIND_##KIND, time, attributes, fields + 1, EARL_AT(Record, end_));        \
  }
EARL_RECORDS(AS_CALLBACK)

static OTF2_CallbackCode on_Unknown(COMMON_PARAMETERS) {
  return store(l, EARL_KIND_UNKNOWN, time, attributes, NULL, 0);
}

/* Two records go on after the fields of their schema, and so have other callbacks. */

static OTF2_CallbackCode on_values(COMMON_PARAMETERS, OTF2_MetricRef metric, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values) {
  uint64_t fields[EARL_METRIC_MOST_FIELDS] = {metric, count};
  for (size_t i = 0; i < count; i++) earl_metric_set(fields, i, types[i], values[i].unsigned_int);
  return store(l, EARL_KIND_METRIC, time, attributes, fields, earl_metric_field_count(count));
}

static OTF2_CallbackCode on_arguments(COMMON_PARAMETERS, OTF2_StringRef program, uint32_t count,
                                      const OTF2_StringRef *arguments) {
  loader *self = l;
  EARL_AUTOVEC(uint64_t) fields = {0};
  self->error = earl_vec_resize(&fields, 2 + (size_t)count);
  if (self->error) return OTF2_CALLBACK_INTERRUPT;
  fields.at[0] = program;
  fields.at[1] = count;
  for (size_t i = 0; i < count; i++)
    fields.at[2 + i] = earl_builder_field(self->builder, EARL_FIELD_STRING, arguments[i]);
  return store(l, EARL_KIND_PROGRAM_BEGIN, time, attributes, fields.at, fields.count);
}

/* Every callback is set, since libotf2 delivers some records as others if theirs is not. */
static bool set_callbacks(OTF2_Reader *reader, OTF2_EvtReader *events, loader *l) {
  OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
  if (!callbacks) return false;
#define AS_SETTER(KIND, Record, name)                                                              \
  OTF2_EvtReaderCallbacks_Set##Record##Callback(                                                   \
      callbacks, EARL_BY_KIND(KIND, on_values, on_arguments, on_##Record));
  EARL_RECORDS(AS_SETTER)
  OTF2_EvtReaderCallbacks_SetUnknownCallback(callbacks, on_Unknown);
  bool failed = OTF2_Reader_RegisterEvtCallbacks(reader, events, callbacks, l);
  OTF2_EvtReaderCallbacks_Delete(callbacks);
  return !failed;
}

/* libotf2 keeps the id maps and clock offsets for the location's event reader. */
static bool read_definitions(OTF2_Reader *reader, uint64_t location_id) {
  OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, location_id);
  if (!definitions) return false;
  bool failed = OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &(uint64_t){0});
  OTF2_Reader_CloseDefReader(reader, definitions);
  return !failed;
}

earl_error *earl_callbacks_read(OTF2_Reader *reader, uint64_t location_id, bool has_definitions,
                                earl_file *file, earl_builder *builder, earl_worker *worker) {
  earl_otf2_listen();
  loader l = {builder, file, NULL};
  bool ok = !has_definitions || read_definitions(reader, location_id);
  OTF2_EvtReader *events = ok ? OTF2_Reader_GetEvtReader(reader, location_id) : NULL;
  ok = events && set_callbacks(reader, events, &l);
  for (uint64_t read = EARL_POLL_STRIDE; ok && !l.error && read == EARL_POLL_STRIDE;) {
    ok = !OTF2_Reader_ReadLocalEvents(reader, events, EARL_POLL_STRIDE, &read);
    if (ok) l.error = earl_worker_poll(worker, 0);
  }
  if (!ok && !l.error) earl_file_blame(file, "cannot be read by libotf2: %s", earl_otf2_cause());
  if (events) OTF2_Reader_CloseEvtReader(reader, events);
  return l.error;
}
