/* Where both readers put a location's events. It fills the columns and counts the defects. */
#pragma once

#include "otf2/format.h"
#include "store/trace.h"

enum { EARL_SINK_BATCH = 1024 };

typedef struct {
  const earl_trace *trace;
  earl_location *location;
  uint32_t number;
  earl_defect defects[EARL_DEFECT_COUNT];
  EARL_VEC(uint64_t) list; /* Room for the fields of a long record, or for attributes. */

  /* The events that are not yet in the columns. */
  size_t pending;
  int64_t ticks[EARL_SINK_BATCH];
  uint32_t data[EARL_SINK_BATCH];
  uint8_t kinds[EARL_SINK_BATCH];
} earl_sink;

/** Turns to the location with this number. The sink starts as all zeros. */
void earl_sink_start(earl_sink *sink, earl_trace *trace, uint32_t number);

/** Makes room for exactly `count` events. */
EARL_NODISCARD earl_error *earl_sink_expect(earl_sink *sink, uint64_t count);

/** Moves the pending events into the columns. */
EARL_NODISCARD earl_error *earl_sink_flush(earl_sink *sink);

/** Completes the location. */
EARL_NODISCARD earl_error *earl_sink_finish(earl_sink *sink);

/** Counts a defect of the event at `index`, or of the whole location for EARL_NONE. */
void earl_sink_note(earl_sink *sink, earl_defect_kind kind, uint32_t index);

/** Gives the next event the attributes in `list`, laid out as in earl_location. */
EARL_NODISCARD earl_error *earl_sink_attributes(earl_sink *sink);

/** Takes back the attributes that wait for an event. Returns whether there were any. */
bool earl_sink_drop_attributes(earl_sink *sink);

/** The index of the next event. */
EARL_INLINE uint32_t earl_sink_count(const earl_sink *sink) {
  return (uint32_t)(sink->location->kind.count + sink->pending);
}

EARL_INLINE bool earl_ticks_fit(int64_t ticks) {
  return ticks > -EARL_TICKS_LIMIT && ticks < EARL_TICKS_LIMIT;
}

/** Looks at a field of the next event, in case it is a reference that dangles. Returns `value`. */
EARL_INLINE uint64_t earl_sink_field(earl_sink *sink, earl_field_type type, uint64_t value) {
  earl_field_type_schema facts = earl_field_type_facts(type);
  if (facts.target != EARL_DEF_COUNT &&
      EARL_UNLIKELY(earl_def_find(&sink->trace->defs, facts.target, value) == EARL_NONE) &&
      value != earl_all_bits(facts.bytes))
    earl_sink_note(sink, EARL_DEFECT_DANGLING_REFERENCE, earl_sink_count(sink));
  return value;
}

/** Adds an event whose `data` is known. */
EARL_NODISCARD EARL_INLINE earl_error *earl_sink_push(earl_sink *sink, earl_kind kind,
                                                      int64_t ticks, uint32_t data) {
  size_t row = sink->pending++;
  sink->ticks[row] = ticks;
  sink->data[row] = data;
  sink->kinds[row] = (uint8_t)kind;
  return EARL_UNLIKELY(row + 1 == EARL_SINK_BATCH) ? earl_sink_flush(sink) : NULL;
}

/** Adds an event that is no Enter or Leave. */
EARL_NODISCARD EARL_INLINE earl_error *earl_sink_record(earl_sink *sink, earl_kind kind,
                                                        int64_t ticks, const uint64_t *fields,
                                                        size_t count) {
  uint32_t data = 0;
  EARL_TRY(earl_pack(sink->location, fields, count, &data));
  if (kind == EARL_KIND_UNKNOWN)
    earl_sink_note(sink, EARL_DEFECT_UNKNOWN_RECORD, earl_sink_count(sink));
  if (kind == EARL_KIND_MEASUREMENT_ON_OFF && count && fields[0] == EARL_MEASUREMENT_OFF)
    earl_sink_note(sink, EARL_DEFECT_MEASUREMENT_GAP, earl_sink_count(sink));
  return earl_sink_push(sink, kind, ticks, data);
}
