#include "query/stream.h"

#include "graph/collectives.h"
#include "link/relations.h"
#include "query/kinds.h"
#include "query/prefetch.h"
#include "query/type.h"
#include "result/result.h"
#include "store/sieve.h"

static const earl_location *location_at(earl_scope scope, const earl_cursor *cursor) {
  return &scope.trace->locations.at[cursor->range.location];
}

/* The scans for events. Each goes on from `cursor->next`, and stops with the batch nearly full. */

/* Each round takes as many events as could fit, so the inner loop has one test and no branch. */
static size_t scan_all(const earl_stream *stream, const uint8_t *kinds, earl_cursor *cursor,
                       earl_id *ids) {
  const earl_id base = earl_id_make(cursor->range.location, 0);
  uint32_t event = cursor->next;
  size_t count = 0;
  while (event < cursor->range.end && count < EARL_BATCH * 3 / 4) {
    uint32_t end = (uint32_t)earl_min(cursor->range.end, event + (int64_t)(EARL_BATCH - count));
    for (; event < end; event++) {
      ids[count] = base + event;
      count += stream->kinds[kinds[event]];
    }
  }
  cursor->next = event;
  return count;
}

/* For few events, whose kinds lie from `low` to `high`. */
static size_t scan_sparse(const earl_stream *stream, const earl_location *l, unsigned low,
                          unsigned high, earl_cursor *cursor, earl_id *ids) {
  const earl_id base = earl_id_make(cursor->range.location, 0);
  earl_sieve s = earl_sieve_start(l, cursor->next, cursor->range.end, low, high);
  size_t count = 0;
  while (count < EARL_BATCH && earl_sieve_next(&s)) {
    ids[count] = base + s.event;
    count += stream->kinds[s.kinds[s.event]];
  }
  cursor->next = count < EARL_BATCH ? cursor->range.end : s.event + 1;
  return count;
}

static size_t next_events(const earl_stream *stream, earl_scope scope, earl_cursor *cursor,
                          earl_id *ids) {
  const earl_location *l = location_at(scope, cursor);
  if (!cursor->started) cursor->next = cursor->range.first;
  cursor->started = true;
  uint32_t low = 0, high = 0, wanted = 0;
  EARL_EACH (row, l->census) {
    if (!stream->kinds[row->event]) continue;
    if (!wanted) low = row->event;
    high = row->event;
    wanted += row->value;
  }
  if (!wanted) return 0;
  bool is_sparse = wanted < earl_event_count(l) / 4;
  return is_sparse ? scan_sparse(stream, l, low, high, cursor, ids)
                   : scan_all(stream, l->kind.at, cursor, ids);
}

/* Makes the object for a row, or yields EARL_NIL to skip it. */
typedef earl_id row_fn(const earl_stream *stream, earl_scope scope, earl_id row);

/* Goes through a table of rows whose first member is the anchor. */
static inline size_t next_rows(const earl_stream *stream, earl_scope scope, earl_cursor *cursor,
                               earl_id *ids, const earl_vec *rows, size_t size, row_fn *object) {
  const uint32_t all = (uint32_t)rows->count, location = cursor->range.location;
  uint32_t row = cursor->next;
  if (!cursor->started)
    row = earl_rows_before_raw(rows->at, size, all, cursor->range.first, EARL_NONE);
  const uint32_t end = earl_rows_before_raw(rows->at, size, all, cursor->range.end, EARL_NONE);
  size_t count = 0;
  for (; row < end && count < EARL_BATCH; row++) {
    ids[count] = object(stream, scope, earl_id_make(location, row));
    count += ids[count] != EARL_NIL;
  }
  cursor->next = row;
  cursor->started = true;
  return count;
}

/* Defines next_NAME() over `rows`, and starts the definition of its row_fn. */
#define ROWS(name, rows)                                                                           \
  static inline row_fn name##_at;                                                                  \
  static size_t next_##name(const earl_stream *stream, earl_scope scope, earl_cursor *cursor,      \
                            earl_id *ids) {                                                        \
    return next_rows(stream, scope, cursor, ids, &(rows).raw, sizeof *(rows).at, name##_at);       \
  }                                                                                                \
  static inline earl_id name##_at(__attribute__((unused)) const earl_stream *stream,               \
                                  __attribute__((unused)) earl_scope scope, earl_id row)

ROWS(received, location_at(scope, cursor)->receives) {
  earl_id send = earl_location_of(scope.trace, row)->receive_peers.at[earl_id_index(row)];
  return send == EARL_NIL ? send : row;
}

ROWS(sent, location_at(scope, cursor)->sends) {
  return earl_location_of(scope.trace, row)->send_peers.at[earl_id_index(row)];
}

ROWS(participants, location_at(scope, cursor)->meetings) {
  return earl_meeting_at(scope.trace, row)->family == stream->variant ? row : EARL_NIL;
}

ROWS(collectives, location_at(scope, cursor)->meetings) {
  bool wanted = participants_at(stream, scope, row) != EARL_NIL;
  return wanted && earl_meeting_leader(scope.trace, row) == row ? row : EARL_NIL;
}

ROWS(collective_calls, location_at(scope, cursor)->meetings) {
  const unsigned family = earl_meeting_at(scope.trace, row)->family;
  if ((family != EARL_MEETING_MPI && family != EARL_MEETING_CALL) ||
      earl_meeting_leader(scope.trace, row) != row)
    return EARL_NIL;
  return earl_meeting_is_withheld(scope.trace, row) ? EARL_NIL : row;
}

ROWS(linked, location_at(scope, cursor)->links) {
  const earl_link *link = &earl_location_of(scope.trace, row)->links.at[earl_id_index(row)];
  const bool repeats =
      earl_id_index(row) && link[-1].event == link->event && link[-1].relation == link->relation;
  return link->relation == stream->variant && !repeats
             ? earl_id_make(earl_id_location(row), link->event)
             : EARL_NIL;
}

ROWS(team_members, location_at(scope, cursor)->teams) { return row; }

ROWS(teams, location_at(scope, cursor)->teams) {
  return earl_team_leader(scope.trace, row) == row ? row : EARL_NIL;
}

ROWS(wait_rows, scope.result->waits.at[cursor->range.location]) {
  const earl_wait *wait = earl_wait_at(scope.result, row);
  bool shown = wait->from < wait->to && !(wait->flags & (EARL_WAIT_AMOUNT | EARL_WAIT_REMAINDER)) &&
               !scope.result->patterns.at[wait->pattern]->hidden;
  if (!shown || !scope.result->excluded.count) return shown ? row : EARL_NIL;
  uint32_t callpath = earl_wait_callpath(earl_location_of(scope.trace, row), wait);
  return callpath == EARL_NONE || scope.result->excluded.at[callpath] ? EARL_NIL : row;
}

static size_t next_waits(const earl_stream *stream, earl_scope scope, earl_cursor *cursor,
                         earl_id *ids) {
  if (!scope.result || cursor->range.location >= scope.result->waits.count) return 0;
  return next_wait_rows(stream, scope, cursor, ids);
}

static bool kinds_occur(const earl_stream *stream, const earl_trace *trace) {
  return earl_kinds_occur(stream->kinds, trace);
}

static bool any_events(const earl_stream *stream, const earl_trace *trace) {
  (void)stream;
  return trace->facts.event_count > 0;
}

static bool calls_occur(const earl_stream *stream, const earl_trace *trace) {
  const bool polls = stream->variant == EARL_LINK_FIRST_POLL;
  EARL_EACH (path, trace->callpaths) {
    if (polls
            ? earl_call_is_between(path->roles, EARL_CALL_TEST, EARL_CALL_IMMEDIATE_MATCHED_PROBE)
            : earl_call_is_between(path->roles, EARL_CALL_COLLECTIVE, EARL_CALL_FILE_COLLECTIVE) ||
                  path->roles.call == EARL_CALL_DEVICE_COLLECTIVE)
      return true;
  }
  return kinds_occur(stream, trace);
}

static bool awaits_occur(const earl_stream *stream, const earl_trace *trace) {
  return trace->locations.count > trace->defs.processes.count || kinds_occur(stream, trace);
}

// clang-format off

/* The streams that are not of events occur only with one of these kinds. */
#define WITH(A, B) kinds_occur, {[EARL_KIND_##A] = true, [EARL_KIND_##B] = true}
#define WITH_VISITS WITH(ENTER, CALLING_CONTEXT_ENTER)
#define WITH_MESSAGES WITH(MPI_RECV, MPI_IRECV)
#define WITH_COLLECTIVES WITH(MPI_COLLECTIVE_END, NON_BLOCKING_COLLECTIVE_COMPLETE)
#define WITH_TEAMS WITH(THREAD_TEAM_BEGIN, THREAD_TEAM_END)
#define WITH_RMA WITH(RMA_COLLECTIVE_BEGIN, RMA_COLLECTIVE_END)
#define COLLECTIVES &earl_type_collective, "leader.start", next_collectives

static const earl_stream streams[] = {
    {"visit", &earl_type_visit, "enter", next_events, WITH_VISITS, 0, NULL},
    {"message", &earl_type_message, "recv", next_received, WITH_MESSAGES, 0,
     earl_prefetch_sends},
    {"sent_message", &earl_type_message, "send", next_sent, WITH_MESSAGES, 0,
     earl_prefetch_postings},
    {"collective", COLLECTIVES, WITH_COLLECTIVES, EARL_MEETING_MPI, earl_prefetch_members},
    {"collective_call", &earl_type_collective, "leader.start", next_collective_calls, calls_occur,
     {[EARL_KIND_MPI_COLLECTIVE_END] = true, [EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE] = true}, 0,
     earl_prefetch_members},
    {"awaiting", &earl_type_event, "", next_linked, awaits_occur,
     {[EARL_KIND_RMA_GROUP_SYNC] = true, [EARL_KIND_RMA_RELEASE_LOCK] = true}, EARL_LINK_AWAITED, NULL},
    {"poll_loop", &earl_type_visit, "enter", next_linked, calls_occur, {false}, EARL_LINK_FIRST_POLL, NULL},
    {"init", COLLECTIVES, WITH_VISITS, EARL_MEETING_INIT, earl_prefetch_members},
    {"finalize", COLLECTIVES, WITH_VISITS, EARL_MEETING_FINALIZE, earl_prefetch_members},
    {"barrier", COLLECTIVES, WITH_TEAMS, EARL_MEETING_BARRIER, earl_prefetch_members},
    {"rma_collective", COLLECTIVES, WITH_RMA, EARL_MEETING_RMA, earl_prefetch_members},
    {"participant", &earl_type_participant, "start", next_participants, WITH_COLLECTIVES,
     EARL_MEETING_MPI, NULL},
    {"team", &earl_type_team, "leader.start", next_teams, WITH_TEAMS, 0, NULL},
    {"team_member", &earl_type_team_member, "start", next_team_members, WITH_TEAMS, 0, NULL},
    {"wait", &earl_type_wait, "event", next_waits, .may_occur = any_events},
};

// clang-format on

earl_error *earl_stream_find(const char *name, earl_stream *ret) {
  for (size_t i = 0; i < EARL_COUNT(streams); i++) {
    if (!strcmp(streams[i].name, name)) return *ret = streams[i], NULL;
  }
  earl_stream events = {"event", &earl_type_event, "", next_events, .may_occur = kinds_occur};
  memset(events.kinds, true, sizeof events.kinds);
  if (!strcmp(name, events.name) || earl_kinds_named(name, events.kinds))
    return *ret = events, NULL;

  earl_suggestion suggestion = {.typed = name};
  earl_suggestion_offer(&suggestion, events.name);
  for (size_t i = 0; i < EARL_COUNT(streams); i++)
    earl_suggestion_offer(&suggestion, streams[i].name);
  earl_kinds_suggest(&suggestion);
  return earl_error_create(EARL_ERR_ARGUMENT,
                           "'%s' is no kind of event or compound event" EARL_SUGGESTION_FORMAT,
                           name, EARL_SUGGESTION(suggestion));
}
