/* Decides which events a derived trace holds.
 *
 * First, what has a partner beyond the cut is barred at both ends, so that the n-th of the rest is
 * still the n-th on the other side. Then each event in the window is kept, and draws in what it
 * needs of its own process: the visits around it, the posting of its receive, the fork of its team.
 */
#include "link/groups.h"
#include "link/relations.h"
#include "report/archive.h"

#include <earl/object.h>

enum { SOME_INSIDE = 1, SOME_OUTSIDE = 2, SOME_TOUCHING = 4 }; /* The members of an instance. */

typedef struct {
  earl_derived *derived;
  const earl_trace *trace;
  EARL_VEC(earl_fates) verdicts; /* By location: for the rows of `meetings`, and then of `teams`. */
  EARL_VEC(bool) is_tiny;        /* By call path. */
  atomic_uint_fast64_t messages, collectives;
} cutter;

static void cutter_deinit(cutter *c) {
  EARL_EACH (verdicts, c->verdicts) earl_vec_free(verdicts);
  earl_vec_free(&c->verdicts);
  earl_vec_free(&c->is_tiny);
}

static unsigned kind_of(const cutter *c, earl_id event) {
  return earl_location_of(c->trace, event)->kind.at[earl_id_index(event)];
}

static uint8_t *fate_of(const cutter *c, earl_id event) {
  return &c->derived->fates.at[earl_id_location(event)].at[earl_id_index(event)];
}

static bool is_chosen(const cutter *c, earl_id event) {
  return earl_export_has(&c->derived->part, earl_id_location(event));
}

static bool is_inside(const cutter *c, earl_id event) {
  const int64_t ticks = earl_ticks_of(c->trace, event);
  return is_chosen(c, event) && ticks >= c->derived->part.from && ticks <= c->derived->part.to;
}

static void bar(const cutter *c, earl_id event) {
  if (event != EARL_NIL) *fate_of(c, event) = EARL_BARRED;
}

/* Collective operations and teams, which their leaders judge. */

/* For the events from `first` to `last`, which may be EARL_NONE for the location's last. */
static unsigned judge_span(const cutter *c, uint32_t location, uint32_t first, uint32_t last) {
  const earl_location *l = &c->trace->locations.at[location];
  const earl_export *part = &c->derived->part;
  const int64_t from = earl_ticks(l, first);
  const int64_t to = earl_ticks(l, last == EARL_NONE ? earl_event_count(l) - 1 : last);
  if (!earl_export_has(part, location) || to < part->from || from > part->to) return SOME_OUTSIDE;
  return SOME_TOUCHING | (from >= part->from && to <= part->to ? SOME_INSIDE : SOME_OUTSIDE);
}

static bool is_of_records(const earl_meeting_part *part) {
  return part->family == EARL_MEETING_MPI || part->family == EARL_MEETING_RMA;
}

static unsigned judge_meeting(const cutter *c, earl_id leader) {
  unsigned verdict = 0;
  for (uint32_t i = 0, size = earl_meeting_size(c->trace, leader); i < size; i++) {
    const earl_id member = earl_meeting_member(c->trace, leader, i);
    if (member == EARL_NIL) continue;
    const earl_meeting_part *part = earl_meeting_at(c->trace, member);
    verdict |= judge_span(c, earl_id_location(member), part->begin, part->end);
  }
  return verdict;
}

static unsigned judge_team(const cutter *c, earl_id leader) {
  unsigned verdict = 0;
  for (uint32_t i = 0, size = earl_team_size(c->trace, leader); i < size; i++) {
    const earl_id member = earl_team_member(c->trace, leader, i);
    if (member == EARL_NIL) continue;
    const earl_team_part *part = earl_team_at(c->trace, member);
    verdict |=
        judge_span(c, earl_id_location(member), part->fork != EARL_NONE ? part->fork : part->begin,
                   part->join != EARL_NONE ? part->join : part->end);
  }
  return verdict;
}

static earl_error *judge_location(void *context, size_t number, earl_worker *worker) {
  cutter *c = context;
  const earl_location *l = &c->trace->locations.at[number];
  earl_fates *verdicts = &c->verdicts.at[number], *fates = &c->derived->fates.at[number];
  verdicts->space = fates->space = c->trace->job.space;
  EARL_TRY(earl_vec_fill(verdicts, l->meetings.count + l->teams.count, 0));
  if (earl_export_has(&c->derived->part, (uint32_t)number))
    EARL_TRY(earl_vec_fill(fates, earl_event_count(l), EARL_UNDECIDED));
  for (uint32_t row = 0; row < verdicts->count; row++) {
    EARL_POLL_ROW(worker, row, verdicts->count);
    const bool is_team = row >= l->meetings.count;
    const earl_id part =
        earl_id_make((uint32_t)number, is_team ? row - (uint32_t)l->meetings.count : row);
    if ((is_team ? earl_team_leader : earl_meeting_leader)(c->trace, part) != part) continue;
    const unsigned verdict = verdicts->at[row] =
        (uint8_t)(is_team ? judge_team : judge_meeting)(c, part);
    if (!is_team && is_of_records(&l->meetings.at[row]) && verdict & SOME_OUTSIDE &&
        verdict & SOME_TOUCHING)
      c->collectives++;
  }
  return NULL;
}

static unsigned verdict_on_meeting(const cutter *c, earl_id part) {
  const earl_id leader = earl_meeting_leader(c->trace, part);
  return c->verdicts.at[earl_id_location(leader)].at[earl_id_index(leader)];
}

static unsigned verdict_on_team(const cutter *c, earl_id part) {
  const earl_id leader = earl_team_leader(c->trace, part);
  return c->verdicts.at[earl_id_location(leader)]
      .at[earl_location_of(c->trace, leader)->meetings.count + earl_id_index(leader)];
}

/* Barring. */

static void judge_message(cutter *c, earl_id event, earl_id partner, earl_id request) {
  if (is_inside(c, event) && (partner == EARL_NIL || is_inside(c, partner))) return;
  if (is_inside(c, event)) c->messages++;
  bar(c, event);
  bar(c, request);
}

static earl_error *bar_location(cutter *c, uint32_t number, earl_worker *worker) {
  const earl_trace *trace = c->trace;
  const earl_location *l = &trace->locations.at[number];
  for (uint32_t row = 0; row < l->sends.count; row++) {
    EARL_POLL_ROW(worker, row, l->sends.count);
    const earl_id peer = l->send_peers.at[row];
    const earl_id partner =
        peer == EARL_NIL
            ? peer
            : earl_id_make(earl_id_location(peer),
                           earl_location_of(trace, peer)->receives.at[earl_id_index(peer)].event);
    judge_message(c, earl_id_make(number, l->sends.at[row].event), partner,
                  earl_send_completion(trace, earl_id_make(number, row)));
  }
  for (uint32_t row = 0; row < l->receives.count; row++) {
    EARL_POLL_ROW(worker, row, l->receives.count);
    const earl_id peer = l->receive_peers.at[row];
    const earl_id partner =
        peer == EARL_NIL
            ? peer
            : earl_id_make(earl_id_location(peer),
                           earl_location_of(trace, peer)->sends.at[earl_id_index(peer)].event);
    judge_message(c, earl_id_make(number, l->receives.at[row].event), partner,
                  earl_receive_posting(trace, earl_id_make(number, row)));
  }
  for (uint32_t row = 0; row < l->meetings.count; row++) {
    EARL_POLL_ROW(worker, row, l->meetings.count);
    const earl_meeting_part *part = &l->meetings.at[row];
    if (!is_of_records(part) || !(verdict_on_meeting(c, earl_id_make(number, row)) & SOME_OUTSIDE))
      continue;
    bar(c, earl_id_or_nil(number, part->begin));
    bar(c, earl_id_or_nil(number, part->end));
  }
  for (uint32_t event = 0; !c->derived->has_all_processes && event < earl_event_count(l); event++) {
    EARL_POLL_AT(worker, event, earl_event_count(l));
    uint32_t comm;
    const uint32_t field = earl_rank_field(trace, l, event, &comm);
    const uint32_t peer = field == EARL_NONE ? field
                                             : earl_comm_peer(&trace->defs, comm, number,
                                                              earl_plain_field(l, event, field));
    if (peer != EARL_NONE && !earl_export_has(&c->derived->part, peer))
      bar(c, earl_id_make(number, event));
  }
  return NULL;
}

static earl_error *bar_process(void *context, size_t number, earl_worker *worker) {
  cutter *c = context;
  const earl_process *process = &c->trace->defs.processes.at[number];
  for (uint32_t i = 0; c->derived->part.chosen.at[number] && i < process->count; i++)
    EARL_TRY(bar_location(c, process->first + i, worker));
  return NULL;
}

/* Queues the targets of an event's links of one relation. */
static earl_error *queue_linked(const cutter *c, earl_id event, earl_relation relation,
                                earl_ids *queue) {
  size_t count = 0;
  const earl_link *links = earl_links_from(c->trace, event, relation, &count);
  for (size_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(queue, links[i].target));
  return NULL;
}

/* Starts, posts, completes and waits stand or fall with their epochs, and with all their partners.
 */
static earl_error *bar_epochs(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const cutter *c = context;
  static const earl_relation ties[] = {EARL_LINK_PARTNER, EARL_LINK_EPOCH, EARL_LINK_EPOCH_END};
  EARL_CLEANUP(earl_vec_free) earl_ids queue = {.space = c->trace->job.space};
  for (uint32_t number = 0; number < c->trace->locations.count; number++) {
    const earl_location *l = &c->trace->locations.at[number];
    if (!earl_kind_count(l, EARL_KIND_RMA_GROUP_SYNC)) continue;
    for (uint32_t index = 0; index < earl_event_count(l); index++) {
      EARL_POLL_AT(worker, index, earl_event_count(l));
      earl_id event = earl_id_make(number, index);
      if (l->kind.at[index] != EARL_KIND_RMA_GROUP_SYNC || is_inside(c, event)) continue;
      if (!is_chosen(c, event)) EARL_TRY(queue_linked(c, event, EARL_LINK_PARTNER, &queue));
      else EARL_TRY(earl_vec_push(&queue, event));
      while (queue.count) {
        event = queue.at[--queue.count];
        if (!is_chosen(c, event) || kind_of(c, event) != EARL_KIND_RMA_GROUP_SYNC ||
            *fate_of(c, event))
          continue;
        bar(c, event);
        for (size_t i = 0; i < EARL_COUNT(ties); i++)
          EARL_TRY(queue_linked(c, event, ties[i], &queue));
      }
    }
  }
  return NULL;
}

/* Keeping, within one process. */

typedef struct {
  const cutter *c;
  earl_ids queue;
  earl_worker *worker;
  size_t steps;
} keeper;

static void keeper_deinit(keeper *k) { earl_vec_free(&k->queue); }

static earl_error *want(keeper *k, earl_id event) {
  return event == EARL_NIL || *fate_of(k->c, event) ? NULL : earl_vec_push(&k->queue, event);
}

/* These describe the visit that they lie in, and are no reason to keep it. */
static bool is_remark(unsigned kind) {
  return kind >= EARL_KIND_METRIC && kind <= EARL_KIND_PARAMETER_UNSIGNED_INT;
}

static earl_error *want_needs(keeper *k, earl_id event) {
  static const earl_relation needs[] = {
      EARL_LINK_ACQUIRE, EARL_LINK_RELEASE, EARL_LINK_CREATION,   EARL_LINK_START,
      EARL_LINK_AWAITED, EARL_LINK_POSTING, EARL_LINK_COMPLETION, EARL_LINK_REMOTE_COMPLETION,
      EARL_LINK_KERNEL,  EARL_LINK_LAUNCH};
  const earl_trace *trace = k->c->trace;
  const earl_location *l = earl_location_of(trace, event);
  const uint32_t number = earl_id_location(event), index = earl_id_index(event);
  const unsigned kind = l->kind.at[index];
  EARL_TRY(want(k, earl_id_or_nil(number, l->link.at[index])));
  if (earl_kind_is_enter(kind)) {
    EARL_TRY(want(k, earl_id_or_nil(number, earl_caller_of(l, index))));
  } else if (kind >= EARL_KIND_MPI_ISEND && kind <= EARL_KIND_MPI_REQUEST_CANCELLED) {
    const earl_ends *ends = kind == EARL_KIND_MPI_ISEND ? &l->sends : &l->receives;
    const uint32_t row = earl_row_find(ends, index);
    EARL_TRY(
        want(k, earl_id_or_nil(number, row != EARL_NONE ? ends->at[row].request
                                                        : earl_pair_find(&l->requests, index))));
  }
  for (size_t i = 0; l->links.count && i < EARL_COUNT(needs); i++) {
    const earl_id target = earl_related(trace, event, needs[i]);
    if (target != EARL_NIL &&
        earl_process_of(trace, earl_id_location(target)) == earl_process_of(trace, number))
      EARL_TRY(want(k, target));
  }
  return NULL;
}

static earl_error *keep(keeper *k, uint32_t location, uint32_t index) {
  EARL_TRY(want(k, earl_id_or_nil(location, index)));
  while (k->queue.count) {
    if (++k->steps % EARL_POLL_STRIDE == 0) EARL_TRY(earl_worker_poll(k->worker, 0));
    const earl_id event = k->queue.at[--k->queue.count];
    if (*fate_of(k->c, event)) continue;
    *fate_of(k->c, event) = EARL_KEPT;
    EARL_TRY(want_needs(k, event));
  }
  return NULL;
}

/* Whether the event belongs to a request or transfer that is barred. */
static bool is_orphan(const cutter *c, earl_id event) {
  const earl_location *l = earl_location_of(c->trace, event);
  earl_id start = l->links.count ? earl_related(c->trace, event, EARL_LINK_POSTING) : EARL_NIL;
  if (start == EARL_NIL && kind_of(c, event) == EARL_KIND_MPI_REQUEST_TEST)
    start =
        earl_id_or_nil(earl_id_location(event), earl_pair_find(&l->requests, earl_id_index(event)));
  return start != EARL_NIL && *fate_of(c, start) == EARL_BARRED;
}

static earl_error *keep_window(keeper *k, uint32_t number, uint32_t first, uint32_t end) {
  const cutter *c = k->c;
  const earl_location *l = &c->trace->locations.at[number];
  if (first) EARL_TRY(keep(k, number, earl_open_after(l, first - 1)));
  for (uint32_t event = first; event < end; event++) {
    EARL_POLL_AT(k->worker, event, end);
    const unsigned kind = l->kind.at[event];
    if (*fate_of(c, earl_id_make(number, event)) || is_remark(kind)) continue;
    const bool is_flow =
        earl_kind_is_enter(kind) || (earl_kind_is_leave(kind) && l->link.at[event] != EARL_NONE);
    if (is_flow ? !c->is_tiny.at[earl_callpath_of(l, event)]
                : !is_orphan(c, earl_id_make(number, event)))
      EARL_TRY(keep(k, number, event));
  }
  return NULL;
}

/* Members that are matched by their order come all or not at all. */
static earl_error *keep_groups(keeper *k, uint32_t number) {
  const earl_location *l = &k->c->trace->locations.at[number];
  for (uint32_t row = 0; row < l->teams.count; row++) {
    const earl_team_part *part = &l->teams.at[row];
    if (!(verdict_on_team(k->c, earl_id_make(number, row)) & SOME_TOUCHING)) continue;
    const uint32_t events[] = {part->fork, part->begin, part->enter, part->end, part->join};
    for (size_t i = 0; i < EARL_COUNT(events); i++) EARL_TRY(keep(k, number, events[i]));
  }
  for (uint32_t row = 0; row < l->meetings.count; row++) {
    const earl_meeting_part *part = &l->meetings.at[row];
    if (is_of_records(part) ||
        !(verdict_on_meeting(k->c, earl_id_make(number, row)) & SOME_TOUCHING))
      continue;
    EARL_TRY(keep(k, number, part->begin));
    EARL_TRY(keep(k, number, part->end));
  }
  return NULL;
}

/* Keeps the records that say whose the events between them are, if any of those is kept. */
static earl_error *keep_frame(keeper *k, uint32_t number, earl_kind opening, earl_kind closing) {
  const earl_location *l = &k->c->trace->locations.at[number];
  const uint8_t *fates = k->c->derived->fates.at[number].at;
  uint32_t begin = EARL_NONE;
  bool is_used = false;
  for (uint32_t event = 0, count = earl_kind_count(l, opening) ? earl_event_count(l) : 0;
       event < count; event++) {
    EARL_POLL_AT(k->worker, event, count);
    if (l->kind.at[event] == opening) begin = event, is_used = false;
    if (begin == EARL_NONE) continue;
    const bool ends = l->kind.at[event] == closing;
    if (!is_used && (fates[event] == EARL_KEPT ||
                     (ends && judge_span(k->c, number, begin, event) & SOME_TOUCHING))) {
      EARL_TRY(keep(k, number, begin));
      is_used = true;
    }
    if (ends && is_used) EARL_TRY(keep(k, number, event));
    if (ends) begin = EARL_NONE;
  }
  return NULL;
}

/* A reading goes with an Enter or Leave of its own time that follows it; a parameter with its
 * visit. Recording that is off when the window starts is switched off there. */
static earl_error *keep_remarks(keeper *k, uint32_t number, uint32_t first, uint32_t end) {
  const earl_location *l = &k->c->trace->locations.at[number];
  uint8_t *fates = k->c->derived->fates.at[number].at;
  for (uint32_t event = end, next = EARL_NONE; event-- > first;) {
    EARL_POLL_AT(k->worker, event, end);
    const unsigned kind = l->kind.at[event];
    if (!is_remark(kind))
      next = earl_kind_is_enter(kind) || earl_kind_is_leave(kind) ? event : EARL_NONE;
    uint32_t owner = kind == EARL_KIND_METRIC ? next : l->link.at[event];
    if (kind == EARL_KIND_METRIC && owner != EARL_NONE &&
        earl_ticks(l, owner) != earl_ticks(l, event))
      owner = EARL_NONE;
    if (is_remark(kind) && (owner == EARL_NONE || fates[owner] == EARL_KEPT))
      fates[event] = EARL_KEPT;
  }
  for (uint32_t event = earl_kind_count(l, EARL_KIND_MEASUREMENT_ON_OFF) ? first : 0; event--;) {
    if (l->kind.at[event] != EARL_KIND_MEASUREMENT_ON_OFF) continue;
    return earl_plain_field(l, event, 0) == EARL_MEASUREMENT_OFF ? keep(k, number, event) : NULL;
  }
  return NULL;
}

static earl_error *keep_process(void *context, size_t task, earl_worker *worker) {
  const cutter *c = context;
  const earl_process *process = &c->trace->defs.processes.at[task];
  const earl_export *part = &c->derived->part;
  EARL_CLEANUP(keeper_deinit) keeper k = {c, .worker = worker};
  for (int round = 0; part->chosen.at[task] && round < 2; round++) {
    for (uint32_t number = process->first; number < process->first + process->count; number++) {
      const earl_location *l = &c->trace->locations.at[number];
      if (!earl_event_count(l)) continue;
      const uint32_t first = earl_clock_search(&l->clock, part->from);
      const uint32_t end = earl_clock_search(&l->clock, part->to + 1);
      if (round == 0) {
        if (first < earl_event_count(l)) EARL_TRY(keep_window(&k, number, first, end));
        EARL_TRY(keep_groups(&k, number));
      } else {
        EARL_TRY(keep_remarks(&k, number, first, end));
        EARL_TRY(keep_frame(&k, number, EARL_KIND_THREAD_BEGIN, EARL_KIND_THREAD_END));
        EARL_TRY(keep_frame(&k, number, EARL_KIND_PROGRAM_BEGIN, EARL_KIND_PROGRAM_END));
      }
    }
  }
  return NULL;
}

/* A runtime's calls stay, since patterns know them by their roles. */
static earl_error *find_tiny(cutter *c) {
  const earl_trace *trace = c->trace;
  EARL_TRY(earl_vec_fill(&c->is_tiny, trace->callpaths.count, false));
  if (!c->derived->tiny) return NULL;
  const earl_scope scope = {trace, NULL};
  earl_field *mean;
  EARL_TRY(earl_field_create(earl_type_find("callpath"), "inclusive / visits", &mean));
  earl_error *error = earl_field_prepare(mean, scope);
  for (earl_id path = 0; !error && (size_t)path < c->is_tiny.count; path++) {
    const uint32_t region = trace->callpaths.at[path].region;
    if (region == EARL_NONE || trace->defs.regions.at[region].roles.runtime != EARL_RUNTIME_NONE)
      continue;
    int64_t cell;
    earl_field_read(mean, scope, &path, 1, &cell);
    c->is_tiny.at[path] = earl_cell_number(trace, EARL_CELL_NUMBER, cell) < c->derived->tiny;
  }
  earl_field_destroy(mean);
  return error;
}

earl_error *earl_derived_cut(earl_derived *derived) {
  const earl_trace *trace = derived->part.trace;
  const size_t locations = trace->locations.count, processes = trace->defs.processes.count;
  if (!derived->has_window && derived->has_all_processes && !derived->tiny) return NULL;
  EARL_CLEANUP(cutter_deinit) cutter c = {derived, .trace = trace};
  EARL_TRY(find_tiny(&c));
  EARL_TRY(earl_vec_fill(&c.verdicts, locations, 0));
  EARL_TRY(earl_vec_fill(&derived->fates, locations, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "cutting", locations, judge_location, &c));
  EARL_TRY(earl_parallel_for(&trace->job, "cutting", processes, bar_process, &c));
  EARL_TRY(earl_parallel_for(&trace->job, "cutting", 1, bar_epochs, &c));
  EARL_TRY(earl_parallel_for(&trace->job, "cutting", processes, keep_process, &c));
  derived->counts = (earl_cut_counts){c.messages, c.collectives};
  return NULL;
}
