/* The members of an event that follow its requests, and the links of link/relations.h. */
#include "graph/edges.h"
#include "graph/polls.h"
#include "link/relations.h"
#include "query/message.h"
#include "query/recorded.h"
#include "store/walk.h"

static inline unsigned kind_of(const earl_reading *at) { return at->l->kind.at[at->index]; }

static inline bool is_between(const earl_reading *at, earl_kind first, earl_kind last) {
  return kind_of(at) >= first && kind_of(at) <= last;
}

static inline earl_id related(const earl_reading *at, earl_id event, earl_relation relation) {
  return earl_related(at->trace, event, relation);
}

/* Requests and operations. */

/* The other end of the request at `event`, where `own` is that on the location being read, if any.
 */
static inline earl_id here_or_linked(earl_reading *at, uint32_t own, earl_id event,
                                     earl_relation relation) {
  return own != EARL_NONE ? earl_here(at, own) : related(at, event, relation);
}

static uint32_t request_of(earl_reading *at, const earl_ends *ends, earl_id event) {
  uint32_t row = earl_row_find_near(ends, earl_id_index(event), &at->hint);
  return row == EARL_NONE ? row : ends->at[row].request;
}

/* The same for a request that has no row among the sends or receives. */
static uint32_t paired_with(earl_reading *at, earl_id event) {
  uint32_t row = earl_row_find_near(&at->l->requests, earl_id_index(event), &at->other_hint);
  return row == EARL_NONE ? row : at->l->requests.at[row].value;
}

static earl_id posting_of(earl_reading *at) {
  switch (kind_of(at)) {
  case EARL_KIND_MPI_SEND:
  case EARL_KIND_MPI_ISEND:
  case EARL_KIND_MPI_RECV:
  case EARL_KIND_MPI_IRECV_REQUEST:
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST:
  case EARL_KIND_RMA_PUT:
  case EARL_KIND_RMA_GET:
  case EARL_KIND_RMA_ATOMIC:
  case EARL_KIND_IO_OPERATION_BEGIN:
    return at->id;
  case EARL_KIND_MPI_IRECV:
    return here_or_linked(at, request_of(at, &at->l->receives, at->id), at->id, EARL_LINK_POSTING);
  case EARL_KIND_MPI_ISEND_COMPLETE:
  case EARL_KIND_MPI_REQUEST_TEST:
  case EARL_KIND_MPI_REQUEST_CANCELLED:
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE:
    return here_or_linked(at, paired_with(at, at->id), at->id, EARL_LINK_POSTING);
  default:
    return related(at, at->id, EARL_LINK_POSTING);
  }
}

static bool is_task(const earl_reading *at) {
  return is_between(at, EARL_KIND_OMP_TASK_CREATE, EARL_KIND_OMP_TASK_COMPLETE) ||
         is_between(at, EARL_KIND_THREAD_TASK_CREATE, EARL_KIND_THREAD_TASK_COMPLETE);
}

EARL_GETTER(creation) {
  unsigned kind = kind_of(at);
  bool creates = kind == EARL_KIND_THREAD_TASK_CREATE || kind == EARL_KIND_OMP_TASK_CREATE ||
                 kind == EARL_KIND_THREAD_CREATE || kind == EARL_KIND_IO_CREATE_HANDLE ||
                 kind == EARL_KIND_IO_DUPLICATE_HANDLE;
  return creates ? at->id : related(at, at->id, EARL_LINK_CREATION);
}

/* The record that ends what `start` begins. */
static earl_id end_of(earl_reading *at, earl_id start) {
  if (start == EARL_NIL) return start;
  if (earl_id_location(start) != at->location) return related(at, start, EARL_LINK_COMPLETION);
  switch (at->l->kind.at[earl_id_index(start)]) {
  case EARL_KIND_MPI_SEND:
  case EARL_KIND_MPI_RECV:
    return start;
  case EARL_KIND_MPI_ISEND:
    return here_or_linked(at, request_of(at, &at->l->sends, start), start, EARL_LINK_COMPLETION);
  case EARL_KIND_MPI_IRECV_REQUEST:
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST:
    return here_or_linked(at, paired_with(at, start), start, EARL_LINK_COMPLETION);
  default:
    return related(at, start, EARL_LINK_COMPLETION);
  }
}

EARL_GETTER(posting) { return posting_of(at); }

EARL_GETTER(completion) {
  if (kind_of(at) == EARL_KIND_MPI_IRECV) return at->id;
  return end_of(at, is_task(at) ? creation(at) : posting_of(at));
}

EARL_GETTER(remote_completion) { return related(at, posting_of(at), EARL_LINK_REMOTE_COMPLETION); }

/* The message of a send, a receive or a receive's posting. */
static earl_id message_at(earl_reading *at, earl_id event) {
  if (event != EARL_NIL && earl_location_of(at->trace, event)->kind.at[earl_id_index(event)] ==
                               EARL_KIND_MPI_IRECV_REQUEST)
    event = end_of(at, event);
  if (event == EARL_NIL) return EARL_NIL;
  const earl_location *l = earl_location_of(at->trace, event);
  uint32_t index = earl_id_index(event), *hint = l == at->l ? &at->hint : &(uint32_t){EARL_NONE};
  if (earl_kind_is_send(l->kind.at[index]))
    return l->send_peers.at[earl_row_find_near(&l->sends, index, hint)];
  uint32_t row = earl_row_find_near(&l->receives, index, hint);
  return row == EARL_NONE || l->receive_peers.at[row] == EARL_NIL
             ? EARL_NIL
             : earl_id_make(earl_id_location(event), row);
}

EARL_GETTER(message) {
  if (!is_between(at, EARL_KIND_MPI_SEND, EARL_KIND_MPI_REQUEST_CANCELLED)) return EARL_NIL;
  return message_at(at, earl_kind_is_receive(kind_of(at)) ? at->id : posting_of(at));
}

uint32_t earl_peer_of(const earl_trace *trace, earl_id event) {
  const earl_definitions *defs = &trace->defs;
  const earl_location *l = earl_location_of(trace, event);
  uint32_t index = earl_id_index(event), comm = EARL_NONE;
  const earl_schema *schema = &earl_event_schemas[l->kind.at[index]];
  /* The rank comes before its communicator, or after its window. */
  bool of_message = schema->fields[0].type == EARL_FIELD_RANK;
  if (of_message) {
    comm = earl_def_find(defs, EARL_DEF_COMM, earl_plain_field(l, index, 1));
  } else if (schema->fields[0].type == EARL_FIELD_RMA_WIN &&
             schema->fields[1].type == EARL_FIELD_RANK) {
    uint32_t window = earl_def_find(defs, EARL_DEF_RMA_WIN, earl_plain_field(l, index, 0));
    comm = earl_def_follow(defs, EARL_DEF_RMA_WIN, window, EARL_AT(RMA_WIN, communicator));
  }
  if (comm == EARL_NONE) return comm;
  return earl_comm_peer(defs, comm, earl_id_location(event),
                        earl_plain_field(l, index, !of_message));
}

EARL_GETTER(peer) { return earl_index_cell(earl_peer_of(at->trace, at->id)); }

/* Locks. */

EARL_GETTER(acquire) {
  earl_id opening = related(at, at->id, EARL_LINK_ACQUIRE);
  unsigned kind = kind_of(at);
  bool acquires = kind == EARL_KIND_THREAD_ACQUIRE_LOCK || kind == EARL_KIND_OMP_ACQUIRE_LOCK ||
                  kind == EARL_KIND_IO_ACQUIRE_LOCK || kind == EARL_KIND_RMA_REQUEST_LOCK ||
                  kind == EARL_KIND_RMA_ACQUIRE_LOCK;
  return opening == EARL_NIL && acquires ? at->id : opening;
}

EARL_GETTER(of_acquire) { return related(at, acquire(at), at->member->column); }

/* Tasks, threads and epochs. */

EARL_GETTER(direct) { return related(at, at->id, at->member->column); }
EARL_GETTER(start) { return related(at, creation(at), EARL_LINK_START); }
EARL_GETTER(epoch) { return related(at, at->id, EARL_LINK_EPOCH); }

EARL_GETTER(epoch_end) {
  bool is_fence = kind_of(at) == EARL_KIND_RMA_COLLECTIVE_END;
  return related(at, is_fence ? at->id : epoch(at), EARL_LINK_EPOCH_END);
}

EARL_GETTER(ready_ticks) {
  const uint32_t before = earl_event_before(at->l, at->index);
  return before == EARL_NONE ? EARL_NIL : earl_ticks(at->l, before);
}

EARL_GETTER(current) {
  const uint32_t enter = earl_open_after(at->l, at->index);
  if (enter != EARL_NONE || earl_walk_node_after(at->l, at->index) == EARL_NONE)
    return earl_id_or_nil(at->location, enter);
  uint32_t begin = 0;
  while (begin < at->index && at->l->kind.at[begin] != EARL_KIND_PROGRAM_BEGIN) begin++;
  return earl_here(at, begin);
}

static void add_targets(const earl_reading *at, earl_id event, earl_relation relation,
                        earl_list *list) {
  size_t count = 0;
  const earl_link *links = earl_links_from(at->trace, event, relation, &count);
  for (size_t i = 0; i < count; i++) earl_list_add(list, links[i].target);
}

static void list_transfers(const earl_reading *at, earl_list *list) {
  add_targets(at, related(at, at->id, EARL_LINK_EPOCH), EARL_LINK_TRANSFER, list);
}

static void list_partners(const earl_reading *at, earl_list *list) {
  add_targets(at, at->id, EARL_LINK_PARTNER, list);
}

static void list_kernels(const earl_reading *at, earl_list *list) {
  add_targets(at, at->id, EARL_LINK_KERNEL, list);
}

#define DIRECT(type, RELATION) EARL_LINK(type, direct), .column = EARL_LINK_##RELATION
#define OF_ACQUIRE(RELATION) EARL_LINK(event, of_acquire), .column = EARL_LINK_##RELATION

const earl_field earl_relation_members[] = {
    {"message", "The message that it sends, receives, posts, tests or completes.",
     EARL_LINK(message, message)},
    {"peer", "The location that `peer_rank` stands for.", EARL_LINK(location, peer)},
    {"posting", "The record that starts its request, transfer or I/O operation.",
     EARL_LINK(event, posting)},
    {"completion", "The record that completes or cancels that, or that completes its task.",
     EARL_LINK(event, completion)},
    {"remote_completion", "The record that completes its transfer at the target.",
     EARL_LINK(event, remote_completion)},
    {"acquire", "On a lock's record, where that hold was first asked for or granted.",
     EARL_LINK(event, acquire)},
    {"release", "On a lock's record, where that hold ends.", OF_ACQUIRE(RELEASE)},
    {"previous_holder", "On a lock's record, the release of the previous hold that conflicts.",
     OF_ACQUIRE(PREVIOUS_HOLDER)},
    {"next_holder", "On the release of a thread's lock, the next acquisition.",
     DIRECT(event, NEXT_HOLDER)},
    {"creation", "The record that creates its task, its I/O handle, or the thread that it begins.",
     EARL_LINK(event, creation)},
    {"start", "The first switch to its task, or the begin of the thread that it creates.",
     EARL_LINK(event, start)},
    {"previous_switch", "On a switch to a task, the previous switch to that task.",
     DIRECT(event, PREVIOUS_SWITCH)},
    {"awaited",
     "The event elsewhere that it had to wait for: the end of a thread, task or kernel, a "
     "creation, launch, signal, post or release.",
     DIRECT(event, AWAITED)},
    {"ready_ticks", "The timestamp of the event before it, passing over counters.",
     EARL_INTEGER(ready_ticks)},
    {"current", "An event of the call path that is innermost from it to the next event.",
     EARL_LINK(event, current)},
    {"epoch",
     "The lock, start, post or fence that opens its RMA epoch; on a fence, the one before.",
     EARL_LINK(event, epoch)},
    {"epoch_end", "The record that closes that epoch; on a fence, the next one.",
     EARL_LINK(event, epoch_end)},
    {"transfers", "The puts, gets and atomic operations that follow `epoch` in its epoch.",
     EARL_LINKS(event, list_transfers)},
    {"partners",
     "On a start, its targets' posts; on a complete, their waits; and the other way round.",
     EARL_LINKS(event, list_partners)},
    {0},
};

EARL_GETTER(probed) { return message_at(at, related(at, at->id, EARL_LINK_PROBED)); }

EARL_GETTER(stream) {
  uint32_t location = earl_stream_named(at->trace, at->l, at->index);
  if (location == EARL_NONE)
    location = earl_stream_named(at->trace, at->l, earl_end_of(at->l, at->index));
  return earl_index_cell(location);
}

EARL_GETTER(awaited) { return earl_awaited_by(at->trace, at->id); }

/* When the call that holds an event begins, if that is before `limit`; or else INT64_MIN. */
static int64_t call_ticks(const earl_trace *trace, earl_id event, int64_t limit) {
  if (event == EARL_NIL) return INT64_MIN;
  const earl_location *l = earl_location_of(trace, event);
  const uint32_t enter = earl_enter_of(l, earl_id_index(event));
  return enter != EARL_NONE && earl_ticks(l, enter) < limit ? earl_ticks(l, enter) : INT64_MIN;
}

EARL_GETTER(partner_ticks) {
  const uint32_t enter = at->index, end = earl_end_of(at->l, enter);
  int64_t latest = earl_ticks(at->l, enter);
  earl_reading inner = *at;
  for (uint32_t event = enter + 1; event < end; event++) {
    earl_reading_move(&inner, earl_here(at, event));
    const earl_id row = message(&inner);
    if (row == EARL_NIL) continue;
    const earl_location *receiver = earl_location_of(at->trace, row);
    const earl_id send = earl_send_event(at->trace, receiver->receive_peers.at[earl_id_index(row)]);
    const earl_id posting =
        earl_id_or_nil(earl_id_location(row), receiver->receives.at[earl_id_index(row)].request);
    latest = earl_max(latest, earl_kind_is_receive(kind_of(&inner))
                                  ? call_ticks(at->trace, send, INT64_MAX)
                                  : call_ticks(at->trace, posting, earl_ticks(at->l, end)));
  }
  return latest;
}

static void list_polling(const earl_reading *at, earl_list *list) {
  earl_poll_loop loop;
  if (!earl_poll_loop_of(at->trace, at->id, &loop)) return;
  for (size_t level = 0; level < EARL_POLL_LEVELS; level++) earl_list_add(list, loop.ticks[level]);
}

const earl_field earl_call_members[] = {
    {"awaited", "For a call of MPI, the latest event elsewhere that it needs.",
     EARL_LINK(event, awaited)},
    {"partner_ticks",
     "When the last partner of its messages enters its own call, or else when it begins.",
     EARL_INTEGER(partner_ticks)},
    {"first_poll", "For a test or probe that ends a loop of polls, the loop's first.",
     DIRECT(visit, FIRST_POLL)},
    {"polling_ticks",
     "That loop's time until `awaited`: in the polls, in their caller, and so on up. It is empty "
     "if the loop overlaps real work.",
     EARL_CELL_INTEGER, .list = list_polling},
    {"probed", "For a probe, the message of the receive that is posted next.",
     EARL_LINK(message, probed)},
    {"kernel", "For a launch, the visit on the device, if the trace tells.", DIRECT(visit, KERNEL)},
    {"kernels", "All that it launches, as a graph's launch does.", EARL_LINKS(visit, list_kernels)},
    {"launch",
     "For work on a device, in gloo or in autograd, the call that started it, if the trace tells.",
     DIRECT(visit, LAUNCH)},
    {"forward", "For a backward operator, the forward one whose gradient it computes.",
     DIRECT(visit, FORWARD)},
    {"backward", "For a forward operator, the first such backward one.", DIRECT(visit, BACKWARD)},
    {"stream", "The device stream that a call on the host names.", EARL_LINK(location, stream)},
    {0},
};
