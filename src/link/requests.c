/* Lists the ends of a location's messages, and ties requests to their completions. */
#include "base/map.h"
#include "link/steps.h"
#include "store/sieve.h"

/* The second word of a pending request's key. A send's value is its row in `sends`, and that of the
 * others their row in `requests`. */
enum { SEND, RECEIVE, COLLECTIVE, REQUEST_TYPES };

enum { NEAR_REQUESTS = 16 };

typedef struct {
  uint64_t id;
  uint32_t row; /* EARL_NONE if the slot is free. */
} request;

typedef struct {
  earl_location *l;
  uint32_t location;
  /* Few requests are pending at a time. Only one that finds its slot taken goes to the map. */
  request near[REQUEST_TYPES][NEAR_REQUESTS];
  earl_map far;
} lister;

static void release(lister *s) { earl_map_free(&s->far); }

EARL_INLINE request *slot_of(lister *s, uint64_t id, unsigned type) {
  return &s->near[type][id % NEAR_REQUESTS];
}

EARL_INLINE earl_error *put_pending(lister *s, uint64_t id, unsigned type, uint32_t row) {
  request *slot = slot_of(s, id, type);
  if (slot->row != EARL_NONE && slot->id != id) return earl_map_put(&s->far, id, type, row);
  if (s->far.count) earl_map_take(&s->far, id, type);
  *slot = (request){id, row};
  return NULL;
}

static uint32_t get_pending(lister *s, uint64_t id, unsigned type) {
  const request *slot = slot_of(s, id, type);
  return slot->row != EARL_NONE && slot->id == id ? slot->row : earl_map_get(&s->far, id, type);
}

EARL_INLINE uint32_t take_pending(lister *s, uint64_t id, unsigned type) {
  request *slot = slot_of(s, id, type);
  const uint32_t row = slot->row;
  if (row == EARL_NONE || slot->id != id) return earl_map_take(&s->far, id, type);
  slot->row = EARL_NONE;
  return row;
}

static earl_error *note(lister *s, earl_defect_kind kind, uint32_t event) {
  return earl_defects_note(&s->l->defects, kind, earl_id_make(s->location, event));
}

EARL_INLINE earl_error *add_end(lister *s, earl_ends *ends, earl_end end) {
  earl_location *l = s->l;
  ends->at[ends->count++] = end;
  uint32_t call = l->link.at[end.event];
  if (call == EARL_NONE) return note(s, EARL_DEFECT_OUTSIDE_REGION, end.event);
  l->nodes.at[l->data.at[call]].holds |= EARL_HOLDS_MESSAGE;
  return NULL;
}

EARL_INLINE earl_error *post(lister *s, uint32_t event, unsigned type) {
  earl_pairs *requests = &s->l->requests;
  uint64_t id = earl_plain_field(s->l, event, EARL_AT(MpiIrecvRequest, request_id));
  EARL_TRY(put_pending(s, id, type, (uint32_t)requests->count));
  requests->at[requests->count++] = (earl_pair){event, EARL_NONE};
  return NULL;
}

static uint32_t start_of(const lister *s, unsigned type, uint32_t row) {
  return type == SEND ? s->l->sends.at[row].event : s->l->requests.at[row].event;
}

/* Ends a pending request at `event`, and sets `*start` to its first event or EARL_NONE. */
EARL_INLINE earl_error *complete(lister *s, uint32_t event, uint64_t id, unsigned type,
                                 uint32_t *start) {
  uint32_t row = take_pending(s, id, type);
  *start = row == EARL_NONE ? row : start_of(s, type, row);
  if (row == EARL_NONE) return note(s, EARL_DEFECT_UNKNOWN_REQUEST, event);
  if (type == SEND) s->l->sends.at[row].request = event;
  else s->l->requests.at[row].value = event;
  return NULL;
}

EARL_INLINE void refer_back(lister *s, uint32_t event, uint32_t start) {
  if (start != EARL_NONE) s->l->requests.at[s->l->requests.count++] = (earl_pair){event, start};
}

/* A test or a cancellation does not say of what. It means the latest use of its id. */
static earl_error *test_or_cancel(lister *s, uint32_t event, bool cancels) {
  uint64_t id = earl_plain_field(s->l, event, EARL_AT(MpiRequestTest, request_id));
  uint32_t start = EARL_NONE;
  unsigned latest = SEND;
  for (unsigned type = SEND; type < REQUEST_TYPES; type++) {
    uint32_t row = get_pending(s, id, type);
    if (row == EARL_NONE || (start != EARL_NONE && start > start_of(s, type, row))) continue;
    start = start_of(s, type, row);
    latest = type;
  }
  if (cancels) EARL_TRY(complete(s, event, id, latest, &start));
  refer_back(s, event, start);
  return NULL;
}

EARL_INLINE earl_error *list_event(lister *s, uint32_t i) {
  earl_location *l = s->l;
  uint32_t start = EARL_NONE;
  switch (l->kind.at[i]) {
  case EARL_KIND_MPI_SEND:
    return add_end(s, &l->sends, (earl_end){i, i});
  case EARL_KIND_MPI_RECV:
    return add_end(s, &l->receives, (earl_end){i, i});
  case EARL_KIND_MPI_ISEND:
    EARL_TRY(put_pending(s, earl_plain_field(l, i, EARL_AT(MpiIsend, request_id)), SEND,
                         (uint32_t)l->sends.count));
    return add_end(s, &l->sends, (earl_end){i, EARL_NONE});
  case EARL_KIND_MPI_ISEND_COMPLETE:
    EARL_TRY(complete(s, i, earl_plain_field(l, i, EARL_AT(MpiIsendComplete, request_id)), SEND,
                      &start));
    refer_back(s, i, start);
    return NULL;
  case EARL_KIND_MPI_IRECV_REQUEST:
    return post(s, i, RECEIVE);
  case EARL_KIND_MPI_IRECV:
    EARL_TRY(
        complete(s, i, earl_plain_field(l, i, EARL_AT(MpiIrecv, request_id)), RECEIVE, &start));
    return add_end(s, &l->receives, (earl_end){i, start});
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST:
    return post(s, i, COLLECTIVE);
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE:
    EARL_TRY(complete(s, i,
                      earl_plain_field(l, i, EARL_AT(NonBlockingCollectiveComplete, request_id)),
                      COLLECTIVE, &start));
    refer_back(s, i, start);
    return NULL;
  case EARL_KIND_MPI_REQUEST_TEST:
  case EARL_KIND_MPI_REQUEST_CANCELLED:
    return test_or_cancel(s, i, l->kind.at[i] == EARL_KIND_MPI_REQUEST_CANCELLED);
  default:
    return NULL;
  }
}

static earl_error *list_events(lister *s, earl_sieve events) {
  while (earl_sieve_next(&events)) EARL_TRY(list_event(s, events.event));
  return NULL;
}

static earl_error *reserve(earl_ends *ends, size_t count) {
  return count ? earl_vec_reserve(ends, count) : NULL;
}

earl_error *earl_list_messages(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  size_t sends = 0, receives = 0, requests = 0;
  EARL_EACH (row, l->census) {
    unsigned kind = row->event;
    if (kind == EARL_KIND_MPI_SEND || kind == EARL_KIND_MPI_ISEND) sends += row->value;
    else if (kind == EARL_KIND_MPI_RECV || kind == EARL_KIND_MPI_IRECV) receives += row->value;
    else if ((kind >= EARL_KIND_MPI_ISEND_COMPLETE && kind <= EARL_KIND_MPI_REQUEST_CANCELLED) ||
             kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST ||
             kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE)
      requests += row->value;
  }
  if (!sends && !receives && !requests) return NULL;
  EARL_TRY(reserve(&l->sends, sends));
  EARL_TRY(reserve(&l->receives, receives));
  if (requests) EARL_TRY(earl_vec_reserve(&l->requests, requests));

  EARL_CLEANUP(release) lister s = {l, location, .far.slots.space = trace->job.space};
  memset(s.near, 0xFF, sizeof s.near);
  for (uint32_t first = 0, end = 0; first < earl_event_count(l); first = end) {
    EARL_TRY(earl_worker_stride(worker, first, earl_event_count(l), &end));
    EARL_TRY(list_events(&s, earl_sieve_start(l, first, end, EARL_KIND_MPI_SEND,
                                              EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE)));
  }
  EARL_EACH (send, l->sends) {
    if (send->request == EARL_NONE) EARL_TRY(note(&s, EARL_DEFECT_UNFINISHED_REQUEST, send->event));
  }
  EARL_EACH (posted, l->requests) {
    if (posted->value == EARL_NONE)
      EARL_TRY(note(&s, EARL_DEFECT_UNFINISHED_REQUEST, posted->event));
  }
  return NULL;
}
