/* Nests each location's regions, and grows its call tree. A worker's path continues its master's,
 * so a worker pauses at a team whose fork has not been reached yet, and goes on in the next round.
 */
#include "base/map.h"
#include "link/groups.h"
#include "link/steps.h"

enum { MOST_NODES = 1 << 24, UNREACHED = MOST_NODES };

/* Beside the types of node, what else a nester's map holds. */
enum { CONTEXT_MEMO = UINT16_MAX, DESCENT_MEMO = UINT16_MAX - 1 };

/* Where new regions hang: below `node`, as long as `floor` is the innermost open enter. */
typedef struct {
  uint32_t floor, node;
} footing;

typedef struct {
  char apart[64]; /* Keeps neighbours, which other threads write, out of its cache lines. */
  earl_trace *trace;
  earl_location *l;
  uint32_t location;
  uint32_t next;  /* The first event that is not nested yet. */
  uint32_t enter; /* The innermost open one. Until it is left, its link is its caller. */
  footing base, own_base;
  uint32_t next_team, served_team; /* Rows. The latter is the one that `base` comes from. */
  bool done, progressed, impatient;
  earl_map nodes; /* By parent and type, and key. */
  /* By calling context: its node below `contexts_base`. It is empty where the map is smaller. */
  EARL_VEC(uint32_t) context_nodes;
  uint32_t contexts_base;
  EARL_VEC(atomic_uint) nodes_at_forks; /* By team row, for the workers; at first UNREACHED. */
} nester;

typedef struct {
  earl_trace *trace;
  earl_link_step *then;
  EARL_VEC(nester) nesters; /* Of the own locations. */
  EARL_VEC(uint32_t) pending;
} nesting;

static earl_error *note(nester *n, earl_defect_kind kind, uint32_t event) {
  return earl_defects_note(&n->l->defects, kind, earl_id_make(n->location, event));
}

static inline uint64_t node_key(uint32_t parent, uint32_t key) {
  return (uint64_t)parent << 32 | key;
}

static earl_error *add_node(nester *n, earl_node node, uint32_t event, uint32_t *ret) {
  if (n->l->nodes.count == MOST_NODES)
    return earl_error_create(EARL_ERR_LIMIT, "a location exceeds the limit of %d call paths",
                             MOST_NODES);
  if (node.type == EARL_NODE_REGION) {
    node.region = earl_def_find(&n->trace->defs, EARL_DEF_REGION, node.key);
    if (node.region == EARL_NONE) EARL_TRY(note(n, EARL_DEFECT_DANGLING_REFERENCE, event));
  }
  *ret = (uint32_t)n->l->nodes.count;
  EARL_TRY(earl_map_put(&n->nodes, node_key(node.parent, node.key), node.type, *ret));
  return earl_vec_push(&n->l->nodes, node);
}

static inline earl_error *find_node(nester *n, earl_node_type type, uint32_t parent, uint32_t key,
                                    uint32_t event, uint32_t *ret) {
  *ret = earl_map_get(&n->nodes, node_key(parent, key), type);
  if (EARL_LIKELY(*ret != EARL_NONE)) return NULL;
  return add_node(n, (earl_node){parent, key, EARL_NONE, (uint16_t)type, 0}, event, ret);
}

static inline uint32_t current_node(const nester *n) {
  return n->enter == n->base.floor || n->enter == EARL_NONE ? n->base.node
                                                            : n->l->data.at[n->enter];
}

static inline earl_error *displace(nester *n, uint32_t event) {
  return earl_vec_push(&n->l->displaced, ((earl_pair){event, n->l->data.at[event]}));
}

static inline earl_error *enter_region(nester *n, uint32_t event, uint32_t region) {
  EARL_TRY(find_node(n, EARL_NODE_REGION, current_node(n), region, event, &n->l->data.at[event]));
  n->l->link.at[event] = n->enter;
  n->enter = event;
  return NULL;
}

/* Every leave closes the innermost region, whichever it names, which keeps the nesting proper. */
static inline earl_error *leave_region(nester *n, uint32_t event, uint32_t region, bool displaced) {
  earl_location *l = n->l;
  uint32_t enter = n->enter;
  bool stray = enter == EARL_NONE;
  if (EARL_UNLIKELY(stray || l->nodes.at[l->data.at[enter]].key != region)) {
    EARL_TRY(note(n, stray ? EARL_DEFECT_STRAY_LEAVE : EARL_DEFECT_MISMATCHED_LEAVE, event));
    displaced = true;
  }
  if (displaced) EARL_TRY(displace(n, event));
  if (!stray) {
    n->enter = l->link.at[enter];
    l->link.at[enter] = event;
  }
  l->link.at[event] = enter;
  l->data.at[event] = n->enter;
  return NULL;
}

static inline uint32_t context_of(const nester *n, uint32_t event) {
  uint64_t id = earl_plain_field(n->l, event, EARL_AT(CallingContextEnter, context));
  return earl_def_find(&n->trace->defs, EARL_DEF_CALLING_CONTEXT, id);
}

static uint32_t region_of_context(const nester *n, uint32_t context) {
  if (context == EARL_NONE) return EARL_NONE;
  const uint64_t *fields = earl_def_values(&n->trace->defs, EARL_DEF_CALLING_CONTEXT, context);
  return (uint32_t)fields[EARL_AT(CALLING_CONTEXT, region)];
}

static inline bool has_context_table(const nester *n) {
  return n->context_nodes.count && n->contexts_base == n->base.node;
}

/* The node that a context was given below the current base, or EARL_NONE. */
static inline uint32_t recall_context(const nester *n, uint32_t context) {
  if (has_context_table(n)) return n->context_nodes.at[context];
  return earl_map_get(&n->nodes, context, (uint64_t)n->base.node << 32 | CONTEXT_MEMO);
}

static earl_error *remember_context(nester *n, uint32_t context, uint32_t node) {
  if (has_context_table(n)) return n->context_nodes.at[context] = node, NULL;
  return earl_map_put(&n->nodes, context, (uint64_t)n->base.node << 32 | CONTEXT_MEMO, node);
}

/* Gives nodes to a context and to those of its callers that have none. */
static earl_error *add_context(nester *n, uint32_t event, uint32_t context, uint32_t *ret) {
  const earl_definitions *defs = &n->trace->defs;
  const size_t contexts = defs->tables[EARL_DEF_CALLING_CONTEXT].count;
  if (!n->context_nodes.count && contexts <= earl_event_count(n->l)) {
    n->contexts_base = n->base.node;
    EARL_TRY(earl_vec_fill(&n->context_nodes, contexts, 0xFF));
  }
  EARL_AUTOVEC(uint32_t) unseen = {0};
  uint32_t node = n->base.node;
  while (context != EARL_NONE && recall_context(n, context) == EARL_NONE) {
    EARL_TRY(remember_context(n, context, UNREACHED)); /* Ends a cycle of parents. */
    EARL_TRY(earl_vec_push(&unseen, context));
    context =
        earl_def_follow(defs, EARL_DEF_CALLING_CONTEXT, context, EARL_AT(CALLING_CONTEXT, parent));
  }
  if (context != EARL_NONE && recall_context(n, context) != UNREACHED)
    node = recall_context(n, context);
  while (unseen.count) {
    context = unseen.at[--unseen.count];
    EARL_TRY(find_node(n, EARL_NODE_REGION, node, region_of_context(n, context), event, &node));
    EARL_TRY(remember_context(n, context, node));
  }
  *ret = node;
  return NULL;
}

/* The node of the whole calling context of an event, whatever regions are open. */
static inline earl_error *find_context(nester *n, uint32_t event, uint32_t *ret) {
  const uint32_t context = context_of(n, event);
  const uint32_t known = context == EARL_NONE ? context : recall_context(n, context);
  if (EARL_UNLIKELY(known == EARL_NONE || known == UNREACHED))
    return add_context(n, event, context, ret);
  *ret = known;
  return NULL;
}

static earl_error *place_sample(nester *n, uint32_t event) {
  EARL_TRY(displace(n, event));
  return find_context(n, event, &n->l->data.at[event]);
}

/* Whether the region node `node` lies below `above`, which is EARL_NONE for the top. */
static earl_error *descends(nester *n, uint32_t node, uint32_t above, bool *ret) {
  const uint32_t known = earl_map_get(&n->nodes, node_key(above, node), DESCENT_MEMO);
  if (known != EARL_NONE) return *ret = known, NULL;
  const earl_node *nodes = n->l->nodes.at;
  uint32_t at = node;
  while (at != above && at != EARL_NONE && nodes[at].type == EARL_NODE_REGION)
    at = nodes[at].parent;
  *ret = at == above && node != above;
  return earl_map_put(&n->nodes, node_key(above, node), DESCENT_MEMO, *ret);
}

/* With unwinding, only its context names an Enter's callers. A context that does not go through the
 * open regions is not the whole stack, and gives the region alone. */
static earl_error *enter_context(nester *n, uint32_t event) {
  const uint32_t context = context_of(n, event);
  uint32_t node = EARL_NONE;
  bool is_whole = false;
  EARL_TRY(displace(n, event));
  if (context != EARL_NONE) {
    EARL_TRY(find_context(n, event, &node));
    EARL_TRY(descends(n, node, current_node(n), &is_whole));
  }
  if (!is_whole) return enter_region(n, event, region_of_context(n, context));
  n->l->data.at[event] = node;
  n->l->link.at[event] = n->enter;
  n->enter = event;
  return NULL;
}

static earl_error *set_base(nester *n, uint32_t event, footing base) {
  n->base = base;
  if (base.floor != EARL_NONE) return NULL;
  return earl_vec_push(&n->l->bases, ((earl_pair){event, base.node}));
}

static earl_error *begin_root(nester *n, uint32_t event, earl_node_type type, uint32_t key) {
  uint32_t node = EARL_NONE;
  EARL_TRY(find_node(n, type, EARL_NONE, key, event, &node));
  return set_base(n, event, (footing){EARL_NONE, node});
}

/* Sets `*ready` to false, and does nothing, if the master has yet to reach the fork. */
static earl_error *begin_team(const nesting *all, nester *n, uint32_t event, bool *ready) {
  uint32_t row = n->next_team;
  earl_id master = n->l->teams.at[row].master;
  if (master == earl_id_make(n->location, row)) {
    n->nodes_at_forks.at[row] = current_node(n);
  } else if (master != EARL_NIL) {
    uint32_t where = earl_id_location(master), node = EARL_NONE;
    uint32_t forked =
        all->nesters.at[where - all->trace->own_first].nodes_at_forks.at[earl_id_index(master)];
    *ready = forked != UNREACHED || n->impatient;
    if (!*ready) return NULL;
    n->impatient = false;
    if (forked != UNREACHED && forked != EARL_NONE)
      EARL_TRY(find_node(n, EARL_NODE_INHERITED, where, forked, event, &node));
    if (n->served_team == EARL_NONE) n->own_base = n->base;
    n->served_team = row;
    EARL_TRY(set_base(n, event, (footing){n->enter, node}));
  }
  n->next_team++;
  return NULL;
}

static earl_error *end_team(nester *n, uint32_t event) {
  if (n->served_team == EARL_NONE || n->l->teams.at[n->served_team].end != event) return NULL;
  n->served_team = EARL_NONE;
  return set_base(n, event, n->own_base);
}

static earl_error *nest_other(const nesting *all, nester *n, uint32_t event, bool *ready) {
  earl_location *l = n->l;
  switch (l->kind.at[event]) {
  case EARL_KIND_CALLING_CONTEXT_ENTER:
    return enter_context(n, event);
  case EARL_KIND_CALLING_CONTEXT_LEAVE:
    return leave_region(n, event, region_of_context(n, context_of(n, event)), true);
  case EARL_KIND_PROGRAM_BEGIN:
    return begin_root(n, event, EARL_NODE_PROGRAM,
                      (uint32_t)earl_plain_field(l, event, EARL_AT(ProgramBegin, program)));
  case EARL_KIND_THREAD_BEGIN:
    return begin_root(n, event, EARL_NODE_THREADS, 0);
  case EARL_KIND_PROGRAM_END:
  case EARL_KIND_THREAD_END:
    return set_base(n, event, (footing){EARL_NONE, EARL_NONE});
  case EARL_KIND_THREAD_TEAM_BEGIN:
    return begin_team(all, n, event, ready);
  case EARL_KIND_THREAD_TEAM_END:
    return end_team(n, event);
  default:
    return NULL;
  }
}

static earl_error *list_open_regions(nester *n) {
  earl_location *l = n->l;
  size_t depth = 0;
  for (uint32_t enter = n->enter; enter != EARL_NONE; enter = l->link.at[enter]) depth++;
  EARL_TRY(earl_vec_resize(&l->open, depth));
  for (uint32_t enter = n->enter; depth; enter = n->enter) {
    n->enter = l->link.at[enter];
    l->link.at[enter] = EARL_NONE;
    l->open.at[--depth] = enter;
    EARL_TRY(note(n, EARL_DEFECT_OPEN_REGION, enter));
  }
  return NULL;
}

/* Does what the functions above would for the commonest events, and returns the first other one. */
__attribute__((noinline)) static uint32_t nest_common(nester *n, size_t event, size_t end) {
  const uint8_t *kinds = n->l->kind.at;
  const earl_node *nodes = n->l->nodes.at;
  uint32_t *data = n->l->data.at, *link = n->l->link.at;
  const earl_map known = n->nodes;
  const uint32_t floor = n->base.floor;
  uint32_t enter = n->enter;
  if (enter == floor || enter == EARL_NONE) return (uint32_t)event;
  for (; event < end; event++) {
    if (kinds[event] == EARL_KIND_ENTER) {
      const earl_map_slot *found =
          earl_map_probe(&known, node_key(data[enter], data[event]), EARL_NODE_REGION);
      if (EARL_UNLIKELY(!found->used)) break;
      data[event] = found->value;
      link[event] = enter;
      enter = (uint32_t)event;
    } else if (kinds[event] == EARL_KIND_LEAVE) {
      const uint32_t caller = link[enter];
      if (EARL_UNLIKELY(nodes[data[enter]].key != data[event] || caller == floor ||
                        caller == EARL_NONE))
        break;
      link[event] = enter;
      link[enter] = (uint32_t)event;
      enter = data[event] = caller;
    } else {
      if (EARL_UNLIKELY(kinds[event] >= EARL_KIND_THREAD_TEAM_BEGIN)) break;
      link[event] = enter;
    }
  }
  n->enter = enter;
  return (uint32_t)event;
}

/* Nests events up to `end`, unless it sets `*ready` to false. */
static earl_error *nest_stride(const nesting *all, nester *n, uint32_t end, bool *ready) {
  earl_location *l = n->l;
  for (; (n->next = nest_common(n, n->next, end)) < end; n->next++) {
    const uint32_t i = n->next;
    if (l->kind.at[i] == EARL_KIND_ENTER) {
      EARL_TRY(enter_region(n, i, l->data.at[i]));
    } else if (l->kind.at[i] == EARL_KIND_LEAVE) {
      EARL_TRY(leave_region(n, i, l->data.at[i], false));
    } else if (l->kind.at[i] == EARL_KIND_CALLING_CONTEXT_SAMPLE) {
      l->link.at[i] = n->enter;
      EARL_TRY(place_sample(n, i));
    } else {
      l->link.at[i] = n->enter;
      EARL_TRY(nest_other(all, n, i, ready));
      if (!*ready) break;
    }
  }
  return NULL;
}

static earl_error *nest_events(const nesting *all, nester *n, earl_worker *worker) {
  const uint32_t first = n->next, count = earl_event_count(n->l);
  bool ready = true;
  while (ready && n->next < count) {
    uint32_t end = 0;
    EARL_TRY(earl_worker_stride(worker, n->next, count, &end));
    EARL_TRY(nest_stride(all, n, end, &ready));
  }
  n->done = ready;
  n->progressed = ready || n->next > first;
  return NULL;
}

static earl_error *nest_location(void *context, size_t task, earl_worker *worker) {
  const nesting *all = context;
  nester *n = &all->nesters.at[all->pending.at[task]];
  EARL_TRY(earl_vec_resize(&n->l->link, earl_event_count(n->l)));
  const uint32_t samples = earl_kind_count(n->l, EARL_KIND_CALLING_CONTEXT_SAMPLE);
  if (samples && !n->next) EARL_TRY(earl_vec_reserve(&n->l->displaced, samples));
  EARL_TRY(nest_events(all, n, worker));
  if (!n->done) return NULL;
  earl_map_free(&n->nodes);
  earl_vec_free(&n->context_nodes);
  earl_vec_shrink(&n->l->nodes);
  EARL_TRY(list_open_regions(n));
  return all->then(all->trace, n->location, worker);
}

static uint64_t weigh(void *context, size_t task) {
  const nesting *all = context;
  return all->nesters.at[all->pending.at[task]].l->kind.count;
}

static earl_error *prepare(nesting *all) {
  earl_trace *trace = all->trace;
  EARL_TRY(earl_vec_fill(&all->nesters, trace->own_end - trace->own_first, 0));
  for (uint32_t i = 0; i < all->nesters.count; i++) {
    nester *n = &all->nesters.at[i];
    *n = (nester){.trace = trace,
                  .l = &trace->locations.at[trace->own_first + i],
                  .location = trace->own_first + i,
                  .enter = EARL_NONE,
                  .base = {EARL_NONE, EARL_NONE},
                  .served_team = EARL_NONE,
                  .nodes_at_forks.space = trace->job.space};
    EARL_TRY(earl_vec_resize(&n->nodes_at_forks, n->l->teams.count));
    for (size_t fork = 0; fork < n->nodes_at_forks.count; fork++)
      atomic_init(&n->nodes_at_forks.at[fork], UNREACHED);
    EARL_TRY(earl_vec_push(&all->pending, i));
  }
  return NULL;
}

static void release(nesting *all) {
  EARL_EACH (n, all->nesters) {
    earl_map_free(&n->nodes);
    earl_vec_free(&n->nodes_at_forks);
    earl_vec_free(&n->context_nodes);
  }
  earl_vec_free(&all->nesters);
  earl_vec_free(&all->pending);
}

earl_error *earl_nest_regions(earl_trace *trace, earl_link_step *then) {
  EARL_CLEANUP(release) nesting all = {trace, then, .nesters.space = trace->job.space};
  EARL_TRY(prepare(&all));
  while (all.pending.count) {
    EARL_TRY(
        earl_parallel_each(&trace->job, "nesting", all.pending.count, weigh, nest_location, &all));
    bool progressed = false;
    size_t kept = 0;
    EARL_EACH (index, all.pending) {
      progressed |= all.nesters.at[*index].progressed;
      if (!all.nesters.at[*index].done) all.pending.at[kept++] = *index;
    }
    all.pending.count = kept;
    /* Only in a damaged trace do threads await each other's forks. One then inherits nothing. */
    if (!progressed) all.nesters.at[all.pending.at[0]].impatient = true;
  }
  return NULL;
}
