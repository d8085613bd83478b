/* The names of the values of OTF2's enumerations, by number. */
#include "query/recorded.h"

typedef struct {
  const char *const *names;
  size_t count;
} enumeration;

#define AS_NAME(NAME, name) #name,
#define NAMES(TYPE, ...)                                                                           \
  [EARL_FIELD_##TYPE] = {(const char *const[]){__VA_ARGS__},                                       \
                         sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)}

static const enumeration enumerations[EARL_FIELD_TYPE_COUNT] = {
    NAMES(MEASUREMENT_MODE, "unknown", "on", "off"),
    NAMES(COLLECTIVE_OP, EARL_COLLECTIVE_OPS(AS_NAME)),
    NAMES(LOCK_TYPE, "exclusive", "shared"),
    NAMES(RMA_SYNC_TYPE, "memory", "notify_in", "notify_out"),
    NAMES(RMA_ATOMIC_TYPE, "accumulate", "increment", "test_and_set", "compare_and_swap", "swap",
          "fetch_and_add", "fetch_and_increment", "fetch_and_accumulate"),
    NAMES(PARADIGM, EARL_PARADIGMS(AS_NAME)),
    NAMES(IO_ACCESS_MODE, "read_only", "write_only", "read_write", "execute_only", "search_only"),
    NAMES(IO_SEEK_OPTION, "from_start", "from_current", "from_end", "data", "hole"),
    NAMES(IO_OPERATION_MODE, "read", "write", "flush"),
    NAMES(VALUE_TYPE, "none", "uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32",
          "int64", "float", "double", "string", "attribute", "location", "region", "group",
          "metric", "comm", "parameter", "rma_win", "source_code_location", "calling_context",
          "interrupt_generator", "io_file", "io_handle", "location_group"),
    NAMES(PARADIGM_CLASS, "process", "thread_fork_join", "thread_create_wait", "accelerator"),
    NAMES(IO_PARADIGM_CLASS, "serial", "parallel"),
    NAMES(DOMAIN, "machine", "shared_memory", "numa", "socket", "cache", "core", "pu",
          "accelerator_device", "networking_device"),
    NAMES(LOCATION_GROUP_TYPE, "unknown", "process", "accelerator"),
    NAMES(LOCATION_TYPE, "unknown", "cpu_thread", "accelerator_stream", "metric"),
    NAMES(REGION_ROLE, EARL_REGION_ROLES(AS_NAME)),
    NAMES(GROUP_TYPE, "unknown", "locations", "regions", "metric", "comm_locations", "comm_group",
          "comm_self"),
    NAMES(METRIC_TYPE, "other", "papi", "rusage", "user"),
    /* The low four bits say what a value is, and the high four which time it stands for. */
    NAMES(METRIC_MODE, "accumulated_start", [0x10] = "accumulated_point", "absolute_point",
          "relative_point", [0x20] = "accumulated_last", "absolute_last",
          "relative_last", [0x30] = "accumulated_next", "absolute_next", "relative_next"),
    NAMES(BASE, "binary", "decimal"),
    NAMES(METRIC_OCCURRENCE, "synchronous_strict", "synchronous", "asynchronous"),
    NAMES(RECORDER_KIND, "unknown", "abstract", "cpu", "gpu"),
    NAMES(METRIC_SCOPE, "location", "location_group", "system_tree_node", "group"),
    NAMES(PARAMETER_TYPE, "string", "int64", "uint64"),
    NAMES(GENERATOR_MODE, "time", "count"),
};

const char *earl_enum_name(earl_field_type type, uint64_t value) {
  const enumeration *values = &enumerations[type];
  return value < values->count && values->names[value] ? values->names[value] : "unknown";
}

const char *earl_enum_choice(earl_field_type type, size_t index) {
  size_t count = enumerations[type].count;
  return count && index <= count ? earl_enum_name(type, index) : NULL;
}
