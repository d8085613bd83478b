/* The types that say who runs where: the system tree, communicators and topologies. */
#include "query/definition.h"

/* The `column` of a member that is the node or the machine. */
enum { NODE, MACHINE };

EARL_DEF_TYPE(system_node, SYSTEM_NODE, "A machine, a node, or another part of the system tree.",
              EARL_DEF_NAME(SYSTEM_NODE),
              EARL_DEF_TEXT(SYSTEM_NODE, class, "What it is, such as \"machine\" or \"node\"."),
              EARL_DEF_LINK(SYSTEM_NODE, parent, system_node, "The part that holds it."),
              {"children", "The parts that it holds.",
               EARL_DEF_REFERRERS(system_node, SYSTEM_NODE, parent)},
              {"groups", "The processes and devices that are directly on it.",
               EARL_DEF_REFERRERS(location_group, LOCATION_GROUP, node)},
              {"domains", "The roles that it plays.",
               EARL_DEF_REFERRERS(system_domain, SYSTEM_DOMAIN, node)},
              EARL_DEF_ID(SYSTEM_NODE));

EARL_DEF_TYPE(system_domain, SYSTEM_DOMAIN, "A role that a part of the system plays.",
              EARL_DEF_LINK(SYSTEM_DOMAIN, node, system_node, "The part."),
              EARL_DEF_CHOICE(SYSTEM_DOMAIN, domain, "The role, such as \"shared_memory\"."));

EARL_DEF_TYPE(location_group, LOCATION_GROUP, "A process or a device, as it was recorded.",
              EARL_DEF_NAME(LOCATION_GROUP),
              EARL_DEF_CHOICE(LOCATION_GROUP, type, "\"process\" or \"accelerator\"."),
              EARL_DEF_LINK(LOCATION_GROUP, node, system_node, "The part of the system it is on."),
              EARL_DEF_LINK(LOCATION_GROUP, creator, location_group, "The process that made it."),
              {"locations", "Its threads or streams.",
               EARL_DEF_REFERRERS(location, LOCATION, group)},
              EARL_DEF_ID(LOCATION_GROUP));

/* Locations. */

static inline uint32_t event_count(const earl_reading *at) {
  return earl_event_count(&at->trace->locations.at[at->index]);
}

EARL_GETTER(number) { return at->index; }
EARL_GETTER(process) { return earl_process_of(at->trace, at->index); }
EARL_GETTER(thread) { return at->trace->defs.places.at[at->index].thread; }
EARL_GETTER(events) { return event_count(at); }
EARL_GETTER(first) { return event_count(at) ? earl_id_make(at->index, 0) : EARL_NIL; }
EARL_GETTER(last) { return earl_id_or_nil(at->index, event_count(at) - 1); }

EARL_GETTER(process_label) {
  const earl_definitions *defs = &at->trace->defs;
  return earl_string_cell(earl_text(defs, defs->processes.at[process(at)].label));
}

EARL_GETTER(location_host) {
  const earl_place *place = &at->trace->defs.places.at[at->index];
  return earl_index_cell(at->member->column == MACHINE ? place->machine : place->node);
}

EARL_DEF_TYPE_WITH(
    earl_location_device_members, location, LOCATION,
    "A thread, a device's stream, or another source of events.", EARL_DEF_NAME(LOCATION),
    {"number", "Its number from 0, by process and then by thread.", EARL_INTEGER(number)},
    {"process", "The number of its process, which under MPI is the world rank.",
     EARL_INTEGER(process)},
    {"process_label", "What reports call its process: \"rank 3\", its own name, or \"process 3\".",
     EARL_STRING(process_label)},
    {"thread", "Its number within the process, from 0.", EARL_INTEGER(thread)},
    EARL_DEF_CHOICE(LOCATION, type, "\"cpu_thread\", \"accelerator_stream\" or \"metric\"."),
    {"event_count", "The number of its events.", EARL_INTEGER(events)},
    {"first", "Its first event.", EARL_LINK(event, first)},
    {"last", "Its last event.", EARL_LINK(event, last)},
    EARL_DEF_LINK(LOCATION, group, location_group, "Its process or device."),
    {"node", "The node that it runs on.", EARL_LINK(system_node, location_host), .column = NODE},
    {"machine", "The machine of that node.", EARL_LINK(system_node, location_host),
     .column = MACHINE},
    EARL_DEF_INTEGER(LOCATION, declared_events, "The number of events that its definition claims."),
    EARL_DEF_ID(LOCATION));

/* Processes. */

static inline const earl_process *process_of(const earl_reading *at) {
  return &at->trace->defs.processes.at[at->index];
}

EARL_GETTER(process_group) { return earl_index_cell(process_of(at)->group); }
EARL_GETTER(process_host) {
  return earl_index_cell(
      earl_host_of(&at->trace->defs, process_of(at)->group, at->member->column == MACHINE));
}

EARL_GETTER(process_name) {
  uint32_t group = process_of(at)->group;
  if (group == EARL_NONE) return EARL_NIL;
  const uint64_t *fields = earl_def_values(&at->trace->defs, EARL_DEF_LOCATION_GROUP, group);
  return earl_recorded_cell(at->trace, EARL_FIELD_STRING, fields[EARL_AT(LOCATION_GROUP, name)]);
}

EARL_GETTER(process_rank) { return earl_index_cell(process_of(at)->rank); }

static void list_locations(const earl_reading *at, earl_list *list) {
  for (uint32_t i = 0; i < process_of(at)->count; i++)
    earl_list_add(list, process_of(at)->first + i);
}

static const earl_field process_members[] = {
    {"name", "Its name.", EARL_STRING(process_name)},
    {"number", "Its number from 0, which under MPI is the world rank.", EARL_INTEGER(number)},
    {"rank", "Its rank in the whole run, if it has one.", EARL_INTEGER(process_rank)},
    {"locations", "Its threads, and the streams of its devices.",
     EARL_LINKS(location, list_locations)},
    {"group", "Its recorded definition.", EARL_LINK(location_group, process_group)},
    {"node", "The node that it runs on.", EARL_LINK(system_node, process_host), .column = NODE},
    {"machine", "The machine of that node.", EARL_LINK(system_node, process_host),
     .column = MACHINE},
    {0},
};

static size_t count_processes(const earl_type *type, const earl_trace *trace) {
  (void)type;
  return trace->defs.processes.count;
}

const earl_type earl_type_process = {"process",
                                     "A process with its threads and devices.",
                                     {process_members, earl_process_device_members},
                                     .count = count_processes};

/* Groups and communicators. */

static void list_group_locations(const earl_reading *at, earl_list *list) {
  const earl_party *party = &at->trace->defs.parties.at[at->index];
  for (uint32_t rank = 0; !party->is_self && rank < party->count; rank++)
    earl_list_add(list, earl_index_cell(at->trace->defs.members.at[party->first + rank]));
}

EARL_DEF_TYPE(group, GROUP, "A set of ranks, locations, regions or counters.", EARL_DEF_NAME(GROUP),
              EARL_DEF_CHOICE(GROUP, type, "What it holds, such as \"comm_group\"."),
              EARL_DEF_CHOICE(GROUP, paradigm, "The paradigm whose ranks it holds."),
              {"items", "Its members as recorded: ranks, or ids in the archive.", EARL_CELL_INTEGER,
               EARL_DEF_ITEMS(GROUP)},
              {"locations", "For a set of ranks, the location of each.",
               EARL_LINKS(location, list_group_locations)},
              EARL_DEF_INTEGER(GROUP, flags, "1 if records name its members by their world ranks."),
              EARL_DEF_ID(GROUP));

EARL_GETTER(comm_size) { return earl_comm_size(&at->trace->defs, at->index); }
EARL_GETTER(is_inter) { return earl_comm_is_inter(&at->trace->defs, at->index); }

static void list_comm_locations(const earl_reading *at, earl_list *list) {
  const earl_definitions *defs = &at->trace->defs;
  uint32_t size = earl_comm_size(defs, at->index);
  for (uint32_t rank = 0; rank < size; rank++) {
    uint32_t location = earl_comm_member(defs, at->index, EARL_NONE, rank);
    if (location != EARL_NONE || size > 1) earl_list_add(list, earl_index_cell(location));
  }
}

EARL_DEF_TYPE(
    communicator, COMM, "An MPI communicator, or a group of threads.", EARL_DEF_NAME(COMM),
    {"size", "The number of its members, in both groups together.", EARL_INTEGER(comm_size)},
    {"locations", "The location of each rank, the second group last; none for a self communicator.",
     EARL_LINKS(location, list_comm_locations)},
    {"is_inter", "Whether it is an intercommunicator.", EARL_BOOLEAN(is_inter)},
    EARL_DEF_LINK(COMM, group, group, "Its group of ranks."),
    EARL_DEF_LINK(COMM, other_group, group, "An intercommunicator's second group."),
    EARL_DEF_LINK(COMM, parent, communicator, "The communicator that it was made from."),
    {"topologies", "Its Cartesian topologies.",
     EARL_DEF_REFERRERS(topology, TOPOLOGY, communicator)},
    EARL_DEF_INTEGER(COMM, flags, "1 if events record its creation and destruction."),
    EARL_DEF_ID(COMM));

EARL_DEF_TYPE(window, RMA_WIN, "Memory that is open to one-sided access.", EARL_DEF_NAME(RMA_WIN),
              EARL_DEF_LINK(RMA_WIN, communicator, communicator, "The processes that share it."),
              EARL_DEF_INTEGER(RMA_WIN, flags, "1 if events record its creation and destruction."),
              EARL_DEF_ID(RMA_WIN));

/* Topologies. */

EARL_DEF_TYPE(topology, TOPOLOGY, "A Cartesian grid of ranks.", EARL_DEF_NAME(TOPOLOGY),
              EARL_DEF_LINK(TOPOLOGY, communicator, communicator, "The ranks that it arranges."),
              {"dimensions", "Its dimensions.", EARL_CELL_OBJECT, &earl_type_dimension,
               EARL_DEF_ITEMS(TOPOLOGY)},
              {"coordinates", "The place of each rank.",
               EARL_DEF_REFERRERS(coordinate, COORDINATE, topology)},
              EARL_DEF_ID(TOPOLOGY));

EARL_DEF_TYPE(dimension, DIMENSION, "One dimension of a topology.", EARL_DEF_NAME(DIMENSION),
              EARL_DEF_INTEGER(DIMENSION, size, "The number of places along it."),
              EARL_DEF_FLAG(DIMENSION, periodic, "Whether its ends meet."), EARL_DEF_ID(DIMENSION));

EARL_GETTER(coordinate_location) {
  const earl_definitions *defs = &at->trace->defs;
  uint64_t rank = earl_def_values(defs, EARL_DEF_COORDINATE, at->index)[EARL_AT(COORDINATE, rank)];
  uint32_t topology =
      earl_def_follow(defs, EARL_DEF_COORDINATE, at->index, EARL_AT(COORDINATE, topology));
  uint32_t comm =
      earl_def_follow(defs, EARL_DEF_TOPOLOGY, topology, EARL_AT(TOPOLOGY, communicator));
  return earl_index_cell(earl_comm_member(defs, comm, EARL_NONE, (uint32_t)rank));
}

EARL_DEF_TYPE(coordinate, COORDINATE, "The place of one rank in a topology.",
              EARL_DEF_LINK(COORDINATE, topology, topology, "The topology."),
              EARL_DEF_INTEGER(COORDINATE, rank, "The rank in the topology's communicator."),
              {"location", "That rank's location.", EARL_LINK(location, coordinate_location)},
              {"values", "Its place along each dimension, from 0.", EARL_CELL_INTEGER,
               EARL_DEF_ITEMS(COORDINATE)});
