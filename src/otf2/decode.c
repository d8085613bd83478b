#include "otf2/decode.h"

#include <inttypes.h>

enum { COMMON_BYTES = 9 + 6 };

typedef struct {
  earl_file *file;
  earl_local *local;
  earl_builder *builder;
  int64_t now;            /* The latest timestamp, corrected. */
  earl_clock_piece piece; /* The one that holds it. */
} decoder;

/* What a function below returns for a record that breaks the format. It never leaves this file. */
static char malformed_record;
#define MALFORMED ((earl_error *)&malformed_record)

EARL_INLINE uint64_t translate(const decoder *d, earl_field_type type, uint64_t value) {
  earl_def_kind target = earl_field_type_facts(type).target;
  return target == EARL_DEF_COUNT ? value : earl_local_id(d->local, target, value);
}

/* Regions that dangle are left to nesting, which sees each only once. */
EARL_INLINE uint64_t read_field(const decoder *d, earl_cursor *c, earl_field_type type) {
  if (type == EARL_FIELD_TICKS) return (uint64_t)earl_local_time(d->local, earl_read_raw(c, 8));
  unsigned bytes = earl_field_type_facts(type).bytes;
  uint64_t value = bytes == 1 ? earl_read_raw(c, 1) : earl_read_compact(c, bytes);
  value = translate(d, type, value);
  return type == EARL_FIELD_REGION ? value : earl_builder_field(d->builder, type, value);
}

static earl_error *read_attributes(const decoder *d, earl_cursor c) {
  uint64_t count = earl_read_compact(&c, 4);
  if (!earl_cursor_ok(&c) || count > (uint64_t)(c.end - c.at) ||
      earl_builder_drop_attributes(d->builder))
    return MALFORMED;
  EARL_TRY(earl_vec_resize(&d->builder->list, 1 + 3 * count));
  uint64_t *out = d->builder->list.at;
  for (*out++ = count; count && earl_cursor_ok(&c); count--, out += 3) {
    out[0] = translate(d, EARL_FIELD_ATTRIBUTE, earl_read_compact(&c, 4));
    unsigned type = (unsigned)(out[1] = earl_read_raw(&c, 1));
    out[2] = translate(d, earl_value_reference(type), earl_read_value(&c, type));
  }
  return earl_cursor_ok(&c) ? earl_builder_attributes(d->builder) : MALFORMED;
}

/* The next two read the list that follows the two `fixed` fields of their record. */

static earl_error *read_metric_values(const decoder *d, earl_cursor c, const uint64_t *fixed) {
  uint64_t fields[EARL_METRIC_MOST_FIELDS];
  memcpy(fields, fixed, 2 * sizeof *fixed);
  for (size_t i = 0; i < fixed[1]; i++) {
    uint64_t type = earl_read_raw(&c, 1);
    earl_metric_set(fields, i, type, earl_read_compact(&c, 8));
    if (!earl_cursor_ok(&c)) return MALFORMED;
  }
  return earl_builder_record(d->builder, EARL_KIND_METRIC, d->now, fields,
                             earl_metric_field_count(fixed[1]));
}

static earl_error *read_arguments(const decoder *d, earl_cursor c, const uint64_t *fixed) {
  if (fixed[1] > (uint64_t)(c.end - c.at)) return MALFORMED;
  __auto_type list = &d->builder->list;
  EARL_TRY(earl_vec_resize(list, 2 + fixed[1]));
  memcpy(list->at, fixed, 2 * sizeof *fixed);
  for (size_t i = 2; i < list->count; i++) {
    list->at[i] = read_field(d, &c, EARL_FIELD_STRING);
    if (!earl_cursor_ok(&c)) return MALFORMED;
  }
  return earl_builder_record(d->builder, EARL_KIND_PROGRAM_BEGIN, d->now, list->at, list->count);
}

/* Stores a record whose fixed fields were read from `c`. */
EARL_INLINE earl_error *store(const decoder *d, earl_kind kind, earl_cursor c,
                              const uint64_t *fields, size_t count) {
  if (EARL_UNLIKELY(!earl_cursor_ok(&c))) return MALFORMED;
  if (kind == EARL_KIND_METRIC) return read_metric_values(d, c, fields);
  if (kind == EARL_KIND_PROGRAM_BEGIN) return read_arguments(d, c, fields);
  if (kind == EARL_KIND_ENTER || kind == EARL_KIND_LEAVE)
    return earl_builder_push(d->builder, kind, d->now, (uint32_t)fields[0]);
  return earl_builder_record(d->builder, kind, d->now, fields, count);
}

/* One reader for each kind of record. It starts after the mark, and moves `items` past it. */
#define READ_FIELD(TYPE, name) fields[count++] = read_field(d, &c, EARL_FIELD_##TYPE);
#define AS_READER(KIND, Record, name)                                                              \
  static earl_error *read_##name(const decoder *d, earl_cursor *items) {                           \
    bool is_bare = earl_kind_is_bare(EARL_KIND_##KIND);                                            \
    earl_cursor c = is_bare ? *items : earl_read_record(items);                                    \
    uint64_t fields[EARL_MOST_FIELDS];                                                             \
    size_t count = 0;                                                                              \
    fields[0] = 0;                                                                                 \
    EARL_FIELDS_##Record(READ_FIELD);                                                              \
    if (is_bare) items->at = c.at;                                                                 \
    return store(d, EARL_KIND_##KIND, c, fields, count);                                           \
  }
EARL_RECORDS(AS_READER)

static earl_error *read_timestamp(decoder *d, earl_cursor *items) {
  const uint8_t *start = items->at - 1;
  const int64_t ticks = earl_local_time(d->local, earl_read_raw(items, 8));
  if (items->at > items->end) return MALFORMED;
  d->piece = earl_local_piece(d->local);
  if (!earl_ticks_fit(ticks)) {
    earl_file_blame_at(d->file, start, "a timestamp beyond the limit of 2^62 ticks");
  } else if (*items->at == EARL_MARK_TIMESTAMP) {
    earl_file_blame_at(d->file, items->at, "a malformed record");
  } else {
    d->now = ticks;
    return NULL;
  }
  return MALFORMED;
}

/* Reads any item, from after its mark. */
EARL_INLINE earl_error *read_item(decoder *d, unsigned mark, earl_cursor *items) {
#define AS_ENTRY(KIND, Record, name) read_##name,
  static earl_error *(*const readers[])(const decoder *, earl_cursor *) = {EARL_RECORDS(AS_ENTRY)};
  unsigned known = mark - EARL_MARK_BEFORE_EVENTS - 1;
  if (EARL_LIKELY(known < EARL_COUNT(readers))) return readers[known](d, items);
  if (mark == EARL_MARK_TIMESTAMP) return read_timestamp(d, items);
  if (mark == EARL_MARK_ATTRIBUTES) return read_attributes(d, earl_read_record(items));
  if (mark <= EARL_MARK_BEFORE_EVENTS) return MALFORMED;
  return store(d, EARL_KIND_UNKNOWN, earl_read_record(items), NULL, 0);
}

/* Reads timestamps, Enters and Leaves, which most items are, as long as they are sound and the
 * builder has room. Returns the first other item. */
EARL_INLINE const uint8_t *read_common(decoder *d, const uint8_t *at, const uint8_t *end) {
  const earl_local *local = d->local;
  earl_builder *builder = d->builder;
  int64_t now = d->now;
  size_t row = builder->pending;
  for (; row < EARL_BUILDER_BATCH - 1 && at < end; row++) {
    if (*at == EARL_MARK_TIMESTAMP) {
      const uint64_t time = earl_read_raw(&(earl_cursor){at + 1, end, false}, 8);
      if (at[9] == EARL_MARK_TIMESTAMP || !earl_piece_time(&d->piece, time, &now)) break;
      at += 9;
    }
    const unsigned kind = *at - EARL_MARK_BEFORE_EVENTS;
    if (kind - EARL_KIND_ENTER > 1 || EARL_UNLIKELY(at[1] > 4)) break;
    earl_cursor c = {at + 1, end, false};
    const uint64_t region = earl_read_compact(&c, 4);
    at = c.at;
    builder->data[row] = (uint32_t)earl_local_id(local, EARL_DEF_REGION, region);
    builder->ticks[row] = now;
    builder->kinds[row] = (uint8_t)kind;
  }
  d->now = now;
  builder->pending = row;
  return at;
}

/* Reads items up to the first that is an end mark or malformed, and sets `*stop` to that. */
static earl_error *read_items(decoder *d, earl_cursor items, const uint8_t **stop) {
  /* What starts before it is whole, if it is a timestamp and an Enter or a Leave. */
  const uint8_t *safe_end = items.end - earl_min(items.end - items.at, COMMON_BYTES);
  for (;;) {
    const uint8_t *start = read_common(d, items.at, safe_end);
    items.at = start + 1;
    earl_error *error = read_item(d, *start, &items);
    if (EARL_UNLIKELY(error)) return *stop = start, error == MALFORMED ? NULL : error;
  }
}

/* `*next` is the number that the chunk's first event should have. */
static earl_error *read_chunk(decoder *d, uint64_t number, uint64_t *next) {
  earl_file *file = d->file;
  earl_chunk chunk;
  uint32_t before = earl_builder_count(d->builder);
  bool whole = earl_file_load(file, number, &chunk);
  if (whole) {
    const uint8_t *stop = NULL;
    if (chunk.first != *next) earl_file_blame_at(file, file->buffer.at, "a gap in its events");
    EARL_TRY(read_items(d, chunk.items, &stop));
    uint64_t found = earl_builder_count(d->builder) - before,
             declared = chunk.last - chunk.first + 1;
    whole = earl_file_check_stop(file, &chunk, stop);
    if (earl_builder_drop_attributes(d->builder))
      whole = earl_file_blame_at(file, stop, "attributes without an event");
    if (found != declared)
      whole = earl_file_blame(
          file, "is damaged: chunk %" PRIu64 " holds %" PRIu64 " events and declares %" PRIu64,
          number + 1, found, declared);
    *next = chunk.last + 1;
  }
  if (!whole)
    earl_builder_note(d->builder, EARL_DEFECT_LOST_DATA, earl_builder_count(d->builder) - 1);
  return NULL;
}

earl_error *earl_decode_events(earl_file *file, earl_local *local, earl_builder *builder,
                               bool salvage, earl_worker *worker) {
  earl_chunk last;
  if (!*file->damage && earl_file_load(file, file->chunk_count - 1, &last) &&
      last.last <= file->size / 2) /* No event takes less than two bytes. */
    EARL_TRY(earl_builder_expect(builder, last.last));
  decoder d = {file, local, builder, 0, {0}};
  for (uint64_t i = 0, next = 1; i < file->chunk_count && (salvage || !*file->damage); i++) {
    if (i) EARL_TRY(earl_worker_poll(worker, (double)i / (double)file->chunk_count));
    EARL_TRY(read_chunk(&d, i, &next));
  }
  return NULL;
}
