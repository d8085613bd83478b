/* Builds the order in four bytes per event, and its inverse in four more. Sampled events cut it
 * into blocks that fit the cache, and each block is sorted by itself. */
#include "query/order.h"

#include <earl/event.h>
#include <inttypes.h>

enum {
  SAMPLE_STRIDE = 1021, /* A prime, so as not to fall in step with the program's loops. */
  LEAST_BLOCK = 1 << 15,
  EVENTS_PER_RUN = 16, /* With many locations, blocks grow so that their runs stay this long. */
  DIGIT_BITS = 11,
  DIGITS = 1 << DIGIT_BITS
};

/* A location's events in a block. Laid end to end, the runs give each event of it an offset. */
typedef struct {
  uint32_t location, first, offset;
} run;

typedef struct {
  earl_moment start;
  uint64_t position; /* The number of events before it. */
  uint32_t count;
  EARL_VEC(run) runs;
} block;

typedef struct {
  EARL_VEC(block) blocks;
  EARL_VEC(uint32_t) offsets; /* By position: the event's offset in its block. */
} order;

typedef struct {
  uint64_t key;
  uint32_t offset;
} item;

typedef EARL_VEC(item) items;

typedef struct {
  const earl_trace *trace;
  order *order;
  EARL_VEC(items) scratch; /* By worker. */
} sorting;

int earl_moment_compare(const void *a, const void *b) {
  const earl_moment *x = a, *y = b;
  return earl_moment_before(*y, *x) - earl_moment_before(*x, *y);
}

static earl_error *cut_blocks(void *context, size_t task, earl_worker *worker) {
  (void)task;
  const sorting *s = context;
  const earl_trace *trace = s->trace;
  EARL_AUTOVEC(earl_moment) samples = {.space = trace->job.space};
  uint64_t index = 0, expected = trace->facts.event_count / SAMPLE_STRIDE;
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    uint32_t count = earl_event_count(&trace->locations.at[location]);
    for (; index < count; index += SAMPLE_STRIDE) {
      EARL_POLL_ROW(worker, samples.count, expected);
      EARL_TRY(earl_vec_push(&samples, earl_moment_of(trace, earl_id_make(location, index))));
    }
    index -= count;
  }
  earl_vec_sort(&samples, earl_moment_compare);
  size_t step =
      earl_max(LEAST_BLOCK, EVENTS_PER_RUN * (int64_t)trace->locations.count) / SAMPLE_STRIDE;
  for (size_t i = 0; i < samples.count; i += step) {
    block cut = {i ? samples.at[i] : (earl_moment){trace->facts.first_ticks, 0},
                 .runs.space = trace->job.space};
    EARL_TRY(earl_vec_push(&s->order->blocks, cut));
  }
  return NULL;
}

/* The number of a location's events that come before `cut`. */
static uint32_t events_before(const earl_trace *trace, uint32_t location, earl_moment cut) {
  uint32_t home = earl_id_location(cut.event);
  if (location == home) return earl_id_index(cut.event);
  return earl_clock_search(&trace->locations.at[location].clock, cut.ticks + (location < home));
}

/* Lists the block's events by offset, each with its time since the block's start. */
static earl_error *gather(const earl_trace *trace, block *b, const block *next, items *found) {
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const earl_location *l = &trace->locations.at[location];
    uint32_t first = events_before(trace, location, b->start);
    uint32_t end = next ? events_before(trace, location, next->start) : earl_event_count(l);
    b->position += first;
    if (first == end) continue;
    EARL_TRY(earl_vec_push(&b->runs, ((run){location, first, (uint32_t)found->count})));
    EARL_TRY(earl_vec_reserve(found, end - first));
    uint32_t offset = (uint32_t)found->count;
    for (uint32_t i = first; i < end; i++, offset++)
      found->at[offset] = (item){(uint64_t)(earl_ticks(l, i) - b->start.ticks), offset};
    found->count = offset;
  }
  b->count = (uint32_t)found->count;
  return NULL;
}

/* A stable radix sort. Returns whichever of the two arrays then holds the items. */
static const item *sort_items(item *from, item *to, size_t count) {
  uint64_t bits = 0;
  for (size_t i = 0; i < count; i++) bits |= from[i].key;
  for (unsigned shift = 0; shift < 64 && bits >> shift; shift += DIGIT_BITS) {
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++) starts[(from[i].key >> shift) % DIGITS + 1]++;
    for (size_t digit = 0; digit < DIGITS; digit++) starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < count; i++) to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
    item *sorted = to;
    to = from;
    from = sorted;
  }
  return from;
}

static earl_error *sort_block(void *context, size_t task, earl_worker *worker) {
  const sorting *s = context;
  block *b = &s->order->blocks.at[task];
  items *found = &s->scratch.at[worker->index];
  found->count = 0;
  EARL_TRY(gather(s->trace, b, task + 1 < s->order->blocks.count ? b + 1 : NULL, found));
  EARL_TRY(earl_vec_reserve(found, b->count));
  const item *sorted = sort_items(found->at, found->at + b->count, b->count);
  uint32_t *offsets = s->order->offsets.at + b->position;
  for (size_t i = 0; i < b->count; i++) offsets[i] = sorted[i].offset;
  return NULL;
}

static void destroy_order(void *data) {
  order *o = data;
  EARL_EACH (b, o->blocks) earl_vec_free(&b->runs);
  earl_vec_free(&o->blocks);
  earl_vec_free(&o->offsets);
  free(o);
}

static void release(sorting *s) {
  if (s->order) destroy_order(s->order);
  EARL_EACH (found, s->scratch) earl_vec_free(found);
  earl_vec_free(&s->scratch);
}

static earl_error *build_order(const earl_trace *trace, void **ret) {
  EARL_CLEANUP(release) sorting s = {trace, .order = calloc(1, sizeof(order))};
  if (!s.order) return &earl_error_nomem;
  s.order->offsets.space = trace->job.space;
  EARL_TRY(earl_vec_resize(&s.order->offsets, trace->facts.event_count));
  EARL_TRY(earl_vec_fill(&s.scratch, trace->job.threads, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "sampling", 1, cut_blocks, &s));
  EARL_TRY(earl_parallel_for(&trace->job, "ordering", s.order->blocks.count, sort_block, &s));
  *ret = EARL_TAKE(s.order);
  return NULL;
}

static earl_error *prepare_order(const earl_trace *trace) {
  return earl_trace_build(trace, EARL_LAZY_ORDER, build_order, destroy_order);
}

/* The event that comes `rank`-th in a block, from 0. */
static earl_id event_in(const order *o, const block *b, uint64_t rank) {
  uint32_t offset = o->offsets.at[b->position + rank];
  const run *r = b->runs.at;
  for (size_t count = b->runs.count; count > 1; count -= count / 2)
    r += r[count / 2].offset <= offset ? count / 2 : 0;
  return earl_id_make(r->location, r->first + (offset - r->offset));
}

earl_error *earl_event_at(const earl_trace *trace, uint64_t position, earl_id *ret) {
  if (position - 1 >= trace->facts.event_count)
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "there is no event %" PRIu64 " in a trace of %" PRIu64 " events",
                             position, trace->facts.event_count);
  EARL_TRY(prepare_order(trace));
  const order *o = trace->lazy[EARL_LAZY_ORDER].data;
  const block *b = o->blocks.at;
  for (size_t count = o->blocks.count; count > 1; count -= count / 2)
    b += b[count / 2].position < position ? count / 2 : 0;
  *ret = event_in(o, b, position - 1 - b->position);
  return NULL;
}

/* By a block's position plus an offset: that event's rank in the block. */
typedef EARL_VEC(uint32_t) ranks;

typedef struct {
  const order *order;
  ranks *ranks;
} inverting;

static earl_error *invert_block(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  const inverting *job = context;
  const block *b = &job->order->blocks.at[task];
  for (uint32_t rank = 0; rank < b->count; rank++)
    job->ranks->at[b->position + job->order->offsets.at[b->position + rank]] = rank;
  return NULL;
}

static void destroy_ranks(void *data) {
  earl_vec_free(data);
  free(data);
}

static earl_error *build_ranks(const earl_trace *trace, void **ret) {
  EARL_TRY(prepare_order(trace));
  inverting job = {trace->lazy[EARL_LAZY_ORDER].data, calloc(1, sizeof(ranks))};
  if (!job.ranks) return &earl_error_nomem;
  job.ranks->space = trace->job.space;
  earl_error *error = earl_vec_resize(job.ranks, trace->facts.event_count);
  if (!error)
    error = earl_parallel_for(&trace->job, "ordering", job.order->blocks.count, invert_block, &job);
  if (error) return destroy_ranks(job.ranks), error;
  *ret = job.ranks;
  return NULL;
}

earl_error *earl_order_prepare(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_RANKS, build_ranks, destroy_ranks);
}

uint64_t earl_order_position(const earl_trace *trace, earl_id event) {
  const order *o = trace->lazy[EARL_LAZY_ORDER].data;
  const earl_moment moment = earl_moment_of(trace, event);
  const block *b = o->blocks.at;
  for (size_t count = o->blocks.count; count > 1; count -= count / 2)
    b += earl_moment_before(moment, b[count / 2].start) ? 0 : count / 2;
  const run *r = &b->runs.at[earl_rows_before(&b->runs, earl_id_location(event))];
  const ranks *inverse = trace->lazy[EARL_LAZY_RANKS].data;
  return b->position + inverse->at[b->position + r->offset + (earl_id_index(event) - r->first)] + 1;
}

earl_error *earl_event_position(const earl_trace *trace, earl_id event, uint64_t *ret) {
  EARL_TRY(earl_order_prepare((earl_scope){.trace = trace}));
  *ret = earl_order_position(trace, event);
  return NULL;
}

int64_t earl_trace_ticks_at(const earl_trace *trace, double seconds) {
  return earl_ticks_at(trace, seconds);
}

/* The last event before a timestamp, or else the first at or after it. */
static earl_id nearest(const earl_trace *trace, uint32_t location, int64_t ticks, bool before) {
  earl_moment best = {0, EARL_NIL};
  for (uint32_t i = location == EARL_EVERY ? 0 : location; i < trace->locations.count; i++) {
    const earl_location *l = &trace->locations.at[i];
    uint32_t index = earl_clock_search(&l->clock, ticks) - before;
    if (index < earl_event_count(l)) {
      earl_moment found = earl_moment_of(trace, earl_id_make(i, index));
      if (best.event == EARL_NIL || earl_moment_before(best, found) == before) best = found;
    }
    if (location != EARL_EVERY) break;
  }
  return best.event;
}

earl_id earl_event_before(const earl_trace *trace, uint32_t location, int64_t ticks) {
  return nearest(trace, location, earl_min(ticks, EARL_TICKS_LIMIT) + 1, true);
}

earl_id earl_event_after(const earl_trace *trace, uint32_t location, int64_t ticks) {
  return nearest(trace, location, ticks, false);
}
