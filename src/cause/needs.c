#include "cause/needs.h"

#include "link/groups.h"
#include "link/relations.h"
#include "query/message.h"

/* From this length on, MPI libraries do not buffer a message for a receive that is yet to come. */
enum { RENDEZVOUS_BYTES = 1 << 16 };

/* Below this length they all do. */
enum { EAGER_BYTES = 1 << 10 };

enum { ROWS_AHEAD = 16 };

/* OTF2's collective operations. */
enum { BCAST = 1, GATHER, GATHERV, SCATTER, SCATTERV, ALLGATHER, ALLGATHERV, ALLTOALL };
enum { ALLREDUCE = 11, REDUCE, REDUCE_SCATTER, SCAN, EXSCAN, REDUCE_SCATTER_BLOCK };

static const earl_need no_need = {EARL_NEED_NONE, EARL_NEED_EVENT, EARL_NIL, 0, 0};

static inline earl_need need_of(const earl_need_finder *f, earl_need_strength strength,
                                earl_id source) {
  if (source == EARL_NIL) return no_need;
  return (earl_need){strength, EARL_NEED_EVENT, source, 0, earl_ticks_of(f->trace, source)};
}

/* Finds the row of an event, which is mostly the one after the last, and loads later rows ahead. */
#define next_row(table, event, hint)                                                               \
  next_row_raw((table)->at, sizeof *(table)->at, (uint32_t)(table)->count, (event), (hint))

static inline uint32_t next_row_raw(const void *rows, size_t size, uint32_t count, uint32_t event,
                                    uint32_t *hint) {
  if (*hint + ROWS_AHEAD < count)
    __builtin_prefetch((const char *)rows + (*hint + ROWS_AHEAD) * size);
  return earl_row_find_raw(rows, size, count, event, hint);
}

static inline uint64_t bytes_of(const earl_location *l, uint32_t send) {
  const size_t word = l->data.at[send] / EARL_PACKED_FORMS + 4 * ROWS_AHEAD;
  if (word < l->words.count) __builtin_prefetch(&l->words.at[word]);
  return earl_plain_field(l, send, EARL_AT(MpiSend, bytes));
}

static int64_t *transit_of(earl_transits *transits, const earl_trace *trace, earl_id send,
                           uint32_t receiver) {
  uint64_t bytes = bytes_of(earl_location_of(trace, send), earl_id_index(send));
  bool leaves_node = transits->nodes.at[earl_id_location(send)] != transits->nodes.at[receiver];
  return &transits->least[leaves_node][bytes ? 64 - __builtin_clzll(bytes) : 0];
}

/* Only a receiver that was already waiting shows how long a message takes. */
static void observe(earl_transits *transits, const earl_trace *trace, uint32_t location,
                    uint32_t row) {
  const earl_location *l = &trace->locations.at[location];
  earl_id send = earl_send_event(trace, l->receive_peers.at[row]);
  uint32_t event = l->receives.at[row].event, call = l->link.at[event];
  if (send == EARL_NIL || call == EARL_NONE) return;
  int64_t sent = earl_ticks_of(trace, send);
  if (earl_kind_completes(l->kind.at[call + 1]) && earl_ticks(l, call + 1) >= sent)
    event = call + 1;
  if (sent < earl_ticks(l, call) || sent > earl_ticks(l, event)) return;
  int64_t *least = transit_of(transits, trace, send, location);
  *least = earl_min(*least, earl_ticks(l, event) - sent);
}

typedef struct {
  earl_transits *transits;
  const earl_trace *trace;
} survey;

static earl_error *observe_all(void *context, earl_pace *pace) {
  const survey *s = context;
  for (uint32_t location = 0; location < s->trace->locations.count; location++) {
    for (uint32_t row = 0; row < s->trace->locations.at[location].receives.count; row++) {
      observe(s->transits, s->trace, location, row);
      EARL_TRY(earl_pace_spend(pace, 32));
    }
  }
  return NULL;
}

earl_error *earl_transits_measure(earl_transits *transits, const earl_trace *trace) {
  const earl_definitions *defs = &trace->defs;
  EARL_EACH (place, defs->places) {
    uint32_t group = defs->processes.at[place->process].group;
    EARL_TRY(earl_vec_push(&transits->nodes, earl_def_follow(defs, EARL_DEF_LOCATION_GROUP, group,
                                                             EARL_AT(LOCATION_GROUP, node))));
  }
  for (size_t size = 0; size < EARL_SIZE_CLASSES; size++)
    transits->least[0][size] = transits->least[1][size] = INT64_MAX;
  return earl_run_paced(&trace->job, "timing messages", observe_all, &(survey){transits, trace});
}

EARL_INLINE earl_need need_of_receive(earl_need_finder *f, uint32_t event) {
  uint32_t row = next_row(&f->l->receives, event, &f->receive_hint);
  if (row + ROWS_AHEAD < f->l->receives.count)
    __builtin_prefetch(&f->l->receive_peers.at[row + ROWS_AHEAD]);
  earl_need need =
      need_of(f, EARL_NEED_STRICT, earl_send_event(f->trace, f->l->receive_peers.at[row]));
  if (!need.strength || !f->transits) return need;
  int64_t least = *transit_of((earl_transits *)f->transits, f->trace, need.source, f->location);
  need.transit = least == INT64_MAX ? 0 : least;
  return need;
}

/* Whether a send is one of MPI_Ssend or MPI_Issend. */
static inline bool is_synchronous(earl_need_finder *f, uint32_t send) {
  const uint32_t call = f->l->link.at[send];
  if (call == EARL_NONE || f->l->data.at[call] + 1 == f->plain_send) return false;
  if (earl_roles_around(f->trace, f->l, send).call == EARL_CALL_SYNCHRONOUS_SEND) return true;
  f->plain_send = f->l->data.at[call] + 1;
  return false;
}

/* A send waits for its receive if it must, or if it was seen to. A blocking receive counts as
 * posted at the event before its record. */
static earl_need need_of_send(earl_need_finder *f, uint32_t send, uint32_t done) {
  uint32_t row = next_row(&f->l->sends, send, &f->send_hint), call = f->l->link.at[done];
  earl_id receive = row == EARL_NONE ? EARL_NIL : f->l->send_peers.at[row];
  if (receive == EARL_NIL || call == EARL_NONE) return no_need;
  if (row + ROWS_AHEAD < f->l->sends.count)
    __builtin_prefetch(&f->l->send_peers.at[row + ROWS_AHEAD]);
  const earl_location *receiver = earl_location_of(f->trace, receive);
  earl_end end = receiver->receives.at[earl_id_index(receive)];
  uint32_t posting = end.request == end.event ? end.event - 1 : end.request;
  if (posting == EARL_NONE) return no_need;
  int64_t posted = earl_ticks(receiver, posting);
  bool waits = posted > earl_ticks(f->l, call) || bytes_of(f->l, send) >= RENDEZVOUS_BYTES ||
               is_synchronous(f, send);
  return waits ? need_of(f, EARL_NEED_LIKELY, earl_id_make(earl_id_location(receive), posting))
               : no_need;
}

/* If a call completes several requests, it was not a short send that it waited for. */
static earl_need need_of_completion(earl_need_finder *f, uint32_t event) {
  uint32_t row = next_row(&f->l->requests, event, &f->request_hint);
  if (row == EARL_NONE) return no_need;
  const uint32_t send = f->l->requests.at[row].value;
  bool has_company =
      earl_kind_completes(f->l->kind.at[event - 1]) ||
      (event + 1 < earl_event_count(f->l) && earl_kind_completes(f->l->kind.at[event + 1]));
  if (has_company && bytes_of(f->l, send) < EAGER_BYTES && !is_synchronous(f, send)) return no_need;
  return need_of_send(f, send, event);
}

static uint32_t root_position(const earl_need_finder *f, earl_id part, uint32_t end) {
  const earl_definitions *defs = &f->trace->defs;
  uint32_t comm = earl_meeting_comm(f->trace, part);
  uint32_t root = earl_comm_peer(defs, comm, f->location,
                                 earl_plain_field(f->l, end, EARL_AT(MpiCollectiveEnd, root_rank)));
  return root == EARL_NONE ? root : earl_comm_position(defs, comm, root);
}

static earl_need need_of_root(const earl_need_finder *f, earl_need_strength strength, earl_id part,
                              uint32_t end) {
  uint32_t position = root_position(f, part, end);
  earl_id root = position == EARL_NONE ? EARL_NIL : earl_meeting_member(f->trace, part, position);
  if (root == EARL_NIL || root == part) return no_need;
  return need_of(f, strength,
                 earl_id_make(earl_id_location(root), earl_meeting_at(f->trace, root)->begin));
}

/* Without data from each member, an operation may return before all have come. */
static earl_need need_of_collective(const earl_need_finder *f, earl_id part, uint32_t end) {
  bool receives = earl_plain_field(f->l, end, EARL_AT(MpiCollectiveEnd, bytes_received));
  bool is_inter = earl_comm_is_inter(&f->trace->defs, earl_meeting_comm(f->trace, part));
  const earl_need likely = {EARL_NEED_LIKELY, EARL_NEED_ALL, part, 0, 0};
  const earl_need strict = {EARL_NEED_STRICT, EARL_NEED_ALL, part, 0, 0};
  const earl_need for_data = receives && !is_inter ? strict : likely;
  uint64_t operation = earl_plain_field(f->l, end, EARL_AT(MpiCollectiveEnd, operation));
  switch (operation) {
  case EARL_OP_BARRIER:
    return strict;
  case BCAST:
  case SCATTER:
  case SCATTERV:
    return need_of_root(f, for_data.strength, part, end);
  case REDUCE:
  case GATHER:
  case GATHERV:
    if (is_inter) return receives ? likely : no_need;
    if (root_position(f, part, end) != earl_meeting_position(f->trace, part)) return no_need;
    return operation == GATHERV ? likely : for_data;
  case SCAN:
  case EXSCAN:
    return (earl_need){for_data.strength, EARL_NEED_LOWER, part, 0, 0};
  case ALLGATHER:
  case ALLTOALL:
  case ALLREDUCE:
  case REDUCE_SCATTER:
  case REDUCE_SCATTER_BLOCK:
    return for_data;
  default:
    return likely;
  }
}

/* A probe needs what the receive after it needs. */
static earl_need need_of_probe(earl_need_finder *f, uint32_t leave) {
  earl_id posting =
      earl_related(f->trace, earl_id_or_nil(f->location, f->l->link.at[leave]), EARL_LINK_PROBED);
  uint32_t receive = posting == EARL_NIL ? EARL_NONE : earl_id_index(posting);
  if (receive != EARL_NONE && !earl_kind_is_receive(f->l->kind.at[receive]))
    receive = earl_pair_find(&f->l->requests, receive);
  if (receive == EARL_NONE || !earl_kind_is_receive(f->l->kind.at[receive])) return no_need;
  earl_need need = need_of_receive(f, receive);
  if (need.strength) need.strength = EARL_NEED_LIKELY;
  return need;
}

static earl_need need_of_meeting(const earl_need_finder *f, uint32_t end) {
  earl_id part = earl_meeting_find(f->trace, earl_id_make(f->location, end));
  if (part == EARL_NIL || earl_meeting_size(f->trace, part) == 1) return no_need;
  uint32_t family = earl_meeting_at(f->trace, part)->family;
  if (family == EARL_MEETING_MPI) return need_of_collective(f, part, end);
  return (earl_need){family == EARL_MEETING_BARRIER ? EARL_NEED_STRICT : EARL_NEED_LIKELY,
                     EARL_NEED_ALL, part, 0, 0};
}

static earl_need need_of_fork(const earl_need_finder *f, uint32_t begin) {
  earl_id master = f->l->teams.at[earl_row_find(&f->l->teams, begin)].master;
  if (master == EARL_NIL || earl_id_location(master) == f->location) return no_need;
  return need_of(f, EARL_NEED_LOOSE,
                 earl_id_make(earl_id_location(master), earl_team_at(f->trace, master)->fork));
}

static bool need_of_join(const earl_need_finder *f, uint32_t join, uint32_t index, earl_need *ret) {
  earl_id part = earl_team_around(f->trace, earl_id_make(f->location, join));
  if (part == EARL_NIL || earl_team_at(f->trace, part)->join != join ||
      index >= earl_team_size(f->trace, part))
    return false;
  earl_id member = earl_team_member(f->trace, part, index);
  if (member != EARL_NIL && member != part)
    *ret = need_of(f, EARL_NEED_LIKELY,
                   earl_id_or_nil(earl_id_location(member), earl_team_at(f->trace, member)->end));
  return true;
}

/* Partners link both ways, but only one side of each pair waits. */
static bool awaits_partner(const earl_need_finder *f, uint32_t event) {
  const unsigned call = earl_roles_around(f->trace, f->l, event).call;
  return call == EARL_CALL_WINDOW_START || call == EARL_CALL_WINDOW_WAIT ||
         call == EARL_CALL_WINDOW_TEST;
}

static earl_need_strength strength_of(const earl_need_finder *f, const earl_link *link) {
  unsigned kind = f->l->kind.at[link->event];
  switch (link->relation) {
  case EARL_LINK_CREATION:
    return kind == EARL_KIND_THREAD_BEGIN || kind == EARL_KIND_THREAD_TASK_SWITCH ? EARL_NEED_LOOSE
                                                                                  : EARL_NEED_NONE;
  case EARL_LINK_PREVIOUS_HOLDER:
    return earl_kind_may_block_after(kind) ? EARL_NEED_LIKELY : EARL_NEED_LOOSE;
  case EARL_LINK_PARTNER:
    return awaits_partner(f, link->event) ? EARL_NEED_LIKELY : EARL_NEED_NONE;
  case EARL_LINK_AWAITED:
    return EARL_NEED_LIKELY;
  default:
    return EARL_NEED_NONE;
  }
}

static bool need_of_link(const earl_need_finder *f, uint32_t event, uint32_t index,
                         earl_need *ret) {
  size_t row = (size_t)earl_rows_before(&f->l->links, event) + index;
  if (row >= f->l->links.count || f->l->links.at[row].event != event) return false;
  *ret = need_of(f, strength_of(f, &f->l->links.at[row]), f->l->links.at[row].target);
  return true;
}

bool earl_need_after(earl_need_finder *finder, uint32_t event, uint32_t index, earl_need *ret) {
  *ret = no_need;
  if (finder->l->kind.at[event] != EARL_KIND_MPI_SEND)
    return need_of_link(finder, event, index, ret);
  *ret = need_of_send(finder, event, event);
  return false;
}

__attribute__((noinline)) static bool rare_need_at(earl_need_finder *finder, uint32_t event,
                                                   uint32_t index, earl_need *ret) {
  *ret = no_need;
  switch (finder->l->kind.at[event]) {
  case EARL_KIND_LEAVE:
    *ret = need_of_probe(finder, event);
    if (!ret->strength) *ret = need_of_meeting(finder, event);
    return false;
  case EARL_KIND_MPI_COLLECTIVE_END:
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE:
  case EARL_KIND_RMA_COLLECTIVE_END:
    *ret = need_of_meeting(finder, event);
    return false;
  case EARL_KIND_THREAD_TEAM_BEGIN:
    *ret = need_of_fork(finder, event);
    return false;
  case EARL_KIND_THREAD_JOIN:
    return need_of_join(finder, event, index, ret);
  default:
    return need_of_link(finder, event, index, ret);
  }
}

bool earl_need_at(earl_need_finder *finder, uint32_t event, uint32_t index, earl_need *ret) {
  const unsigned kind = finder->l->kind.at[event];
  if (earl_kind_is_receive(kind)) *ret = need_of_receive(finder, event);
  else if (kind == EARL_KIND_MPI_ISEND_COMPLETE) *ret = need_of_completion(finder, event);
  else return rare_need_at(finder, event, index, ret);
  return false;
}
