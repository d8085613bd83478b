/* The types "trace" and "defect", and look-ups among definitions. */
#include "query/kinds.h"
#include "query/type.h"

#include <earl/definition.h>

static inline const earl_defect *defect_of(const earl_reading *at) {
  return &at->trace->defects.at[at->index];
}

static inline const earl_defect_schema *schema_of(const earl_reading *at) {
  return &earl_defect_schemas[defect_of(at)->kind];
}

EARL_GETTER(name) { return earl_string_cell(schema_of(at)->name); }
EARL_GETTER(description) { return earl_string_cell(schema_of(at)->description); }
EARL_GETTER(effect) { return earl_string_cell(schema_of(at)->effect); }
EARL_GETTER(doubtful) { return schema_of(at)->doubtful; }
EARL_GETTER(occurrences) { return (int64_t)defect_of(at)->count; }
EARL_GETTER(worst) { return defect_of(at)->worst_ticks ? defect_of(at)->worst_ticks : EARL_NIL; }

EARL_GETTER(first) {
  earl_id event = defect_of(at)->first;
  earl_scope scope = {.trace = at->trace};
  return earl_type_has(&earl_type_event, scope, event) ? event : EARL_NIL;
}

EARL_GETTER(location) {
  earl_id event = defect_of(at)->first;
  return event == EARL_NIL ? event : earl_id_location(event);
}

static const earl_field defect_members[] = {
    {"name", "Its identifier, such as \"unmatched_sends\".", EARL_STRING(name)},
    {"count", "How often it occurs.", EARL_INTEGER(occurrences)},
    {"description", "What is wrong.", EARL_STRING(description)},
    {"effect", "What that does to the figures.", EARL_STRING(effect)},
    {"doubtful", "Whether it puts the figures in doubt.", EARL_BOOLEAN(doubtful)},
    {"first", "The first event that shows it.", EARL_LINK(event, first)},
    {"location", "The first location that shows it.", EARL_LINK(location, location)},
    {"worst", "The largest error, for a defect of time.", EARL_SECONDS(worst)},
    {0},
};

static size_t count_defects(const earl_type *type, const earl_trace *trace) {
  (void)type;
  return trace->defects.count;
}

const earl_type earl_type_defect = {"defect",
                                    "One kind of flaw that a trace has.",
                                    {defect_members},
                                    count_defects,
                                    .summary = "defect {name}, count {count}"};

static inline int64_t text_cell(const earl_reading *at, uint64_t offset) {
  return earl_string_cell(earl_text(&at->trace->defs, offset));
}

EARL_GETTER(path) { return text_cell(at, at->trace->facts.path); }
EARL_GETTER(producer) { return text_cell(at, at->trace->facts.producer); }
EARL_GETTER(otf2_version) { return text_cell(at, at->trace->facts.otf2_version); }
EARL_GETTER(event_count) { return (int64_t)at->trace->facts.event_count; }
EARL_GETTER(message_count) { return (int64_t)at->trace->facts.matched; }
EARL_GETTER(resolution) { return (int64_t)at->trace->facts.resolution; }
EARL_GETTER(first_ticks) { return at->trace->facts.first_ticks; }
EARL_GETTER(last_ticks) { return at->trace->facts.last_ticks; }
EARL_GETTER(duration) { return last_ticks(at) - first_ticks(at); }

static void list_losses(const earl_reading *at, earl_list *list) {
  EARL_EACH (loss, at->trace->losses) earl_list_add(list, text_cell(at, *loss));
}

static void list_all(const earl_reading *at, earl_list *list) {
  int64_t count = earl_type_count(at->member->target, at->trace);
  for (earl_id id = 0; id < count; id++) earl_list_add(list, id);
}

#define ALL(type) EARL_LINKS(type, list_all)

static const earl_field trace_members[] = {
    {"path", "The path of its anchor file, or of its JSON file or folder.", EARL_STRING(path)},
    {"producer", "The program that wrote it, or \"\".", EARL_STRING(producer)},
    {"otf2_version", "The version of OTF2 that it was written with.", EARL_STRING(otf2_version)},
    {"event_count", "The number of its events.", EARL_INTEGER(event_count)},
    {"message_count", "The number of sends that have a receive.", EARL_INTEGER(message_count)},
    {"duration", "The time from its first event to its last.", EARL_SECONDS(duration)},
    {"resolution", "Clock ticks per second.", EARL_INTEGER(resolution)},
    {"first_ticks", "The timestamp of its first event.", EARL_INTEGER(first_ticks)},
    {"last_ticks", "The timestamp of its last event.", EARL_INTEGER(last_ticks)},
    {"defects", "The kinds of flaw that it has.", ALL(defect)},
    {"losses", "What a salvage lost, in a sentence each.", EARL_CELL_STRING, .list = list_losses},
    {"locations", "Its locations, by number.", ALL(location)},
    {"processes", "Its processes, by number.", ALL(process)},
    {"system_nodes", "The parts of its system tree.", ALL(system_node)},
    {"regions", "The regions that it defines, visited or not.", ALL(region)},
    {"callpaths", "Its call tree, in preorder.", ALL(callpath)},
    {"communicators", "Its communicators and groups of threads.", ALL(communicator)},
    {"windows", "Its windows for one-sided access.", ALL(window)},
    {"topologies", "Its Cartesian topologies.", ALL(topology)},
    {"counters", "The counters that it defines.", ALL(counter)},
    {"io_files", "The files that the program used.", ALL(io_file)},
    {"paradigms", "The programming models that it declares.", ALL(paradigm)},
    {"properties", "The properties of its definitions.", ALL(property)},
    {0},
};

static size_t count_traces(const earl_type *type, const earl_trace *trace) {
  (void)type, (void)trace;
  return 1;
}

const earl_type earl_type_trace = {"trace",
                                   "The trace as a whole: one object, with the id 0.",
                                   {trace_members},
                                   count_traces,
                                   .summary = "trace {path}: {event_count} events in {duration}"};

earl_id earl_definition_find(const earl_trace *trace, const earl_type *type, const char *name) {
  const earl_field *member = earl_member_find(type, "name");
  for (earl_id id = 0, count = member ? earl_type_count(type, trace) : 0; id < count; id++) {
    int64_t cell = EARL_NIL;
    earl_field_read(member, (earl_scope){.trace = trace}, &id, 1, &cell);
    if (cell != EARL_NIL && !strcmp(earl_cell_string(cell), name)) return id;
  }
  return EARL_NIL;
}

earl_id earl_communicator_location(const earl_trace *trace, earl_id communicator, int64_t rank) {
  if (rank < 0 || rank >= EARL_NONE) return EARL_NIL;
  return earl_index_cell(
      earl_comm_member(&trace->defs, (uint32_t)communicator, EARL_NONE, (uint32_t)rank));
}

int64_t earl_communicator_rank(const earl_trace *trace, earl_id communicator, earl_id location) {
  return earl_index_cell(
      earl_comm_position(&trace->defs, (uint32_t)communicator, (uint32_t)location));
}

int64_t earl_trace_kind_count(const earl_trace *trace, const char *name) {
  bool kinds[EARL_KIND_COUNT];
  if (!earl_kinds_named(name, kinds)) return -1;
  uint64_t count = 0;
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++)
    count += kinds[kind] ? trace->facts.kind_counts[kind] : 0;
  return (int64_t)count;
}
