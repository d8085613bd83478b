#include "report/gpu.h"

#include "link/relations.h"
#include "result/account.h"
#include "result/within.h"
#include "store/landmarks.h"
#include "store/times.h"

#include <earl/replay.h>
#include <math.h>

enum { PREDICTED_KERNELS = 3 };

typedef EARL_VEC(int64_t) latencies;

typedef struct {
  _Atomic int64_t count, ticks;
} tally;

typedef struct {
  earl_gpu_audit *audit;
  const earl_trace *trace;
  const earl_account *account;
  EARL_VEC(tally) kernels, idle; /* By call path. */
  EARL_VEC(latencies) latencies; /* By device. */
  EARL_VEC(earl_times) times;    /* By worker. */
} auditor;

static void auditor_deinit(auditor *a) {
  EARL_EACH (list, a->latencies) earl_vec_free(list);
  EARL_EACH (times, a->times) earl_times_deinit(times);
  void *arrays[] = {&a->kernels, &a->idle, &a->latencies, &a->times};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

/* The work on one device. */
typedef struct {
  auditor *auditor;
  earl_device_use *use;
  latencies *latencies;
  earl_worker *worker;
  EARL_VEC(uint32_t) streams;
  earl_periods window, busy;
  earl_ids launches; /* By busy period: that of the command which starts it, or EARL_NIL. */
} device;

static void device_deinit(device *d) {
  void *arrays[] = {&d->streams, &d->window, &d->busy, &d->launches};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

/* Commands */

static int64_t cover_of(const device *d, const earl_periods *periods) {
  int64_t sum = 0;
  EARL_EACH (period, *periods) sum += earl_periods_cover(&d->window, period->from, period->to);
  return sum;
}

static earl_error *measure_kinds(const device *d, unsigned kinds, int64_t *ret) {
  EARL_CLEANUP(earl_vec_free) earl_periods periods = {.space = d->busy.space};
  EARL_TRY(earl_busy_periods(d->auditor->trace, d->streams.at, d->streams.count, kinds, &periods));
  *ret = cover_of(d, &periods);
  return earl_worker_poll(d->worker, 0.5);
}

static void add_copy(const device *d, uint32_t stream, const earl_command *command, int64_t ticks) {
  const earl_copy copy = earl_copy_of(d->auditor->trace, stream, command);
  earl_copies *sum = &d->use->copies[copy.direction][copy.is_pageable];
  sum->count++;
  sum->ticks += ticks;
  if (!copy.has_size) return;
  sum->sized_count++;
  sum->bytes += copy.bytes;
  sum->sized_ticks += ticks;
}

/* `free_from` is when the stream's previous command ended. */
static earl_error *add_launch(const device *d, earl_id launch, int64_t start, int64_t free_from) {
  d->use->kernels++;
  if (launch == EARL_NIL) {
    d->use->unlaunched++;
    return NULL;
  }
  const int64_t called = earl_ticks_of(d->auditor->trace, launch);
  if (free_from <= called) return earl_vec_push(d->latencies, earl_max(0, start - called));
  d->use->queued++;
  return NULL;
}

static earl_error *add_commands(device *d, uint32_t stream) {
  const earl_trace *trace = d->auditor->trace;
  const earl_location *l = &trace->locations.at[stream];
  int64_t free_from = INT64_MIN;
  size_t done = 0;
  for (earl_command c = {0}; earl_command_next(trace, stream, &c); done++) {
    EARL_POLL_ROW(d->worker, done, earl_event_count(l));
    const int64_t from = earl_ticks(l, c.begin), to = earl_ticks(l, c.end);
    const earl_id launch = earl_related(trace, earl_id_make(stream, c.begin), EARL_LINK_LAUNCH);
    const size_t period = earl_periods_over(&d->busy, from - 1);
    if (launch != EARL_NIL && period < d->busy.count && d->busy.at[period].from == from)
      d->launches.at[period] = launch;
    const bool starts_inside = earl_periods_cover(&d->window, from, from + 1);
    if (c.kind == EARL_COMMAND_COPY) {
      if (starts_inside) add_copy(d, stream, &c, to - from);
    } else {
      tally *kernel = &d->auditor->kernels.at[earl_callpath_of(l, c.begin)];
      kernel->count += starts_inside;
      kernel->ticks += earl_periods_cover(&d->window, from, to);
      if (starts_inside) EARL_TRY(add_launch(d, launch, from, free_from));
    }
    free_from = to;
  }
  return NULL;
}

/* Idle time */

static earl_host_state state_of(earl_roles roles) {
  if (roles.use == EARL_USE_IO) return EARL_HOST_IN_IO;
  if (roles.use == EARL_USE_WORK) return EARL_HOST_WORKS;
  if (roles.use >= EARL_USE_IDLE) return EARL_HOST_ELSEWHERE;
  if (roles.runtime == EARL_RUNTIME_DEVICE)
    return roles.use == EARL_USE_SYNCHRONISATION ? EARL_HOST_AWAITS_DEVICE : EARL_HOST_CALLS_DEVICE;
  return earl_runtime_is_network(roles.runtime) || roles.use == EARL_USE_COMMUNICATION
             ? EARL_HOST_COMMUNICATES
             : EARL_HOST_IN_THREAD_RUNTIME;
}

/* The process's first thread that calls a device, or else its first; EARL_NONE if it has none. */
static uint32_t usual_host(const earl_trace *trace, const earl_process *process) {
  uint32_t first = EARL_NONE;
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    if (!earl_is_thread(trace, location)) continue;
    const earl_location *l = &trace->locations.at[location];
    for (uint32_t node = 0; node < l->nodes.count; node++)
      if (earl_node_roles(trace, l, node).runtime == EARL_RUNTIME_DEVICE) return location;
    if (first == EARL_NONE) first = location;
  }
  return first;
}

static void add_host_time(const device *d, earl_times *times, uint32_t host, int64_t from,
                          int64_t to) {
  const earl_location *l = &d->auditor->trace->locations.at[host];
  for (size_t i = earl_periods_over(&d->window, from);
       i < d->window.count && d->window.at[i].from < to; i++) {
    earl_span span = {l, .from = earl_max(from, d->window.at[i].from),
                      .to = earl_min(to, d->window.at[i].to), .as_recorded = true};
    span.first = (uint32_t)earl_max(1, earl_clock_search(&l->clock, span.from)) - 1;
    span.last = (uint32_t)earl_min(earl_clock_search(&l->clock, span.to), earl_event_count(l) - 1);
    if (span.first < span.last) earl_times_add_span(times, d->auditor->trace, &span);
  }
}

/* Each gap goes to the thread that launches the command which ends it. */
static earl_error *explain_idling(const device *d, uint32_t usual) {
  const earl_trace *trace = d->auditor->trace;
  earl_times *times = &d->auditor->times.at[d->worker->index];
  if (!times->ticks) EARL_TRY(earl_times_init(times, trace));
  earl_times_clear(times);
  for (size_t i = 0; i <= d->busy.count; i++) {
    EARL_POLL_ROW(d->worker, i, d->busy.count + 1);
    const int64_t from = i ? d->busy.at[i - 1].to : trace->facts.first_ticks;
    const int64_t to = i < d->busy.count ? d->busy.at[i].from : trace->facts.last_ticks;
    const earl_id launch = i < d->busy.count ? d->launches.at[i] : EARL_NIL;
    const uint32_t host = launch == EARL_NIL ? usual : earl_id_location(launch);
    if (host != EARL_NONE) add_host_time(d, times, host, from, to);
    if (launch == EARL_NIL) continue;
    const earl_location *l = &trace->locations.at[host];
    const int64_t launched = earl_max(from, earl_ticks(l, earl_end_of(l, earl_id_index(launch))));
    if (launched < to) d->use->launched_idle += earl_periods_cover(&d->window, launched, to);
  }
  d->use->idle[EARL_HOST_ELSEWHERE] = d->use->total - d->use->busy;
  for (uint32_t i = 0; i < times->count; i++) {
    const uint32_t callpath = times->callpaths[i];
    d->auditor->idle.at[callpath].ticks += times->ticks[callpath];
    d->use->idle[state_of(trace->callpaths.at[callpath].roles)] += times->ticks[callpath];
    d->use->idle[EARL_HOST_ELSEWHERE] -= times->ticks[callpath];
  }
  return NULL;
}

static earl_error *audit_device(void *context, size_t index, earl_worker *worker) {
  auditor *a = context;
  const earl_trace *trace = a->trace;
  EARL_CLEANUP(device_deinit)
  device d = {a, &a->audit->devices.at[index], &a->latencies.at[index], .worker = worker};
  d.window.space = d.busy.space = d.launches.space = d.latencies->space = trace->job.space;
  earl_device_use *use = d.use;
  use->location = earl_account_location(a->account, EARL_SIDE_DEVICE, (uint32_t)index);
  const uint32_t number = earl_process_of(trace, use->location);
  const earl_process *process = &trace->defs.processes.at[number];
  for (uint32_t stream = use->location; stream < process->first + process->count; stream++) {
    if (earl_is_stream(trace, stream) &&
        earl_device_of(trace, stream) == earl_device_of(trace, use->location))
      EARL_TRY(earl_vec_push(&d.streams, stream));
  }
  EARL_TRY(
      earl_periods_within(a->audit->result, number, a->account->from, a->account->to, &d.window));
  EARL_TRY(earl_busy_periods(trace, d.streams.at, d.streams.count, EARL_ALL_COMMANDS, &d.busy));
  use->total = cover_of(&d, &d.window);
  use->busy = cover_of(&d, &d.busy);
  for (unsigned kind = 0; kind < EARL_COUNT(use->by_kind); kind++)
    EARL_TRY(measure_kinds(&d, 1U << kind, &use->by_kind[kind]));
  EARL_TRY(measure_kinds(&d, EARL_ALL_COMMANDS & ~(1U << EARL_COMMAND_KERNEL), &use->transferring));
  EARL_TRY(earl_vec_resize(&d.launches, d.busy.count));
  EARL_EACH (launch, d.launches) *launch = EARL_NIL;
  EARL_EACH (stream, d.streams) EARL_TRY(add_commands(&d, *stream));
  return explain_idling(&d, usual_host(trace, process));
}

/* All devices together */

static void add_use(earl_device_use *sum, const earl_device_use *use) {
  sum->total += use->total;
  sum->busy += use->busy;
  sum->transferring += use->transferring;
  sum->launched_idle += use->launched_idle;
  sum->kernels += use->kernels;
  sum->unlaunched += use->unlaunched;
  sum->queued += use->queued;
  for (size_t i = 0; i < EARL_COUNT(sum->by_kind); i++) sum->by_kind[i] += use->by_kind[i];
  for (size_t i = 0; i < EARL_HOST_STATES; i++) sum->idle[i] += use->idle[i];
  for (size_t i = 0; i < 2 * (size_t)EARL_COPY_DIRECTIONS; i++) {
    earl_copies *to = &sum->copies[i / 2][i % 2];
    const earl_copies *from = &use->copies[i / 2][i % 2];
    *to = (earl_copies){to->count + from->count, to->bytes + from->bytes, to->ticks + from->ticks,
                        to->sized_ticks + from->sized_ticks, to->sized_count + from->sized_count};
  }
}

static int by_ticks(const void *a, const void *b) {
  const earl_gpu_path *x = a, *y = b;
  const int order = EARL_ORDER(y->ticks, x->ticks);
  return order ? order : EARL_ORDER(x->callpath, y->callpath);
}

static earl_error *rank_paths(const tally *tallies, size_t count, earl_gpu_paths *ret) {
  for (uint32_t path = 0; path < count; path++) {
    const earl_gpu_path row = {path, (uint64_t)tallies[path].count, tallies[path].ticks, NAN};
    if (row.count || row.ticks) EARL_TRY(earl_vec_push(ret, row));
  }
  earl_vec_sort(ret, by_ticks);
  return NULL;
}

static int by_value(const void *a, const void *b) {
  return EARL_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

static earl_error *sum_latencies(const auditor *a) {
  EARL_CLEANUP(earl_vec_free) latencies all = {.space = a->trace->job.space};
  EARL_EACH (list, a->latencies) {
    EARL_EACH (latency, *list) EARL_TRY(earl_vec_push(&all, *latency));
  }
  if (!all.count) return NULL;
  earl_vec_sort(&all, by_value);
  a->audit->prompt_launches = all.count;
  a->audit->median_latency = all.at[(all.count - 1) / 2];
  a->audit->longest_latency = all.at[all.count - 1];
  return NULL;
}

static void destroy_filterp(earl_filter **filter) { earl_filter_destroy(*filter); }
static void destroy_whatifp(earl_whatif **whatif) { earl_whatif_destroy(*whatif); }

static earl_error *predict(const earl_result *result, earl_gpu_path *kernel) {
  const earl_trace *trace = result->trace;
  EARL_EACH (fix, result->fixes) {
    if (fix->callpath == kernel->callpath && fix->kind == EARL_FIX_HALVE)
      kernel->gain = fix->seconds;
  }
  if (!isnan(kernel->gain)) return NULL;
  EARL_CLEANUP(destroy_filterp) earl_filter *callpaths = NULL;
  EARL_CLEANUP(destroy_whatifp) earl_whatif *whatif = NULL;
  EARL_TRY(earl_filter_create(&callpaths));
  EARL_TRY(earl_filter_add_integer(callpaths, "number", EARL_EQ, kernel->callpath));
  EARL_TRY(earl_whatif_create(trace, &whatif));
  EARL_TRY(earl_whatif_follow(whatif, result));
  EARL_TRY(earl_whatif_scale(whatif, callpaths, NULL, 0.5));
  double runtime;
  EARL_TRY(earl_whatif_run(whatif, &runtime, NULL));
  kernel->gain = earl_time_at(trace, trace->facts.last_ticks) - runtime;
  return NULL;
}

earl_error *earl_audit_gpus(const earl_result *result, earl_gpu_audit *audit) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(auditor_deinit)
  auditor a = {audit, trace, .account = result->within ? result->within_account : result->account};
  const size_t count = a.account ? earl_account_count(a.account, EARL_SIDE_DEVICE) : 0;
  audit->result = result;
  if (!count) return NULL;
  EARL_TRY(earl_vec_fill(&audit->devices, count, 0));
  EARL_TRY(earl_vec_fill(&a.latencies, count, 0));
  EARL_TRY(earl_vec_fill(&a.times, trace->job.threads, 0));
  EARL_TRY(earl_vec_fill(&a.kernels, trace->callpaths.count, 0));
  EARL_TRY(earl_vec_fill(&a.idle, trace->callpaths.count, 0));
  EARL_TRY(earl_parallel_for(&trace->job, "auditing devices", count, audit_device, &a));
  EARL_EACH (use, audit->devices) add_use(&audit->all, use);
  EARL_TRY(rank_paths(a.kernels.at, a.kernels.count, &audit->kernels));
  EARL_TRY(rank_paths(a.idle.at, a.idle.count, &audit->idle_paths));
  EARL_TRY(sum_latencies(&a));
  size_t left = earl_result_has_causes(result) ? PREDICTED_KERNELS : 0;
  EARL_EACH (kernel, audit->kernels) {
    // A collective's time is mostly waiting for others, which no faster kernel shortens.
    if (!left || trace->callpaths.at[kernel->callpath].roles.use != EARL_USE_WORK) continue;
    EARL_TRY(predict(result, kernel));
    left--;
  }
  return NULL;
}

void earl_gpu_audit_deinit(earl_gpu_audit *audit) {
  earl_vec_free(&audit->devices);
  earl_vec_free(&audit->kernels);
  earl_vec_free(&audit->idle_paths);
}

earl_label earl_device_label(const earl_gpu_audit *audit, size_t index) {
  const earl_trace *trace = audit->result->trace;
  const earl_device_use *uses = audit->devices.at;
  const uint32_t process = earl_process_of(trace, uses[index].location);
  const bool has_siblings =
      (index && earl_process_of(trace, uses[index - 1].location) == process) ||
      (index + 1 < audit->devices.count &&
       earl_process_of(trace, uses[index + 1].location) == process);
  const uint32_t group = earl_device_of(trace, uses[index].location);
  const char *name =
      earl_def_name(trace, EARL_DEF_LOCATION_GROUP, group, EARL_AT(LOCATION_GROUP, name));
  if (!has_siblings)
    return trace->defs.processes.count > 1 ? earl_process_label(trace, process)
                                           : earl_label_format("the device");
  if (!*name) return earl_location_label(trace, uses[index].location);
  if (trace->defs.processes.count == 1) return earl_label_cut(name, 32);
  return earl_label_format("%s %s", earl_process_label(trace, process).text,
                           earl_label_cut(name, 32).text);
}
