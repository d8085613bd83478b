/* Lists a location's parts in collective operations of every family. */
#include "link/groups.h"
#include "link/steps.h"

enum { NO_FAMILY = UINT8_MAX };

typedef struct {
  const earl_trace *trace;
  earl_location *l;
  uint32_t location;
  uint32_t begun[2];        /* The rows that await an MPI or an RMA End. */
  uint32_t checked_comm;    /* The last that the location was found to be a member of. */
  EARL_VEC(uint8_t) visits; /* By node: the family that its visits are parts of, or NO_FAMILY. */
} lister;

static void release(lister *s) { earl_vec_free(&s->visits); }

static unsigned family_of(earl_roles roles) {
  if (roles.call == EARL_CALL_INIT) return EARL_MEETING_INIT;
  if (roles.call == EARL_CALL_FINALIZE) return EARL_MEETING_FINALIZE;
  return roles.call == EARL_CALL_TEAM_BARRIER ? EARL_MEETING_BARRIER : NO_FAMILY;
}

static earl_error *add_part(lister *s, uint32_t begin, unsigned family, uint32_t *row) {
  *row = (uint32_t)s->l->meetings.count;
  return earl_vec_push(&s->l->meetings, ((earl_meeting_part){begin, EARL_NONE, (uint16_t)family,
                                                             .scope = EARL_NONE}));
}

static earl_error *add_visit(lister *s, uint32_t enter, unsigned family) {
  earl_meeting_part part = {enter, s->l->link.at[enter], (uint16_t)family, .scope = EARL_NONE};
  if (family == NO_FAMILY) return NULL;
  if (family == EARL_MEETING_BARRIER) {
    earl_id team = earl_team_around(s->trace, earl_id_make(s->location, enter));
    if (team == EARL_NIL) return NULL;
    part.scope = earl_team_at(s->trace, team)->comm;
    part.round = earl_team_at(s->trace, team)->number;
  }
  if (part.end == EARL_NONE) part.end = earl_end_of(s->l, enter);
  return earl_vec_push(&s->l->meetings, part);
}

/* Completes the part in `row`, or else a new one, with the record that has its fields. */
static earl_error *end_part(lister *s, uint32_t row, uint32_t end, unsigned family) {
  const earl_definitions *defs = &s->trace->defs;
  earl_location *l = s->l;
  if (row == EARL_NONE) EARL_TRY(add_part(s, end, family, &row));
  earl_meeting_part *part = &l->meetings.at[row];
  part->end = end;
  part->operation = (uint16_t)earl_plain_field(l, end, EARL_AT(MpiCollectiveEnd, operation));
  if (part->operation >= EARL_OP_FIRST_ON_HANDLE) part->round = EARL_ROUND_HANDLES;
  else if (l->kind.at[end] == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE)
    part->round = EARL_ROUND_NON_BLOCKING;
  part->scope =
      family == EARL_MEETING_RMA
          ? earl_def_find(defs, EARL_DEF_RMA_WIN,
                          earl_plain_field(l, end, EARL_AT(RmaCollectiveEnd, window)))
          : earl_def_find(defs, EARL_DEF_COMM,
                          earl_plain_field(l, end, EARL_AT(MpiCollectiveEnd, communicator)));
  if (l->kind.at[end] == EARL_KIND_MPI_COLLECTIVE_END && l->link.at[end] != EARL_NONE)
    l->nodes.at[l->data.at[l->link.at[end]]].holds |= EARL_HOLDS_COLLECTIVE;
  uint32_t comm = earl_meeting_comm(s->trace, earl_id_make(s->location, row));
  if (earl_has_process_groups(defs))
    part->round =
        EARL_ROUND_BY_OPERATION + 2 * part->operation + earl_is_stream(s->trace, s->location);
  if (comm == s->checked_comm || comm == EARL_NONE) return NULL;
  if (earl_comm_position(defs, comm, s->location) != EARL_NONE) {
    s->checked_comm = comm;
    return NULL;
  }
  part->scope = EARL_NONE; /* An outsider stands alone. */
  return earl_defects_note(&l->defects, EARL_DEFECT_INCOMPLETE_COLLECTIVE,
                           earl_id_make(s->location, end));
}

static earl_error *end_begun(lister *s, uint32_t end, unsigned family) {
  uint32_t *begun = &s->begun[family == EARL_MEETING_RMA], row = *begun;
  *begun = EARL_NONE;
  return end_part(s, row, end, family);
}

static earl_error *list_event(lister *s, uint32_t i) {
  const earl_location *l = s->l;
  switch (l->kind.at[i]) {
  case EARL_KIND_ENTER:
  case EARL_KIND_CALLING_CONTEXT_ENTER:
    return add_visit(s, i, s->visits.at[l->data.at[i]]);
  case EARL_KIND_MPI_COLLECTIVE_BEGIN:
    return add_part(s, i, EARL_MEETING_MPI, &s->begun[0]);
  case EARL_KIND_RMA_COLLECTIVE_BEGIN:
    return add_part(s, i, EARL_MEETING_RMA, &s->begun[1]);
  case EARL_KIND_MPI_COLLECTIVE_END:
    return end_begun(s, i, EARL_MEETING_MPI);
  case EARL_KIND_RMA_COLLECTIVE_END:
    return end_begun(s, i, EARL_MEETING_RMA);
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST:
    return add_part(s, i, EARL_MEETING_MPI, &(uint32_t){0});
  case EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE:
    return end_part(s, earl_row_find(&l->meetings, earl_pair_find(&l->requests, i)), i,
                    EARL_MEETING_MPI);
  default:
    return NULL;
  }
}

/* The first event from `event` on that may be a part's, or `end`. */
static uint32_t next_candidate(const lister *s, size_t event, size_t end) {
  const uint8_t *kinds = s->l->kind.at, *visits = s->visits.at;
  const uint32_t *data = s->l->data.at;
  while (event < end &&
         (kinds[event] == EARL_KIND_ENTER ? visits[data[event]] == NO_FAMILY
                                          : kinds[event] < EARL_KIND_MPI_COLLECTIVE_BEGIN))
    event++;
  return (uint32_t)event;
}

/* Without its last record, a part does not even name its communicator. */
static earl_error *drop_unfinished(earl_location *l, uint32_t location) {
  size_t kept = 0;
  EARL_EACH (part, l->meetings) {
    if (part->end != EARL_NONE) l->meetings.at[kept++] = *part;
    else if (l->kind.at[part->begin] != EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST)
      EARL_TRY(earl_defects_note(&l->defects, EARL_DEFECT_INCOMPLETE_COLLECTIVE,
                                 earl_id_make(location, part->begin)));
  }
  l->meetings.count = kept;
  earl_vec_shrink(&l->meetings);
  return NULL;
}

earl_error *earl_list_meetings(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  EARL_CLEANUP(release)
  lister s = {trace, l, location, {EARL_NONE, EARL_NONE}, .checked_comm = EARL_NONE};
  EARL_TRY(earl_vec_reserve(&s.visits, l->nodes.count));
  for (uint32_t node = 0; node < l->nodes.count; node++)
    s.visits.at[s.visits.count++] = family_of(earl_node_roles(trace, l, node));
  for (uint32_t first = 0, end = 0; first < earl_event_count(l); first = end) {
    EARL_TRY(earl_worker_stride(worker, first, earl_event_count(l), &end));
    for (uint32_t i = first; (i = next_candidate(&s, i, end)) < end; i++)
      EARL_TRY(list_event(&s, i));
  }
  return drop_unfinished(l, location);
}
