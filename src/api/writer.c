/* The writer's public face: turns records whose parts have names into the schema's numbers. */
#include "otf2/writer.h"

#include "base/suggest.h"
#include "query/recorded.h"

#include <inttypes.h>

/* The names to choose from: `count` of them, of which `at` yields each. */
typedef struct {
  const char *(*at)(const void *source, unsigned index);
  const void *source;
  unsigned count;
  const char *owner, *noun; /* For the message. */
} choices;

static const char *kind_at(const void *schemas, unsigned index) {
  return ((const earl_schema *)schemas)[index].name;
}

static const char *field_at(const void *schema, unsigned index) {
  return ((const earl_schema *)schema)->fields[index].name;
}

static const char *value_at(const void *type, unsigned index) {
  return earl_enum_name(*(const earl_field_type *)type, index);
}

static earl_error *choose(choices among, const char *name, unsigned *ret) {
  for (unsigned i = 0; i < among.count; i++) {
    if (!strcmp(among.at(among.source, i), name)) return *ret = i, NULL;
  }
  earl_suggestion near = {.typed = name};
  for (unsigned i = 0; i < among.count; i++)
    earl_suggestion_offer(&near, among.at(among.source, i));
  return earl_error_create(EARL_ERR_ARGUMENT, "%s has no %s '%s'" EARL_SUGGESTION_FORMAT,
                           among.owner, among.noun, name, EARL_SUGGESTION(near));
}

static earl_error *convert(earl_writer *w, earl_field_type type, const char *what,
                           const earl_writer_field *field, uint64_t *ret) {
  if (!field->text) {
    *ret = field->number;
    if (*ret <= earl_all_bits(earl_field_types[type].bytes)) return NULL;
    return earl_error_create(EARL_ERR_ARGUMENT, "%s cannot hold %" PRId64, what, (int64_t)*ret);
  }
  if (type == EARL_FIELD_STRING) return earl_write_string(w, field->text, ret);
  if (!earl_field_types[type].is_enum)
    return earl_error_create(EARL_ERR_ARGUMENT, "%s is a number, not '%s'", what, field->text);
  unsigned value = 0;
  EARL_TRY(choose((choices){value_at, &type, UINT8_MAX + 1, what, "value"}, field->text, &value));
  *ret = value;
  return NULL;
}

static earl_error *set_field(earl_writer *w, const earl_schema *schema,
                             const earl_writer_field *field) {
  unsigned i = 0;
  EARL_TRY(choose((choices){field_at, schema, schema->field_count, schema->name, "field"},
                  field->name, &i));
  return convert(w, schema->fields[i].type, field->name, field, &w->values.at[i]);
}

/* Puts the named fields into `values`, and sets `*length` to the number of the others. */
static earl_error *set_fields(earl_writer *w, const earl_schema *schema,
                              const earl_writer_field *fields, size_t count, size_t *length) {
  w->values.count = 0;
  EARL_TRY(earl_vec_reserve(&w->values, schema->field_count + 2 * count));
  for (unsigned i = 0; i < schema->field_count; i++) {
    earl_field_type type = schema->fields[i].type;
    bool is_undefined = type == EARL_FIELD_RANK || earl_field_types[type].target != EARL_DEF_COUNT;
    w->values.at[w->values.count++] =
        is_undefined ? earl_all_bits(earl_field_types[type].bytes) : 0;
  }
  for (size_t i = 0; i < count; i++) {
    if (fields[i].name) EARL_TRY(set_field(w, schema, &fields[i]));
    else ++*length;
  }
  return NULL;
}

static earl_error *append_list(earl_writer *w, const earl_schema *schema, earl_field_type type,
                               const earl_writer_field *fields, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (fields[i].name) continue;
    if (!type) return earl_error_create(EARL_ERR_ARGUMENT, "%s has no list", schema->name);
    EARL_TRY(convert(w, type, "an item", &fields[i], &w->values.at[w->values.count++]));
  }
  return NULL;
}

static earl_error *find_value_type(earl_writer *w, const char *name, uint64_t *ret) {
  earl_writer_field type = {.text = name, .number = OTF2_TYPE_UINT64};
  return convert(w, EARL_FIELD_VALUE_TYPE, "a type", &type, ret);
}

static earl_error *append_metric_values(earl_writer *w, const earl_writer_field *fields,
                                        size_t count) {
  if (w->values.at[EARL_AT(Metric, value_count)] > UINT8_MAX)
    return earl_error_create(EARL_ERR_ARGUMENT, "a metric has at most %d values", UINT8_MAX);
  for (size_t i = 0, index = 0; i < count; i++) {
    if (fields[i].name) continue;
    uint64_t type = 0;
    EARL_TRY(find_value_type(w, fields[i].text, &type));
    earl_metric_set(w->values.at, index++, type, fields[i].number);
  }
  return NULL;
}

earl_error *earl_writer_define(earl_writer *w, const char *kind, uint64_t id,
                               const earl_writer_field *fields, size_t count) {
  unsigned found = 0;
  EARL_TRY(choose((choices){kind_at, earl_def_schemas, EARL_DEF_COUNT, "OTF2", "definition"}, kind,
                  &found));
  if (found == EARL_DEF_STRING)
    return earl_error_create(EARL_ERR_ARGUMENT, "a string is defined by the field that holds it");
  const earl_schema *schema = &earl_def_schemas[found];
  EARL_TRY(set_fields(w, schema, fields, count, &(size_t){0}));
  EARL_TRY(append_list(w, schema, schema->list_type, fields, count));
  return earl_write_definition(w, found, id, w->values.at, w->values.count);
}

earl_error *earl_writer_attribute(earl_writer *w, uint32_t id, const earl_writer_field *value) {
  uint64_t type = 0, bits = 0;
  EARL_TRY(find_value_type(w, value->name, &type));
  earl_field_type reference = earl_value_reference((unsigned)type);
  EARL_TRY(convert(w, reference ? reference : EARL_FIELD_U64, "the attribute", value, &bits));
  return earl_write_attribute(w, id, (OTF2_Type)type, bits);
}

earl_error *earl_writer_event(earl_writer *w, const char *kind, uint64_t ticks,
                              const earl_writer_field *fields, size_t count) {
  unsigned found = 0;
  size_t length = 0;
  EARL_TRY(choose((choices){kind_at, earl_event_schemas, EARL_KIND_COUNT, "OTF2", "event"}, kind,
                  &found));
  const earl_schema *schema = &earl_event_schemas[found];
  EARL_TRY(set_fields(w, schema, fields, count, &length));
  bool has_arguments = found == EARL_KIND_PROGRAM_BEGIN;
  if (has_arguments || found == EARL_KIND_METRIC) w->values.at[schema->field_count - 1] = length;
  if (found == EARL_KIND_METRIC) EARL_TRY(append_metric_values(w, fields, count));
  else
    EARL_TRY(
        append_list(w, schema, has_arguments ? EARL_FIELD_STRING : EARL_FIELD_NONE, fields, count));
  return earl_write_event(w, found, ticks, w->values.at);
}
