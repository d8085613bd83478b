/* A request belongs to its process, so one thread may start it and another complete it. What each
 * thread's own listing has left over is paired here by id, in time order, and linked. */
#include "base/map.h"
#include "link/notes.h"
#include "link/steps.h"

enum { SEND, RECEIVE, COLLECTIVE, REQUEST_TYPES, ANY = REQUEST_TYPES };

static const struct {
  uint8_t takes_part, role, type, field;
} records[EARL_KIND_COUNT] = {
#define ROW(KIND, Record, role, type)                                                              \
  [EARL_KIND_##KIND] = {true, role, type, EARL_AT(Record, request_id)}
    ROW(MPI_ISEND, MpiIsend, EARL_OPENS, SEND),
    ROW(MPI_ISEND_COMPLETE, MpiIsendComplete, EARL_CLOSES, SEND),
    ROW(MPI_IRECV_REQUEST, MpiIrecvRequest, EARL_OPENS, RECEIVE),
    ROW(MPI_IRECV, MpiIrecv, EARL_CLOSES, RECEIVE),
    ROW(NON_BLOCKING_COLLECTIVE_REQUEST, NonBlockingCollectiveRequest, EARL_OPENS, COLLECTIVE),
    ROW(NON_BLOCKING_COLLECTIVE_COMPLETE, NonBlockingCollectiveComplete, EARL_CLOSES, COLLECTIVE),
    ROW(MPI_REQUEST_TEST, MpiRequestTest, EARL_CONTINUES, ANY),
    ROW(MPI_REQUEST_CANCELLED, MpiRequestCancelled, EARL_CLOSES, ANY),
};

static bool has_defect(const earl_location *l, earl_defect_kind kind) {
  EARL_EACH (defect, l->defects) {
    if (defect->kind == kind) return true;
  }
  return false;
}

static bool is_left_over(const earl_location *l, uint32_t event) {
  const earl_ends *ends = l->kind.at[event] == EARL_KIND_MPI_ISEND   ? &l->sends
                          : l->kind.at[event] == EARL_KIND_MPI_IRECV ? &l->receives
                                                                     : NULL;
  if (ends) return ends->at[earl_row_find(ends, event)].request == EARL_NONE;
  return earl_pair_find(&l->requests, event) == EARL_NONE;
}

/* A note's `a` is the request's id, and its `b` the type. */
static earl_error *note_leftovers(const earl_trace *trace, uint32_t location, earl_notes *notes,
                                  earl_worker *worker) {
  const earl_location *l = &trace->locations.at[location];
  for (uint32_t i = 0; i < earl_event_count(l); i++) {
    EARL_POLL_AT(worker, i, earl_event_count(l));
    const __auto_type record = records[l->kind.at[i]];
    if (!record.takes_part || !is_left_over(l, i)) continue;
    const earl_note note = {.role = record.role,
                            .a = earl_plain_field(l, i, record.field),
                            .b = record.type,
                            .event = earl_id_make(location, i),
                            .other = EARL_NIL};
    EARL_TRY(earl_note_add(trace, notes, note));
  }
  return NULL;
}

static int by_time(const void *left, const void *right) {
  const earl_note *a = left, *b = right;
  if (a->ticks != b->ticks) return EARL_ORDER(a->ticks, b->ticks);
  return a->role != b->role ? EARL_ORDER(a->role, b->role) : EARL_ORDER(a->event, b->event);
}

/* The number of the latest note that started a pending request which `note` can mean. */
static uint32_t find_start(const earl_map *pending, const earl_note *note) {
  uint32_t latest = EARL_NONE;
  for (unsigned type = SEND; type < REQUEST_TYPES; type++) {
    const uint32_t start = earl_map_get(pending, note->a, type);
    if ((note->b == type || note->b == ANY) && start != EARL_NONE &&
        (latest == EARL_NONE || start > latest))
      latest = start;
  }
  return latest;
}

/* Links the notes, and sets `other` in those that it pairs. */
static earl_error *pair_notes(earl_trace *trace, earl_notes *notes) {
  EARL_AUTOMAP pending = {.slots.space = trace->job.space};
  earl_vec_sort(notes, by_time);
  for (uint32_t i = 0; i < notes->count; i++) {
    earl_note *note = &notes->at[i];
    if (note->role == EARL_OPENS) {
      EARL_TRY(earl_map_put(&pending, note->a, note->b, i));
      continue;
    }
    const uint32_t found = find_start(&pending, note);
    if (found == EARL_NONE) continue;
    earl_note *start = &notes->at[found];
    note->other = start->event;
    EARL_TRY(earl_link_add(trace, note->event, EARL_LINK_POSTING, start->event));
    if (note->role == EARL_CONTINUES) continue;
    start->other = note->event;
    EARL_TRY(earl_link_add(trace, start->event, EARL_LINK_COMPLETION, note->event));
    earl_map_take(&pending, start->a, start->b);
  }
  return NULL;
}

static earl_error *count_unpaired(earl_trace *trace, const earl_notes *notes) {
  EARL_EACH (note, *notes) {
    if (note->other != EARL_NIL || note->role == EARL_CONTINUES) continue;
    EARL_TRY(earl_defects_note(&trace->locations.at[earl_id_location(note->event)].defects,
                               note->role == EARL_OPENS ? EARL_DEFECT_UNFINISHED_REQUEST
                                                        : EARL_DEFECT_UNKNOWN_REQUEST,
                               note->event));
  }
  return NULL;
}

earl_error *earl_hand_over_requests(earl_trace *trace, uint32_t location, earl_worker *worker) {
  const earl_place *place = &trace->defs.places.at[location];
  const uint32_t threads = place->thread ? 0 : trace->defs.processes.at[place->process].count;
  earl_location *first = &trace->locations.at[location];
  bool any = false;
  for (uint32_t i = 0; threads > 1 && i < threads; i++)
    any |= has_defect(first + i, EARL_DEFECT_UNKNOWN_REQUEST);
  if (!any) return NULL;
  EARL_CLEANUP(earl_vec_free) earl_notes notes = {.space = trace->job.space};
  for (uint32_t i = 0; i < threads; i++) {
    EARL_TRY(note_leftovers(trace, location + i, &notes, worker));
    earl_defects_forget(&first[i].defects, EARL_DEFECT_UNKNOWN_REQUEST);
    earl_defects_forget(&first[i].defects, EARL_DEFECT_UNFINISHED_REQUEST);
  }
  EARL_TRY(pair_notes(trace, &notes));
  for (uint32_t i = 0; i < threads; i++) EARL_TRY(earl_sort_links(first + i));
  return count_unpaired(trace, &notes);
}
