/* Pairs sends with receives: on each channel, the n-th send with the n-th posted receive. A channel
 * joins two processes, on one communicator and tag. Each side works out its own links. */
#include "link/relations.h"
#include "link/roster.h"
#include "link/steps.h"

enum { ROWS_AHEAD = 32 };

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

static bool is_cancelled(const earl_trace *trace, side which, uint32_t location, uint32_t row) {
  return which == SENDS && earl_send_cancellation(trace, earl_id_make(location, row)) != EARL_NIL;
}

/* The process that the location leads, or NULL. */
static const earl_process *process_led_by(const earl_trace *trace, uint32_t location) {
  const earl_place *place = &trace->defs.places.at[location];
  return place->thread ? NULL : &trace->defs.processes.at[place->process];
}

/* A channel that was lately used. */
typedef struct {
  uint64_t address; /* Communicator and rank, inverted so that zeros mean "unknown". */
  uint32_t tag;
  uint32_t series; /* EARL_NONE if the rank means no process. */
} channel;

static earl_error *find_channel(earl_roster_builder *builder, uint32_t location, uint64_t comm,
                                uint64_t rank, uint64_t tag, uint32_t *ret) {
  const earl_definitions *defs = &builder->trace->defs;
  const uint32_t peer =
      earl_comm_peer(defs, earl_def_find(defs, EARL_DEF_COMM, comm), location, rank);
  *ret = EARL_NONE;
  if (peer == EARL_NONE) return NULL;
  return earl_roster_series(builder, comm << 32 | tag, earl_process_of(builder->trace, peer), ret);
}

/* All four kinds of end start with the fields of MpiSend. */
static earl_error *enrol_location(earl_roster_builder *builder, uint32_t location, side which,
                                  earl_worker *worker) {
  const earl_location *l = &builder->trace->locations.at[location];
  const earl_ends *ends = ends_of(l, which);
  const bool hands_over = l->links.count; /* See link/handovers.c. */
  const bool any_cancelled = hands_over || earl_kind_count(l, EARL_KIND_MPI_REQUEST_CANCELLED);
  builder->disordered |= hands_over;
  channel recent[32] = {0};
  if (ends->count) EARL_TRY(earl_vec_reserve(&builder->entries, ends->count));
  for (uint32_t row = 0; row < ends->count; row++) {
    EARL_POLL_ROW(worker, row, ends->count);
    const earl_end end = ends->at[row];
    if (row + ROWS_AHEAD < ends->count)
      __builtin_prefetch(&l->data.at[ends->at[row + ROWS_AHEAD].event]);
    if (any_cancelled && is_cancelled(builder->trace, which, location, row)) continue;
    const uint32_t fields = l->data.at[end.event];
    const uint64_t comm = earl_unpack(l, fields, EARL_AT(MpiSend, communicator));
    const uint64_t rank = earl_unpack(l, fields, EARL_AT(MpiSend, peer_rank));
    const uint64_t tag = earl_unpack(l, fields, EARL_AT(MpiSend, tag));
    const uint64_t address = ~(comm << 32 | rank);
    channel *known = &recent[(rank + 7 * tag + comm) % EARL_COUNT(recent)];
    if (EARL_UNLIKELY(!address || known->address != address || known->tag != tag)) {
      *known = (channel){address, (uint32_t)tag, EARL_NONE};
      EARL_TRY(find_channel(builder, location, comm, rank, tag, &known->series));
    }
    uint32_t posted = which == RECEIVES && end.request != EARL_NONE ? end.request : end.event;
    if (known->series != EARL_NONE)
      EARL_TRY(earl_roster_extend(builder, known->series, earl_id_make(location, row), posted));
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
  EARL_EACH (series, own->series) {
    const earl_roster *other =
        roster_of(&locations[trace->defs.processes.at[series->b].first], !which);
    const earl_series *twin = earl_roster_find(other, series->a, earl_process_of(trace, location));
    for (uint32_t n = 0; twin && n < series->count && n < twin->count; n++, done++) {
      EARL_POLL_ROW(worker, done, own->rows.count);
      earl_id row = own->rows.at[series->first + n];
      peers_of(&locations[earl_id_location(row)], which)->at[earl_id_index(row)] =
          other->rows.at[twin->first + n];
    }
  }
  return NULL;
}

static earl_error *count_unmatched(earl_trace *trace, uint32_t location, side which) {
  earl_location *l = &trace->locations.at[location];
  const earl_ends *ends = ends_of(l, which);
  for (uint32_t row = 0; row < ends->count; row++) {
    if (peers_of(l, which)->at[row] != EARL_NIL || is_cancelled(trace, which, location, row))
      continue;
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
      EARL_TRY(count_unmatched(trace, location + i, which));
  }
  return NULL;
}
