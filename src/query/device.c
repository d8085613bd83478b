/* The type "device", and what a process's devices do and when. */
#include "base/map.h"
#include "query/lazy.h"
#include "query/recorded.h"
#include "store/streams.h"

enum {
  KERNELS = 1 << EARL_COMMAND_KERNEL,
  COPIES = 1 << EARL_COMMAND_COPY,
  COLLECTIVES = 1 << EARL_COMMAND_COLLECTIVE
};

typedef enum { IDLE, COPYING, EXPOSED, STATES } state;
typedef enum { KERNEL_COUNT, SPAN, BUSY, COMPUTE, COMMUNICATION, UNHIDDEN, FIGURES } figure;

typedef struct {
  uint32_t first_stream;
  int64_t figures[FIGURES];
} device;

typedef struct {
  int64_t from, to;
  int64_t before; /* The length of all earlier periods. */
} summed_period;

/* What is known of one process. */
typedef struct {
  EARL_VEC(device) devices;
  EARL_VEC(summed_period) periods[STATES];
} survey;

typedef EARL_VEC(survey) surveys; /* None without a stream, and else one. */
typedef EARL_VEC(uint32_t) locations;

static void release(void *vec) {
  surveys *all = vec;
  EARL_EACH (s, *all) {
    earl_vec_free(&s->devices);
    for (state i = 0; i < STATES; i++) earl_vec_free(&s->periods[i]);
  }
  earl_vec_free(all);
}

/* Surveying */

#define AUTO_PERIODS(name, trace)                                                                  \
  EARL_CLEANUP(earl_vec_free) earl_periods name = {.space = (trace)->job.space}

static int64_t length_of(const earl_periods *periods) {
  int64_t sum = 0;
  EARL_EACH (period, *periods) sum += period->to - period->from;
  return sum;
}

/* Appends the parts of `whole` that lie in no period of `holes`. */
static earl_error *subtract(const earl_periods *whole, const earl_periods *holes,
                            earl_periods *ret) {
  size_t next = 0;
  EARL_EACH (period, *whole) {
    int64_t from = period->from;
    while (next < holes->count && holes->at[next].to <= from) next++;
    for (size_t i = next; i < holes->count && holes->at[i].from < period->to;
         from = holes->at[i++].to) {
      if (holes->at[i].from > from)
        EARL_TRY(earl_vec_push(ret, ((earl_period){from, holes->at[i].from})));
    }
    if (from < period->to) EARL_TRY(earl_vec_push(ret, ((earl_period){from, period->to})));
  }
  return NULL;
}

static earl_error *measure_device(const earl_trace *trace, const locations *streams, device *d,
                                  earl_periods *exposed) {
  AUTO_PERIODS(busy, trace);
  AUTO_PERIODS(compute, trace);
  AUTO_PERIODS(communication, trace);
  EARL_TRY(earl_busy_periods(trace, streams->at, streams->count, EARL_ALL_COMMANDS, &busy));
  EARL_TRY(earl_busy_periods(trace, streams->at, streams->count, KERNELS, &compute));
  EARL_TRY(earl_busy_periods(trace, streams->at, streams->count, COLLECTIVES, &communication));
  const int64_t exposed_before = length_of(exposed);
  EARL_TRY(subtract(&communication, &compute, exposed));
  d->figures[SPAN] = busy.count ? busy.at[busy.count - 1].to - busy.at[0].from : EARL_NIL;
  d->figures[BUSY] = length_of(&busy);
  d->figures[COMPUTE] = length_of(&compute);
  d->figures[COMMUNICATION] = length_of(&communication);
  d->figures[UNHIDDEN] = length_of(exposed) - exposed_before;
  return NULL;
}

static int by_start(const void *left, const void *right) {
  const earl_period *a = left, *b = right;
  return a->from != b->from ? EARL_ORDER(a->from, b->from) : EARL_ORDER(a->to, b->to);
}

/* Joins the periods where they overlap. They are in the order of their starts. */
static earl_error *keep_periods(survey *s, state which, const earl_periods *periods) {
  const __auto_type kept = &s->periods[which];
  kept->space = periods->space;
  EARL_EACH (period, *periods) {
    summed_period *last = kept->count ? &kept->at[kept->count - 1] : NULL;
    if (last && period->from < last->to) last->to = earl_max(last->to, period->to);
    else
      EARL_TRY(
          earl_vec_push(kept, ((summed_period){period->from, period->to,
                                               last ? last->before + last->to - last->from : 0})));
  }
  return NULL;
}

static earl_error *find_states(const earl_trace *trace, const locations *streams, survey *s) {
  AUTO_PERIODS(whole, trace);
  AUTO_PERIODS(busy, trace);
  AUTO_PERIODS(idle, trace);
  AUTO_PERIODS(copying, trace);
  EARL_TRY(
      earl_vec_push(&whole, ((earl_period){trace->facts.first_ticks, trace->facts.last_ticks})));
  EARL_TRY(earl_busy_periods(trace, streams->at, streams->count, EARL_ALL_COMMANDS, &busy));
  EARL_TRY(subtract(&whole, &busy, &idle));
  EARL_TRY(keep_periods(s, IDLE, &idle));
  EARL_TRY(earl_busy_periods(trace, streams->at, streams->count, COPIES, &copying));
  return keep_periods(s, COPYING, &copying);
}

static earl_error *survey_devices(const earl_trace *trace, const locations *streams, survey *s,
                                  earl_worker *worker) {
  EARL_AUTOMAP seen = {0};
  AUTO_PERIODS(exposed, trace);
  for (size_t first = 0; first < streams->count; first++) {
    const uint32_t group = earl_device_of(trace, streams->at[first]);
    if (earl_map_get(&seen, group, 0) != EARL_NONE) continue;
    EARL_TRY(earl_map_put(&seen, group, 0, 0));
    EARL_CLEANUP(earl_vec_free) locations own = {0};
    device d = {.first_stream = streams->at[first]};
    for (size_t i = first; i < streams->count; i++) {
      if (earl_device_of(trace, streams->at[i]) != group) continue;
      EARL_TRY(earl_vec_push(&own, streams->at[i]));
      for (earl_command c = {0}; earl_command_next(trace, streams->at[i], &c);)
        d.figures[KERNEL_COUNT] += c.kind != EARL_COMMAND_COPY;
    }
    EARL_TRY(measure_device(trace, &own, &d, &exposed));
    if (d.figures[SPAN] != EARL_NIL) EARL_TRY(earl_vec_push(&s->devices, d));
    EARL_TRY(earl_worker_poll(worker, (double)first / (double)streams->count));
  }
  earl_vec_sort(&exposed, by_start);
  return keep_periods(s, EXPOSED, &exposed);
}

static earl_error *survey_process(const earl_trace *trace, size_t number, void *vec,
                                  earl_worker *worker) {
  const earl_process *process = &trace->defs.processes.at[number];
  EARL_CLEANUP(earl_vec_free) locations streams = {0};
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    if (earl_is_stream(trace, location)) EARL_TRY(earl_vec_push(&streams, location));
  }
  if (!streams.count) return NULL;
  EARL_TRY(earl_vec_fill((surveys *)vec, 1, 0));
  survey *s = ((surveys *)vec)->at;
  EARL_TRY(survey_devices(trace, &streams, s, worker));
  return find_states(trace, &streams, s);
}

static earl_error *build(const earl_trace *trace, void **ret) {
  return earl_lazy_arrays_create(trace, trace->defs.processes.count, survey_process, release, ret);
}

static earl_error *prepare(earl_scope scope) {
  return earl_trace_build(scope.trace, EARL_LAZY_DEVICES, build, earl_lazy_arrays_destroy);
}

/* NULL for a process without a stream. */
static inline const survey *survey_of(const earl_trace *trace, uint32_t process) {
  const surveys *found = earl_lazy_array(trace, EARL_LAZY_DEVICES, process);
  return found && found->count ? found->at : NULL;
}

static inline const survey *survey_at(const earl_reading *at) {
  return survey_of(at->trace, earl_process_of(at->trace, at->location));
}

/* Events */

/* The time in the state up to `ticks`. `*hint` is the number of periods that the last call passed.
 */
static inline int64_t time_by(const survey *s, state which, int64_t ticks, uint32_t *hint) {
  const summed_period *periods = s->periods[which].at;
  const uint32_t count = (uint32_t)s->periods[which].count;
  uint32_t low = *hint;
  if (low > count || (low && periods[low - 1].from > ticks)) low = 0;
  uint32_t high = low;
  for (int64_t step = 1; high < count && periods[high].from <= ticks; step *= 4) {
    low = high + 1;
    high = (uint32_t)earl_min(count, high + step);
  }
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (periods[middle].from <= ticks) low = middle + 1;
    else high = middle;
  }
  *hint = low;
  return low ? periods[low - 1].before + earl_min(ticks, periods[low - 1].to) -
                   periods[low - 1].from
             : 0;
}

EARL_GETTER(time_in_state) {
  const survey *s = survey_at(at);
  if (!s || at->index + 1 == earl_event_count(at->l)) return EARL_NIL;
  const int64_t before = time_by(s, at->member->column, earl_ticks(at->l, at->index), &at->hint);
  return time_by(s, at->member->column, earl_ticks(at->l, at->index + 1), &at->hint) - before;
}

#define STATE(which) EARL_INTEGER(time_in_state), .prepare = prepare, .column = (which)

const earl_field earl_device_members[] = {
    {"device_idle_ticks",
     "Until the next event, the ticks in which no device of its process works.", STATE(IDLE)},
    {"device_copy_ticks", "Until the next event, the ticks in which one of them copies.",
     STATE(COPYING)},
    {0},
};

/* Locations and processes */

static void list_periods(const earl_reading *at, earl_list *list) {
  const survey *s = survey_of(at->trace, earl_process_of(at->trace, at->index));
  if (!s) return;
  EARL_EACH (period, s->periods[at->member->column]) {
    earl_list_add(list, period->from);
    earl_list_add(list, period->to);
  }
}

#define PERIODS(which)                                                                             \
  EARL_CELL_INTEGER, .list = list_periods, .prepare = prepare, .column = (which)

const earl_field earl_location_device_members[] = {
    {"device_idle_periods",
     "The timestamps at which its process's devices start and stop idling, in turn.",
     PERIODS(IDLE)},
    {"device_copy_periods", "The same for copying.", PERIODS(COPYING)},
    {"device_exposed_periods", "The same for communicating while that device computes nothing.",
     PERIODS(EXPOSED)},
    {0},
};

static void list_devices(const earl_reading *at, earl_list *list) {
  const survey *s = survey_of(at->trace, at->index);
  for (size_t i = 0; s && i < s->devices.count; i++)
    earl_list_add(list, earl_id_make(s->devices.at[i].first_stream, 0));
}

const earl_field earl_process_device_members[] = {
    {"devices", "Its devices that do any work.", EARL_LINKS(device, list_devices),
     .prepare = prepare},
    {0},
};

/* Devices. The id of one is that of its first stream's first event. */

EARL_GETTER(device_figure) {
  const survey *s = survey_at(at);
  for (size_t i = 0; s && i < s->devices.count; i++) {
    if (s->devices.at[i].first_stream == at->location)
      return s->devices.at[i].figures[at->member->column];
  }
  return EARL_NIL;
}

EARL_GETTER(process) { return earl_process_of(at->trace, at->location); }
EARL_GETTER(group) { return earl_index_cell(earl_device_of(at->trace, at->location)); }

#define FIGURE(type, which) type(device_figure), .prepare = prepare, .column = (which)

static const earl_field device_members[] = {
    {"process", "The number of its process.", EARL_INTEGER(process)},
    {"group", "Its recorded definition.", EARL_LINK(location_group, group)},
    {"kernels", "The number of its kernels.", FIGURE(EARL_INTEGER, KERNEL_COUNT)},
    {"span", "The time from the first start to the last end of its kernels and copies.",
     FIGURE(EARL_SECONDS, SPAN)},
    {"busy", "The time in which any of those runs.", FIGURE(EARL_SECONDS, BUSY)},
    {"compute", "The time in which a kernel runs that does not communicate.",
     FIGURE(EARL_SECONDS, COMPUTE)},
    {"communication", "The time in which a kernel runs that does.",
     FIGURE(EARL_SECONDS, COMMUNICATION)},
    {"exposed", "The part of `communication` that `compute` does not overlap.",
     FIGURE(EARL_SECONDS, UNHIDDEN)},
    {0},
};

static bool has_device(earl_scope scope, earl_id id) {
  return !earl_id_index(id) && earl_is_stream(scope.trace, earl_id_location(id));
}

const earl_type earl_type_device = {"device",
                                    "A GPU or other accelerator, as one process uses it.",
                                    {device_members},
                                    .has = has_device,
                                    .summary = "device{ |group.name} of process {process}"};
