/* How the rarer relations are found: each record that takes part is noted under a topic and a key,
 * the notes are sorted, and each run of notes with one key is linked in time order. */
#pragma once

#include "link/relations.h"

typedef enum {
  /* Within a process. */
  EARL_TOPIC_TASK,
  EARL_TOPIC_THREAD_START,
  EARL_TOPIC_THREAD_END,
  EARL_TOPIC_RMA_OPERATION,
  EARL_TOPIC_IO_OPERATION,
  EARL_TOPIC_IO_HANDLE,
  EARL_TOPIC_LOCK,
  EARL_TOPIC_IO_LOCK,
  EARL_TOPIC_WINDOW,
  EARL_TOPIC_KERNEL,
  /* Between processes. */
  EARL_TOPIC_RMA_LOCK,
  EARL_TOPIC_RMA_PAIR
} earl_topic;

/** A record's part in what its key stands for. Of two sides that pair up, one opens and one closes.
 */
typedef enum { EARL_OPENS, EARL_CONTINUES, EARL_CLOSES, EARL_CLOSES_REMOTELY } earl_role;

typedef struct {
  uint32_t topic, role;
  uint64_t a, b; /* The key. */
  earl_id event;
  int64_t ticks; /* Filled by earl_note_add(). */
  earl_id other; /* As the topic sees fit. */
} earl_note;

typedef EARL_VEC(earl_note) earl_notes;

/** The notes from `first` up to `end`, which have one topic and key. */
typedef struct {
  const earl_note *first, *end;
} earl_run;

EARL_NODISCARD static inline earl_error *earl_note_add(const earl_trace *trace, earl_notes *notes,
                                                       earl_note note) {
  note.ticks = earl_ticks_of(trace, note.event);
  return earl_vec_push(notes, note);
}

/** Links the n-th note that opens with the n-th that closes, in both directions. */
EARL_NODISCARD earl_error *earl_link_in_turn(earl_trace *trace, earl_run run, earl_relation forth,
                                             earl_relation back);

/** A field of the record at `event`, numbered by EARL_AT(). */
static inline uint64_t earl_field_of(const earl_trace *trace, earl_id event, unsigned field) {
  return earl_plain_field(earl_location_of(trace, event), earl_id_index(event), field);
}

static inline unsigned earl_kind_of(const earl_trace *trace, earl_id event) {
  return earl_location_of(trace, event)->kind.at[earl_id_index(event)];
}

/* lifetimes.c: tasks, threads, I/O handles, operations, and locks within a process. */

EARL_NODISCARD earl_error *earl_note_lifetime(const earl_trace *trace, earl_id event,
                                              earl_notes *notes);

/** Links a run of a topic up to EARL_TOPIC_IO_HANDLE. `opened` has an entry for each thread of the
 *  process, which is NULL or a note of an earlier run. */
EARL_NODISCARD earl_error *earl_link_lifetime(earl_trace *trace, earl_run run,
                                              const earl_note **opened);

/** Links a run of EARL_TOPIC_LOCK or EARL_TOPIC_IO_LOCK. `before` is the run before it. */
EARL_NODISCARD earl_error *earl_link_lock(earl_trace *trace, earl_run run, earl_run before);

/* epochs.c: one-sided synchronisation. */

EARL_NODISCARD earl_error *earl_note_window(const earl_trace *trace, earl_id event,
                                            earl_notes *notes);

/** Links a run of EARL_TOPIC_WINDOW, and adds to `shared` the notes between processes. */
EARL_NODISCARD earl_error *earl_link_epochs(earl_trace *trace, earl_run run, earl_notes *shared,
                                            earl_worker *worker);

EARL_NODISCARD earl_error *earl_link_rma_locks(earl_trace *trace, earl_run run);

/* calls.c: relations that only the names of regions reveal. */

EARL_NODISCARD earl_error *earl_link_probes(earl_trace *trace, uint32_t location,
                                            earl_worker *worker);

/** Notes the launches or the kernels on a location of a process that has a device. */
EARL_NODISCARD earl_error *earl_note_kernels(const earl_trace *trace, uint32_t location,
                                             earl_notes *notes, earl_worker *worker);

EARL_NODISCARD earl_error *earl_link_kernels(earl_trace *trace, earl_run run);
