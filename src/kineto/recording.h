/* What one file holds, between parsing it and filling the store. Times are nanoseconds. */
#pragma once

#include "base/interner.h"
#include "base/parallel.h"
#include "store/defect.h"

/** On a tie, an earlier category encloses a later one. */
typedef enum {
  EARL_SLICE_OTHER,
  EARL_SLICE_ANNOTATION,
  EARL_SLICE_FRAME,
  EARL_SLICE_OPERATOR,
  EARL_SLICE_CALL, /* To the device's runtime or driver. */
  EARL_SLICE_KERNEL,
  EARL_SLICE_COPY,
  EARL_SLICE_SYNC,
  EARL_SLICE_IGNORED
} earl_slice_category;

typedef struct {
  int64_t start, stop;
  union {
    int64_t correlation; /* Until the slices are arranged; EARL_NIL if it has none. */
    uint32_t launch;     /* Afterwards: the call that launched device work, or EARL_NONE. */
  };
  uint32_t track;
  uint32_t name;      /* In `names`. */
  uint32_t arguments; /* In `argument_sets`, or EARL_NONE. */
  uint32_t parent;    /* The slice around it, or EARL_NONE. */
  union {
    struct {
      uint32_t position, category; /* Until they are arranged. */
    };
    struct {
      uint32_t enter, leave; /* Once they are events. */
    };
  };
} earl_slice;

/** A thread or a stream. */
typedef struct {
  uint32_t pid, tid; /* In `labels`. */
  uint32_t rank;     /* From the slices' arguments, or EARL_NONE. */
  uint32_t is_stream;
  uint32_t process;      /* What tells its process from the others in the file. */
  uint32_t first, count; /* Its slices. */
  uint32_t location;
  uint32_t open;  /* The innermost slice that awaits its end, or EARL_NONE. */
  int64_t latest; /* The start of its last slice in the file. */
  bool has_steps, has_operators;
} earl_track;

/** A record of what a host call, or the stream that it names, waits for. */
typedef struct {
  int64_t call, record; /* Correlations, and once arranged, slices. EARL_NIL if unknown. */
  int64_t stream, awaited_stream; /* Their numbers, or negative. */
  uint32_t track;                 /* It has the rank and the device. */
  bool blocks_stream;
} earl_sync_record;

/** One end of the arrow from a forward operator to its backward one. */
typedef struct {
  int64_t id, ticks;
  uint32_t track;
  bool is_backward;
} earl_flow;

/** A process group of the header. */
typedef struct {
  uint32_t name;         /* In `labels`. */
  uint32_t first, count; /* In `group_ranks`. None stands for all. */
} earl_listed_group;

typedef struct {
  const char *path;
  bool is_trace, is_pytorch, is_rocm;
  int64_t base;              /* EARL_NIL if the file has none. */
  uint32_t rank, world_size; /* EARL_NONE and 0 if it does not say. */
  uint32_t host;             /* In `labels`, or EARL_NONE. */
  uint32_t processes;
  EARL_VEC(char) loss; /* The damage at which a salvage stopped, with a NUL; or empty. */
  earl_defects defects;

  earl_interner names; /* A category's number, the name, a NUL, and the category as written. */
  earl_interner argument_sets; /* See kineto/arguments.h. */
  earl_interner labels;
  earl_map titles; /* From a pid and a tid, or EARL_NONE for the process, to its name's label. */

  /* Once arranged: by process, with threads before streams and the main thread first. */
  EARL_VEC(earl_track) tracks;
  EARL_VEC(earl_slice) slices; /* Then by track and start, and each before those inside it. */
  EARL_VEC(earl_sync_record) syncs;
  EARL_VEC(earl_flow) flows;
  EARL_VEC(earl_listed_group) groups;
  EARL_VEC(uint32_t) group_ranks;
  EARL_VEC(uint32_t) regions; /* By name, once the definitions are made. */
} earl_recording;

void earl_recording_init(earl_recording *recording, const char *path, earl_space *space);
void earl_recording_deinit(earl_recording *recording);

/** Reads the file. After an error, the recording holds what precedes it. */
EARL_NODISCARD earl_error *earl_recording_parse(earl_recording *recording, earl_worker *worker);

/** Sorts and nests the slices, tells the processes apart, and follows the correlations. */
EARL_NODISCARD earl_error *earl_recording_arrange(earl_recording *recording, earl_worker *worker);

static inline earl_slice_category earl_category_of(const earl_recording *r, const earl_slice *s) {
  return (earl_slice_category)*earl_interner_at(&r->names, s->name);
}

static inline const char *earl_name_of(const earl_recording *r, const earl_slice *s) {
  return earl_interner_at(&r->names, s->name) + 1;
}

/** What follows `prefix` in `text`, or NULL if it starts otherwise. */
static inline const char *earl_after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

/** The number of the track's slices that start by `ticks`. */
uint32_t earl_slices_by(const earl_recording *r, const earl_track *track, int64_t ticks);

/** The number in which a stream's id ends, or -1. */
int64_t earl_stream_number(const earl_recording *r, const earl_track *track);
