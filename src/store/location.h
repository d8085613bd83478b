/* The columns of one location. They hold indices and no pointers, so the same bytes serve in
 * memory, in a mapped file and on another machine. Every table of rows is sorted by its first
 * member, an event's index. */
#pragma once

#include "store/clock.h"
#include "store/defect.h"
#include "store/rows.h"
#include "store/schema.h"

/* The id of an event, or of a row in one of the tables below: a location and an index. */
static inline earl_id earl_id_make(uint32_t location, uint32_t index) {
  return (earl_id)((uint64_t)location << 32 | index);
}
static inline uint32_t earl_id_location(earl_id id) { return (uint32_t)((uint64_t)id >> 32); }
static inline uint32_t earl_id_index(earl_id id) { return (uint32_t)id; }

/** Like earl_id_make(), but EARL_NIL for the index EARL_NONE. */
static inline earl_id earl_id_or_nil(uint32_t location, uint32_t index) {
  return index == EARL_NONE ? EARL_NIL : earl_id_make(location, index);
}

typedef struct {
  uint32_t event, value;
} earl_pair;

/** A node of the location's own call tree. Its call path is shared by equally named ones. */
typedef struct {
  uint32_t parent; /* A node or EARL_NONE; for an inherited node, the master's location. */
  uint32_t key;    /* See earl_node_type. */
  uint32_t region; /* A REGION index, or EARL_NONE. */
  uint16_t type;
  uint16_t holds; /* The EARL_HOLDS_ bits of the events directly inside. */
} earl_node;

typedef enum {
  EARL_NODE_REGION,   /* The key is the region's id as recorded. */
  EARL_NODE_PROGRAM,  /* From ProgramBegin to ProgramEnd; the key is the name's string id. */
  EARL_NODE_THREADS,  /* Above a created thread's regions. It takes no time. */
  EARL_NODE_INHERITED /* A worker's base: the master's node `key` at the fork. It takes no time. */
} earl_node_type;

enum { EARL_HOLDS_MESSAGE = 1, EARL_HOLDS_COLLECTIVE = 2, EARL_HOLDS_DEVICE_TIME = 4 };

/** The time at which an Enter or Leave of a parallel region counts: that of a fork or join. */
typedef struct {
  uint32_t event, padding;
  earl_id as;
} earl_stretch;

typedef enum { EARL_GAP_FLUSH, EARL_GAP_OFF, EARL_GAP_KINDS } earl_gap_kind;

/** Time right after an event that is not the program's, and lies before the next event. */
typedef struct {
  uint32_t event, kind;
  int64_t ticks;
} earl_gap;

/** One end of a message. */
typedef struct {
  uint32_t event;
  uint32_t request; /* A send's completion or a receive's posting: `event` itself if the call
                       blocks, and EARL_NONE if the record is missing or on another thread. */
} earl_end;

/** A thread's part in a team. Events that are missing are EARL_NONE. */
typedef struct {
  uint32_t begin, end;
  uint32_t comm, number; /* It is the number-th team on this COMM index, from 0. */
  uint32_t fork, join;   /* Only the master has them. */
  uint32_t enter;        /* Of the parallel region. */
  uint32_t outer;        /* The row of the team that was open at `begin`. */
  earl_id master;        /* The master's row, or EARL_NIL. */
} earl_team_part;

typedef enum {
  EARL_MEETING_MPI,      /* From MpiCollectiveBegin to its End, or a request to its completion. */
  EARL_MEETING_INIT,     /* A visit of MPI_Init or MPI_Init_thread. */
  EARL_MEETING_FINALIZE, /* A visit of MPI_Finalize. */
  EARL_MEETING_BARRIER,  /* A visit of an OpenMP barrier in a team. */
  EARL_MEETING_RMA,      /* From RmaCollectiveBegin to its End. */
  EARL_MEETING_CALL /* Inferred: a collective call without records, to the Leave that completes it.
                     */
} earl_meeting_family;

/** Some operations on handles involve only a part of their communicator. */
typedef enum {
  EARL_ROUND_BLOCKING,
  EARL_ROUND_NON_BLOCKING,
  EARL_ROUND_HANDLES,
  EARL_ROUND_BY_OPERATION /* And on: in a process group, operations of each kind run apart. */
} earl_meeting_round;

/** A location's part in a collective operation. See link/groups.h for the other members. */
typedef struct {
  uint32_t begin, end; /* An End without a Begin is both. The record with the fields is `end`. */
  uint16_t family;
  uint16_t operation; /* OTF2's number; that of a barrier for a visit. */
  uint32_t
      scope; /* A COMM index; for RMA an RMA_WIN index. EARL_NONE if undefined, or all ranks. */
  /* Parts are counted apart by round, so that a missing one puts few others out of step. A
   * barrier's round is the number of its team, an inferred part's stands for its call's name, and
   * that of the others is an earl_meeting_round. */
  uint32_t round;
  uint32_t number; /* It is the number-th of its family, scope and round, from 0. */
} earl_meeting_part;

/** The rows that share a key, in order: a channel's messages, a communicator's collectives. */
typedef struct {
  uint64_t a, b;
  uint32_t first, count; /* In the roster's rows. */
} earl_series;

typedef struct {
  EARL_VEC(earl_series) series; /* By key. */
  EARL_VEC(earl_id) rows;
} earl_roster;

/** A link of one of the rarer relations. An event may have several of one relation. */
typedef struct {
  uint32_t event;
  uint32_t relation; /* See link/relations.h. */
  earl_id target;
} earl_link;

/** Visits of a call path that may have waited for others, but lack the records to tell. */
typedef struct {
  uint32_t callpath, padding;
  uint64_t count;
  int64_t ticks;
} earl_unseen;

typedef EARL_VEC(earl_pair) earl_pairs;
typedef EARL_VEC(earl_end) earl_ends;
typedef EARL_VEC(earl_id) earl_ids;

typedef struct {
  /* Written by the reader. Time never decreases. */
  earl_clock clock;
  EARL_VEC(uint8_t) kind;
  /* Per event, its packed fields (store/record.h), or the region id of an Enter or Leave. Nesting
   * then puts the node here for an enter or a sample, and the caller's enter for a leave. */
  EARL_VEC(uint32_t) data;
  EARL_VEC(uint32_t) words;
  earl_pairs attributes; /* Packed fields: a count, then id, OTF2 type and 64 bits for each. */
  earl_defects defects;

  /* Written by the links within a process. */
  earl_pairs census; /* Each kind that occurs, in place of an event, and its count. */
  /* Per event: an enter's leave, a leave's enter, and else the innermost open enter; or EARL_NONE.
   * Calling-context records count as enters and leaves. */
  EARL_VEC(uint32_t) link;
  earl_pairs displaced;    /* What `data` held before nesting, where the node does not tell. */
  EARL_VEC(uint32_t) open; /* The enters that are never left. */
  EARL_VEC(earl_node) nodes;
  earl_pairs bases; /* The node, or EARL_NONE, that is current with no region open, from here on. */
  EARL_VEC(earl_stretch) stretches;
  EARL_VEC(earl_gap) gaps;
  earl_ends sends, receives; /* Cancelled sends are among them, and match nothing. */
  /* A posting's completion or cancellation; the start of the request for a send's completion, a
   * test, a cancellation or a collective's completion. */
  earl_pairs requests;
  EARL_VEC(earl_team_part) teams;
  EARL_VEC(earl_meeting_part) meetings;
  /* Teams and barriers are listed by each thread, and the rest by a process's first location. */
  earl_roster team_roster, meeting_roster, send_roster, receive_roster;

  /* Written by the links between processes. */
  EARL_VEC(uint32_t) callpaths; /* By node; EARL_NONE for one inherited from outside any region. */
  earl_ids send_peers, receive_peers; /* By row: the other end's row, or EARL_NIL. */
  /* A receive's row, and the row of the first receive in a later call whose message was sent
   * earlier. */
  earl_pairs overtaken;
  earl_ids meeting_leaders; /* By row of `meetings`: the leading part of its instance. */
  /* Where a location leads any collective instance: by row of `meetings`, where that instance's
   * parts start in `meeting_members`, or EARL_NONE. */
  EARL_VEC(uint32_t) meeting_firsts;
  earl_ids meeting_members; /* By position; EARL_NIL where a part is missing. */
  EARL_VEC(earl_unseen) unseen;
  EARL_VEC(earl_link) links; /* By event, then relation, then target. */
  /* By block of EARL_LINK_BLOCK events: its first link. Or empty. */
  EARL_VEC(uint32_t) link_starts;
} earl_location;

enum { EARL_LINK_BLOCK = 8 };

static inline uint32_t earl_event_count(const earl_location *l) { return (uint32_t)l->kind.count; }

static inline int64_t earl_ticks(const earl_location *l, uint32_t event) {
  return earl_clock_at(&l->clock, event);
}

/** The ticks of a gap that lie between two timestamps. */
static inline int64_t earl_gap_overlap(const earl_location *l, const earl_gap *gap, int64_t from,
                                       int64_t to) {
  const int64_t start = earl_ticks(l, gap->event);
  return earl_max(0, earl_min(to, start + gap->ticks) - earl_max(from, start));
}

/** The same for all the location's gaps. */
static inline int64_t earl_gaps_between(const earl_location *l, int64_t from, int64_t to) {
  if (EARL_LIKELY(!l->gaps.count)) return 0;
  int64_t sum = 0;
  const uint32_t first = (uint32_t)earl_max(1, earl_clock_search(&l->clock, from)) - 1;
  for (uint32_t row = earl_rows_before(&l->gaps, first);
       row < l->gaps.count && earl_ticks(l, l->gaps.at[row].event) < to; row++)
    sum += earl_gap_overlap(l, &l->gaps.at[row], from, to);
  return sum;
}

/** The value paired with `event`, or EARL_NONE. */
static inline uint32_t earl_pair_find(const earl_pairs *pairs, uint32_t event) {
  uint32_t row = earl_row_find(pairs, event);
  return row == EARL_NONE ? row : pairs->at[row].value;
}

/** The number of events of a kind. */
static inline uint32_t earl_kind_count(const earl_location *l, earl_kind kind) {
  uint32_t row = earl_row_find(&l->census, kind);
  return row == EARL_NONE ? 0 : l->census.at[row].value;
}

/* Nesting. Each of these yields EARL_NONE where there is no such thing. */

/** The enter of the innermost visit that holds `event`; an enter or leave belongs to its own. */
static inline uint32_t earl_enter_of(const earl_location *l, uint32_t event) {
  return earl_kind_is_enter(l->kind.at[event]) ? event : l->link.at[event];
}

/** The enter of the visit around that of `enter`. */
static inline uint32_t earl_caller_of(const earl_location *l, uint32_t enter) {
  uint32_t leave = l->link.at[enter];
  if (EARL_LIKELY(leave != EARL_NONE)) return l->data.at[leave];
  uint32_t depth = earl_rows_before(&l->open, enter);
  return depth ? l->open.at[depth - 1] : EARL_NONE;
}

/** The event at which a visit ends for timing: its leave, or the location's last event. */
static inline uint32_t earl_end_of(const earl_location *l, uint32_t enter) {
  uint32_t leave = l->link.at[enter];
  return leave != EARL_NONE ? leave : earl_event_count(l) - 1;
}

/** The innermost enter that is open after `event`. */
static inline uint32_t earl_open_after(const earl_location *l, uint32_t event) {
  return earl_kind_is_leave(l->kind.at[event]) ? l->data.at[event] : earl_enter_of(l, event);
}

/** The node that is current after `event` if no region is open. */
static inline uint32_t earl_base_after(const earl_location *l, uint32_t event) {
  uint32_t rows = earl_rows_before(&l->bases, event + 1);
  return rows ? l->bases.at[rows - 1].value : EARL_NONE;
}

/** The node that `event` belongs to. */
EARL_INLINE uint32_t earl_node_of(const earl_location *l, uint32_t event) {
  unsigned kind = l->kind.at[event];
  if (earl_kind_is_enter(kind) || EARL_UNLIKELY(kind == EARL_KIND_CALLING_CONTEXT_SAMPLE))
    return l->data.at[event];
  if (EARL_LIKELY(l->link.at[event] != EARL_NONE)) return l->data.at[l->link.at[event]];
  bool ends_base = event && (kind == EARL_KIND_PROGRAM_END || kind == EARL_KIND_THREAD_TEAM_END ||
                             kind == EARL_KIND_THREAD_END);
  return earl_base_after(l, event - ends_base);
}

/** The call path that `event` belongs to. */
static inline uint32_t earl_callpath_of(const earl_location *l, uint32_t event) {
  uint32_t node = earl_node_of(l, event);
  return node == EARL_NONE ? node : l->callpaths.at[node];
}

/** Starts loading an event. A call's Enter and Leave mostly share the cache lines of its record. */
EARL_INLINE void earl_prefetch_event(const earl_location *l, uint32_t event) {
  __builtin_prefetch(&l->kind.at[event]);
  __builtin_prefetch(&l->link.at[event]);
  __builtin_prefetch(&l->data.at[event]);
  __builtin_prefetch(&l->clock.low.at[event]);
}
