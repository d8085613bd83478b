/* Pairs sends with receives: on each channel, the n-th send with the n-th posted receive. A channel
 * joins two processes, on one communicator and tag. Each side works out its own links. */
#include "link/roster.h"
#include "link/steps.h"

typedef enum { SENDS, RECEIVES } side;

static const earl_ends *ends_of(const earl_location *l, side which) {
  return which == SENDS ? &l->sends : &l->receives;
}

static earl_roster *roster_of(earl_location *l, side which) {
  return which == SENDS ? &l->send_roster : &l->receive_roster;
}

static earl_ids *peers_of(earl_location *l, side which) {
  return which == SENDS ? &l->send_peers : &l->receive_peers;
}

static bool is_cancelled(const earl_location *l, const earl_end *end) {
  return end->request != EARL_NONE && l->kind.at[end->request] == EARL_KIND_MPI_REQUEST_CANCELLED;
}

/* The process that the location leads, or NULL. */
static const earl_process *process_led_by(const earl_trace *trace, uint32_t location) {
  const earl_place *place = &trace->defs.places.at[location];
  return place->thread ? NULL : &trace->defs.processes.at[place->process];
}

/* All four kinds of end start with the fields of MpiSend. */
static earl_error *enrol_location(earl_roster_builder *builder, uint32_t location, side which,
                                  earl_worker *worker) {
  const earl_trace *trace = builder->trace;
  const earl_location *l = &trace->locations.at[location];
  const earl_ends *ends = ends_of(l, which);
  struct {
    uint64_t address; /* Communicator and rank, inverted so that zeros mean "unknown". */
    uint32_t peer;
  } cache[16] = {0};
  if (ends->count) EARL_TRY(earl_vec_reserve(&builder->entries, ends->count));
  for (uint32_t row = 0; row < ends->count; row++) {
    EARL_POLL_ROW(worker, row, ends->count);
    const earl_end *end = &ends->at[row];
    if (is_cancelled(l, end)) continue;
    uint64_t comm = earl_plain_field(l, end->event, EARL_AT(MpiSend, communicator));
    uint64_t rank = earl_plain_field(l, end->event, EARL_AT(MpiSend, peer_rank));
    uint64_t tag = earl_plain_field(l, end->event, EARL_AT(MpiSend, tag));
    uint64_t address = ~(comm << 32 | rank);
    __auto_type known = &cache[(rank + comm) % EARL_COUNT(cache)];
    if (!address || known->address != address) {
      uint32_t index = earl_def_find(&trace->defs, EARL_DEF_COMM, comm);
      uint32_t peer = earl_comm_peer(&trace->defs, index, location, rank);
      known->address = address;
      known->peer = peer == EARL_NONE ? peer : earl_process_of(trace, peer);
    }
    uint32_t posted = which == RECEIVES && end->request != EARL_NONE ? end->request : end->event;
    if (known->peer != EARL_NONE)
      EARL_TRY(earl_roster_add(builder, comm << 32 | tag, known->peer, earl_id_make(location, row),
                               posted));
  }
  return NULL;
}

earl_error *earl_enrol_messages(earl_trace *trace, uint32_t location, earl_worker *worker) {
  const earl_process *process = process_led_by(trace, location);
  for (side which = SENDS; process && which <= RECEIVES; which++) {
    EARL_ROSTER_BUILDER(builder, trace, roster_of(&trace->locations.at[location], which));
    for (uint32_t i = 0; i < process->count; i++)
      EARL_TRY(enrol_location(&builder, location + i, which, worker));
    EARL_TRY(earl_roster_finish(&builder));
  }
  return NULL;
}

static earl_error *match_side(earl_trace *trace, uint32_t location, side which,
                              earl_worker *worker) {
  earl_location *locations = trace->locations.at;
  const earl_roster *own = roster_of(&locations[location], which);
  uint32_t done = 0;
  EARL_EACH (channel, own->series) {
    const earl_roster *other =
        roster_of(&locations[trace->defs.processes.at[channel->b].first], !which);
    const earl_series *twin = earl_roster_find(other, channel->a, earl_process_of(trace, location));
    for (uint32_t n = 0; twin && n < channel->count && n < twin->count; n++, done++) {
      EARL_POLL_ROW(worker, done, own->rows.count);
      earl_id row = own->rows.at[channel->first + n];
      peers_of(&locations[earl_id_location(row)], which)->at[earl_id_index(row)] =
          other->rows.at[twin->first + n];
    }
  }
  return NULL;
}

static earl_error *count_unmatched(earl_location *l, uint32_t location, side which) {
  const earl_ends *ends = ends_of(l, which);
  for (uint32_t row = 0; row < ends->count; row++) {
    if (peers_of(l, which)->at[row] != EARL_NIL || is_cancelled(l, &ends->at[row])) continue;
    EARL_TRY(earl_defects_note(
        &l->defects, which == SENDS ? EARL_DEFECT_UNMATCHED_SEND : EARL_DEFECT_UNMATCHED_RECEIVE,
        earl_id_make(location, ends->at[row].event)));
  }
  return NULL;
}

earl_error *earl_match_messages(earl_trace *trace, uint32_t location, earl_worker *worker) {
  const earl_process *process = process_led_by(trace, location);
  earl_location *first = &trace->locations.at[location];
  for (side which = SENDS; process && which <= RECEIVES; which++) {
    for (earl_location *l = first; l < first + process->count; l++) {
      EARL_TRY(earl_vec_resize(peers_of(l, which), ends_of(l, which)->count));
      EARL_EACH (peer, *peers_of(l, which)) *peer = EARL_NIL;
    }
    EARL_TRY(match_side(trace, location, which, worker));
    for (uint32_t i = 0; i < process->count; i++)
      EARL_TRY(count_unmatched(first + i, location + i, which));
  }
  return NULL;
}

/* When the message of a receive's row was sent, or EARL_NIL. */
static inline int64_t sent_at(const earl_trace *trace, const earl_location *l, uint32_t row) {
  earl_id send = l->receive_peers.at[row];
  if (send == EARL_NIL) return EARL_NIL;
  const earl_location *sender = earl_location_of(trace, send);
  return earl_ticks(sender, sender->sends.at[earl_id_index(send)].event);
}

earl_error *earl_check_message_clocks(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  for (uint32_t row = 0; row < l->receives.count; row++) {
    EARL_POLL_ROW(worker, row, l->receives.count);
    uint32_t event = l->receives.at[row].event;
    int64_t sent = sent_at(trace, l, row), received = earl_ticks(l, event);
    if (sent > received)
      EARL_TRY(earl_defects_add(&l->defects,
                                (earl_defect){1, earl_id_make(location, event), sent - received,
                                              EARL_DEFECT_CLOCK_VIOLATION}));
  }
  return NULL;
}

typedef struct {
  int64_t sent;
  uint32_t row;
} arrival;

/* The receives of later calls that nothing nearer was sent before: the nearest is on top, and the
 * times of sending fall towards the bottom. */
typedef EARL_VEC(arrival) arrivals;

static uint32_t nearest_sent_before(const arrivals *later, int64_t sent) {
  size_t low = 0, high = later->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (later->at[middle].sent < sent) low = middle + 1;
    else high = middle;
  }
  return low ? later->at[low - 1].row : EARL_NONE;
}

earl_error *earl_find_overtaken(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  EARL_CLEANUP(earl_vec_free) arrivals later = {0};
  EARL_CLEANUP(earl_vec_free) arrivals same_call = {0};
  uint32_t last_call = EARL_NONE;
  for (uint32_t row = (uint32_t)l->receives.count; row-- > 0;) {
    EARL_POLL_ROW(worker, l->receives.count - row, l->receives.count);
    uint32_t call = l->link.at[l->receives.at[row].event];
    if (call != last_call || call == EARL_NONE) {
      EARL_EACH (done, same_call) {
        while (later.count && later.at[later.count - 1].sent >= done->sent) later.count--;
        EARL_TRY(earl_vec_push(&later, *done));
      }
      same_call.count = 0;
    }
    last_call = call;
    arrival now = {sent_at(trace, l, row), row};
    if (now.sent == EARL_NIL) continue;
    earl_pair found = {row, nearest_sent_before(&later, now.sent)};
    if (found.value != EARL_NONE) EARL_TRY(earl_vec_push(&l->overtaken, found));
    EARL_TRY(earl_vec_push(&same_call, now));
  }
  earl_pair *rows = l->overtaken.at;
  for (size_t low = 0, high = l->overtaken.count; low + 1 < high; low++, high--) {
    earl_pair swapped = rows[low];
    rows[low] = rows[high - 1];
    rows[high - 1] = swapped;
  }
  return NULL;
}
