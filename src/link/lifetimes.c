/* Things within a process that one record opens and later ones name: tasks, threads, I/O handles,
 * one-sided and I/O operations, and the holding of a lock. */
#include "link/notes.h"

/* The fields of a record that make the two words of its key. */
typedef enum { KEY_NONE, KEY_0, KEY_0_1, KEY_0_2, KEY_0_3, KEY_0_4, KEY_0_5, KEY_01_2 } key_form;

typedef struct {
  uint8_t key, topic, role;
} rule;

#define RULE(KIND, TOPIC, ROLE, key) [EARL_KIND_##KIND] = {key, EARL_TOPIC_##TOPIC, EARL_##ROLE}

static const rule rules[EARL_KIND_COUNT] = {
    RULE(THREAD_TASK_CREATE, TASK, OPENS, KEY_01_2),
    RULE(THREAD_TASK_SWITCH, TASK, CONTINUES, KEY_01_2),
    RULE(THREAD_TASK_COMPLETE, TASK, CLOSES, KEY_01_2),
    RULE(OMP_TASK_CREATE, TASK, OPENS, KEY_0),
    RULE(OMP_TASK_SWITCH, TASK, CONTINUES, KEY_0),
    RULE(OMP_TASK_COMPLETE, TASK, CLOSES, KEY_0),
    RULE(THREAD_CREATE, THREAD_START, OPENS, KEY_0_1),
    RULE(THREAD_BEGIN, THREAD_START, CONTINUES, KEY_0_1),
    RULE(THREAD_END, THREAD_END, OPENS, KEY_0_1),
    RULE(THREAD_WAIT, THREAD_END, CONTINUES, KEY_0_1),
    RULE(RMA_PUT, RMA_OPERATION, OPENS, KEY_0_3),
    RULE(RMA_GET, RMA_OPERATION, OPENS, KEY_0_3),
    RULE(RMA_ATOMIC, RMA_OPERATION, OPENS, KEY_0_5),
    RULE(RMA_OP_TEST, RMA_OPERATION, CONTINUES, KEY_0_1),
    RULE(RMA_OP_COMPLETE_BLOCKING, RMA_OPERATION, CLOSES, KEY_0_1),
    RULE(RMA_OP_COMPLETE_NON_BLOCKING, RMA_OPERATION, CLOSES, KEY_0_1),
    RULE(RMA_OP_COMPLETE_REMOTE, RMA_OPERATION, CLOSES_REMOTELY, KEY_0_1),
    RULE(IO_OPERATION_BEGIN, IO_OPERATION, OPENS, KEY_0_4),
    RULE(IO_OPERATION_TEST, IO_OPERATION, CONTINUES, KEY_0_1),
    RULE(IO_OPERATION_ISSUED, IO_OPERATION, CONTINUES, KEY_0_1),
    RULE(IO_OPERATION_COMPLETE, IO_OPERATION, CLOSES, KEY_0_2),
    RULE(IO_OPERATION_CANCELLED, IO_OPERATION, CLOSES, KEY_0_1),
    RULE(THREAD_ACQUIRE_LOCK, LOCK, OPENS, KEY_01_2),
    RULE(THREAD_RELEASE_LOCK, LOCK, CLOSES, KEY_01_2),
    RULE(OMP_ACQUIRE_LOCK, LOCK, OPENS, KEY_0_1),
    RULE(OMP_RELEASE_LOCK, LOCK, CLOSES, KEY_0_1),
    RULE(IO_ACQUIRE_LOCK, IO_LOCK, OPENS, KEY_0),
    RULE(IO_RELEASE_LOCK, IO_LOCK, CLOSES, KEY_0),
};

static earl_error *note_handle(const earl_trace *trace, earl_id event, earl_notes *notes) {
  unsigned kind = earl_kind_of(trace, event);
  if (kind < EARL_KIND_IO_CREATE_HANDLE || kind == EARL_KIND_IO_DELETE_FILE) return NULL;
  bool duplicates = kind == EARL_KIND_IO_DUPLICATE_HANDLE;
  bool opens = duplicates || kind == EARL_KIND_IO_CREATE_HANDLE;
  uint64_t handle =
      earl_field_of(trace, event, duplicates ? EARL_AT(IoDuplicateHandle, handle) : 0);
  return earl_note_add(trace, notes,
                       (earl_note){EARL_TOPIC_IO_HANDLE, opens ? EARL_OPENS : EARL_CONTINUES,
                                   handle, .event = event});
}

earl_error *earl_note_lifetime(const earl_trace *trace, earl_id event, earl_notes *notes) {
  EARL_TRY(note_handle(trace, event, notes));
  rule r = rules[earl_kind_of(trace, event)];
  if (r.key == KEY_NONE) return NULL;
  earl_note note = {r.topic, r.role, earl_field_of(trace, event, 0), .event = event};
  if (r.key == KEY_01_2) note.a = note.a << 32 | earl_field_of(trace, event, 1);
  if (r.key != KEY_0) note.b = earl_field_of(trace, event, r.key == KEY_01_2 ? 2 : r.key - KEY_0);
  return earl_note_add(trace, notes, note);
}

/* The links of a topic: to the opening record, and from it to the first that continues. */
static const struct {
  earl_relation back, start;
} relations[] = {
    [EARL_TOPIC_TASK] = {EARL_LINK_CREATION, EARL_LINK_START},
    [EARL_TOPIC_THREAD_START] = {EARL_LINK_CREATION, EARL_LINK_START},
    [EARL_TOPIC_THREAD_END] = {EARL_LINK_AWAITED, EARL_LINK_NONE},
    [EARL_TOPIC_RMA_OPERATION] = {EARL_LINK_POSTING, EARL_LINK_NONE},
    [EARL_TOPIC_IO_OPERATION] = {EARL_LINK_POSTING, EARL_LINK_NONE},
    [EARL_TOPIC_IO_HANDLE] = {EARL_LINK_CREATION, EARL_LINK_NONE},
};

static earl_error *link_later(earl_trace *trace, const earl_note *note, earl_id opening,
                              earl_id *continued) {
  EARL_TRY(earl_link_add(trace, note->event, relations[note->topic].back, opening));
  if (note->role != EARL_CONTINUES)
    return earl_link_add(trace, opening,
                         note->role == EARL_CLOSES ? EARL_LINK_COMPLETION
                                                   : EARL_LINK_REMOTE_COMPLETION,
                         note->event);
  earl_id previous = *continued;
  *continued = note->event;
  if (previous == EARL_NIL)
    return earl_link_add(trace, opening, relations[note->topic].start, note->event);
  if (note->topic != EARL_TOPIC_TASK) return NULL;
  return earl_link_add(trace, note->event, EARL_LINK_PREVIOUS_SWITCH, previous);
}

/* A key may be used again, and threads may give their operations the same one at the same time. So
 * an operation's record belongs to its own thread's latest opening, if there is one. */
earl_error *earl_link_lifetime(earl_trace *trace, earl_run run, const earl_note **opened) {
  bool by_thread = relations[run.first->topic].back == EARL_LINK_POSTING;
  earl_id latest = EARL_NIL, continued = EARL_NIL;
  for (const earl_note *note = run.first; note < run.end; note++) {
    const earl_note **own = &opened[trace->defs.places.at[earl_id_location(note->event)].thread];
    if (note->role == EARL_OPENS) {
      *own = note;
      latest = note->event;
      continued = EARL_NIL;
    } else if (latest != EARL_NIL) {
      bool has_own = by_thread && *own && *own >= run.first;
      EARL_TRY(link_later(trace, note, has_own ? (*own)->event : latest, &continued));
    }
  }
  return NULL;
}

/* The last release of a run, or EARL_NIL. */
static earl_id last_release(earl_run run) {
  for (const earl_note *note = run.end; note > run.first; note--) {
    if (note[-1].role == EARL_CLOSES) return note[-1].event;
  }
  return EARL_NIL;
}

static earl_error *link_turn(earl_trace *trace, earl_id acquire, earl_id previous) {
  EARL_TRY(earl_link_add(trace, acquire, EARL_LINK_PREVIOUS_HOLDER, previous));
  return earl_link_add(trace, previous, EARL_LINK_NEXT_HOLDER, acquire);
}

static earl_error *link_hold(earl_trace *trace, earl_id acquire, earl_id release) {
  EARL_TRY(earl_link_add(trace, release, EARL_LINK_ACQUIRE, acquire));
  return earl_link_add(trace, acquire, EARL_LINK_RELEASE, release);
}

/* A thread lock's run is one turn with the lock: the key ends in its number. It holds several
 * acquisitions only if the lock nests. */
earl_error *earl_link_lock(earl_trace *trace, earl_run run, earl_run before) {
  const earl_note *first = run.first;
  bool follows = first->topic == EARL_TOPIC_LOCK && before.first->topic == first->topic &&
                 before.first->a == first->a && before.first->b + 1 == first->b;
  earl_id previous = follows ? last_release(before) : EARL_NIL;
  if (run.end - first == 2 && first[0].role == EARL_OPENS && first[1].role == EARL_CLOSES) {
    EARL_TRY(link_turn(trace, first[0].event, previous));
    return link_hold(trace, first[0].event, first[1].event);
  }
  EARL_AUTOVEC(earl_id) held = {0};
  for (const earl_note *note = first; note < run.end; note++) {
    if (note->role == EARL_OPENS) {
      EARL_TRY(earl_vec_push(&held, note->event));
      EARL_TRY(link_turn(trace, note->event, previous));
      previous = EARL_NIL;
    } else if (held.count) {
      EARL_TRY(link_hold(trace, held.at[--held.count], note->event));
    }
  }
  return NULL;
}
