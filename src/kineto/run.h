/* The files of a trace together: its processes and their groups, and the steps that turn them into
 * the store. A slice is an index into its process's recording. */
#pragma once

#include "kineto/recording.h"
#include "link/relations.h"
#include "store/reader.h"

typedef enum { EARL_FORM_COLLECTIVE, EARL_FORM_SEND, EARL_FORM_RECEIVE } earl_operation_form;

/** A process's part in a collective operation or a message: a kernel, or a range of gloo's. */
typedef struct {
  uint32_t slice;
  uint32_t issue; /* The c10d operator that asked gloo for it, or EARL_NONE. */
  uint32_t group; /* EARL_NONE if it names none. */
  uint8_t form, collective;
  bool on_device;
  uint32_t peer; /* Or the root: a rank in its group, or EARL_NONE. */
  uint32_t tag;
  uint32_t matched; /* The group in which its partners were found, or EARL_NONE. */
  uint32_t member;  /* Then the peer's position among the members, or EARL_NONE. */
  int64_t sequence; /* Its number in the group, or EARL_NIL. */
  int64_t start, stop;
  uint64_t bytes_sent, bytes_received;
} earl_operation;

/** A link between the starts or ends of two slices. */
typedef struct {
  uint32_t from, to;
  uint8_t relation;
  bool from_end, to_end;
} earl_slice_link;

/** Marks a slice in `pauses`. */
#define EARL_PAUSE (UINT32_C(1) << 31)

typedef struct {
  earl_recording *recording;
  uint32_t rank; /* Or EARL_NONE. */
  uint32_t first_location;
  EARL_VEC(uint32_t) tracks; /* Those with slices, by location. */
  uint32_t threads;          /* The rest are streams. */
  EARL_VEC(earl_operation) operations;

  /* Only while its events are written. */
  EARL_VEC(earl_slice) pauses; /* A thread's waits that no slice marks. `name` is a region. */
  EARL_VEC(earl_slice_link) links;
} earl_traced_process;

/** A process group, as far as the trace has it. Its number is that of its communicator. */
typedef struct {
  EARL_VEC(uint32_t) members; /* The processes that are present, in its own order. */
} earl_process_group;

enum { EARL_WORLD = 0 };

typedef struct {
  earl_source source;
  bool salvage, is_folder;
  earl_paths paths;
  EARL_VEC(earl_recording) recordings;     /* By path. */
  EARL_VEC(earl_traced_process) processes; /* By rank. */
  EARL_VEC(earl_process_group) groups;
  earl_interner strings; /* By STRING id. */
  earl_map attributes;   /* From a key's string and a value type. */
  earl_map named_groups; /* From a name's string and a process. */
  earl_map positions;    /* From a group and a rank in it, to the position among its members. */
  uint32_t gloo_pause, autograd_pause; /* Regions, or EARL_NONE. */
} earl_run_source;

static inline earl_track *earl_track_at(const earl_traced_process *p, size_t index) {
  return &p->recording->tracks.at[p->tracks.at[index]];
}

static inline earl_slice *earl_slice_at(const earl_traced_process *p, uint32_t slice) {
  return slice & EARL_PAUSE ? &p->pauses.at[slice & ~EARL_PAUSE] : &p->recording->slices.at[slice];
}

static inline earl_roles earl_slice_roles(const earl_run_source *run, const earl_recording *r,
                                          const earl_slice *slice) {
  return run->source.trace->defs.regions.at[r->regions.at[slice->name]].roles;
}

/** Notes that the start or end of `from` has to follow the end of `awaited`. */
EARL_NODISCARD static inline earl_error *earl_await(earl_traced_process *p, uint32_t from,
                                                    bool from_end, uint32_t awaited) {
  if (awaited == EARL_NONE) return NULL;
  return earl_vec_push(&p->links,
                       ((earl_slice_link){from, awaited, EARL_LINK_AWAITED, from_end, true}));
}

/* The steps, in their order. */

/** Whether this rank of earl-mpi parses the file; without MPI, always. */
bool earl_run_parses(const earl_run_source *run, size_t file);

/** Gives every rank of earl-mpi all recordings. Their slices can then only be read. */
EARL_NODISCARD earl_error *earl_run_share(earl_run_source *run);

/** Makes the slices of one of them writable. */
EARL_NODISCARD earl_error *earl_run_take_slices(earl_run_source *run, earl_recording *r);

/** Fills `processes`, and adds all definitions but the groups'. */
EARL_NODISCARD earl_error *earl_run_define(earl_run_source *run);

/** Fills `groups`, and adds their definitions. */
EARL_NODISCARD earl_error *earl_run_define_groups(earl_run_source *run);

/** Fills `operations`, once the regions have their roles. */
EARL_NODISCARD earl_error *earl_list_operations(const earl_run_source *run, earl_traced_process *p);

/** Finds the operations that belong together, and counts the rest as defects. */
EARL_NODISCARD earl_error *earl_match_operations(earl_run_source *run, earl_worker *worker);

/** Adds to `links` what synchronisations and streams wait for. */
EARL_NODISCARD earl_error *earl_link_syncs(const earl_run_source *run, earl_traced_process *p,
                                           earl_worker *worker);

/** Adds to `pauses` and `links` the work that threads hand to gloo and to autograd. */
EARL_NODISCARD earl_error *earl_link_threads(const earl_run_source *run, earl_traced_process *p);

/** Fills the process's locations. */
EARL_NODISCARD earl_error *earl_write_events(const earl_run_source *run, earl_traced_process *p,
                                             earl_worker *worker);

/* For the definitions. */

/** Gets the id of a STRING, which it defines if it is new. */
EARL_NODISCARD earl_error *earl_run_string(earl_run_source *run, const char *text, uint32_t *ret);

/** Its id, or EARL_NONE. */
static inline uint32_t earl_run_find_string(const earl_run_source *run, const char *text) {
  return earl_interner_find(&run->strings, text, strlen(text));
}

/** The OTF2 type of an argument's value, and its bits unless it is a string. */
unsigned earl_argument_value(char type, const char *text, uint64_t *bits);

#define EARL_DEFINE(run, KIND, id, ...)                                                            \
  earl_def_add(&(run)->source.trace->defs, EARL_DEF_##KIND, id, (const uint64_t[]){__VA_ARGS__},   \
               NULL, 0)
