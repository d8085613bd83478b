/* Thread teams: who forked them, who took part, and how far their parallel regions stretch. */
#include "link/groups.h"
#include "link/roster.h"
#include "link/steps.h"
#include "store/sieve.h"
#include "store/walk.h"

typedef struct {
  uint32_t fork;  /* Not yet followed by its team. */
  uint32_t open;  /* The row of the innermost open team. */
  uint32_t ended; /* The row that awaits its join. */
} scan;

static bool enters_parallel_region(const earl_definitions *defs, const earl_location *l,
                                   uint32_t enter) {
  uint32_t region = earl_def_find(defs, EARL_DEF_REGION, l->data.at[enter]);
  if (l->kind.at[enter] == EARL_KIND_CALLING_CONTEXT_ENTER) {
    uint64_t id = earl_plain_field(l, enter, EARL_AT(CallingContextEnter, context));
    region = earl_def_follow(defs, EARL_DEF_CALLING_CONTEXT,
                             earl_def_find(defs, EARL_DEF_CALLING_CONTEXT, id),
                             EARL_AT(CALLING_CONTEXT, region));
  }
  return region != EARL_NONE && defs->regions.at[region].roles.call == EARL_CALL_PARALLEL;
}

/* The first Enter after a team's begin, if it is of a parallel region and in no other team. */
static uint32_t parallel_enter(const earl_definitions *defs, const earl_location *l,
                               uint32_t begin) {
  for (uint32_t i = begin + 1; i < earl_event_count(l); i++) {
    const unsigned kind = l->kind.at[i];
    if (kind == EARL_KIND_THREAD_TEAM_BEGIN || kind == EARL_KIND_THREAD_TEAM_END) break;
    if (earl_kind_is_enter(kind)) return enters_parallel_region(defs, l, i) ? i : EARL_NONE;
  }
  return EARL_NONE;
}

static earl_error *begin_team(const earl_definitions *defs, earl_location *l, uint32_t event,
                              scan *s) {
  uint64_t id = earl_plain_field(l, event, EARL_AT(ThreadTeamBegin, communicator));
  earl_team_part part = {event,   EARL_NONE, earl_def_find(defs, EARL_DEF_COMM, id), 0,
                         s->fork, EARL_NONE, parallel_enter(defs, l, event),         s->open,
                         EARL_NIL};
  s->open = (uint32_t)l->teams.count;
  s->fork = EARL_NONE;
  return earl_vec_push(&l->teams, part);
}

static earl_error *scan_event(const earl_definitions *defs, earl_location *l, uint32_t event,
                              scan *s) {
  earl_team_part *parts = l->teams.at;
  const unsigned kind = l->kind.at[event];
  if (kind == EARL_KIND_THREAD_TEAM_BEGIN) return begin_team(defs, l, event, s);
  if (kind == EARL_KIND_THREAD_FORK) {
    s->fork = event;
  } else if (kind == EARL_KIND_THREAD_TEAM_END && s->open != EARL_NONE) {
    parts[s->open].end = event;
    *s = (scan){EARL_NONE, parts[s->open].outer, s->open};
  } else if (kind == EARL_KIND_THREAD_JOIN && s->ended != EARL_NONE) {
    if (parts[s->ended].fork != EARL_NONE) parts[s->ended].join = event;
    s->ended = EARL_NONE;
  }
  return NULL;
}

static earl_error *number_teams(earl_trace *trace, uint32_t location) {
  earl_location *l = &trace->locations.at[location];
  EARL_ROSTER_BUILDER(builder, trace, &l->team_roster);
  for (uint32_t row = 0; row < l->teams.count; row++) {
    earl_team_part *part = &l->teams.at[row];
    if (earl_comm_position(&trace->defs, part->comm, location) == EARL_NONE) part->comm = EARL_NONE;
    EARL_TRY(earl_roster_add(&builder, part->comm, 0, earl_id_make(location, row), part->begin));
  }
  EARL_TRY(earl_roster_finish(&builder));
  EARL_EACH (series, l->team_roster.series) {
    for (uint32_t n = 0; n < series->count; n++)
      l->teams.at[earl_id_index(l->team_roster.rows.at[series->first + n])].number = n;
  }
  return NULL;
}

earl_error *earl_list_teams(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  uint32_t count = earl_kind_count(l, EARL_KIND_THREAD_TEAM_BEGIN);
  if (!count) return NULL;
  EARL_TRY(earl_vec_reserve(&l->teams, count));
  scan s = {EARL_NONE, EARL_NONE, EARL_NONE};
  for (uint32_t first = 0, end = 0; first < earl_event_count(l); first = end) {
    EARL_TRY(earl_worker_stride(worker, first, earl_event_count(l), &end));
    for (earl_sieve events =
             earl_sieve_start(l, first, end, EARL_KIND_THREAD_FORK, EARL_KIND_THREAD_TEAM_END);
         earl_sieve_next(&events);)
      EARL_TRY(scan_event(&trace->defs, l, events.event, &s));
  }
  return number_teams(trace, location);
}

uint32_t earl_team_size(const earl_trace *trace, earl_id part) {
  return (uint32_t)earl_max(1, earl_comm_size(&trace->defs, earl_team_at(trace, part)->comm));
}

earl_id earl_team_member(const earl_trace *trace, earl_id part, uint32_t position) {
  const earl_team_part *own = earl_team_at(trace, part);
  if (own->comm == EARL_NONE) return position ? EARL_NIL : part;
  uint32_t self = earl_id_location(part);
  uint32_t member = earl_comm_member(&trace->defs, own->comm, self, position);
  if (member == EARL_NONE || earl_process_of(trace, member) != earl_process_of(trace, self))
    return EARL_NIL;
  return earl_roster_row(&trace->locations.at[member].team_roster, own->comm, 0, own->number);
}

earl_id earl_team_leader(const earl_trace *trace, earl_id part) {
  for (uint32_t position = 0, size = earl_team_size(trace, part); position < size; position++) {
    earl_id member = earl_team_member(trace, part, position);
    if (member != EARL_NIL) return member;
  }
  return part;
}

earl_id earl_team_around(const earl_trace *trace, earl_id event) {
  const earl_location *l = earl_location_of(trace, event);
  uint32_t index = earl_id_index(event), next = earl_rows_before(&l->teams, index + 1);
  if (next < l->teams.count && l->teams.at[next].fork <= index)
    return earl_id_make(earl_id_location(event), next);
  uint32_t row = next - 1;
  for (; row != EARL_NONE; row = l->teams.at[row].outer) {
    const earl_team_part *part = &l->teams.at[row];
    if (index <= (part->join != EARL_NONE ? part->join : part->end)) break;
  }
  return earl_id_or_nil(earl_id_location(event), row);
}

static earl_id master_of(const earl_trace *trace, earl_id part) {
  if (earl_team_at(trace, part)->fork != EARL_NONE) return part;
  for (uint32_t position = 0, size = earl_team_size(trace, part); position < size; position++) {
    earl_id member = earl_team_member(trace, part, position);
    if (member != EARL_NIL && earl_team_at(trace, member)->fork != EARL_NONE) return member;
  }
  return EARL_NIL;
}

earl_error *earl_find_masters(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  for (uint32_t row = 0; row < l->teams.count; row++) {
    EARL_POLL_ROW(worker, row, l->teams.count);
    l->teams.at[row].master = master_of(trace, earl_id_make(location, row));
  }
  return NULL;
}

static int by_event(const void *a, const void *b) {
  return EARL_ORDER(((const earl_stretch *)a)->event, ((const earl_stretch *)b)->event);
}

/* The nearest event in the direction `step` at which a walk stops, or EARL_NONE. */
static uint32_t neighbour(const earl_location *l, uint32_t event, int step) {
  do event += (uint32_t)step;
  while (event < earl_event_count(l) && !earl_walk_stops_at(l->kind.at[event]));
  return event < earl_event_count(l) ? event : EARL_NONE;
}

/* No moment may count twice: a region stretches only up to the location's neighbouring ones. */
static void limit_stretches(earl_trace *trace, uint32_t location) {
  earl_location *l = &trace->locations.at[location];
  earl_stretch *rows = l->stretches.at;
  size_t kept = 0;
  for (size_t i = 0; i < l->stretches.count; i++) {
    earl_stretch row = rows[i];
    int step = earl_kind_is_enter(l->kind.at[row.event]) ? -1 : 1;
    uint32_t next = neighbour(l, row.event, step);
    earl_id bound =
        kept && rows[kept - 1].event == next ? rows[kept - 1].as : earl_id_or_nil(location, next);
    if (bound != EARL_NIL &&
        step * earl_ticks_of(trace, bound) < step * earl_ticks_of(trace, row.as))
      row.as = bound;
    if (step * earl_ticks_of(trace, row.as) > step * earl_ticks(l, row.event)) rows[kept++] = row;
  }
  l->stretches.count = kept;
}

earl_error *earl_stretch_teams(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  for (uint32_t row = 0; row < l->teams.count; row++) {
    EARL_POLL_ROW(worker, row, l->teams.count);
    const earl_team_part *part = &l->teams.at[row];
    if (part->enter == EARL_NONE || part->master == EARL_NIL) continue;
    const earl_team_part *master = earl_team_at(trace, part->master);
    earl_id fork = earl_id_make(earl_id_location(part->master), master->fork);
    earl_id join = earl_id_or_nil(earl_id_location(part->master), master->join);
    uint32_t leave = l->link.at[part->enter];
    EARL_TRY(earl_vec_push(&l->stretches, ((earl_stretch){.event = part->enter, .as = fork})));
    if (leave != EARL_NONE && join != EARL_NIL)
      EARL_TRY(earl_vec_push(&l->stretches, ((earl_stretch){.event = leave, .as = join})));
  }
  earl_vec_sort(&l->stretches, by_event);
  limit_stretches(trace, location);
  return NULL;
}

earl_error *earl_check_teams(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  for (uint32_t row = 0; row < l->teams.count; row++) {
    EARL_POLL_ROW(worker, row, l->teams.count);
    earl_id part = earl_id_make(location, row);
    if (earl_team_leader(trace, part) != part) continue;
    uint32_t present = 0, size = earl_team_size(trace, part);
    while (present < size && earl_team_member(trace, part, present) != EARL_NIL) present++;
    if (present < size)
      EARL_TRY(earl_defects_note(&l->defects, EARL_DEFECT_INCOMPLETE_COLLECTIVE,
                                 earl_id_make(location, l->teams.at[row].begin)));
  }
  return NULL;
}
