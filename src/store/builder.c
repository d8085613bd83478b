#include "store/builder.h"

#include "store/bounds.h"

#include <inttypes.h>
#include <math.h>

void earl_builder_start(earl_builder *builder, earl_trace *trace, uint32_t number) {
  builder->trace = trace;
  builder->location = &trace->locations.at[number];
  builder->number = number;
  builder->pending = 0;
  memset(builder->defects, 0, sizeof builder->defects);
}

static earl_error *check_limit(uint64_t count) {
  if (count <= EARL_EVENT_LIMIT) return NULL;
  return earl_error_create(EARL_ERR_LIMIT, "it exceeds the limit of %" PRIu64 " events a location",
                           EARL_EVENT_LIMIT);
}

earl_error *earl_builder_expect(earl_builder *builder, uint64_t count) {
  if (!count) return NULL;
  EARL_TRY(check_limit(count));
  EARL_TRY(earl_vec_reserve(&builder->location->kind, count));
  EARL_TRY(earl_vec_reserve(&builder->location->data, count));
  return earl_clock_reserve(&builder->location->clock, count);
}

void earl_builder_note(earl_builder *builder, earl_defect_kind kind, uint32_t index) {
  earl_defect *defect = &builder->defects[kind];
  if (!defect->count++) defect->first = earl_id_make(builder->number, index);
}

void earl_builder_check_readings(earl_builder *builder, const uint64_t *fields) {
  const size_t count = fields[EARL_AT(Metric, value_count)];
  const uint64_t *values = fields + EARL_AT(Metric, end_), *types = values + count;
  for (size_t i = 0; i < count; i++) {
    double reading;
    memcpy(&reading, &values[i], sizeof reading);
    if (EARL_UNLIKELY(!isfinite(reading)) &&
        (uint8_t)(types[i / 4] >> i % 4 * 8) == EARL_VALUE_DOUBLE)
      earl_builder_note(builder, EARL_DEFECT_NON_FINITE_READING, earl_builder_count(builder));
  }
}

static void note_error(earl_builder *builder, earl_defect_kind kind, size_t row, int64_t ticks) {
  earl_builder_note(builder, kind, (uint32_t)(builder->location->kind.count + row));
  builder->defects[kind].worst_ticks = earl_max(builder->defects[kind].worst_ticks, ticks);
}

static void keep_time_forward(earl_builder *builder) {
  const earl_location *l = builder->location;
  int64_t latest = l->kind.count ? earl_ticks(l, earl_event_count(l) - 1) : INT64_MIN;
#pragma GCC unroll 4
  for (size_t i = 0, count = builder->pending; i < count; i++) {
    if (EARL_UNLIKELY(builder->ticks[i] < latest)) {
      note_error(builder, EARL_DEFECT_TIME_BACKWARDS, i, latest - builder->ticks[i]);
      builder->ticks[i] = latest;
    }
    latest = builder->ticks[i];
  }
}

static void check_declared_range(earl_builder *builder) {
  const earl_facts *facts = &builder->trace->facts;
  int64_t start = facts->declared_start, stop = start + facts->declared_length;
  if (facts->declared_length < 0 ||
      (builder->ticks[0] >= start && builder->ticks[builder->pending - 1] <= stop))
    return;
  for (size_t i = 0; i < builder->pending; i++) {
    int64_t ticks = builder->ticks[i];
    if (ticks < start || ticks > stop)
      note_error(builder, EARL_DEFECT_OUTSIDE_DECLARED_TIME, i,
                 ticks < start ? start - ticks : ticks - stop);
  }
}

earl_error *earl_builder_flush(earl_builder *builder) {
  earl_location *l = builder->location;
  size_t count = builder->pending;
  if (!count) return NULL;
  EARL_TRY(check_limit(l->kind.count + count));
  keep_time_forward(builder);
  check_declared_range(builder);
  EARL_TRY(earl_vec_reserve(&l->kind, count));
  EARL_TRY(earl_vec_reserve(&l->data, count));
  EARL_TRY(earl_clock_append(&l->clock, builder->ticks, count));
  memcpy(l->kind.at + l->kind.count, builder->kinds, count * sizeof *builder->kinds);
  memcpy(l->data.at + l->data.count, builder->data, count * sizeof *builder->data);
  l->data.count = l->kind.count += count;
  builder->pending = 0;
  return NULL;
}

earl_error *earl_builder_attributes(earl_builder *builder) {
  const uint64_t *list = builder->list.at;
  if (!list[0]) return NULL;
  for (const uint64_t *item = list + 1; item < list + builder->list.count; item += 3) {
    earl_builder_field(builder, EARL_FIELD_ATTRIBUTE, item[0]);
    earl_builder_field(builder, earl_value_reference((unsigned)item[1]), item[2]);
  }
  earl_pair row = {.event = earl_builder_count(builder)};
  EARL_TRY(earl_pack(builder->location, list, builder->list.count, &row.value));
  return earl_vec_push(&builder->location->attributes, row);
}

bool earl_builder_drop_attributes(earl_builder *builder) {
  earl_pairs *rows = &builder->location->attributes;
  bool waiting = rows->count && rows->at[rows->count - 1].event == earl_builder_count(builder);
  rows->count -= waiting;
  return waiting;
}

earl_error *earl_builder_finish(earl_builder *builder) {
  EARL_TRY(earl_builder_flush(builder));
  earl_location *l = builder->location;
  const earl_definitions *defs = &builder->trace->defs;
  const uint64_t *declared =
      earl_def_values(defs, EARL_DEF_LOCATION, defs->places.at[builder->number].definition);
  const uint64_t count = declared[EARL_AT(LOCATION, declared_events)];
  if (count != l->kind.count && count != EARL_UNDECLARED_EVENTS &&
      !builder->defects[EARL_DEFECT_LOST_DATA].count)
    earl_builder_note(builder, EARL_DEFECT_WRONG_EVENT_COUNT, EARL_NONE);
  for (earl_defect_kind kind = 0; kind < EARL_DEFECT_COUNT; kind++) {
    earl_defect found = builder->defects[kind];
    found.kind = kind;
    /* A defect may have been noted for an event that then proved unreadable. */
    if (earl_id_index(found.first) >= l->kind.count)
      found.first = earl_id_make(builder->number, EARL_NONE);
    if (found.count) EARL_TRY(earl_defects_add(&l->defects, found));
  }
  earl_vec_shrink(&l->words);
  earl_vec_shrink(&l->attributes);
  return NULL;
}
