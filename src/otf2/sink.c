#include "otf2/sink.h"

#include "otf2/bounds.h"

#include <inttypes.h>

void earl_sink_start(earl_sink *sink, earl_trace *trace, uint32_t number) {
  sink->trace = trace;
  sink->location = &trace->locations.at[number];
  sink->number = number;
  sink->pending = 0;
  memset(sink->defects, 0, sizeof sink->defects);
}

static earl_error *check_limit(uint64_t count) {
  if (count <= EARL_EVENT_LIMIT) return NULL;
  return earl_error_create(EARL_ERR_LIMIT, "it exceeds the limit of %" PRIu64 " events a location",
                           EARL_EVENT_LIMIT);
}

earl_error *earl_sink_expect(earl_sink *sink, uint64_t count) {
  if (!count) return NULL;
  EARL_TRY(check_limit(count));
  EARL_TRY(earl_vec_reserve(&sink->location->kind, count));
  EARL_TRY(earl_vec_reserve(&sink->location->data, count));
  return earl_clock_reserve(&sink->location->clock, count);
}

void earl_sink_note(earl_sink *sink, earl_defect_kind kind, uint32_t index) {
  earl_defect *defect = &sink->defects[kind];
  if (!defect->count++) defect->first = earl_id_make(sink->number, index);
}

static void note_error(earl_sink *sink, earl_defect_kind kind, size_t row, int64_t ticks) {
  earl_sink_note(sink, kind, (uint32_t)(sink->location->kind.count + row));
  sink->defects[kind].worst_ticks = earl_max(sink->defects[kind].worst_ticks, ticks);
}

static void keep_time_forward(earl_sink *sink) {
  const earl_location *l = sink->location;
  int64_t latest = l->kind.count ? earl_ticks(l, earl_event_count(l) - 1) : INT64_MIN;
#pragma GCC unroll 4
  for (size_t i = 0, count = sink->pending; i < count; i++) {
    if (EARL_UNLIKELY(sink->ticks[i] < latest)) {
      note_error(sink, EARL_DEFECT_TIME_BACKWARDS, i, latest - sink->ticks[i]);
      sink->ticks[i] = latest;
    }
    latest = sink->ticks[i];
  }
}

static void check_declared_range(earl_sink *sink) {
  const earl_facts *facts = &sink->trace->facts;
  int64_t start = facts->declared_start, stop = start + facts->declared_length;
  if (facts->declared_length < 0 ||
      (sink->ticks[0] >= start && sink->ticks[sink->pending - 1] <= stop))
    return;
  for (size_t i = 0; i < sink->pending; i++) {
    int64_t ticks = sink->ticks[i];
    if (ticks < start || ticks > stop)
      note_error(sink, EARL_DEFECT_OUTSIDE_DECLARED_TIME, i,
                 ticks < start ? start - ticks : ticks - stop);
  }
}

earl_error *earl_sink_flush(earl_sink *sink) {
  earl_location *l = sink->location;
  size_t count = sink->pending;
  if (!count) return NULL;
  EARL_TRY(check_limit(l->kind.count + count));
  keep_time_forward(sink);
  check_declared_range(sink);
  EARL_TRY(earl_vec_reserve(&l->kind, count));
  EARL_TRY(earl_vec_reserve(&l->data, count));
  EARL_TRY(earl_clock_append(&l->clock, sink->ticks, count));
  memcpy(l->kind.at + l->kind.count, sink->kinds, count * sizeof *sink->kinds);
  memcpy(l->data.at + l->data.count, sink->data, count * sizeof *sink->data);
  l->data.count = l->kind.count += count;
  sink->pending = 0;
  return NULL;
}

earl_error *earl_sink_attributes(earl_sink *sink) {
  const uint64_t *list = sink->list.at;
  if (!list[0]) return NULL;
  for (const uint64_t *item = list + 1; item < list + sink->list.count; item += 3) {
    earl_sink_field(sink, EARL_FIELD_ATTRIBUTE, item[0]);
    earl_sink_field(sink, earl_value_reference((unsigned)item[1]), item[2]);
  }
  earl_pair row = {.event = earl_sink_count(sink)};
  EARL_TRY(earl_pack(sink->location, list, sink->list.count, &row.value));
  return earl_vec_push(&sink->location->attributes, row);
}

bool earl_sink_drop_attributes(earl_sink *sink) {
  earl_pairs *rows = &sink->location->attributes;
  bool waiting = rows->count && rows->at[rows->count - 1].event == earl_sink_count(sink);
  rows->count -= waiting;
  return waiting;
}

earl_error *earl_sink_finish(earl_sink *sink) {
  EARL_TRY(earl_sink_flush(sink));
  earl_location *l = sink->location;
  const earl_definitions *defs = &sink->trace->defs;
  const uint64_t *declared =
      earl_def_values(defs, EARL_DEF_LOCATION, defs->places.at[sink->number].definition);
  if (declared[EARL_AT(LOCATION, declared_events)] != l->kind.count &&
      !sink->defects[EARL_DEFECT_LOST_DATA].count)
    earl_sink_note(sink, EARL_DEFECT_WRONG_EVENT_COUNT, EARL_NONE);
  for (earl_defect_kind kind = 0; kind < EARL_DEFECT_COUNT; kind++) {
    earl_defect found = sink->defects[kind];
    found.kind = kind;
    /* A defect may have been noted for an event that then proved unreadable. */
    if (earl_id_index(found.first) >= l->kind.count)
      found.first = earl_id_make(sink->number, EARL_NONE);
    if (found.count) EARL_TRY(earl_defects_add(&l->defects, found));
  }
  earl_vec_shrink(&l->words);
  earl_vec_shrink(&l->attributes);
  return NULL;
}
