/* The store: everything that earl knows about a trace. */
#pragma once

#include "base/parallel.h"
#include "store/definitions.h"
#include "store/record.h"

#include <pthread.h>
#include <stdatomic.h>

/** A node of the call tree of all locations. Nodes are in preorder; callees differ by name. */
typedef struct {
  uint64_t name;   /* For earl_text(). */
  uint32_t parent; /* Or EARL_NONE. */
  uint32_t end;    /* The first call path after its subtree. */
  uint32_t region; /* The first REGION index seen here; EARL_NONE for the program and THREADS. */
  uint32_t depth;  /* 0 for a root. */
  uint32_t holds;  /* EARL_HOLDS_ bits. */
  uint32_t is_parallel; /* Whether it or a caller is a parallel region. */
  /* Those of its region, as its place changes them: see link/calltree.c. */
  uint64_t operation;
  earl_roles roles;
  uint32_t padding;
} earl_callpath;

/** The plain facts. Texts are offsets for earl_text(). */
typedef struct {
  uint64_t path, producer, format, otf2_version;
  uint64_t resolution;                     /* Ticks per second; positive. */
  int64_t declared_start, declared_length; /* The length is negative if nothing was declared. */

  /* Filled by earl_trace_summarize(). */
  uint64_t kind_counts[EARL_KIND_COUNT];
  int64_t first_ticks, last_ticks;
  uint64_t event_count, matched;
  int64_t flush_ticks; /* Of all locations, while the program ran. */
} earl_facts;

/** Something that a later layer builds on first use, such as the time order. */
typedef struct {
  void *_Atomic data;
  void (*destroy)(void *data);
} earl_lazy;

typedef enum {
  EARL_LAZY_ORDER,
  EARL_LAZY_QUEUE,
  EARL_LAZY_COUNTERS,
  EARL_LAZY_PROFILE,
  EARL_LAZY_NAMES,
  EARL_LAZY_RANKS,
  EARL_LAZY_SURVEYS,
  EARL_LAZY_REFERRERS,
  EARL_LAZY_LEADS,
  EARL_LAZY_TRANSITS,
  EARL_LAZY_DEVICES,
  EARL_LAZY_LOGICAL,
  EARL_LAZY_COUNT
} earl_lazy_slot;

typedef struct {
  void *start;
  size_t size;
} earl_mapping;

struct earl_trace {
  earl_job job;
  earl_facts facts;
  earl_definitions defs;
  earl_defects definition_defects;
  earl_defects defects;      /* Those of the definitions and of all locations together, by kind. */
  EARL_VEC(uint64_t) losses; /* Texts that say what a salvage lost. Any makes results partial. */
  EARL_VEC(earl_unseen) unseen; /* Those of all locations together, by call path. */
  EARL_VEC(earl_callpath) callpaths;
  EARL_VEC(earl_location) locations; /* By location number, like defs.places. */
  earl_space *packed;                /* That of their columns, unless there is a budget. */

  /* The locations that this process reads and links: whole processes, and all but under MPI. */
  uint32_t own_first, own_end;
  struct earl_cluster *cluster;    /* NULL but under MPI. */
  EARL_VEC(earl_mapping) mappings; /* The files that borrowed columns lie in. */
  struct earl_watch *index_watch;  /* NULL unless it was opened from an index. */

  struct timespec opened;
  earl_trace *base; /* The trace that a view borrows its columns from, or NULL. */
  atomic_uint references;
  pthread_mutex_t lazy_lock;
  earl_lazy lazy[EARL_LAZY_COUNT];
};

/** Makes an empty trace, which takes over job->space even if this fails. */
EARL_NODISCARD earl_error *earl_trace_create(const earl_job *job, earl_trace **ret);

/** Resolves the definitions that were added, and makes an empty location for each, all owned. */
EARL_NODISCARD earl_error *earl_trace_add_locations(earl_trace *trace);

/** Makes the locations anew, empty and in the job's space. */
EARL_NODISCARD earl_error *earl_trace_reset_locations(earl_trace *trace);

/** Makes a view: the same store with empty clocks. The caller fills them, takes back the defects of
 *  time that no longer hold, and then calls earl_trace_summarize(). */
EARL_NODISCARD earl_error *earl_trace_create_view(const earl_trace *base, earl_trace **ret);

/** Works out the time range, the number of matched messages and `defects`. */
EARL_NODISCARD earl_error *earl_trace_summarize(earl_trace *trace);

/** Keeps the trace's memory until one more earl_trace_close(). */
earl_trace *earl_trace_retain(const earl_trace *trace);

static inline void earl_trace_closep(earl_trace **trace) { earl_trace_close(*trace); }

/** Builds the content of a lazy slot, unless it exists. Threads: any; `build` may use other slots.
 */
EARL_NODISCARD earl_error *earl_trace_build(const earl_trace *trace, earl_lazy_slot slot,
                                            earl_error *(*build)(const earl_trace *, void **ret),
                                            void (*release)(void *));

/** The location of an event or row. */
static inline const earl_location *earl_location_of(const earl_trace *trace, earl_id id) {
  return &trace->locations.at[earl_id_location(id)];
}

static inline int64_t earl_ticks_of(const earl_trace *trace, earl_id event) {
  return earl_ticks(earl_location_of(trace, event), earl_id_index(event));
}

static inline uint32_t earl_process_of(const earl_trace *trace, uint32_t location) {
  return trace->defs.places.at[location].process;
}

/** The roles of a node's region, which linking can read before there are call paths. */
static inline earl_roles earl_node_roles(const earl_trace *trace, const earl_location *l,
                                         uint32_t node) {
  const uint32_t region = node == EARL_NONE ? node : l->nodes.at[node].region;
  return region == EARL_NONE ? (earl_roles){0} : trace->defs.regions.at[region].roles;
}

/** The same for the innermost visit that holds an event. */
static inline earl_roles earl_roles_around(const earl_trace *trace, const earl_location *l,
                                           uint32_t event) {
  const uint32_t enter = earl_enter_of(l, event);
  return earl_node_roles(trace, l, enter == EARL_NONE ? enter : l->data.at[enter]);
}

static inline bool earl_is_stream(const earl_trace *trace, uint32_t location) {
  return trace->defs.places.at[location].type == EARL_LOCATION_STREAM;
}

/** The id by which the archive names a location's files. */
static inline const uint64_t *earl_location_id(const earl_trace *trace, uint32_t location) {
  return &trace->defs.tables[EARL_DEF_LOCATION].at[trace->defs.places.at[location].definition].id;
}

static inline double earl_seconds(const earl_trace *trace, double ticks) {
  return ticks / (double)trace->facts.resolution;
}

/** The timestamp nearest to `seconds` after the first event. Infinities give far-off timestamps. */
int64_t earl_ticks_at(const earl_trace *trace, double seconds);

/** Timestamps lie strictly between its negative and this, so differences never overflow. */
#define EARL_TICKS_LIMIT (INT64_C(1) << 62)
