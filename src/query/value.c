#include "query/value.h"

#include "query/recorded.h"

#include <earl/definition.h>
#include <earl/event.h>

#define AS_TYPE(name, KIND) [EARL_DEF_##KIND] = &earl_type_##name,
static const earl_type *const definition_types[EARL_DEF_COUNT] = {EARL_DEFINITION_TYPES(AS_TYPE)};

static earl_value definition(const earl_trace *trace, earl_def_kind kind, uint32_t index) {
  return (earl_value){EARL_CELL_OBJECT, definition_types[kind], earl_def_cell(trace, kind, index)};
}

earl_value earl_typed_value(const earl_trace *trace, uint64_t type, uint64_t bits) {
  if (type == EARL_VALUE_STRING)
    return (earl_value){EARL_CELL_STRING, NULL, earl_recorded_cell(trace, EARL_FIELD_STRING, bits)};
  const earl_def_kind kind = earl_field_types[earl_value_reference((unsigned)type)].target;
  if (kind != EARL_DEF_COUNT)
    return definition(trace, kind, earl_def_find(&trace->defs, kind, bits));
  if (type == EARL_VALUE_DOUBLE) return (earl_value){EARL_CELL_NUMBER, NULL, (int64_t)bits};
  if (type == EARL_VALUE_FLOAT) {
    float number = 0;
    memcpy(&number, &(uint32_t){(uint32_t)bits}, sizeof number);
    return (earl_value){EARL_CELL_NUMBER, NULL, earl_number_cell(number)};
  }
  unsigned unused = type >= EARL_VALUE_INT8 && type < EARL_VALUE_INT64
                        ? 64 - (8U << (type - EARL_VALUE_INT8))
                        : 0;
  return (earl_value){EARL_CELL_INTEGER, NULL, (int64_t)(bits << unused) >> unused};
}

static bool is_called(const earl_definitions *defs, earl_def_kind kind, uint32_t index,
                      const char *name) {
  const char *own =
      index == EARL_NONE ? NULL : earl_def_string(defs, *earl_def_values(defs, kind, index));
  return own && !strcmp(own, name);
}

/* Attributes. */

bool earl_event_attribute(const earl_trace *trace, earl_id event, size_t index, earl_id *attribute,
                          earl_value *value) {
  const earl_location *l = earl_location_of(trace, event);
  uint32_t packed = earl_pair_find(&l->attributes, earl_id_index(event));
  if (packed == EARL_NONE || index >= earl_unpack(l, packed, 0)) return false;
  size_t first = 1 + 3 * index;
  *attribute = earl_recorded_cell(trace, EARL_FIELD_ATTRIBUTE, earl_unpack(l, packed, first));
  *value =
      earl_typed_value(trace, earl_unpack(l, packed, first + 1), earl_unpack(l, packed, first + 2));
  return true;
}

static inline int64_t numeric_attribute(const earl_reading *at) {
  earl_id attribute = EARL_NIL;
  earl_value value;
  for (size_t i = 0; earl_event_attribute(at->trace, at->id, i, &attribute, &value); i++) {
    if (value.type <= EARL_CELL_NUMBER && attribute != EARL_NIL &&
        is_called(&at->trace->defs, EARL_DEF_ATTRIBUTE, (uint32_t)attribute, at->member->key))
      return earl_number_cell(earl_cell_number(at->trace, value.type, value.cell));
  }
  return EARL_NIL;
}

EARL_BATCHED(earl_read_attribute, numeric_attribute)

/* Metric records. */

uint32_t earl_metric_counter(const earl_definitions *defs, uint64_t metric, size_t index) {
  uint32_t own = earl_def_find(defs, EARL_DEF_METRIC, metric);
  if (own == EARL_NONE) return own;
  uint32_t class = earl_def_follow(defs, EARL_DEF_METRIC, own, EARL_AT(METRIC, class));
  size_t count = 0;
  const uint64_t *ids =
      earl_def_list(defs, EARL_DEF_METRIC, class == EARL_NONE ? own : class, &count);
  return index < count ? earl_def_find(defs, EARL_DEF_COUNTER, ids[index]) : EARL_NONE;
}

earl_value earl_metric_record_value(const earl_trace *trace, const earl_location *l, uint32_t event,
                                    size_t index) {
  size_t first = EARL_AT(Metric, end_);
  size_t count = earl_plain_field(l, event, EARL_AT(Metric, value_count));
  if (index >= count) return (earl_value){EARL_CELL_INTEGER, NULL, EARL_NIL};
  uint8_t type = (uint8_t)(earl_plain_field(l, event, first + count + index / 4) >> index % 4 * 8);
  return earl_typed_value(trace, type == EARL_VALUE_DOUBLE ? EARL_VALUE_DOUBLE : EARL_VALUE_INT64,
                          earl_plain_field(l, event, first + index));
}

bool earl_event_counter(const earl_trace *trace, earl_id event, size_t index, earl_id *counter,
                        earl_value *value) {
  const earl_location *l = earl_location_of(trace, event);
  uint32_t i = earl_id_index(event);
  if (l->kind.at[i] != EARL_KIND_METRIC ||
      index >= earl_plain_field(l, i, EARL_AT(Metric, value_count)))
    return false;
  uint64_t metric = earl_plain_field(l, i, EARL_AT(Metric, metric));
  *counter = earl_index_cell(earl_metric_counter(&trace->defs, metric, index));
  *value = earl_metric_record_value(trace, l, i, index);
  return true;
}

/* Properties. */

/* A paradigm has no id, so its properties name it by its number. */
static uint32_t owner_of(const earl_definitions *defs, earl_def_kind kind, uint64_t id) {
  if (kind != EARL_DEF_PARADIGM) return earl_def_find(defs, kind, id);
  for (uint32_t i = 0; i < defs->tables[kind].count; i++) {
    if (earl_def_values(defs, kind, i)[EARL_AT(PARADIGM, paradigm)] == id) return i;
  }
  return EARL_NONE;
}

void earl_property_read(const earl_trace *trace, earl_id property, earl_value *owner,
                        earl_value *value) {
  const uint64_t *fields = earl_def_values(&trace->defs, EARL_DEF_PROPERTY, (uint32_t)property);
  earl_def_kind kind = fields[EARL_AT(PROPERTY, owner_kind)];
  *owner =
      definition(trace, kind, owner_of(&trace->defs, kind, fields[EARL_AT(PROPERTY, owner_id)]));
  *value =
      earl_typed_value(trace, fields[EARL_AT(PROPERTY, type)], fields[EARL_AT(PROPERTY, value)]);
}
