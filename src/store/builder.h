/* Where a reader puts a location's events. It fills the columns and counts the defects. */
#pragma once

#include "store/trace.h"

enum { EARL_BUILDER_BATCH = 1024 };

typedef struct {
  const earl_trace *trace;
  earl_location *location;
  uint32_t number;
  earl_defect defects[EARL_DEFECT_COUNT];
  EARL_VEC(uint64_t) list; /* Room for the fields of a long record, or for attributes. */

  /* The events that are not yet in the columns. */
  size_t pending;
  int64_t ticks[EARL_BUILDER_BATCH];
  uint32_t data[EARL_BUILDER_BATCH];
  uint8_t kinds[EARL_BUILDER_BATCH];
} earl_builder;

/** Turns to the location with this number. The builder starts as all zeros. */
void earl_builder_start(earl_builder *builder, earl_trace *trace, uint32_t number);

/** Makes room for exactly `count` events. */
EARL_NODISCARD earl_error *earl_builder_expect(earl_builder *builder, uint64_t count);

/** Moves the pending events into the columns. */
EARL_NODISCARD earl_error *earl_builder_flush(earl_builder *builder);

/** Completes the location. */
EARL_NODISCARD earl_error *earl_builder_finish(earl_builder *builder);

/** Counts a defect of the event at `index`, or of the whole location for EARL_NONE. */
void earl_builder_note(earl_builder *builder, earl_defect_kind kind, uint32_t index);

/** Looks at the fields of the next event, a Metric, for readings that are not finite. */
void earl_builder_check_readings(earl_builder *builder, const uint64_t *fields);

/** Gives the next event the attributes in `list`, laid out as in earl_location. */
EARL_NODISCARD earl_error *earl_builder_attributes(earl_builder *builder);

/** The same with the attributes of an earlier event of the location, by the value in its row. */
EARL_NODISCARD static inline earl_error *earl_builder_repeat_attributes(earl_builder *builder,
                                                                        uint32_t packed) {
  const earl_pair row = {(uint32_t)(builder->location->kind.count + builder->pending), packed};
  return earl_vec_push(&builder->location->attributes, row);
}

/** Takes back the attributes that wait for an event. Returns whether there were any. */
bool earl_builder_drop_attributes(earl_builder *builder);

/** The index of the next event. */
EARL_INLINE uint32_t earl_builder_count(const earl_builder *builder) {
  return (uint32_t)(builder->location->kind.count + builder->pending);
}

EARL_INLINE bool earl_ticks_fit(int64_t ticks) {
  return ticks > -EARL_TICKS_LIMIT && ticks < EARL_TICKS_LIMIT;
}

/** Looks at a field of the next event, in case it is a reference that dangles. Returns `value`. */
EARL_INLINE uint64_t earl_builder_field(earl_builder *builder, earl_field_type type,
                                        uint64_t value) {
  earl_field_type_schema facts = earl_field_type_facts(type);
  if (facts.target != EARL_DEF_COUNT &&
      EARL_UNLIKELY(earl_def_find(&builder->trace->defs, facts.target, value) == EARL_NONE) &&
      value != earl_all_bits(facts.bytes))
    earl_builder_note(builder, EARL_DEFECT_DANGLING_REFERENCE, earl_builder_count(builder));
  return value;
}

/** Adds an event whose `data` is known. */
EARL_NODISCARD EARL_INLINE earl_error *earl_builder_push(earl_builder *builder, earl_kind kind,
                                                         int64_t ticks, uint32_t data) {
  size_t row = builder->pending++;
  builder->ticks[row] = ticks;
  builder->data[row] = data;
  builder->kinds[row] = (uint8_t)kind;
  return EARL_UNLIKELY(row + 1 == EARL_BUILDER_BATCH) ? earl_builder_flush(builder) : NULL;
}

/** Adds an event that is no Enter or Leave. */
EARL_NODISCARD EARL_INLINE earl_error *earl_builder_record(earl_builder *builder, earl_kind kind,
                                                           int64_t ticks, const uint64_t *fields,
                                                           size_t count) {
  uint32_t data = 0;
  EARL_TRY(earl_pack(builder->location, fields, count, &data));
  if (kind == EARL_KIND_UNKNOWN)
    earl_builder_note(builder, EARL_DEFECT_UNKNOWN_RECORD, earl_builder_count(builder));
  if (kind == EARL_KIND_METRIC) earl_builder_check_readings(builder, fields);
  if (kind == EARL_KIND_MEASUREMENT_ON_OFF && count && fields[0] == EARL_MEASUREMENT_OFF)
    earl_builder_note(builder, EARL_DEFECT_MEASUREMENT_GAP, earl_builder_count(builder));
  return earl_builder_push(builder, kind, ticks, data);
}
