#include "otf2/global.h"

#include "store/bounds.h"

#include <inttypes.h>

typedef struct {
  earl_trace *trace;
  bool has_clock;
  earl_error *error;
} loader;

static OTF2_CallbackCode outcome(loader *l, earl_error *error) {
  l->error = error;
  return error ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode add_with_list(loader *l, earl_def_kind kind, uint64_t id,
                                       const uint64_t *fields, const uint64_t *list, size_t count) {
  return outcome(l, earl_def_add(&l->trace->defs, kind, id, fields, list, count));
}

static OTF2_CallbackCode add_with_short_list(loader *l, earl_def_kind kind, uint64_t id,
                                             const uint64_t *fields, const uint32_t *items,
                                             uint8_t count) {
  uint64_t list[UINT8_MAX];
  for (size_t i = 0; i < count; i++) list[i] = items[i];
  return add_with_list(l, kind, id, fields, list, count);
}

#define FIELDS(...) ((const uint64_t[]){__VA_ARGS__})
#define ADD(l, KIND, id, ...) add_with_list(l, EARL_DEF_##KIND, id, FIELDS(__VA_ARGS__), NULL, 0)

#define PARAMETER_ID(KIND) , earl_c_##KIND id
#define PARAMETER_NO_ID(KIND)
#define VALUE_ID id
#define VALUE_NO_ID 0
#define AS_VALUE(TYPE, name) (uint64_t)(name),
#define AS_CALLBACK(KIND, Record, ID)                                                              \
  static OTF2_CallbackCode on_##Record(void *l PARAMETER_##ID(KIND)                                \
                                           EARL_DEF_FIELDS_##KIND(EARL_AS_PARAMETER)) {            \
    return ADD(l, KIND, VALUE_##ID, EARL_DEF_FIELDS_##KIND(AS_VALUE));                             \
  }
EARL_PLAIN_DEFINITIONS(AS_CALLBACK)

#define AS_PROPERTY_CALLBACK(OWNER, Record, KEY)                                                   \
  static OTF2_CallbackCode on_##Record(void *l, earl_c_##OWNER owner, earl_c_##KEY key,            \
                                       OTF2_Type type, OTF2_AttributeValue value) {                \
    return ADD(l, PROPERTY, 0, EARL_DEF_##OWNER, owner, key, type, earl_otf2_bits(type, value));   \
  }
EARL_PROPERTY_RECORDS(AS_PROPERTY_CALLBACK)

static OTF2_CallbackCode on_ClockProperties(void *data, uint64_t resolution, uint64_t start,
                                            uint64_t length, uint64_t date) {
  (void)date;
  loader *l = data;
  earl_facts *facts = &l->trace->facts;
  if (resolution && resolution <= INT64_MAX) {
    facts->resolution = resolution;
    l->has_clock = true;
  }
  if (start < EARL_TICKS_LIMIT && length < EARL_TICKS_LIMIT) {
    facts->declared_start = (int64_t)start;
    facts->declared_length = (int64_t)length;
  }
  return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_String(void *data, OTF2_StringRef id, const char *text) {
  loader *l = data;
  if (strlen(text) > EARL_NAME_LIMIT)
    return outcome(l, earl_error_create(EARL_ERR_LIMIT,
                                        "string %" PRIu32 " exceeds the limit of %" PRIu64
                                        " bytes a name",
                                        id, EARL_NAME_LIMIT));
  uint64_t offset = 0;
  earl_error *error = earl_text_add(&l->trace->defs, text, &offset);
  return error ? outcome(l, error) : ADD(l, STRING, id, offset);
}

static OTF2_CallbackCode on_IoParadigm(void *l, OTF2_IoParadigmRef id,
                                       OTF2_StringRef identification, OTF2_StringRef name,
                                       OTF2_IoParadigmClass class, OTF2_IoParadigmFlag flags,
                                       uint8_t count, const OTF2_IoParadigmProperty *keys,
                                       const OTF2_Type *types, const OTF2_AttributeValue *values) {
  OTF2_CallbackCode code = ADD(l, IO_PARADIGM, id, identification, name, class, flags);
  for (size_t i = 0; i < count && code == OTF2_CALLBACK_SUCCESS; i++)
    code = ADD(l, PROPERTY, 0, EARL_DEF_IO_PARADIGM, id, keys[i], types[i],
               earl_otf2_bits(types[i], values[i]));
  return code;
}

static OTF2_CallbackCode on_Group(void *l, OTF2_GroupRef id, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members) {
  return add_with_list(l, EARL_DEF_GROUP, id, FIELDS(name, type, paradigm, flags), members, count);
}

static OTF2_CallbackCode on_MetricClass(void *l, OTF2_MetricRef id, uint8_t count,
                                        const OTF2_MetricMemberRef *counters,
                                        OTF2_MetricOccurrence occurrence,
                                        OTF2_RecorderKind recorder_kind) {
  const uint64_t *fields =
      FIELDS(occurrence, recorder_kind, UINT32_MAX, UINT64_MAX, UINT8_MAX, UINT64_MAX);
  return add_with_short_list(l, EARL_DEF_METRIC, id, fields, counters, count);
}

static OTF2_CallbackCode on_MetricInstance(void *l, OTF2_MetricRef id, OTF2_MetricRef class,
                                           OTF2_LocationRef recorder, OTF2_MetricScope scope_type,
                                           uint64_t scope) {
  return ADD(l, METRIC, id, UINT8_MAX, UINT8_MAX, class, recorder, scope_type, scope);
}

static OTF2_CallbackCode on_Comm(void *l, OTF2_CommRef id, OTF2_StringRef name, OTF2_GroupRef group,
                                 OTF2_CommRef parent, OTF2_CommFlag flags) {
  return ADD(l, COMM, id, name, group, parent, flags, UINT32_MAX);
}

static OTF2_CallbackCode on_InterComm(void *l, OTF2_CommRef id, OTF2_StringRef name,
                                      OTF2_GroupRef group, OTF2_GroupRef other_group,
                                      OTF2_CommRef common, OTF2_CommFlag flags) {
  return ADD(l, COMM, id, name, group, common, flags, other_group);
}

static OTF2_CallbackCode on_CartTopology(void *l, OTF2_CartTopologyRef id, OTF2_StringRef name,
                                         OTF2_CommRef comm, uint8_t count,
                                         const OTF2_CartDimensionRef *dimensions) {
  return add_with_short_list(l, EARL_DEF_TOPOLOGY, id, FIELDS(name, comm), dimensions, count);
}

static OTF2_CallbackCode on_CartCoordinate(void *l, OTF2_CartTopologyRef topology, uint32_t rank,
                                           uint8_t count, const uint32_t *coordinates) {
  return add_with_short_list(l, EARL_DEF_COORDINATE, 0, FIELDS(topology, rank), coordinates, count);
}

static OTF2_CallbackCode on_IoRegularFile(void *l, OTF2_IoFileRef id, OTF2_StringRef name,
                                          OTF2_SystemTreeNodeRef scope) {
  return ADD(l, IO_FILE, id, name, scope, false);
}

static OTF2_CallbackCode on_IoDirectory(void *l, OTF2_IoFileRef id, OTF2_StringRef name,
                                        OTF2_SystemTreeNodeRef scope) {
  return ADD(l, IO_FILE, id, name, scope, true);
}

// clang-format off
#define OTHER_RECORDS(X) \
  X(, ClockProperties, ) X(, String, ) X(, IoParadigm, ) X(, Group, ) X(, MetricClass, ) \
  X(, MetricInstance, ) X(, Comm, ) X(, InterComm, ) X(, CartTopology, ) X(, CartCoordinate, ) \
  X(, IoRegularFile, ) X(, IoDirectory, )
// clang-format on

static bool read_records(OTF2_Reader *reader, loader *l, uint64_t most, uint64_t *ret) {
  OTF2_GlobalDefReader *records = OTF2_Reader_GetGlobalDefReader(reader);
  OTF2_GlobalDefReaderCallbacks *callbacks = records ? OTF2_GlobalDefReaderCallbacks_New() : NULL;
  if (!callbacks) return false;
#define AS_SETTER(KIND, Record, ...)                                                               \
  OTF2_GlobalDefReaderCallbacks_Set##Record##Callback(callbacks, on_##Record);
  EARL_PLAIN_DEFINITIONS(AS_SETTER)
  EARL_PROPERTY_RECORDS(AS_SETTER)
  OTHER_RECORDS(AS_SETTER)
  bool failed = OTF2_Reader_RegisterGlobalDefCallbacks(reader, records, callbacks, l);
  OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
  return !failed && !OTF2_Reader_ReadGlobalDefinitions(reader, records, most, ret);
}

earl_error *earl_global_read(OTF2_Reader *reader, uint64_t count, earl_trace *trace) {
  loader l = {.trace = trace};
  uint64_t found = 0;
  bool read = read_records(reader, &l, count + 1, &found); /* It may read a cut file for ever. */
  if (l.error) return l.error;
  if (!read)
    return earl_error_create(EARL_ERR_FORMAT, "libotf2 cannot read it: %s", earl_otf2_cause());
  if (found != count)
    return earl_error_create(
        EARL_ERR_FORMAT,
        "it does not hold the %" PRIu64 " definitions that the anchor file declares", count);
  if (l.has_clock) return NULL;
  return earl_defects_note(&trace->definition_defects, EARL_DEFECT_MISSING_CLOCK, EARL_NIL);
}
