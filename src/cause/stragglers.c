#include "cause/stragglers.h"

#include "link/relations.h"

/* A host runs ahead of its device, so a lag can outlast many operations. The search goes back by
 * ever more of them, until half of the lag is explained. */
enum { WIDENING = 4, MOST_OPERATIONS = 16 };

typedef struct {
  const earl_sync *sync;
  earl_contrast *contrast;
  earl_pace *pace;
  earl_id kernels[2]; /* The Enters of the waiter's and of the late one. */
} search;

static earl_id kernel_at(const earl_trace *trace, earl_id event) {
  const uint32_t enter = earl_enter_of(earl_location_of(trace, event), earl_id_index(event));
  return enter == EARL_NONE ? event : earl_id_make(earl_id_location(event), enter);
}

/* The kernel that communicates `count` such kernels before another on its stream, or EARL_NIL. */
static earl_id earlier_kernel(const earl_trace *trace, earl_id kernel, unsigned count) {
  const earl_location *l = earl_location_of(trace, kernel);
  for (uint32_t event = earl_id_index(kernel); event--;) {
    if (earl_kind_is_enter(l->kind.at[event]) &&
        earl_node_roles(trace, l, l->data.at[event]).call == EARL_CALL_DEVICE_COLLECTIVE &&
        !--count)
      return earl_id_make(earl_id_location(kernel), event);
  }
  return EARL_NIL;
}

/* When a kernel starts, or on the host when it is launched. */
static int64_t moment_of(const earl_trace *trace, earl_id kernel, bool on_device) {
  if (kernel == EARL_NIL) return trace->facts.first_ticks;
  const earl_id launch = on_device ? EARL_NIL : earl_related(trace, kernel, EARL_LINK_LAUNCH);
  return earl_ticks_of(trace, launch == EARL_NIL ? kernel : launch);
}

static bool is_blamed(earl_roles roles) {
  return roles.call == EARL_CALL_TRANSFER ||
         (roles.use != EARL_USE_COMMUNICATION && roles.use != EARL_USE_SYNCHRONISATION &&
          roles.use < EARL_USE_IDLE);
}

static earl_error *add_location(const search *s, earl_times *work, uint32_t location, int64_t from,
                                int64_t to) {
  const earl_result *result = s->sync->result;
  const earl_location *l = &s->sync->trace->locations.at[location];
  if (!earl_event_count(l)) return NULL;
  const uint32_t first = (uint32_t)earl_max(1, earl_clock_search(&l->clock, from)) - 1,
                 last =
                     (uint32_t)earl_min(earl_clock_search(&l->clock, to), earl_event_count(l) - 1);
  from = earl_max(from, result->from);
  to = earl_min(to, result->to);
  if (first >= last || from >= to) return earl_pace_spend(s->pace, 16);
  earl_times_add_span(work, s->sync->trace, &(earl_span){l, first, last, from, to, true});
  const earl_waits *waits = &result->waits.at[location];
  for (uint32_t row = earl_rows_before(waits, first);
       row < waits->count && waits->at[row].event <= last; row++) {
    const earl_wait *wait = &waits->at[row];
    const int64_t waited = earl_min(to, wait->to) - earl_max(from, wait->from);
    if (earl_wait_counts(wait) && waited > 0)
      earl_times_add(work, earl_wait_callpath(l, wait), -waited);
  }
  return earl_pace_spend(s->pace, last - first + 16);
}

/* Sets one side to its process's work during the last `count` operations, and gets the sum. A call
 * path belongs to the first location that has it. */
static earl_error *set_side(const search *s, bool is_late, bool on_device, unsigned count,
                            int64_t *ret) {
  const earl_trace *trace = s->sync->trace;
  const earl_id kernel = s->kernels[is_late];
  earl_contrast_side *side = is_late ? &s->contrast->cause : &s->contrast->waiter;
  earl_times *work = &side->work;
  earl_times_clear(work);
  *side = (earl_contrast_side){*work, .location = earl_id_location(kernel)};
  const int64_t from = moment_of(trace, earlier_kernel(trace, kernel, count), on_device),
                to = moment_of(trace, kernel, on_device);
  if (is_late) s->contrast->since = from;
  const earl_process *process = &trace->defs.processes.at[earl_process_of(trace, side->location)];
  for (uint32_t location = process->first; location < process->first + process->count; location++) {
    if (earl_is_stream(trace, location) != on_device) continue;
    uint32_t known = work->count;
    EARL_TRY(add_location(s, work, location, from, to));
    while (is_late && known < work->count)
      s->contrast->locations.at[work->callpaths[known++]] = location;
  }
  *ret = 0;
  for (uint32_t i = 0; i < work->count; i++) {
    int64_t *ticks = &work->ticks[work->callpaths[i]];
    *ticks = is_blamed(trace->callpaths.at[work->callpaths[i]].roles) ? earl_max(0, *ticks) : 0;
    *ret += *ticks;
  }
  return NULL;
}

/* Gets by how much the late process works longer. */
static earl_error *compare(const search *s, bool on_device, unsigned count, int64_t *ret) {
  int64_t waiter = 0;
  EARL_TRY(set_side(s, false, on_device, count, &waiter));
  EARL_TRY(set_side(s, true, on_device, count, ret));
  *ret -= waiter;
  return NULL;
}

earl_error *earl_contrast_stragglers(earl_contrast *contrast, const earl_sync *sync, earl_id id,
                                     earl_pace *pace) {
  const earl_trace *trace = sync->trace;
  const earl_wait *wait = earl_wait_at(sync->result, id);
  const search s = {sync,
                    contrast,
                    pace,
                    {kernel_at(trace, earl_id_make(earl_id_location(id), wait->event)),
                     kernel_at(trace, wait->cause)}};
  if (!contrast->locations.count)
    EARL_TRY(earl_vec_resize(&contrast->locations, trace->callpaths.count));
  const int64_t half = (wait->to - wait->from) / 2;
  const bool was_queued =
      earl_related(trace, s.kernels[1], EARL_LINK_LAUNCH) == EARL_NIL ||
      moment_of(trace, s.kernels[1], true) - moment_of(trace, s.kernels[1], false) > half;
  int64_t device = INT64_MIN, host = 0;
  for (unsigned count = 1; count <= MOST_OPERATIONS; count *= WIDENING) {
    if (was_queued) EARL_TRY(compare(&s, true, count, &device));
    if (device > half) return NULL;
    EARL_TRY(compare(&s, false, count, &host));
    if (host > half) return NULL;
  }
  return device > host ? compare(&s, true, MOST_OPERATIONS, &device) : NULL;
}
