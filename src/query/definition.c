/* Reads recorded definitions by their schema, and declares those that describe code. */
#include "query/definition.h"

#include <math.h>

#include "query/value.h"

static inline earl_field_type type_of(const earl_field *member) {
  return earl_def_schemas[member->table].fields[member->column].type;
}

static inline int64_t field(const earl_reading *at) {
  earl_def_kind kind = at->member->table;
  const uint64_t *values = earl_def_values(&at->trace->defs, kind, earl_def_index(at, kind));
  return earl_recorded_cell(at->trace, type_of(at->member), values[at->member->column]);
}

static inline int64_t recorded_id(const earl_reading *at) {
  earl_def_kind kind = at->member->table;
  return (int64_t)at->trace->defs.tables[kind].at[earl_def_index(at, kind)].id;
}

EARL_BATCHED(earl_def_read_field, field)
EARL_BATCHED(earl_def_read_id, recorded_id)

void earl_def_list_items(const earl_reading *at, earl_list *list) {
  earl_def_kind kind = at->member->table;
  size_t count = 0;
  const uint64_t *items = earl_def_list(&at->trace->defs, kind, at->index, &count);
  for (size_t i = 0; i < count; i++)
    earl_list_offer(list,
                    earl_recorded_cell(at->trace, earl_def_schemas[kind].list_type, items[i]));
}

const char *earl_def_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)scope;
  return earl_enum_choice(type_of(member), index);
}

size_t earl_def_count(const earl_type *type, const earl_trace *trace) {
  return trace->defs.tables[type->table].count;
}

static inline const earl_region *region_of(const earl_reading *at) {
  return &at->trace->defs.regions.at[at->index];
}

EARL_GETTER(name) { return earl_string_cell(earl_text(&at->trace->defs, region_of(at)->name)); }
EARL_GETTER(is_mpi) { return region_of(at)->roles.runtime == EARL_RUNTIME_MPI; }
EARL_GETTER(runtime) { return earl_string_cell(earl_runtime_names[region_of(at)->roles.runtime]); }
EARL_GETTER(activity) { return earl_string_cell(earl_use_names[region_of(at)->roles.use]); }
EARL_GETTER(operation) { return earl_text_cell(at->trace, region_of(at)->operation); }

const char *earl_runtime_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)member, (void)scope;
  return index < EARL_RUNTIME_COUNT ? earl_runtime_names[index] : NULL;
}

const char *earl_activity_choice(const earl_field *member, earl_scope scope, size_t index) {
  (void)member, (void)scope;
  return index < EARL_USE_COUNT ? earl_use_names[index] : NULL;
}

EARL_GETTER(file) { return earl_text_cell(at->trace, region_of(at)->file); }

EARL_DEF_TYPE(
    region, REGION, "A function, loop or other piece of code.",
    {"name", "Its name.", EARL_STRING(name)},
    {"file", "Its source file; nil if that is unknown.", EARL_STRING(file)},
    EARL_DEF_INTEGER(REGION, line, "Its first line; 0 if that is unknown."),
    EARL_DEF_INTEGER(REGION, end_line, "Its last line; 0 if that is unknown."),
    EARL_DEF_CHOICE(REGION, paradigm, "What it belongs to, such as \"mpi\" or \"openmp\"."),
    EARL_DEF_CHOICE(REGION, role, "What it is, such as \"function\" or \"coll_all2all\"."),
    {"runtime", "The library whose call it is, such as \"mpi\" or \"device\"; or \"none\".",
     EARL_STRING(runtime), .choice = earl_runtime_choice},
    {"operation", "What it does, in one spelling for all producers, such as \"MPI_Init\".",
     EARL_STRING(operation)},
    {"activity", "What its time is, such as \"work\" or \"synchronisation\".",
     EARL_STRING(activity), .choice = earl_activity_choice},
    {"is_mpi", "Whether its runtime is MPI.", EARL_BOOLEAN(is_mpi)},
    EARL_DEF_TEXT(REGION, canonical_name, "Its other name, such as the mangled one."),
    EARL_DEF_TEXT(REGION, description, "What the producer says about it."),
    EARL_DEF_INTEGER(REGION, flags, "1 if it is dynamic, plus 2 if it is a phase."),
    EARL_DEF_ID(REGION));

EARL_DEF_TYPE(callsite, CALLSITE, "A place from which a region is called.",
              EARL_DEF_TEXT(CALLSITE, file, "The source file."),
              EARL_DEF_INTEGER(CALLSITE, line, "The line."),
              EARL_DEF_LINK(CALLSITE, entered_region, region, "The region that is called."),
              EARL_DEF_LINK(CALLSITE, left_region, region, "The region that calls."),
              EARL_DEF_ID(CALLSITE));

EARL_DEF_TYPE(recorded_path, RECORDED_PATH, "A call path as the producer defined it.",
              EARL_DEF_LINK(RECORDED_PATH, region, region, "Its last region."),
              EARL_DEF_LINK(RECORDED_PATH, parent, recorded_path, "The path that calls it."),
              EARL_DEF_ID(RECORDED_PATH));

EARL_DEF_TYPE(source_position, SOURCE_POSITION, "A line of source code.",
              EARL_DEF_TEXT(SOURCE_POSITION, file, "The source file."),
              EARL_DEF_INTEGER(SOURCE_POSITION, line, "The line."), EARL_DEF_ID(SOURCE_POSITION));

EARL_DEF_TYPE(calling_context, CALLING_CONTEXT, "A frame of an unwound stack.",
              EARL_DEF_LINK(CALLING_CONTEXT, region, region, "The frame's region."),
              EARL_DEF_LINK(CALLING_CONTEXT, position, source_position, "The line that runs."),
              EARL_DEF_LINK(CALLING_CONTEXT, parent, calling_context, "The frame that calls it."),
              EARL_DEF_ID(CALLING_CONTEXT));

/* An exponent beyond these bounds comes from a damaged definition. */
static int64_t period_in_seconds(const earl_trace *trace, uint32_t generator) {
  const uint64_t *fields = earl_def_values(&trace->defs, EARL_DEF_INTERRUPT_GENERATOR, generator);
  const earl_field_schema *schema = earl_def_schemas[EARL_DEF_INTERRUPT_GENERATOR].fields;
  const int64_t exponent = (int64_t)fields[EARL_AT(INTERRUPT_GENERATOR, exponent)];
  const int64_t period = (int64_t)fields[EARL_AT(INTERRUPT_GENERATOR, period)];
  const char *mode = earl_enum_name(schema[EARL_AT(INTERRUPT_GENERATOR, mode)].type,
                                    fields[EARL_AT(INTERRUPT_GENERATOR, mode)]);
  const char *base = earl_enum_name(schema[EARL_AT(INTERRUPT_GENERATOR, base)].type,
                                    fields[EARL_AT(INTERRUPT_GENERATOR, base)]);
  if (strcmp(mode, "time") != 0 || period <= 0 || exponent < -64 || exponent > 9) return EARL_NIL;
  return earl_number_cell((double)period * pow(strcmp(base, "binary") ? 10 : 2, (double)exponent));
}

static void read_period_seconds(const earl_field *member, earl_scope scope, const earl_id *ids,
                                size_t count, int64_t *cells) {
  (void)member;
  int64_t known = EARL_NIL, cell = EARL_NIL;
  for (size_t i = 0; i < count; i++) {
    if (ids[i] != known) {
      known = ids[i];
      cell = known == EARL_NIL ? EARL_NIL : period_in_seconds(scope.trace, (uint32_t)known);
    }
    cells[i] = cell;
  }
}

EARL_DEF_TYPE(interrupt_generator, INTERRUPT_GENERATOR, "A source of samples.",
              EARL_DEF_NAME(INTERRUPT_GENERATOR),
              EARL_DEF_CHOICE(INTERRUPT_GENERATOR, mode,
                              "Whether it goes by \"time\" or \"count\"."),
              EARL_DEF_INTEGER(INTERRUPT_GENERATOR, period, "The distance between samples."),
              EARL_DEF_CHOICE(INTERRUPT_GENERATOR, base, "The base of the period's scale."),
              EARL_DEF_INTEGER(INTERRUPT_GENERATOR, exponent, "The exponent of that scale."),
              {"seconds", "The period of a timer, scaled; nil for any other source.",
               EARL_NUMBER(period_seconds)},
              EARL_DEF_ID(INTERRUPT_GENERATOR));

EARL_DEF_TYPE(parameter, PARAMETER, "A named value that the program sets as it runs.",
              EARL_DEF_NAME(PARAMETER), EARL_DEF_CHOICE(PARAMETER, type, "The type of its values."),
              EARL_DEF_ID(PARAMETER));

EARL_DEF_TYPE(attribute, ATTRIBUTE, "A named value that events may carry.",
              EARL_DEF_NAME(ATTRIBUTE), EARL_DEF_TEXT(ATTRIBUTE, description, "What it means."),
              EARL_DEF_CHOICE(ATTRIBUTE, type, "The type of its values."), EARL_DEF_ID(ATTRIBUTE));

EARL_DEF_TYPE(paradigm, PARADIGM, "A parallel programming model that the program uses.",
              EARL_DEF_NAME(PARADIGM),
              EARL_DEF_CHOICE(PARADIGM, paradigm, "Its identifier, such as \"mpi\"."),
              EARL_DEF_CHOICE(PARADIGM, class, "What it runs on, such as \"thread_fork_join\"."));

EARL_DEF_TYPE(io_paradigm, IO_PARADIGM, "An I/O interface, such as POSIX or MPI-IO.",
              EARL_DEF_NAME(IO_PARADIGM),
              EARL_DEF_TEXT(IO_PARADIGM, identification, "Its short, well-known name."),
              EARL_DEF_CHOICE(IO_PARADIGM, class, "Whether it is \"serial\" or \"parallel\"."),
              EARL_DEF_INTEGER(IO_PARADIGM, flags, "1 if the operating system provides it."),
              EARL_DEF_ID(IO_PARADIGM));

EARL_DEF_TYPE(io_file, IO_FILE, "A file or directory.", EARL_DEF_TEXT(IO_FILE, name, "Its path."),
              EARL_DEF_LINK(IO_FILE, scope, system_node, "The part of the system that sees it."),
              EARL_DEF_FLAG(IO_FILE, is_directory, "Whether it is a directory."),
              EARL_DEF_ID(IO_FILE));

EARL_DEF_TYPE(io_handle, IO_HANDLE, "An open file.", EARL_DEF_NAME(IO_HANDLE),
              EARL_DEF_LINK(IO_HANDLE, file, io_file, "Its file."),
              EARL_DEF_LINK(IO_HANDLE, io_paradigm, io_paradigm, "The interface that opened it."),
              EARL_DEF_LINK(IO_HANDLE, communicator, communicator, "The processes that share it."),
              EARL_DEF_LINK(IO_HANDLE, parent, io_handle,
                            "The higher-level handle that it serves."),
              EARL_DEF_INTEGER(IO_HANDLE, flags,
                               "1 if it was open from the start, plus 2 if it stands for all."),
              EARL_DEF_ID(IO_HANDLE));

EARL_DEF_TYPE(io_handle_state, IO_HANDLE_STATE,
              "The state of a handle that was open from the start.",
              EARL_DEF_LINK(IO_HANDLE_STATE, handle, io_handle, "The handle."),
              EARL_DEF_CHOICE(IO_HANDLE_STATE, mode, "Its access mode, such as \"read_only\"."),
              EARL_DEF_INTEGER(IO_HANDLE_STATE, status_flags, "OTF2's flags for its status."));

EARL_DEF_TYPE(counter, COUNTER, "A quantity that is recorded, such as a hardware counter.",
              EARL_DEF_NAME(COUNTER), EARL_DEF_TEXT(COUNTER, description, "What it counts."),
              EARL_DEF_TEXT(COUNTER, unit, "The unit of its values, once they are scaled."),
              EARL_DEF_CHOICE(COUNTER, base, "The base of its scale: \"binary\" or \"decimal\"."),
              EARL_DEF_INTEGER(COUNTER, exponent, "The exponent of its scale."),
              EARL_DEF_CHOICE(COUNTER, mode, "How to read it, such as \"accumulated_start\"."),
              EARL_DEF_CHOICE(COUNTER, source, "Where it comes from, such as \"papi\"."),
              EARL_DEF_CHOICE(COUNTER, type, "The type of its values."), EARL_DEF_ID(COUNTER));

static void list_counters(const earl_reading *at, earl_list *list) {
  uint32_t class =
      earl_def_follow(&at->trace->defs, EARL_DEF_METRIC, at->index, EARL_AT(METRIC, class));
  earl_reading owner = *at;
  if (class != EARL_NONE) earl_reading_move(&owner, class);
  earl_def_list_items(&owner, list);
}

EARL_DEF_TYPE(metric, METRIC, "Counters that are recorded together, or one instance of such a set.",
              {"counters", "Its counters, in the order of a record's values.",
               EARL_LINKS(counter, list_counters), .table = EARL_DEF_METRIC},
              EARL_DEF_CHOICE(METRIC, occurrence, "When it is recorded, such as \"asynchronous\"."),
              EARL_DEF_CHOICE(METRIC, recorder_kind, "What records it, such as \"cpu\"."),
              EARL_DEF_LINK(METRIC, class, metric, "The set that an instance belongs to."),
              EARL_DEF_LINK(METRIC, recorder, location, "The location that records an instance."),
              EARL_DEF_CHOICE(METRIC, scope_type, "The type of what an instance describes."),
              EARL_DEF_INTEGER(METRIC, scope_id, "The id in the archive of what it describes."),
              EARL_DEF_ID(METRIC));

EARL_DEF_TYPE(metric_recorder, METRIC_RECORDER, "Says that a location records a set of counters.",
              EARL_DEF_LINK(METRIC_RECORDER, metric, metric, "The set."),
              EARL_DEF_LINK(METRIC_RECORDER, recorder, location, "The location."));

static inline const uint64_t *property_of(const earl_reading *at) {
  return earl_def_values(&at->trace->defs, EARL_DEF_PROPERTY, at->index);
}

/* What a property's key is depends on its owner. */
EARL_GETTER(property_name) {
  static const char *const of_paradigms[] = {"comm_name_template", "rma_win_name_template",
                                             "rma_only"};
  const earl_definitions *defs = &at->trace->defs;
  uint64_t key = property_of(at)[EARL_AT(PROPERTY, key)];
  switch (property_of(at)[EARL_AT(PROPERTY, owner_kind)]) {
  case EARL_DEF_PARADIGM:
    return key < EARL_COUNT(of_paradigms) ? earl_string_cell(of_paradigms[key]) : EARL_NIL;
  case EARL_DEF_IO_PARADIGM:
    return key ? EARL_NIL : earl_string_cell("version");
  case EARL_DEF_RECORDED_PATH:
    key = earl_def_find(defs, EARL_DEF_PARAMETER, key);
    if (key == EARL_NONE) return EARL_NIL;
    key = earl_def_values(defs, EARL_DEF_PARAMETER, (uint32_t)key)[EARL_AT(PARAMETER, name)];
    break;
  default:
    break;
  }
  return earl_recorded_cell(at->trace, EARL_FIELD_STRING, key);
}

EARL_GETTER(owner_type) {
  return earl_string_cell(earl_def_schemas[property_of(at)[EARL_AT(PROPERTY, owner_kind)]].name);
}

EARL_GETTER(property_text) {
  earl_value value = earl_typed_value(at->trace, property_of(at)[EARL_AT(PROPERTY, type)],
                                      property_of(at)[EARL_AT(PROPERTY, value)]);
  return value.type == EARL_CELL_STRING ? value.cell : EARL_NIL;
}

EARL_DEF_TYPE(property, PROPERTY, "A named value that is attached to another definition.",
              {"name", "Its name.", EARL_STRING(property_name)},
              {"text", "Its value, if that is text.", EARL_STRING(property_text)},
              {"owner_type", "The type of its owner, such as \"location\".",
               EARL_STRING(owner_type)},
              EARL_DEF_CHOICE(PROPERTY, type, "The type of its value."),
              EARL_DEF_INTEGER(PROPERTY, owner_id, "The id in the archive of its owner."));
