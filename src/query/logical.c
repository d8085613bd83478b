/* Lamport's clock on the dependency graph. The events at which locations meet are steps, and each
 * comes one after the latest of those that it needs: the step before it, and its edges' sources.
 * The threads list the steps and edges; one then follows them, going to a source's location
 * whenever that has not come far enough. */
#include "query/logical.h"

#include "base/map.h"
#include "graph/collectives.h"

typedef struct {
  uint32_t target;
  uint32_t first, end; /* As in earl_edge, like `source`. */
  earl_id source;
} need;

typedef struct {
  earl_pairs steps; /* Each event that is one, and its logical time. */

  /* Only while the clock is made. */
  EARL_VEC(need) needs;
  uint32_t done, met; /* Steps and needs. */
  uint32_t latest;    /* Of the needs that the next step has met. */
  uint32_t goal;      /* It must get past this event. */
  uint32_t hint;
  bool is_waiting;
} thread;

typedef struct {
  const earl_trace *trace;
  EARL_VEC(thread) threads;   /* By location. */
  EARL_VEC(int64_t) earliest; /* The least timestamp at each logical time. */

  /* For a collective's members from some first one on: how many are known, and then for each the
   * latest logical time up to it. Only while the clock is made. */
  earl_map gatherings;
  EARL_VEC(uint32_t) arrivals;
} logical_clock;

static void destroy_clock(void *data) {
  logical_clock *self = data;
  if (!self) return;
  EARL_EACH (t, self->threads) {
    earl_vec_free(&t->steps);
    earl_vec_free(&t->needs);
  }
  earl_vec_free(&self->threads);
  earl_vec_free(&self->earliest);
  earl_map_free(&self->gatherings);
  earl_vec_free(&self->arrivals);
  free(self);
}

static void destroy_clockp(logical_clock **self) { destroy_clock(*self); }

static const bool is_step[EARL_KIND_COUNT] = {
    [EARL_KIND_MPI_SEND] = true,
    [EARL_KIND_MPI_ISEND] = true,
    [EARL_KIND_MPI_RECV] = true,
    [EARL_KIND_MPI_IRECV] = true,
    [EARL_KIND_MPI_COLLECTIVE_BEGIN] = true,
    [EARL_KIND_MPI_COLLECTIVE_END] = true,
    [EARL_KIND_NON_BLOCKING_COLLECTIVE_REQUEST] = true,
    [EARL_KIND_NON_BLOCKING_COLLECTIVE_COMPLETE] = true,
    [EARL_KIND_RMA_COLLECTIVE_BEGIN] = true,
    [EARL_KIND_RMA_COLLECTIVE_END] = true,
    [EARL_KIND_THREAD_FORK] = true,
    [EARL_KIND_THREAD_JOIN] = true,
    [EARL_KIND_THREAD_TEAM_BEGIN] = true,
    [EARL_KIND_THREAD_TEAM_END] = true,
};

/* Whether the program has the edge, and not just this run: a send need not wait for its receive. */
static bool is_structural(const earl_location *l, const earl_edge *edge) {
  return edge->end || edge->trust != EARL_TRUST_LIKELY || is_step[l->kind.at[edge->target]];
}

static earl_error *list_steps(void *context, size_t number, earl_worker *worker) {
  const logical_clock *self = context;
  const earl_location *l = &self->trace->locations.at[number];
  thread *t = &self->threads.at[number];
  t->steps.space = t->needs.space = self->earliest.space;
  EARL_CLEANUP(earl_vec_free) earl_edges edges = {.space = t->needs.space};
  for (uint32_t first = 0, end = 0; first < earl_event_count(l); first = end) {
    EARL_TRY(earl_worker_stride(worker, first, earl_event_count(l), &end));
    EARL_TRY(earl_edges_into(
        &(earl_inquiry){self->trace, (uint32_t)number, first, end, .is_literal = true}, &edges));
    size_t next = 0;
    for (uint32_t event = first; event < end; event++) {
      const size_t before = t->needs.count;
      for (; next < edges.count && edges.at[next].target == event; next++) {
        const earl_edge *edge = &edges.at[next];
        if (is_structural(l, edge))
          EARL_TRY(earl_vec_push(&t->needs, ((need){event, edge->first, edge->end, edge->source})));
      }
      if (is_step[l->kind.at[event]] || t->needs.count > before)
        EARL_TRY(earl_vec_push(&t->steps, ((earl_pair){event, 0})));
    }
  }
  return NULL;
}

static bool has_passed(const thread *t, uint32_t event) {
  return t->done == t->steps.count || t->steps.at[t->done].event > event;
}

/* Raises `*latest` to the logical time of `source`; or returns false if that is yet to be found.
 * Only contradictory links lead in a circle, which is cut where it closes. */
static bool take_in(logical_clock *self, earl_id source, uint32_t *latest) {
  thread *t = &self->threads.at[earl_id_location(source)];
  if (!has_passed(t, earl_id_index(source))) return t->is_waiting;
  t->hint = earl_rows_before_raw(t->steps.at, sizeof *t->steps.at, t->done,
                                 earl_id_index(source) + 1, t->hint);
  if (t->hint && t->steps.at[t->hint - 1].value > *latest) *latest = t->steps.at[t->hint - 1].value;
  return true;
}

/* Takes in a need, or sets `*awaited` to an event that must be reached first. */
static earl_error *meet(logical_clock *self, const need *n, uint32_t *latest, earl_id *awaited) {
  if (!n->end) {
    if (!take_in(self, n->source, latest)) *awaited = n->source;
    return NULL;
  }
  uint32_t place = earl_map_get(&self->gatherings, (uint64_t)n->source, n->first);
  if (place == EARL_NONE) {
    const size_t room = 1 + earl_meeting_size(self->trace, n->source) - n->first;
    if (self->arrivals.count + room >= EARL_NONE)
      return earl_error_create(EARL_ERR_LIMIT,
                               "logical time takes at most 2^32 parts of collectives");
    place = (uint32_t)self->arrivals.count;
    EARL_TRY(earl_vec_reserve(&self->arrivals, room));
    EARL_TRY(earl_map_put(&self->gatherings, (uint64_t)n->source, n->first, place));
    self->arrivals.at[place] = 0;
    self->arrivals.count += room;
  }
  uint32_t *known = &self->arrivals.at[place], *upto = known + 1;
  for (; n->first + *known < n->end; ++*known) {
    const earl_id part = earl_meeting_member(self->trace, n->source, n->first + *known);
    upto[*known] = *known ? upto[*known - 1] : 0;
    if (part != EARL_NIL && !take_in(self, earl_begin_of(self->trace, part), &upto[*known]))
      return *awaited = earl_begin_of(self->trace, part), NULL;
  }
  if (n->end > n->first && upto[n->end - n->first - 1] > *latest)
    *latest = upto[n->end - n->first - 1];
  return NULL;
}

/* Gives a location's next step its time, unless `*awaited` gets set. */
static earl_error *advance(logical_clock *self, uint32_t number, earl_id *awaited) {
  thread *t = &self->threads.at[number];
  earl_pair *step = &t->steps.at[t->done];
  for (; t->met < t->needs.count && t->needs.at[t->met].target == step->event; t->met++) {
    const need *n = &t->needs.at[t->met];
    EARL_TRY(meet(self, n, &t->latest, awaited));
    if (*awaited != EARL_NIL) return NULL;
    /* Where all wait for all, they arrive at one logical time, however many steps each took. */
    if (n->end && n->end - n->first == earl_meeting_size(self->trace, n->source) && t->done &&
        self->trace->locations.at[number].kind.at[step[-1].event] == EARL_KIND_MPI_COLLECTIVE_BEGIN)
      step[-1].value = t->latest;
  }
  if (t->latest == EARL_NONE - 1)
    return earl_error_create(EARL_ERR_LIMIT, "logical time ends at 2^32");
  step->value = ++t->latest;
  t->done++;
  return step->value > self->earliest.count ? earl_vec_push(&self->earliest, INT64_MAX) : NULL;
}

static earl_error *follow_edges(void *context, size_t task, earl_worker *worker) {
  (void)task;
  logical_clock *self = context;
  EARL_AUTOVEC(uint32_t) waiting = {0};
  size_t moves = 0;
  for (uint32_t start = 0; start < self->threads.count; start++) {
    earl_id awaited = earl_id_make(start, EARL_NONE - 1);
    while (awaited != EARL_NIL || waiting.count) {
      if (awaited != EARL_NIL) {
        EARL_TRY(earl_vec_push(&waiting, earl_id_location(awaited)));
        self->threads.at[earl_id_location(awaited)].goal = earl_id_index(awaited);
        awaited = EARL_NIL;
      }
      if (++moves % EARL_POLL_STRIDE == 0) EARL_TRY(earl_worker_poll(worker, 0));
      thread *t = &self->threads.at[waiting.at[waiting.count - 1]];
      t->is_waiting = !has_passed(t, t->goal);
      if (t->is_waiting) EARL_TRY(advance(self, waiting.at[waiting.count - 1], &awaited));
      else waiting.count--;
    }
  }
  for (size_t number = 0; number < self->threads.count; number++) {
    EARL_TRY(earl_worker_poll(worker, 0));
    earl_vec_free(&self->threads.at[number].needs);
    EARL_EACH (step, self->threads.at[number].steps) {
      int64_t *earliest = &self->earliest.at[step->value - 1];
      *earliest = earl_min(*earliest, earl_ticks(&self->trace->locations.at[number], step->event));
    }
  }
  earl_map_free(&self->gatherings);
  earl_vec_free(&self->arrivals);
  return NULL;
}

static earl_error *build_clock(const earl_trace *trace, void **ret) {
  EARL_CLEANUP(destroy_clockp) logical_clock *made = calloc(1, sizeof *made);
  if (!made) return &earl_error_nomem;
  made->trace = trace;
  made->earliest.space = made->arrivals.space = made->gatherings.slots.space = trace->job.space;
  EARL_TRY(earl_vec_fill(&made->threads, trace->locations.count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "listing steps", made->threads.count, list_steps, made));
  EARL_TRY(earl_parallel_for(&trace->job, "counting steps", 1, follow_edges, made));
  *ret = EARL_TAKE(made);
  return NULL;
}

earl_error *earl_logical_prepare(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_LOGICAL, build_clock, destroy_clock);
}

static inline int64_t logical_time(earl_reading *at) {
  const logical_clock *clock = at->trace->lazy[EARL_LAZY_LOGICAL].data;
  const earl_pairs *steps = &clock->threads.at[at->location].steps;
  const uint32_t row = earl_row_find_near(steps, at->index, &at->hint);
  return row == EARL_NONE ? EARL_NIL : steps->at[row].value;
}

static inline int64_t lateness(earl_reading *at) {
  const logical_clock *clock = at->trace->lazy[EARL_LAZY_LOGICAL].data;
  const int64_t time = logical_time(at);
  return time == EARL_NIL ? time : earl_ticks(at->l, at->index) - clock->earliest.at[time - 1];
}

EARL_BATCHED(earl_read_logical_time, logical_time)
EARL_BATCHED(earl_read_lateness, lateness)
