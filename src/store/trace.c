/* The life of a trace, and its plain facts. */
#include "base/watch.h"
#include "store/columns.h"

#include <math.h>
#include <sys/mman.h>

static earl_error *allocate(const earl_job *job, earl_trace **ret) {
  earl_trace *trace = calloc(1, sizeof *trace);
  if (!trace) return &earl_error_nomem;
  trace->job = *job;
  trace->references = 1;
  trace->locations.space = job->space;
  pthread_mutexattr_t recursive;
  pthread_mutexattr_init(&recursive);
  pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
  pthread_mutex_init(&trace->lazy_lock, &recursive);
  pthread_mutexattr_destroy(&recursive);
  *ret = trace;
  return NULL;
}

earl_error *earl_trace_create(const earl_job *job, earl_trace **ret) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *trace = NULL;
  earl_error *error = allocate(job, &trace);
  if (error) return earl_space_destroy(job->space), error;
  trace->facts = (earl_facts){.resolution = 1000000000, .declared_length = -1};
  static const char *const fixed_texts[] = {"", "THREADS", "<undefined>"};
  for (size_t i = 0; i < EARL_COUNT(fixed_texts); i++)
    EARL_TRY(earl_text_add(&trace->defs, fixed_texts[i], &(uint64_t){0}));
  *ret = EARL_TAKE(trace);
  return NULL;
}

earl_error *earl_trace_add_locations(earl_trace *trace) {
  EARL_TRY(earl_definitions_resolve(&trace->defs, &trace->definition_defects));
  return earl_trace_reset_locations(trace);
}

earl_error *earl_trace_reset_locations(earl_trace *trace) {
  earl_vec_free(&trace->locations);
  trace->locations.space = trace->job.space;
  const bool has_budget = earl_space_is_file(trace->job.space);
  if (!has_budget && !trace->packed) EARL_TRY(earl_space_create_packed(&trace->packed));
  earl_location empty = {0};
  EARL_EACH_COLUMN (vec, column, earl_location_columns, &empty)
    vec->space = has_budget ? trace->job.space : trace->packed;
  EARL_TRY(earl_vec_resize(&trace->locations, trace->defs.places.count));
  for (size_t i = 0; i < trace->locations.count; i++) {
    if (i % 4096 == 4095) earl_space_trim(trace->job.space);
    trace->locations.at[i] = empty;
  }
  trace->own_end = (uint32_t)trace->locations.count;
  return NULL;
}

earl_error *earl_trace_create_view(const earl_trace *base, earl_trace **ret) {
  EARL_CLEANUP(earl_trace_closep) earl_trace *view = NULL;
  EARL_TRY(allocate(&base->job, &view));
  view->base = earl_trace_retain(base);
  view->facts = base->facts;
  view->cluster = base->cluster;
  EARL_EACH_COLUMN (vec, column, earl_trace_columns, view) {
    const earl_vec *lent = (const earl_vec *)((const char *)base + ((char *)vec - (char *)view));
    *vec = (earl_vec){.at = lent->at, .count = lent->count};
  }
  EARL_TRY(earl_vec_reserve(&view->locations, base->locations.count));
  EARL_EACH (lent, base->locations) {
    earl_location *location = &view->locations.at[view->locations.count++];
    *location = *lent;
    EARL_EACH_COLUMN (vec, column, earl_location_columns, location) vec->block_bytes = 0;
    location->clock = earl_clock_empty(view->job.space);
    location->defects = (earl_defects){0};
    EARL_EACH (defect, lent->defects) EARL_TRY(earl_defects_add(&location->defects, *defect));
  }
  view->own_end = (uint32_t)view->locations.count;
  *ret = EARL_TAKE(view);
  return NULL;
}

static int by_kind(const void *a, const void *b) {
  return EARL_ORDER(((const earl_defect *)a)->kind, ((const earl_defect *)b)->kind);
}

/* A measurement declares its own start and end, which lie a little outside the events. */
static earl_error *check_declared_length(earl_trace *trace) {
  enum { SPARE_SECONDS = 60 };
  const earl_facts *facts = &trace->facts;
  const int64_t length = facts->last_ticks - facts->first_ticks;
  const int64_t excess = facts->declared_length - length;
  if (!facts->event_count || trace->losses.count || excess <= length ||
      earl_seconds(trace, (double)excess) <= SPARE_SECONDS)
    return NULL;
  return earl_defects_add(&trace->definition_defects,
                          (earl_defect){1, EARL_NIL, excess, EARL_DEFECT_OVERLONG_DECLARED_TIME});
}

static int by_callpath(const void *a, const void *b) {
  return EARL_ORDER(((const earl_unseen *)a)->callpath, ((const earl_unseen *)b)->callpath);
}

static earl_error *sum_unseen(earl_trace *trace) {
  earl_vec_free(&trace->unseen);
  EARL_EACH (l, trace->locations) {
    EARL_EACH (row, l->unseen) EARL_TRY(earl_vec_push(&trace->unseen, *row));
  }
  earl_vec_sort(&trace->unseen, by_callpath);
  size_t kept = 0;
  EARL_EACH (row, trace->unseen) {
    earl_unseen *last = kept ? &trace->unseen.at[kept - 1] : NULL;
    if (!last || last->callpath != row->callpath) trace->unseen.at[kept++] = *row;
    else
      *last = (earl_unseen){row->callpath, 0, last->count + row->count, last->ticks + row->ticks};
  }
  trace->unseen.count = kept;
  return NULL;
}

earl_error *earl_trace_summarize(earl_trace *trace) {
  EARL_TRY(sum_unseen(trace));
  earl_facts *facts = &trace->facts;
  facts->event_count = 0;
  facts->first_ticks = facts->last_ticks = facts->flush_ticks = 0;
  memset(facts->kind_counts, 0, sizeof facts->kind_counts);
  earl_vec_free(&trace->defects);
  EARL_EACH (l, trace->locations) {
    EARL_EACH (defect, l->defects) EARL_TRY(earl_defects_add(&trace->defects, *defect));
    EARL_EACH (kind, l->census) facts->kind_counts[kind->event] += kind->value;
    EARL_EACH (gap, l->gaps) facts->flush_ticks += gap->kind == EARL_GAP_FLUSH ? gap->ticks : 0;
    if (!l->kind.count) continue;
    int64_t first = earl_ticks(l, 0), last = earl_ticks(l, earl_event_count(l) - 1);
    if (!facts->event_count || first < facts->first_ticks) facts->first_ticks = first;
    if (!facts->event_count || last > facts->last_ticks) facts->last_ticks = last;
    facts->event_count += l->kind.count;
  }
  if (!trace->base) EARL_TRY(check_declared_length(trace));
  EARL_EACH (defect, trace->definition_defects)
    EARL_TRY(earl_defects_add(&trace->defects, *defect));
  earl_vec_sort(&trace->defects, by_kind);
  facts->matched = facts->kind_counts[EARL_KIND_MPI_RECV] + facts->kind_counts[EARL_KIND_MPI_IRECV];
  EARL_EACH (defect, trace->defects) {
    if (defect->kind == EARL_DEFECT_UNMATCHED_RECEIVE) facts->matched -= defect->count;
  }
  return NULL;
}

earl_trace *earl_trace_retain(const earl_trace *trace) {
  earl_trace *held = (earl_trace *)trace;
  held->references++;
  return held;
}

static void destroy(earl_trace *trace) {
  for (earl_lazy *lazy = trace->lazy; lazy < trace->lazy + EARL_LAZY_COUNT; lazy++) {
    if (lazy->data) lazy->destroy(lazy->data);
  }
  EARL_EACH (location, trace->locations) {
    EARL_EACH_COLUMN (vec, column, earl_location_columns, location) {
      if (vec->block_bytes && (trace->base || !earl_space_owns(vec->space, vec->block_bytes)))
        earl_vec_free(vec);
    }
  }
  EARL_EACH_COLUMN (vec, column, earl_trace_columns, trace) earl_vec_free(vec);
  earl_vec_free(&trace->locations);
  if (!trace->base) earl_space_destroy(trace->job.space); /* It takes its columns with it. */
  earl_space_destroy(trace->packed);
  earl_watch_destroy(trace->index_watch);
  EARL_EACH (mapping, trace->mappings) munmap(mapping->start, mapping->size);
  earl_vec_free(&trace->mappings);
  pthread_mutex_destroy(&trace->lazy_lock);
  free(trace);
}

void earl_trace_close(earl_trace *trace) {
  while (trace && --trace->references == 0) {
    earl_trace *base = trace->base;
    destroy(trace);
    trace = base;
  }
}

earl_error *earl_trace_build(const earl_trace *trace, earl_lazy_slot slot,
                             earl_error *(*build)(const earl_trace *, void **ret),
                             void (*release)(void *)) {
  earl_trace *shared = (earl_trace *)trace;
  earl_lazy *lazy = &shared->lazy[slot];
  if (lazy->data) return NULL;
  pthread_mutex_lock(&shared->lazy_lock);
  void *data = NULL;
  earl_error *error = lazy->data ? NULL : build(trace, &data);
  if (!error && data) {
    lazy->destroy = release;
    lazy->data = data;
  }
  pthread_mutex_unlock(&shared->lazy_lock);
  return error;
}

int64_t earl_ticks_at(const earl_trace *trace, double seconds) {
  const double limit = (double)EARL_TICKS_LIMIT;
  double ticks = fmax(-limit, fmin(limit, seconds * (double)trace->facts.resolution));
  return earl_max(-EARL_TICKS_LIMIT,
                  earl_min(EARL_TICKS_LIMIT, trace->facts.first_ticks + llround(ticks)));
}

const char *earl_trace_path(const earl_trace *trace) {
  return earl_text(&trace->defs, trace->facts.path);
}

const char *earl_trace_producer(const earl_trace *trace) {
  return earl_text(&trace->defs, trace->facts.producer);
}

uint64_t earl_trace_event_count(const earl_trace *trace) { return trace->facts.event_count; }

uint32_t earl_trace_location_count(const earl_trace *trace) {
  return (uint32_t)trace->locations.count;
}

uint32_t earl_trace_process_count(const earl_trace *trace) {
  return (uint32_t)trace->defs.processes.count;
}

uint32_t earl_trace_callpath_count(const earl_trace *trace) {
  return (uint32_t)trace->callpaths.count;
}

double earl_trace_resolution(const earl_trace *trace) { return (double)trace->facts.resolution; }

int64_t earl_trace_first_ticks(const earl_trace *trace) { return trace->facts.first_ticks; }

int64_t earl_trace_last_ticks(const earl_trace *trace) { return trace->facts.last_ticks; }

unsigned earl_trace_thread_count(const earl_trace *trace) { return trace->job.threads; }
