/* The type "callpath", with the joined names and the profile that are built on first use. */
#include "query/callpath.h"

#include "query/definition.h"
#include "store/split.h"
#include "store/walk.h"

#include <sys/mman.h>

/* Joined names. Their total length is quadratic in the depth of the tree. So each has its place in
 * a range of addresses, but takes memory only once it is asked for. */

#define MOST_PATH_BYTES (UINT64_C(64) << 30)

typedef struct {
  char *text;
  size_t size;
  EARL_VEC(size_t) starts; /* By call path, and one more for the end. */
  EARL_VEC(atomic_bool) is_joined;
  pthread_mutex_t lock;
} paths;

static void destroy_paths(void *data) {
  paths *p = data;
  if (p->size) munmap(p->text, p->size);
  earl_vec_free(&p->starts);
  earl_vec_free(&p->is_joined);
  pthread_mutex_destroy(&p->lock);
  free(p);
}

/* The bytes of a call path's text with its terminator, which in a callee's text is the "/". */
static size_t path_size(const paths *p, uint32_t callpath) {
  return callpath == EARL_NONE ? 0 : p->starts.at[callpath + 1] - p->starts.at[callpath];
}

static earl_error *place_paths(const earl_trace *trace, paths *p) {
  size_t count = trace->callpaths.count;
  EARL_TRY(earl_vec_fill(&p->starts, count + 1, 0));
  EARL_TRY(earl_vec_fill(&p->is_joined, count, 0));
  for (size_t i = 0; i < count; i++) {
    const earl_callpath *node = &trace->callpaths.at[i];
    size_t size = path_size(p, node->parent) + strlen(earl_text(&trace->defs, node->name)) + 1;
    p->starts.at[i + 1] = p->starts.at[i] + size;
    if (p->starts.at[i + 1] > MOST_PATH_BYTES)
      return earl_error_create(EARL_ERR_LIMIT, "the texts of all call paths exceed the limit of "
                                               "64 GiB; use their regions' names");
  }
  p->text = mmap(NULL, p->starts.at[count] + 1, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (p->text == MAP_FAILED) return &earl_error_nomem;
  p->size = p->starts.at[count] + 1;
  return NULL;
}

static earl_error *build_paths(const earl_trace *trace, void **ret) {
  paths *p = calloc(1, sizeof *p);
  if (!p) return &earl_error_nomem;
  pthread_mutex_init(&p->lock, NULL);
  earl_error *error = place_paths(trace, p);
  if (error) return destroy_paths(p), error;
  *ret = p;
  return NULL;
}

static earl_error *prepare_paths(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_NAMES, build_paths, destroy_paths);
}

/* Writes a call path's text. `text` already holds that of `known`, which may be EARL_NONE. */
static void join(const earl_trace *trace, const paths *p, uint32_t callpath, uint32_t known,
                 char *text) {
  char after = '\0';
  for (uint32_t at = callpath; at != EARL_NONE; at = trace->callpaths.at[at].parent, after = '/') {
    const earl_callpath *node = &trace->callpaths.at[at];
    const size_t start = path_size(p, node->parent), end = path_size(p, at) - 1;
    text[end] = after;
    if (at <= known && known < node->end) return;
    memcpy(text + start, earl_text(&trace->defs, node->name), end - start);
  }
}

EARL_GETTER(path) {
  paths *p = at->trace->lazy[EARL_LAZY_NAMES].data;
  char *text = p->text + p->starts.at[at->index];
  if (!p->is_joined.at[at->index]) {
    pthread_mutex_lock(&p->lock);
    if (!p->is_joined.at[at->index]) join(at->trace, p, at->index, EARL_NONE, text);
    p->is_joined.at[at->index] = true;
    pthread_mutex_unlock(&p->lock);
  }
  return earl_string_cell(text);
}

earl_error *earl_each_path(const earl_trace *trace, earl_path_fn visit, void *context) {
  const paths *p = trace->lazy[EARL_LAZY_NAMES].data;
  EARL_AUTOVEC(char) text = {0};
  for (uint32_t i = 0; i < trace->callpaths.count; i++) {
    text.count = i ? path_size(p, i - 1) : 0;
    EARL_TRY(earl_vec_reserve(&text, path_size(p, i)));
    join(trace, p, i, i - 1, text.at);
    EARL_TRY(visit(context, i, text.at));
  }
  return NULL;
}

/* The profile. Its sums are integers, so the workers may add them up in any order. */

typedef struct {
  int64_t visits, exclusive, inclusive;
} totals;

typedef struct {
  const earl_trace *trace;
  const earl_share *shares;
  totals *by_worker;
} profiling;

static void profile_range(const earl_trace *trace, earl_range range, totals *sums) {
  const earl_location *l = &trace->locations.at[range.location];
  uint32_t last = range.end < earl_event_count(l) ? range.end : range.end - 1;
  for (earl_walk w = earl_walk_start(trace, l, range.first, last); earl_walk_next(&w);)
    sums[l->callpaths.at[w.node]].exclusive += w.to - w.from;
  for (uint32_t event = range.first; event < range.end; event++) {
    unsigned kind = l->kind.at[event];
    if (!earl_kind_is_enter(kind) && kind != EARL_KIND_PROGRAM_BEGIN) continue;
    uint32_t callpath = earl_callpath_of(l, event);
    if (callpath != EARL_NONE) sums[callpath].visits++;
  }
}

static earl_error *profile_share(void *context, size_t task, earl_worker *worker) {
  const profiling *p = context;
  earl_share share = p->shares[task];
  for (earl_range range; earl_share_next(p->trace, &share, &range);)
    profile_range(p->trace, range, p->by_worker + worker->index * p->trace->callpaths.count);
  return earl_worker_poll(worker, 1);
}

static earl_error *build_profile(const earl_trace *trace, void **ret) {
  size_t count = trace->callpaths.count;
  EARL_CLEANUP(earl_vec_free) earl_shares shares = {0};
  EARL_TRY(earl_trace_split(trace, false, &shares));
  EARL_AUTOVEC(totals) by_worker = {.space = trace->job.space};
  EARL_TRY(earl_vec_fill(&by_worker, count * trace->job.threads + 1, 0));
  profiling context = {trace, shares.at, by_worker.at};
  EARL_TRY(earl_parallel_for(&trace->job, "profiling", shares.count, profile_share, &context));
  totals *sums = calloc(count + 1, sizeof *sums);
  if (!sums) return &earl_error_nomem;
  for (size_t i = count; i--;) {
    for (size_t worker = 0; worker < trace->job.threads; worker++) {
      sums[i].visits += by_worker.at[worker * count + i].visits;
      sums[i].exclusive += by_worker.at[worker * count + i].exclusive;
    }
    sums[i].inclusive += sums[i].exclusive;
    uint32_t parent = trace->callpaths.at[i].parent;
    if (parent != EARL_NONE) sums[parent].inclusive += sums[i].inclusive;
  }
  *ret = sums;
  return NULL;
}

static earl_error *prepare_profile(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_PROFILE, build_profile, free);
}

static inline const totals *totals_of(const earl_reading *at) {
  const totals *sums = at->trace->lazy[EARL_LAZY_PROFILE].data;
  return &sums[at->index];
}

EARL_GETTER(visits) { return totals_of(at)->visits; }
EARL_GETTER(exclusive) { return totals_of(at)->exclusive; }
EARL_GETTER(inclusive) { return totals_of(at)->inclusive; }

/* The tree. */

static inline const earl_callpath *node_of(const earl_reading *at) {
  return &at->trace->callpaths.at[at->index];
}

EARL_GETTER(number) { return at->index; }
EARL_GETTER(name) { return earl_string_cell(earl_text(&at->trace->defs, node_of(at)->name)); }
EARL_GETTER(region) { return earl_index_cell(node_of(at)->region); }
EARL_GETTER(parent) { return earl_index_cell(node_of(at)->parent); }
EARL_GETTER(depth) { return node_of(at)->depth; }
EARL_GETTER(is_parallel) { return node_of(at)->is_parallel != 0; }
EARL_GETTER(runtime) { return earl_string_cell(earl_runtime_names[node_of(at)->roles.runtime]); }
EARL_GETTER(activity) { return earl_string_cell(earl_use_names[node_of(at)->roles.use]); }
EARL_GETTER(operation) { return earl_text_cell(at->trace, node_of(at)->operation); }
EARL_GETTER(is_on_device) { return (node_of(at)->holds & EARL_HOLDS_DEVICE_TIME) != 0; }
EARL_GETTER(holds_messages) { return (node_of(at)->holds & EARL_HOLDS_MESSAGE) != 0; }
EARL_GETTER(holds_collectives) { return (node_of(at)->holds & EARL_HOLDS_COLLECTIVE) != 0; }

static void list_children(const earl_reading *at, earl_list *list) {
  const earl_callpath *nodes = at->trace->callpaths.at;
  for (uint32_t child = at->index + 1; child < nodes[at->index].end; child = nodes[child].end)
    earl_list_add(list, child);
}

static const earl_field members[] = {
    {"name", "The name of its region, or of the program for the root.", EARL_STRING(name)},
    {"path", "The names from the root down to it, joined by \"/\".", EARL_STRING(path),
     .prepare = prepare_paths},
    {"number", "Its number from 0; a call path comes before its callees.", EARL_INTEGER(number)},
    {"region", "Its region; nil for the program and for THREADS.", EARL_LINK(region, region)},
    {"parent", "The call path that calls it.", EARL_LINK(callpath, parent)},
    {"children", "The call paths that it calls.", EARL_LINKS(callpath, list_children)},
    {"depth", "The number of call paths above it.", EARL_INTEGER(depth)},
    {"is_parallel", "Whether it or a caller is a parallel region.", EARL_BOOLEAN(is_parallel)},
    {"runtime", "Its region's runtime, or that of the MPI or SHMEM call that it lies in.",
     EARL_STRING(runtime), .choice = earl_runtime_choice},
    {"operation", "Its region's operation, or that of such a call.", EARL_STRING(operation)},
    {"activity", "What its time is in the account, such as \"work\".", EARL_STRING(activity),
     .choice = earl_activity_choice},
    {"is_on_device", "Whether it runs on a device's stream.", EARL_BOOLEAN(is_on_device)},
    {"holds_messages", "Whether a point-to-point record lies directly in it.",
     EARL_BOOLEAN(holds_messages)},
    {"holds_collectives", "Whether a collective record lies directly in it.",
     EARL_BOOLEAN(holds_collectives)},
    {"visits", "How often it is entered, on all locations.", EARL_INTEGER(visits),
     .prepare = prepare_profile},
    {"exclusive", "The time in which it is innermost, summed over all locations.",
     EARL_SECONDS(exclusive), .prepare = prepare_profile},
    {"inclusive", "That time together with its callees'.", EARL_SECONDS(inclusive),
     .prepare = prepare_profile},
    {0},
};

static size_t count_callpaths(const earl_type *type, const earl_trace *trace) {
  (void)type;
  return trace->callpaths.count;
}

const earl_type earl_type_callpath = {
    "callpath", "A node of the call tree of all locations.", {members}, .count = count_callpaths};
