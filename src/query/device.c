/* The members of an event that say what its process's devices do until the next event. */
#include "query/recorded.h"
#include "store/streams.h"

enum { BUSY, COPYING, SETS };

/* Periods, and for each the ticks in those before it. */
typedef struct {
  earl_periods periods;
  EARL_VEC(int64_t) before;
  bool has_streams;
} timetable;

typedef EARL_VEC(timetable) timetables; /* By process, then set. */

static void release(timetables *all) {
  EARL_EACH (table, *all) {
    earl_vec_free(&table->periods);
    earl_vec_free(&table->before);
  }
  earl_vec_free(all);
}

static void destroy(void *all) {
  release(all);
  free(all);
}

typedef struct {
  const earl_trace *trace;
  timetables all;
} builder;

static void builder_deinit(builder *b) { release(&b->all); }

static earl_error *fill(void *context, size_t task, earl_worker *worker) {
  const builder *b = context;
  const earl_process *process = &b->trace->defs.processes.at[task / SETS];
  timetable *table = &b->all.at[task];
  EARL_AUTOVEC(uint32_t) streams = {0};
  for (uint32_t location = process->first; location < process->first + process->count; location++)
    if (earl_is_stream(b->trace, location)) EARL_TRY(earl_vec_push(&streams, location));
  table->has_streams = streams.count;
  table->periods.space = table->before.space = b->trace->job.space;
  EARL_TRY(earl_busy_periods(b->trace, streams.at, streams.count,
                             task % SETS == BUSY ? EARL_ALL_COMMANDS : 1 << EARL_COMMAND_COPY,
                             &table->periods));
  int64_t sum = 0;
  EARL_EACH (period, table->periods) {
    EARL_TRY(earl_vec_push(&table->before, sum));
    sum += period->to - period->from;
  }
  return earl_worker_poll(worker, 1);
}

static earl_error *build(const earl_trace *trace, void **ret) {
  EARL_CLEANUP(builder_deinit) builder b = {.trace = trace};
  EARL_TRY(earl_vec_fill(&b.all, SETS * trace->defs.processes.count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "surveying devices", b.all.count, fill, &b));
  timetables *made = malloc(sizeof *made);
  if (!made) return &earl_error_nomem;
  *made = b.all;
  b.all = (timetables){0};
  *ret = made;
  return NULL;
}

static earl_error *prepare(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_BUSY, build, destroy);
}

/* The ticks in the periods up to a timestamp. `*hint` is how many began before the last one asked
 * for. */
static inline int64_t ticks_until(const timetable *table, int64_t ticks, uint32_t *hint) {
  const earl_period *periods = table->periods.at;
  size_t low = 0, high = table->periods.count;
  if (*hint <= high && (!*hint || periods[*hint - 1].from < ticks)) {
    low = *hint;
    if (low + 2 < high && periods[low + 2].from >= ticks) high = low + 2;
  }
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (periods[middle].from < ticks) low = middle + 1;
    else high = middle;
  }
  *hint = (uint32_t)low;
  return low-- ? table->before.at[low] + earl_min(ticks, periods[low].to) - periods[low].from : 0;
}

EARL_GETTER(device_ticks) {
  const timetables *all = at->trace->lazy[EARL_LAZY_BUSY].data;
  const timetable *table =
      &all->at[SETS * earl_process_of(at->trace, at->location) + at->member->column];
  if (!table->has_streams || at->index + 1 == earl_event_count(at->l)) return EARL_NIL;
  const int64_t from = earl_ticks(at->l, at->index), to = earl_ticks(at->l, at->index + 1);
  const int64_t before = ticks_until(table, from, &at->hint),
                inside = ticks_until(table, to, &at->hint) - before;
  return at->member->column == BUSY ? to - from - inside : inside;
}

const earl_field earl_device_members[] = {
    {"device_idle_ticks",
     "Until the next event, the ticks in which no device of its process works.",
     EARL_INTEGER(device_ticks), .prepare = prepare, .column = BUSY},
    {"device_copy_ticks", "Until the next event, the ticks in which one of them copies.",
     EARL_INTEGER(device_ticks), .prepare = prepare, .column = COPYING},
    {0},
};
