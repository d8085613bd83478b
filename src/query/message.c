/* The type "message". */
#include "query/message.h"

#include "link/relations.h"

static inline earl_id send_row(const earl_reading *at) {
  return at->l->receive_peers.at[at->index];
}

EARL_GETTER(send) { return earl_send_event(at->trace, send_row(at)); }
EARL_GETTER(recv) { return earl_here(at, at->l->receives.at[at->index].event); }
EARL_GETTER(posting) { return earl_receive_posting(at->trace, at->id); }
EARL_GETTER(completion) { return earl_send_completion(at->trace, send_row(at)); }

EARL_GETTER(bytes) {
  earl_id event = send(at);
  return (int64_t)earl_plain_field(earl_location_of(at->trace, event), earl_id_index(event),
                                   EARL_AT(MpiSend, bytes));
}

static inline uint64_t receive_field(const earl_reading *at, unsigned field) {
  return earl_plain_field(at->l, at->l->receives.at[at->index].event, field);
}

EARL_GETTER(tag) { return (int64_t)receive_field(at, EARL_AT(MpiRecv, tag)); }

EARL_GETTER(communicator) {
  uint64_t id = receive_field(at, EARL_AT(MpiRecv, communicator));
  return earl_index_cell(earl_def_find(&at->trace->defs, EARL_DEF_COMM, id));
}

EARL_GETTER(sender) { return earl_process_of(at->trace, earl_id_location(send_row(at))); }
EARL_GETTER(receiver) { return earl_process_of(at->trace, at->location); }
EARL_GETTER(send_time) { return earl_time_cell(at->trace, earl_ticks_of(at->trace, send(at))); }

EARL_GETTER(duration) {
  return earl_ticks_of(at->trace, recv(at)) - earl_ticks_of(at->trace, send(at));
}

EARL_GETTER(overtaken) {
  uint32_t row = earl_row_find_near(&at->l->overtaken, at->index, &at->hint);
  return row == EARL_NONE ? EARL_NIL : earl_here(at, at->l->overtaken.at[row].value);
}

static const earl_field members[] = {
    {"send", "The record of the send.", EARL_LINK(event, send)},
    {"recv", "The record of the receipt.", EARL_LINK(event, recv)},
    {"posting", "Where the receive was posted: `recv` itself, unless it is non-blocking.",
     EARL_LINK(event, posting)},
    {"completion", "Where the send was completed: `send` itself, unless it is non-blocking.",
     EARL_LINK(event, completion)},
    {"bytes", "The size that was sent.", EARL_INTEGER(bytes)},
    {"tag", "The tag.", EARL_INTEGER(tag)},
    {"communicator", "The communicator.", EARL_LINK(communicator, communicator)},
    {"sender", "The number of the sending process.", EARL_INTEGER(sender)},
    {"receiver", "The number of the receiving process.", EARL_INTEGER(receiver)},
    {"time", "The time of the send.", EARL_SECONDS(send_time)},
    {"duration", "The time from the send to the receipt; negative if the clocks disagree.",
     EARL_SECONDS(duration)},
    {"overtaken", "The first message that was sent earlier, but is received in a later call here.",
     EARL_LINK(message, overtaken)},
    {0},
};

static bool has_message(earl_scope scope, earl_id id) {
  const earl_ids *peers = &earl_location_of(scope.trace, id)->receive_peers;
  return earl_id_index(id) < peers->count && peers->at[earl_id_index(id)] != EARL_NIL;
}

const earl_type earl_type_message = {
    "message",
    "A send and the receive that it matches.",
    {members},
    .has = has_message,
    .summary =
        "message at {time} from {send.location} to {recv.location}: {bytes} bytes, tag {tag}"};
