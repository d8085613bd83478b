/* The fields of OTF2's event records, as members. One member serves every record that has a field
 * of its name, and is nil on the others. */
#include "query/recorded.h"

#include <earl/event.h>

// clang-format off

#define INTEGER EARL_CELL_INTEGER
#define TEXT EARL_CELL_STRING
#define CHOICE EARL_CELL_STRING, .choice = record_choice
#define LINK(type) EARL_CELL_OBJECT, &earl_type_##type

#define RECORD_FIELDS(X) \
  X(communicator, LINK(communicator), "The communicator, or the group of threads, that it uses.") \
  X(peer_rank, INTEGER, "The other side's rank in the communicator or window.") \
  X(tag, INTEGER, "A message's tag.") \
  X(bytes, INTEGER, "The size of a message, a transfer or an I/O operation.") \
  X(request_id, INTEGER, "The id that the records of one request share.") \
  X(operation, CHOICE, "The collective or atomic operation, such as \"allreduce\".") \
  X(root_rank, INTEGER, "The rank of a collective operation's root.") \
  X(bytes_sent, INTEGER, "What a collective or atomic operation sent from here.") \
  X(bytes_received, INTEGER, "What a collective or atomic operation received here.") \
  X(recorded_region, LINK(region), "The region that an Enter or Leave names.") \
  X(model, CHOICE, "The threading model of a fork, a join or a lock, such as \"openmp\".") \
  X(threads, INTEGER, "The number of threads that a fork asks for.") \
  X(lock_id, INTEGER, "The id of a lock.") \
  X(order, INTEGER, "The number of this acquisition among those of its lock.") \
  X(lock_type, CHOICE, "Whether a lock is \"exclusive\" or \"shared\".") \
  X(task_id, INTEGER, "The id of a task, in the older OpenMP records.") \
  X(creator_rank, INTEGER, "The rank in its team of the thread that created a task.") \
  X(generation, INTEGER, "The number of a task among those of its creator.") \
  X(sequence, INTEGER, "The number that pairs a thread's creation, or its end, with the other side.") \
  X(window, LINK(window), "The window of a one-sided operation.") \
  X(group, LINK(group), "The processes that a one-sided synchronisation involves.") \
  X(sync_level, INTEGER, "What is synchronised: 1 for the processes, plus 2 for their memory.") \
  X(sync_type, CHOICE, "The kind of a one-sided synchronisation with one peer.") \
  X(matching_id, INTEGER, "The id that pairs a one-sided or I/O operation with its completion.") \
  X(handle, LINK(io_handle), "The handle of an I/O record.") \
  X(old_handle, LINK(io_handle), "The I/O handle that is duplicated.") \
  X(file, LINK(io_file), "The file that is deleted.") \
  X(io_paradigm, LINK(io_paradigm), "The I/O interface that deletes a file.") \
  X(mode, CHOICE, "The mode of an I/O operation, of a new handle, or of the measurement.") \
  X(creation_flags, INTEGER, "OTF2's flags for how a file is opened.") \
  X(status_flags, INTEGER, "OTF2's flags for the status of an I/O handle.") \
  X(operation_flags, INTEGER, "For an I/O operation, 1 if it does not block, plus 2 if collective.") \
  X(requested_offset, INTEGER, "The offset that a seek asks for.") \
  X(whence, CHOICE, "What the offset of a seek counts from.") \
  X(offset, INTEGER, "The position in the file after a seek.") \
  X(metric, LINK(metric), "The set of counters that a metric record reads.") \
  X(value_count, INTEGER, "The number of values in a metric record.") \
  X(parameter, LINK(parameter), "The parameter that is set.") \
  X(text, TEXT, "The value of a string parameter.") \
  X(value, INTEGER, "The value of an integer parameter.") \
  X(context, LINK(calling_context), "The calling context of a sample, an enter or a leave.") \
  X(unwind_distance, INTEGER, "How far up the calling context differs from the one before.") \
  X(generator, LINK(interrupt_generator), "What triggered a sample.") \
  X(program, TEXT, "The name of the program that begins.") \
  X(argument_count, INTEGER, "The number of the program's arguments.") \
  X(exit_status, INTEGER, "The exit status of the program that ends.") \
  X(stop_ticks, INTEGER, "The timestamp at which a buffer flush ends.")

#define AS_NUMBER(name, ...) FIELD_##name,
enum { FIELD_NONE, RECORD_FIELDS(AS_NUMBER) };

/* By kind and position, the member that a field belongs to. */
#define AS_OWNER(TYPE, name) FIELD_##name,
#define AS_OWNERS(KIND, Record, name) [EARL_KIND_##KIND] = {EARL_FIELDS_##Record(AS_OWNER) FIELD_NONE},
static const uint8_t owners[EARL_KIND_COUNT][EARL_MOST_FIELDS] = {EARL_RECORDS(AS_OWNERS)};

// clang-format on

/* The position of the member's field in a record of this kind, or EARL_NONE. */
static inline uint32_t position_in(unsigned kind, const earl_field *member) {
  for (uint32_t i = 0; owners[kind][i]; i++) {
    if (owners[kind][i] == member->column) return i;
  }
  return EARL_NONE;
}

__attribute__((noinline)) static int64_t any_field(earl_reading *at, unsigned kind) {
  const uint32_t position = position_in(kind, at->member);
  if (position == EARL_NONE) return EARL_NIL;
  const earl_field_type type = earl_event_schemas[kind].fields[position].type;
  if (type == EARL_FIELD_U64) {
    at->other_hint = kind;
    at->hint = position;
    return (int64_t)earl_plain_field(at->l, at->index, position);
  }
  if (kind == EARL_KIND_PROGRAM_END && (int64_t)earl_plain_field(at->l, at->index, 0) == INT64_MIN)
    return EARL_NIL; /* OTF2's undefined exit status. */
  return earl_recorded_cell(at->trace, type, earl_any_field(at->l, at->index, position));
}

/* Neighbours are mostly of one kind. The hints hold the last whose field is a plain number. */
EARL_GETTER(record_field) {
  const unsigned kind = at->l->kind.at[at->index];
  if (EARL_LIKELY(kind == at->other_hint))
    return (int64_t)earl_plain_field(at->l, at->index, at->hint);
  earl_reading copy = *at; /* So that `at` can stay in registers. */
  const int64_t cell = any_field(&copy, kind);
  at->hint = copy.hint;
  at->other_hint = copy.other_hint;
  return cell;
}

/* The values of every enumeration that the member stands for in some record. */
static const char *record_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)scope;
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) {
    uint32_t position = position_in(kind, member);
    if (position == EARL_NONE) continue;
    earl_field_type type = earl_event_schemas[kind].fields[position].type;
    const char *name;
    for (size_t i = 0; (name = earl_enum_choice(type, i)); i++) {
      if (!index--) return name;
    }
  }
  return NULL;
}

/* A run of samples has neighbouring rows in `displaced`. */
static void read_field(const earl_field *member, earl_scope scope, const earl_id *ids, size_t count,
                       int64_t *cells) {
  const unsigned sample = EARL_KIND_CALLING_CONTEXT_SAMPLE;
  const uint32_t position = position_in(sample, member);
  size_t done = 0;
  for (uint32_t hint = EARL_NONE; position != EARL_NONE && done < count && ids[done] != EARL_NIL;
       done++) {
    const earl_location *l = earl_location_of(scope.trace, ids[done]);
    if (l->kind.at[earl_id_index(ids[done])] != sample) break;
    const uint32_t row = earl_row_find_near(&l->displaced, earl_id_index(ids[done]), &hint);
    if (row == EARL_NONE) break;
    cells[done] = earl_recorded_cell(scope.trace, earl_event_schemas[sample].fields[position].type,
                                     earl_unpack(l, l->displaced.at[row].value, position));
  }
  read_record_field(member, scope, ids + done, count - done, cells + done);
}

#define AS_MEMBER(name, cell, description)                                                         \
  {#name, description, cell, .read = read_field, .column = FIELD_##name},
const earl_field earl_record_members[] = {RECORD_FIELDS(AS_MEMBER){0}};

const earl_field *earl_event_field(const earl_trace *trace, earl_id event, size_t index) {
  unsigned kind = earl_location_of(trace, event)->kind.at[earl_id_index(event)];
  if (index >= earl_event_schemas[kind].field_count) return NULL;
  return &earl_record_members[owners[kind][index] - 1];
}
