/* Merges the locations' call trees into one, in which regions of one name are one. */
#include "base/lexicon.h"
#include "link/steps.h"

enum { MOST_CALLPATHS = 1 << 24 };

typedef EARL_VEC(earl_callpath) callpaths;

typedef struct {
  uint32_t name, path;
} first_child;

typedef struct {
  earl_trace *trace;
  callpaths paths;   /* In order of discovery, so parents come first. */
  earl_map children; /* By parent and name. */
  earl_lexicon names;
  EARL_VEC(uint32_t)
  region_names;                 /* By REGION index, or EARL_NONE. It spares hashing a text twice. */
  EARL_VEC(first_child) firsts; /* By path. Many have no other child, and stay out of the map. */
} merger;

static void release(merger *m) {
  earl_vec_free(&m->paths);
  earl_map_free(&m->children);
  earl_lexicon_free(&m->names);
  earl_vec_free(&m->region_names);
  earl_vec_free(&m->firsts);
}

static uint64_t name_of(const earl_definitions *defs, const earl_node *node) {
  if (node->type == EARL_NODE_THREADS) return EARL_TEXT_THREADS;
  if (node->region != EARL_NONE) return defs->regions.at[node->region].name;
  const char *program = node->type == EARL_NODE_PROGRAM ? earl_def_string(defs, node->key) : NULL;
  return program ? (uint64_t)(basename(program) - defs->text.at) : EARL_TEXT_UNDEFINED;
}

static earl_error *find_name(merger *m, const earl_node *node, uint32_t *ret) {
  uint32_t *known = node->region == EARL_NONE ? NULL : &m->region_names.at[node->region];
  if (known && (*ret = *known) != EARL_NONE) return NULL;
  const char *text = earl_text(&m->trace->defs, name_of(&m->trace->defs, node));
  if ((*ret = earl_lexicon_find(&m->names, 0, text)) == EARL_NONE) {
    *ret = (uint32_t)m->names.texts.count;
    EARL_TRY(earl_lexicon_add(&m->names, 0, text));
  }
  if (known) *known = *ret;
  return NULL;
}

static earl_error *find_path(merger *m, uint32_t parent, const earl_node *node, uint32_t *ret) {
  const earl_definitions *defs = &m->trace->defs;
  uint32_t name = 0;
  EARL_TRY(find_name(m, node, &name));
  first_child *first = parent < m->firsts.count ? &m->firsts.at[parent] : NULL;
  const bool is_first = first && (first->name == name || first->path == EARL_NONE);
  *ret = is_first ? first->path : earl_map_get(&m->children, parent, name);
  if (*ret >= m->paths.count) {
    if (m->paths.count == MOST_CALLPATHS)
      return earl_error_create(EARL_ERR_LIMIT, "it exceeds the limit of %d call paths",
                               MOST_CALLPATHS);
    earl_callpath path = {.name = name_of(defs, node), .parent = parent, .region = node->region};
    if (parent < m->paths.count) {
      path.depth = m->paths.at[parent].depth + 1;
      path.is_parallel = m->paths.at[parent].is_parallel;
    }
    path.is_parallel |= node->region != EARL_NONE &&
                        defs->regions.at[node->region].roles.call == EARL_CALL_PARALLEL;
    *ret = (uint32_t)m->paths.count;
    if (is_first) *first = (first_child){name, *ret};
    else EARL_TRY(earl_map_put(&m->children, parent, name, *ret));
    EARL_TRY(earl_vec_push(&m->firsts, ((first_child){EARL_NONE, EARL_NONE})));
    EARL_TRY(earl_vec_push(&m->paths, path));
  }
  m->paths.at[*ret].holds |= node->holds;
  return NULL;
}

/* The path of the program on the process's first location, or EARL_NONE. */
static earl_error *find_program(merger *m, const earl_process *process, uint32_t *ret) {
  const earl_location *first = &m->trace->locations.at[process->first];
  *ret = EARL_NONE;
  if (!first->nodes.count || first->nodes.at[0].type != EARL_NODE_PROGRAM) return NULL;
  return find_path(m, EARL_NONE, &first->nodes.at[0], ret);
}

/* Merges further nodes of a location, up to one whose master's node is not merged yet. */
static earl_error *merge_nodes(merger *m, const earl_process *process, earl_location *l) {
  EARL_TRY(earl_vec_reserve(&l->callpaths, l->nodes.count - l->callpaths.count));
  while (l->callpaths.count < l->nodes.count) {
    const earl_node *node = &l->nodes.at[l->callpaths.count];
    uint32_t path = EARL_NONE;
    if (node->type == EARL_NODE_INHERITED) {
      const earl_location *master = &m->trace->locations.at[node->parent];
      if (node->key >= master->callpaths.count) return NULL;
      path = master->callpaths.at[node->key];
    } else {
      if (node->type == EARL_NODE_THREADS) EARL_TRY(find_program(m, process, &path));
      else if (node->parent != EARL_NONE) path = l->callpaths.at[node->parent];
      EARL_TRY(find_path(m, path, node, &path));
      if (earl_is_stream(m->trace, (uint32_t)(l - m->trace->locations.at)) &&
          node->region != EARL_NONE)
        m->paths.at[path].holds |= EARL_HOLDS_DEVICE_TIME;
    }
    l->callpaths.at[l->callpaths.count++] = path;
  }
  return NULL;
}

/* A node is inherited only after it was made, so every round merges at least one. */
static earl_error *merge_process(merger *m, const earl_process *process) {
  for (bool done = false; !done;) {
    done = true;
    for (uint32_t i = 0; i < process->count; i++) {
      earl_location *l = &m->trace->locations.at[process->first + i];
      EARL_TRY(merge_nodes(m, process, l));
      done &= l->callpaths.count == l->nodes.count;
    }
  }
  return NULL;
}

/* Moves the paths into the trace in preorder, with siblings in order of discovery. */
static earl_error *renumber(merger *m) {
  earl_trace *trace = m->trace;
  size_t count = m->paths.count;
  earl_callpath *paths = m->paths.at;
  EARL_AUTOVEC(uint32_t) numbers = {0};
  EARL_TRY(earl_vec_resize(&numbers, count));
  EARL_TRY(earl_vec_resize(&trace->callpaths, count));
  for (size_t i = count; i-- > 0;) { /* `end` first counts the descendants, */
    if (paths[i].parent != EARL_NONE) paths[paths[i].parent].end += paths[i].end + 1;
  }
  uint32_t next_root = 0;
  for (size_t i = 0; i < count; i++) { /* and then holds the number of the next child. */
    earl_callpath path = paths[i];
    uint32_t *next = path.parent == EARL_NONE ? &next_root : &paths[path.parent].end;
    numbers.at[i] = *next;
    path.end = *next += path.end + 1;
    paths[i].end = numbers.at[i] + 1;
    if (path.parent != EARL_NONE) path.parent = numbers.at[path.parent];
    trace->callpaths.at[numbers.at[i]] = path;
  }
  EARL_EACH (l, trace->locations) {
    EARL_EACH (path, l->callpaths) *path = *path < count ? numbers.at[*path] : EARL_NONE;
  }
  return NULL;
}

/* A call path has its region's roles, except that:
 *  - on a stream, all that neither moves data nor idles is the device's work;
 *  - what MPI, SHMEM or the measurement calls is part of that call;
 *  - a function that holds MPI's records and calls nothing stands for the call that was left out.
 */
static void settle_roles(earl_trace *trace, uint32_t number) {
  earl_callpath *path = &trace->callpaths.at[number];
  if (path->region == EARL_NONE) return;
  const earl_callpath *caller =
      path->parent == EARL_NONE ? NULL : &trace->callpaths.at[path->parent];
  earl_roles *roles = &path->roles;
  *roles = trace->defs.regions.at[path->region].roles;
  path->operation = trace->defs.regions.at[path->region].operation;
  if (path->holds & EARL_HOLDS_DEVICE_TIME) {
    if (roles->call == EARL_CALL_FRAME || roles->use >= EARL_USE_IDLE) return;
    roles->runtime = EARL_RUNTIME_DEVICE;
    if (roles->use != EARL_USE_COMMUNICATION) roles->use = EARL_USE_WORK;
  } else if (roles->call == EARL_CALL_DEVICE_COLLECTIVE) {
    *roles = (earl_roles){0};
    path->operation = EARL_TEXT_EMPTY;
  } else if (caller && roles->use < EARL_USE_IO &&
             (earl_runtime_is_network(caller->roles.runtime) ||
              caller->roles.use == EARL_USE_MEASUREMENT)) {
    if (path->operation && roles->runtime == caller->roles.runtime) return;
    *roles = caller->roles;
    path->operation = caller->operation;
  } else if (roles->runtime == EARL_RUNTIME_NONE && roles->use == EARL_USE_WORK &&
             path->end == number + 1 && !earl_has_process_groups(&trace->defs) &&
             path->holds & (EARL_HOLDS_MESSAGE | EARL_HOLDS_COLLECTIVE)) {
    *roles = (earl_roles){EARL_RUNTIME_MPI, EARL_USE_COMMUNICATION, EARL_CALL_OTHER, 0};
  }
}

static earl_error *merge(void *context, size_t task, earl_worker *worker) {
  (void)task;
  EARL_CLEANUP(release) merger m = {.trace = context};
  const size_t count = m.trace->defs.processes.count;
  EARL_TRY(earl_vec_fill(&m.region_names, m.trace->defs.regions.count, 0xFF));
  for (size_t i = 0; i < count; i++) {
    if (i % 64 == 63) EARL_TRY(earl_worker_poll(worker, (double)i / (double)count));
    EARL_TRY(merge_process(&m, &m.trace->defs.processes.at[i]));
  }
  EARL_TRY(renumber(&m));
  for (uint32_t path = 0; path < m.trace->callpaths.count; path++) settle_roles(m.trace, path);
  return NULL;
}

earl_error *earl_merge_call_trees(earl_trace *trace) {
  return earl_parallel_for(&trace->job, "linking", 1, merge, trace);
}
