/* Lists the collective calls that hold no records. The n-th of one name is taken to meet the n-th
 * of every other rank; graph/infer_collectives.c then verifies that. */
#include "link/bare.h"

#include "link/steps.h"
#include "link/topology.h"

bool earl_visit_is_bare(const earl_location *l, uint32_t enter) {
  for (uint32_t event = enter + 1, end = earl_end_of(l, enter); event <= end; event++) {
    const unsigned kind = l->kind.at[event];
    if ((kind >= EARL_KIND_MPI_SEND && kind <= EARL_KIND_MPI_COLLECTIVE_END) ||
        (kind >= EARL_KIND_RMA_COLLECTIVE_BEGIN && kind <= EARL_KIND_RMA_OP_COMPLETE_REMOTE) ||
        kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST ||
        kind == EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE)
      return false;
  }
  return true;
}

typedef struct {
  const earl_trace *trace;
  earl_location *l;
  uint32_t location, topology;
  EARL_VEC(uint8_t) calls;    /* By node: its earl_call, if that matters here. */
  EARL_VEC(uint32_t) pending; /* The rows of operations that were started; from `oldest`, open. */
  size_t oldest;
  uint32_t last_chance; /* The Leave of the latest call that may have completed them all. */
} lister;

static void release(lister *s) {
  earl_vec_free(&s->calls);
  earl_vec_free(&s->pending);
}

static bool is_start(unsigned call) {
  return call == EARL_CALL_COLLECTIVE_START || call == EARL_CALL_NEIGHBOURS_START;
}

/* The communicator of the first file handle that the visit names, or EARL_NONE. */
static uint32_t file_scope(const lister *s, uint32_t enter) {
  const earl_definitions *defs = &s->trace->defs;
  for (uint32_t event = enter + 1, end = earl_end_of(s->l, enter); event < end; event++) {
    const unsigned kind = s->l->kind.at[event];
    if (kind < EARL_KIND_IO_CREATE_HANDLE || kind > EARL_KIND_IO_TRY_LOCK ||
        kind == EARL_KIND_IO_DELETE_FILE || s->l->link.at[event] != enter)
      continue;
    const uint32_t handle =
        earl_def_find(defs, EARL_DEF_IO_HANDLE, earl_plain_field(s->l, event, 0));
    const uint32_t comm =
        earl_def_follow(defs, EARL_DEF_IO_HANDLE, handle, EARL_AT(IO_HANDLE, communicator));
    if (comm != EARL_NONE && earl_comm_position(defs, comm, s->location) != EARL_NONE) return comm;
  }
  return EARL_NONE;
}

/* TAU makes the ranks meet in a region of its own, which comes first in the call. */
static uint32_t meeting_visit(const lister *s, uint32_t enter) {
  uint32_t inner = enter + 1;
  const uint32_t end = earl_end_of(s->l, enter);
  while (inner < end && !earl_kind_is_enter(s->l->kind.at[inner])) inner++;
  if (inner >= end) return enter;
  const earl_roles roles = earl_roles_around(s->trace, s->l, inner);
  return roles.runtime == EARL_RUNTIME_MPI && roles.use == EARL_USE_COMMUNICATION &&
                 roles.call == EARL_CALL_OTHER
             ? inner
             : enter;
}

static void complete(lister *s, size_t count, uint32_t leave) {
  for (; count && s->oldest < s->pending.count; count--)
    s->l->meetings.at[s->pending.at[s->oldest++]].end = leave;
  s->last_chance = EARL_NONE;
}

static earl_error *add_part(lister *s, uint32_t enter) {
  earl_location *l = s->l;
  const earl_region *region = &s->trace->defs.regions.at[l->nodes.at[l->data.at[enter]].region];
  const unsigned call = region->roles.call;
  const uint32_t begin = meeting_visit(s, enter);
  earl_meeting_part part = {begin,
                            earl_end_of(l, begin),
                            EARL_MEETING_CALL,
                            region->roles.collective,
                            EARL_NONE,
                            (uint32_t)region->operation,
                            0};
  if (call == EARL_CALL_FILE_COLLECTIVE) part.scope = file_scope(s, enter);
  if (call == EARL_CALL_NEIGHBOURS || call == EARL_CALL_NEIGHBOURS_START) part.scope = s->topology;
  if (is_start(call)) {
    if (s->last_chance != EARL_NONE) complete(s, SIZE_MAX, s->last_chance);
    part.end = EARL_NONE;
    EARL_TRY(earl_vec_push(&s->pending, (uint32_t)l->meetings.count));
  }
  return earl_vec_push(&l->meetings, part);
}

/* A wait that holds no record completes a started operation. Failing that, the last test or
 * MPI_Waitall before the next start does. */
static earl_error *list_visit(lister *s, uint32_t enter, unsigned call) {
  if ((call >= EARL_CALL_COLLECTIVE && call <= EARL_CALL_FILE_COLLECTIVE) ||
      call == EARL_CALL_DEVICE_COLLECTIVE)
    return earl_visit_is_bare(s->l, enter) ? add_part(s, enter) : NULL;
  if (s->oldest == s->pending.count) return NULL;
  if (call != EARL_CALL_TEST && earl_visit_is_bare(s->l, enter))
    complete(s, call == EARL_CALL_WAIT ? 1 : SIZE_MAX, earl_end_of(s->l, enter));
  else if (call != EARL_CALL_WAIT) s->last_chance = earl_end_of(s->l, enter);
  return NULL;
}

/* Whether any node may have such parts. What MPI calls within another call of its own has none. */
static bool find_calls(lister *s) {
  const bool has_kernels =
      earl_is_stream(s->trace, s->location) &&
      s->trace->defs.processes.at[earl_process_of(s->trace, s->location)].world_size > 1;
  bool any = false;
  for (uint32_t node = 0; node < s->calls.count; node++) {
    const earl_node *own = &s->l->nodes.at[node];
    const earl_roles roles = earl_node_roles(s->trace, s->l, node);
    const bool meets =
        (earl_call_is_between(roles, EARL_CALL_COLLECTIVE, EARL_CALL_FILE_COLLECTIVE) ||
         (roles.call == EARL_CALL_DEVICE_COLLECTIVE && has_kernels)) &&
        !(own->holds & EARL_HOLDS_COLLECTIVE) && own->type == EARL_NODE_REGION &&
        earl_node_roles(s->trace, s->l, own->parent).runtime != EARL_RUNTIME_MPI;
    any |= meets;
    if (meets || roles.call == EARL_CALL_TEST ||
        earl_call_is_between(roles, EARL_CALL_WAIT, EARL_CALL_WAIT_ALL))
      s->calls.at[node] = roles.call;
  }
  return any;
}

static int by_begin(const void *a, const void *b) {
  const earl_meeting_part *x = a, *y = b;
  return x->begin != y->begin ? EARL_ORDER(x->begin, y->begin) : EARL_ORDER(x->family, y->family);
}

earl_error *earl_list_bare_meetings(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  EARL_CLEANUP(release) lister s = {trace, l, location, .last_chance = EARL_NONE};
  EARL_TRY(earl_vec_fill(&s.calls, l->nodes.count, 0));
  if (!find_calls(&s)) return NULL;
  s.topology = earl_only_topology(&trace->defs, location);
  const size_t recorded = l->meetings.count;
  for (uint32_t event = 0; event < earl_event_count(l); event++) {
    EARL_POLL_AT(worker, event, earl_event_count(l));
    if (earl_kind_is_enter(l->kind.at[event]) && s.calls.at[l->data.at[event]])
      EARL_TRY(list_visit(&s, event, s.calls.at[l->data.at[event]]));
  }
  if (l->meetings.count == recorded) return NULL;
  complete(&s, SIZE_MAX, s.last_chance);
  size_t kept = 0;
  EARL_EACH (part, l->meetings) {
    if (part->end != EARL_NONE) l->meetings.at[kept++] = *part;
  }
  l->meetings.count = kept;
  earl_vec_sort(&l->meetings, by_begin);
  return NULL;
}
