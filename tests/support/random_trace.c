#include "support/random_trace.h"

#include "otf2/writer.h"

#include <math.h>
#include <stdio.h>

/* Each kind has IDS definitions, a location's maps move MAPPED ids, and its clock has OFFSETS. */
enum { IDS = 6, MAPPED = 4, OFFSETS = 3, LONGEST_LIST = 70, VALUE_TYPES = 25 };

typedef struct {
  random_trace *trace;
  earl_writer *writer;
  uint64_t state;
  uint64_t maps[EARL_DEF_COUNT][MAPPED];
  uint64_t offset_times[OFFSETS];
  int64_t offsets[OFFSETS];
} generator;

uint64_t random_next(uint64_t *state) {
  uint64_t x = *state += 0x9E3779B97F4A7C15U;
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9U;
  x = (x ^ x >> 27) * 0x94D049BB133111EBU;
  return x ^ x >> 31;
}

static uint64_t below(generator *g, uint64_t bound) { return random_below(&g->state, bound); }

/* A number of `bytes` bytes. It is often small, and else of any length or with all bits set. */
static uint64_t random_number(generator *g, unsigned bytes) {
  uint64_t choice = below(g, 8), all = earl_all_bits(bytes);
  if (choice < 5) return below(g, IDS + 1);
  return choice == 5 ? all : (random_next(&g->state) & all) >> 8 * below(g, bytes);
}

static uint64_t random_field(generator *g, earl_field_type type) {
  if (type == EARL_FIELD_FLAG) return below(g, 2);
  return random_number(g, earl_field_types[type].bytes);
}

static int64_t corrected(const generator *g, uint64_t time) {
  size_t i = 0;
  while (i + 2 < OFFSETS && g->offset_times[i + 1] < time) i++;
  double slope = (double)(g->offsets[i + 1] - g->offsets[i]) /
                 (double)(g->offset_times[i + 1] - g->offset_times[i]);
  double since = (double)(int64_t)(time - g->offset_times[i]);
  return (int64_t)time + g->offsets[i] + (int64_t)rint(slope * since);
}

static uint64_t translated(const generator *g, earl_field_type type, uint64_t value) {
  earl_def_kind kind = earl_field_types[type].target;
  if (type == EARL_FIELD_TICKS) return (uint64_t)corrected(g, value);
  return kind != EARL_DEF_COUNT && value < MAPPED ? g->maps[kind][value] : value;
}

static earl_error *expect(void *vec, const uint64_t *values, size_t count) {
  EARL_VEC(uint64_t) *expected = vec;
  for (size_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(expected, values[i]));
  return NULL;
}

static earl_error *write_attributes(generator *g, uint64_t *expected) {
  expected[0] = below(g, 4) ? 0 : 1 + below(g, IDS);
  for (uint64_t id = 0, *item = expected + 1; id < expected[0]; id++, item += 3) {
    OTF2_Type type = (OTF2_Type)(1 + below(g, VALUE_TYPES));
    uint64_t bits = random_number(g, earl_value_bytes(type));
    EARL_TRY(earl_write_attribute(g->writer, (uint32_t)id, type, bits));
    item[0] = translated(g, EARL_FIELD_ATTRIBUTE, id);
    item[1] = type;
    item[2] = translated(g, earl_value_reference(type), bits);
  }
  return NULL;
}

/* Fills the list of a Metric or ProgramBegin, and returns the number of all its fields. */
static size_t fill_list(generator *g, earl_kind kind, uint64_t *fields) {
  size_t length = fields[1] = 1 + below(g, below(g, 4) ? 3 : LONGEST_LIST);
  for (size_t i = 0; i < length; i++) {
    if (kind == EARL_KIND_PROGRAM_BEGIN) fields[2 + i] = random_field(g, EARL_FIELD_STRING);
    else
      earl_metric_set(fields, i, below(g, 2) ? OTF2_TYPE_UINT64 : OTF2_TYPE_DOUBLE,
                      random_number(g, 8));
  }
  return kind == EARL_KIND_METRIC ? earl_metric_field_count(length) : 2 + length;
}

static earl_error *write_event(generator *g, earl_kind kind, uint64_t time) {
  const earl_schema *schema = &earl_event_schemas[kind];
  uint64_t fields[EARL_METRIC_MOST_FIELDS] = {0}, attributes[1 + 3 * IDS];
  size_t count = schema->field_count;
  for (size_t i = 0; i < count; i++) fields[i] = random_field(g, schema->fields[i].type);
  if (kind == EARL_KIND_BUFFER_FLUSH) fields[0] = time;
  if (kind == EARL_KIND_METRIC || kind == EARL_KIND_PROGRAM_BEGIN)
    count = fill_list(g, kind, fields);
  EARL_TRY(write_attributes(g, attributes));
  EARL_TRY(earl_write_event(g->writer, kind, time, fields));
  for (size_t i = 0; i < count; i++) {
    if (i < schema->field_count) fields[i] = translated(g, schema->fields[i].type, fields[i]);
    else if (kind == EARL_KIND_PROGRAM_BEGIN)
      fields[i] = translated(g, EARL_FIELD_STRING, fields[i]);
  }
  void *expected = &g->trace->expected_events;
  EARL_TRY(expect(expected, (uint64_t[]){kind, (uint64_t)corrected(g, time), count}, 3));
  EARL_TRY(expect(expected, fields, count));
  return expect(expected, attributes, 1 + 3 * attributes[0]);
}

/* A map that turns the first ids around by some steps, so that they stay distinct. */
static bool write_map(generator *g, OTF2_DefWriter *out, OTF2_MappingType kind) {
  uint64_t *ids = g->maps[earl_field_types[earl_mapped_type(kind)].target];
  uint64_t steps = below(g, MAPPED);
  if (!steps) return true;
  OTF2_IdMap *map = OTF2_IdMap_Create(below(g, 2) ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, MAPPED);
  for (uint64_t id = 0; id < MAPPED; id++)
    OTF2_IdMap_AddIdPair(map, id, ids[id] = (id + steps) % MAPPED);
  bool ok = !OTF2_DefWriter_WriteMappingTable(out, kind, map);
  OTF2_IdMap_Free(map);
  return ok;
}

static earl_error *write_local_definitions(generator *g, uint64_t start) {
  OTF2_DefWriter *out = g->writer->local;
  for (size_t kind = 0; kind < EARL_DEF_COUNT; kind++) {
    for (uint64_t local = 0; local < MAPPED; local++) g->maps[kind][local] = local;
  }
  bool ok = out;
  for (OTF2_MappingType kind = 0; ok && earl_mapped_type(kind); kind++)
    ok = write_map(g, out, kind);
  for (size_t i = 0; ok && i < OFFSETS; i++) {
    g->offset_times[i] = start + (i + 1) * (1000 + 100 * (uint64_t)g->trace->events);
    g->offsets[i] = (int64_t)below(g, 600) - 300;
    ok = !OTF2_DefWriter_WriteClockOffset(out, g->offset_times[i], g->offsets[i], 0);
  }
  if (ok) return NULL;
  return earl_error_create(EARL_ERR_IO, "cannot write local definitions: %s", earl_otf2_cause());
}

static earl_error *write_location(generator *g, uint64_t id) {
  uint64_t time = (UINT64_C(1) << (12 + below(g, 49))) - 2000; /* Just before a carry. */
  EARL_TRY(earl_writer_start_location(g->writer, id));
  EARL_TRY(write_local_definitions(g, time));
  for (uint32_t i = 0; i < g->trace->events; i++) {
    earl_kind kind =
        below(g, 3) ? 1 + below(g, EARL_KIND_COUNT - 1) : EARL_KIND_ENTER + below(g, 2);
    time += below(g, 3) ? below(g, 1000) : 0;
    EARL_TRY(write_event(g, i + 1 < EARL_KIND_COUNT ? i + 1 : kind, time));
  }
  return NULL;
}

/* Where one kind stands for several records, settles on one of them. */
static size_t choose_record(generator *g, earl_def_kind kind, uint64_t *values, size_t count) {
  if (kind == EARL_DEF_METRIC && below(g, 2)) {
    memcpy(values + 2, (uint64_t[]){UINT32_MAX, UINT64_MAX, UINT8_MAX, UINT64_MAX},
           4 * sizeof *values);
  } else if (kind == EARL_DEF_METRIC) {
    memcpy(values, (uint64_t[]){UINT8_MAX, UINT8_MAX, below(g, IDS)}, 3 * sizeof *values);
    return earl_def_schemas[kind].field_count;
  } else if (kind == EARL_DEF_COMM && below(g, 2)) {
    values[EARL_AT(COMM, other_group)] = UINT32_MAX;
  } else if (kind == EARL_DEF_PROPERTY) {
    static const earl_def_kind owners[] = {EARL_PROPERTY_RECORDS(EARL_AS_DEF)};
    uint64_t type = 1 + below(g, VALUE_TYPES);
    uint64_t property[] = {owners[below(g, EARL_COUNT(owners))], below(g, IDS), below(g, IDS), type,
                           random_number(g, earl_value_bytes((unsigned)type))};
    memcpy(values, property, sizeof property);
  }
  return count;
}

static earl_error *write_definition(generator *g, earl_def_kind kind, uint64_t id) {
  const earl_schema *schema = &earl_def_schemas[kind];
  uint64_t values[EARL_MOST_FIELDS + IDS] = {0};
  size_t count = schema->field_count + (schema->list_type ? 1 + below(g, IDS) : 0);
  for (size_t i = 0; i < count; i++)
    values[i] =
        random_field(g, i < schema->field_count ? schema->fields[i].type : schema->list_type);
  count = choose_record(g, kind, values, count);
  if (kind == EARL_DEF_LOCATION) values[EARL_AT(LOCATION, declared_events)] = g->trace->events;
  EARL_TRY(earl_write_definition(g->writer, kind, id, values, count));
  EARL_TRY(expect(&g->trace->expected_definitions, (uint64_t[]){kind, id, count}, 3));
  return expect(&g->trace->expected_definitions, values, count);
}

static earl_error *write_archive(generator *g) {
  for (int i = 0; i < IDS; i++) {
    char text[16];
    snprintf(text, sizeof text, i % 2 ? "MPI_%d" : "name %d", i);
    EARL_TRY(earl_write_string(g->writer, text, &(uint64_t){0}));
  }
  for (earl_def_kind kind = EARL_DEF_STRING + 1; kind < EARL_DEF_COUNT; kind++) {
    for (uint64_t id = 0; id < IDS && kind != EARL_DEF_LOCATION; id++)
      EARL_TRY(write_definition(g, kind, id));
  }
  for (uint32_t n = 0; n < g->trace->locations; n++) {
    EARL_TRY(write_definition(g, EARL_DEF_LOCATION, random_location_id(n)));
    EARL_TRY(write_location(g, random_location_id(n)));
  }
  return earl_writer_finish(g->writer);
}

earl_error *random_trace_write(random_trace *trace, const char *folder) {
  generator g = {trace, .state = trace->seed};
  EARL_TRY(earl_writer_create(folder, 1000000, &g.writer));
  earl_error *error = write_archive(&g);
  earl_writer_destroy(g.writer);
  return error;
}

void random_trace_free(random_trace *trace) {
  earl_vec_free(&trace->expected_events);
  earl_vec_free(&trace->expected_definitions);
}
