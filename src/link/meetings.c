/* The instances of collective operations: the n-th parts of all members. */
#include "link/groups.h"
#include "link/leads.h"
#include "link/roster.h"
#include "link/steps.h"

static uint32_t comm_of(const earl_definitions *defs, const earl_meeting_part *part) {
  if (part->family != EARL_MEETING_RMA) return part->scope;
  return earl_def_follow(defs, EARL_DEF_RMA_WIN, part->scope, EARL_AT(RMA_WIN, communicator));
}

earl_error *earl_enrol_meetings(earl_trace *trace, uint32_t location, earl_worker *worker) {
  const earl_place *place = &trace->defs.places.at[location];
  uint32_t end = location + (place->thread ? 1 : trace->defs.processes.at[place->process].count);
  earl_roster *roster = &trace->locations.at[location].meeting_roster;
  EARL_ROSTER_BUILDER(builder, trace, roster);
  for (uint32_t source = location; source < end; source++) {
    const earl_location *l = &trace->locations.at[source];
    builder.disordered |= l->links.count > 0; /* See link/handovers.c. */
    for (uint32_t row = 0; row < l->meetings.count; row++) {
      EARL_POLL_ROW(worker, row, l->meetings.count);
      const earl_meeting_part *part = &l->meetings.at[row];
      if (part->family == EARL_MEETING_BARRIER ? source == location : !place->thread)
        EARL_TRY(earl_roster_add(&builder, earl_meeting_series(part), part->round,
                                 earl_id_make(source, row), part->begin));
    }
  }
  EARL_TRY(earl_roster_finish(&builder));
  EARL_EACH (series, roster->series) {
    for (uint32_t n = 0; n < series->count; n++) {
      earl_id part = roster->rows.at[series->first + n];
      trace->locations.at[earl_id_location(part)].meetings.at[earl_id_index(part)].number = n;
    }
  }
  return NULL;
}

uint32_t earl_meeting_comm(const earl_trace *trace, earl_id part) {
  return comm_of(&trace->defs, earl_meeting_at(trace, part));
}

/* The number of ranks that an Init, a Finalize or an inferred part without a scope spans; 0 for any
 * other part. */
static uint32_t world_size(const earl_trace *trace, earl_id part) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  if (own->family != EARL_MEETING_INIT && own->family != EARL_MEETING_FINALIZE &&
      (own->family != EARL_MEETING_CALL || own->scope != EARL_NONE))
    return 0;
  return trace->defs.processes.at[earl_process_of(trace, earl_id_location(part))].world_size;
}

uint32_t earl_meeting_size(const earl_trace *trace, earl_id part) {
  uint32_t size = world_size(trace, part);
  if (!size) size = earl_comm_size(&trace->defs, earl_meeting_comm(trace, part));
  return size ? size : 1;
}

uint32_t earl_meeting_position(const earl_trace *trace, earl_id part) {
  uint32_t own = earl_id_location(part);
  if (world_size(trace, part)) return earl_process_of(trace, own);
  uint32_t position = earl_comm_position(&trace->defs, earl_meeting_comm(trace, part), own);
  return position == EARL_NONE ? 0 : position;
}

/* The location whose roster lists the parts of the member at a position, or EARL_NONE. */
static inline uint32_t holder_of(const earl_trace *trace, earl_id part, uint32_t position) {
  const earl_definitions *defs = &trace->defs;
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const uint32_t ranks = world_size(trace, part);
  if (ranks) {
    const bool exists = position < ranks && defs->processes.at[position].count;
    return exists ? defs->processes.at[position].first : EARL_NONE;
  }
  const uint32_t holder =
      earl_comm_member(defs, comm_of(defs, own), earl_id_location(part), position);
  if (holder == EARL_NONE || own->family == EARL_MEETING_BARRIER) return holder;
  return holder - defs->places.at[holder].thread;
}

uint32_t earl_meeting_count(const earl_trace *trace, earl_id part, uint32_t position) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const uint32_t holder = holder_of(trace, part, position);
  if (holder == EARL_NONE) return 0;
  const earl_series *series = earl_roster_find(&trace->locations.at[holder].meeting_roster,
                                               earl_meeting_series(own), own->round);
  return series ? series->count : 0;
}

static earl_id look_up_member(const earl_trace *trace, earl_id part, uint32_t position) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  if (comm_of(&trace->defs, own) == EARL_NONE && !world_size(trace, part))
    return position ? EARL_NIL : part;
  const uint32_t holder = holder_of(trace, part, position);
  if (holder == EARL_NONE) return EARL_NIL;
  return earl_roster_row(&trace->locations.at[holder].meeting_roster, earl_meeting_series(own),
                         own->round, own->number);
}

earl_id earl_meeting_member(const earl_trace *trace, earl_id part, uint32_t position) {
  const earl_id *members = earl_meeting_gathered(trace, part);
  return members ? members[position] : look_up_member(trace, part, position);
}

static earl_id look_up_leader(const earl_trace *trace, earl_id part) {
  for (uint32_t position = 0, size = earl_meeting_size(trace, part); position < size; position++) {
    if (position == EARL_FEW_ABSENT)
      position = (uint32_t)earl_max(position, earl_lead_position(trace, part));
    earl_id member = look_up_member(trace, part, position);
    if (member != EARL_NIL) return member;
  }
  return part;
}

earl_id earl_meeting_leader(const earl_trace *trace, earl_id part) {
  const earl_ids *known = &earl_location_of(trace, part)->meeting_leaders;
  return known->count ? known->at[earl_id_index(part)] : look_up_leader(trace, part);
}

earl_id earl_meeting_find(const earl_trace *trace, earl_id event) {
  const earl_location *l = earl_location_of(trace, event);
  uint32_t index = earl_id_index(event), kind = l->kind.at[index];
  uint32_t row = earl_row_find(&l->meetings, index);
  if (earl_kind_is_leave(kind)) {
    row = earl_row_find(&l->meetings, l->link.at[index]);
  } else if (row == EARL_NONE && kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE) {
    row = earl_row_find(&l->meetings, earl_pair_find(&l->requests, index));
  } else if (kind == EARL_KIND_MPI_COLLECTIVE_END || kind == EARL_KIND_RMA_COLLECTIVE_END) {
    row = earl_rows_before(&l->meetings, index + 1) - 1;
    while (row != EARL_NONE &&
           (l->meetings.at[row].end != index || l->meetings.at[row].family == EARL_MEETING_BARRIER))
      row--;
  }
  return earl_id_or_nil(earl_id_location(event), row);
}

/* Where each member lists the parts of one series. A location's next instance mostly has the same.
 */
typedef struct {
  const earl_id *rows;
  uint32_t count;
} member_rows;

typedef struct {
  const earl_meeting_part *model; /* A part of that series, or NULL. */
  EARL_VEC(member_rows) members;  /* By position, as far as they were asked for. */
} series_cache;

static void series_cache_deinit(series_cache *cache) { earl_vec_free(&cache->members); }

/* Like look_up_member(). It must be asked for each position in turn, from 0. */
static inline earl_error *cached_member(series_cache *cache, const earl_trace *trace, earl_id part,
                                        uint32_t position, earl_id *ret) {
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  if (!position && (!cache->model || cache->model->round != own->round ||
                    earl_meeting_series(cache->model) != earl_meeting_series(own))) {
    cache->model = own;
    cache->members.count = 0;
  }
  if (position == cache->members.count) {
    const uint32_t holder = holder_of(trace, part, position);
    const earl_roster *roster =
        holder == EARL_NONE ? NULL : &trace->locations.at[holder].meeting_roster;
    const earl_series *series =
        roster ? earl_roster_find(roster, earl_meeting_series(own), own->round) : NULL;
    EARL_TRY(earl_vec_push(&cache->members,
                           ((member_rows){series ? roster->rows.at + series->first : NULL,
                                          series ? series->count : 0})));
  }
  const member_rows *found = &cache->members.at[position];
  *ret = own->number < found->count ? found->rows[own->number] : EARL_NIL;
  return NULL;
}

static earl_error *gather_instance(earl_trace *trace, series_cache *cache, earl_id part) {
  earl_location *l = &trace->locations.at[earl_id_location(part)];
  const earl_meeting_part *own = earl_meeting_at(trace, part);
  const uint32_t size = earl_meeting_size(trace, part);
  const size_t first = l->meeting_members.count;
  EARL_TRY(earl_vec_reserve(&l->meeting_members, size));
  earl_id *members = l->meeting_members.at + first;
  if (size == 1) members[0] = look_up_member(trace, part, 0);
  for (uint32_t i = 0; size > 1 && i < size; i++) {
    if (i % 1024 == 1023) earl_space_trim(trace->job.space);
    EARL_TRY(cached_member(cache, trace, part, i, &members[i]));
  }
  bool agree = true;
  for (uint32_t i = 0; i < size; i++) {
    if (i % 1024 == 1023) earl_space_trim(trace->job.space);
    agree &=
        members[i] != EARL_NIL && (own->family == EARL_MEETING_BARRIER ||
                                   earl_meeting_at(trace, members[i])->operation == own->operation);
  }
  if (!l->meeting_firsts.count)
    EARL_TRY(earl_vec_fill(&l->meeting_firsts, l->meetings.count, 0xFF));
  if (first + size < EARL_NONE) { /* Any beyond are looked up. */
    l->meeting_firsts.at[earl_id_index(part)] = (uint32_t)first;
    l->meeting_members.count += size;
  }
  if (agree || own->operation >= EARL_OP_FIRST_ON_HANDLE || own->family == EARL_MEETING_CALL)
    return NULL;
  return earl_defects_note(&l->defects, EARL_DEFECT_INCOMPLETE_COLLECTIVE,
                           earl_id_make(earl_id_location(part), own->end));
}

earl_error *earl_gather_meetings(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  EARL_CLEANUP(series_cache_deinit) series_cache cache = {0};
  EARL_TRY(earl_vec_resize(&l->meeting_leaders, l->meetings.count));
  for (size_t row = 0, polled = 0; row < l->meetings.count; row++) {
    const earl_id part = earl_id_make(location, (uint32_t)row);
    earl_id *leader = &l->meeting_leaders.at[row];
    EARL_TRY(cached_member(&cache, trace, part, 0, leader));
    if (*leader == EARL_NIL) *leader = look_up_leader(trace, part);
    if (*leader == part) EARL_TRY(gather_instance(trace, &cache, part));
    if (row + l->meeting_members.count < polled + 4096) continue;
    polled = row + l->meeting_members.count;
    EARL_TRY(earl_worker_poll(worker, (double)row / (double)l->meetings.count));
  }
  earl_vec_shrink(&l->meeting_members);
  return NULL;
}
