/* Links a device's commands to the calls that launch them, and the host's blocking calls to the
 * commands that they wait for, wherever the trace does not. */
#include "graph/edges.h"
#include "graph/infer.h"
#include "store/streams.h"

typedef struct {
  uint32_t location;
  earl_timeds ends, kernel_ends; /* Of its commands, and of those that are no copies. */
  earl_id needed;                /* The last end that the current thread is known to follow. */
} stream;

typedef struct {
  earl_finder *f;
  EARL_VEC(stream) streams;
  /* By whether they copy: the commands that have no launch, and the calls that launch none. */
  earl_timeds orphans[2], calls[2];
} survey;

static void survey_deinit(survey *s) {
  EARL_EACH (own, s->streams) {
    earl_vec_free(&own->ends);
    earl_vec_free(&own->kernel_ends);
  }
  earl_vec_free(&s->streams);
  for (size_t i = 0; i < 2; i++) {
    earl_vec_free(&s->orphans[i]);
    earl_vec_free(&s->calls[i]);
  }
}

static earl_error *note(const earl_finder *f, earl_timeds *list, uint32_t event) {
  list->space = f->trace->job.space;
  return earl_vec_push(list,
                       ((earl_timed){earl_ticks(f->l, event), earl_id_make(f->location, event)}));
}

static bool has_link(const earl_finder *f, uint32_t event, earl_relation relation) {
  return earl_related(f->trace, earl_id_make(f->location, event), relation) != EARL_NIL;
}

static earl_error *list_commands(survey *s) {
  const earl_finder *f = s->f;
  EARL_TRY(earl_vec_push(&s->streams, ((stream){.location = f->location})));
  stream *own = &s->streams.at[s->streams.count - 1];
  for (earl_command c = {0}; earl_command_next(f->trace, f->location, &c);) {
    EARL_POLL_ROW(f->worker, own->ends.count, earl_event_count(f->l));
    const bool copies = c.kind == EARL_COMMAND_COPY;
    EARL_TRY(note(f, &own->ends, c.end));
    if (!copies) EARL_TRY(note(f, &own->kernel_ends, c.end));
    if (!has_link(f, c.begin, EARL_LINK_LAUNCH)) EARL_TRY(note(f, &s->orphans[copies], c.begin));
  }
  return NULL;
}

/* A blocking call needs the last command of each stream that it covers, and waits for the latest. A
 * copy's own transfer is its work, so it waits only for kernels. */
static earl_error *link_blocking(survey *s, uint32_t enter, unsigned call) {
  earl_finder *f = s->f;
  const uint32_t leave = earl_end_of(f->l, enter);
  if (has_link(f, leave, EARL_LINK_AWAITED) || has_link(f, leave, EARL_LINK_NEEDS)) return NULL;
  uint32_t named = earl_stream_named(f->trace, f->l, enter);
  if (named == EARL_NONE) named = earl_stream_named(f->trace, f->l, leave);
  const int64_t left = earl_ticks(f->l, leave);
  earl_id awaited = EARL_NIL, latest = EARL_NIL;
  EARL_EACH (own, s->streams) {
    const earl_timed *last =
        named == EARL_NONE || named == own->location ? earl_timeds_until(&own->ends, left) : NULL;
    const earl_timed *work =
        last && call == EARL_CALL_COPY ? earl_timeds_until(&own->kernel_ends, left) : last;
    if (last) latest = earl_later_event(f->trace, latest, last->event);
    if (work && work->ticks > earl_ticks(f->l, enter))
      awaited = earl_later_event(f->trace, awaited, work->event);
  }
  EARL_TRY(earl_found(f, leave, EARL_LINK_AWAITED, awaited));
  EARL_EACH (own, s->streams) {
    const bool is_covered = call == EARL_CALL_DEVICE_SYNC ||
                            (latest != EARL_NIL && earl_id_location(latest) == own->location);
    const earl_timed *last = is_covered ? earl_timeds_until(&own->ends, left) : NULL;
    if (!last || last->event == own->needed) continue;
    own->needed = last->event;
    if (last->event != awaited) EARL_TRY(earl_found(f, leave, EARL_LINK_NEEDS, last->event));
  }
  return NULL;
}

/* An asynchronous copy with pageable memory blocks. It shows as a long call, in which a stream ends
 * a kernel and then a copy. */
static bool copy_blocks(const survey *s, uint32_t enter) {
  const double least_seconds = 50e-6;
  const earl_finder *f = s->f;
  const int64_t entered = earl_ticks(f->l, enter),
                left = earl_ticks(f->l, earl_end_of(f->l, enter));
  if (earl_seconds(f->trace, (double)(left - entered)) < least_seconds) return false;
  const uint32_t named = earl_stream_named(f->trace, f->l, enter);
  EARL_EACH (own, s->streams) {
    if (named != EARL_NONE && named != own->location) continue;
    const earl_timed *kernel = earl_timeds_until(&own->kernel_ends, left);
    if (kernel && kernel->ticks > entered &&
        earl_timeds_until(&own->ends, left)->event != kernel->event)
      return true;
  }
  return false;
}

/* A runtime's call that makes the same call of the driver launches once, and needs nothing more. */
static earl_error *list_calls(survey *s) {
  const earl_finder *f = s->f;
  EARL_EACH (own, s->streams) own->needed = EARL_NIL;
  for (uint32_t event = 0; event < earl_event_count(f->l); event++) {
    EARL_POLL_AT(f->worker, event, earl_event_count(f->l));
    if (!earl_kind_is_enter(f->l->kind.at[event])) continue;
    const unsigned call = earl_node_roles(f->trace, f->l, f->l->data.at[event]).call;
    if (call < EARL_CALL_LAUNCH || call > EARL_CALL_DEVICE_SYNC) continue;
    if (call >= EARL_CALL_COPY) EARL_TRY(link_blocking(s, event, call));
    if (call == EARL_CALL_COPY_START && copy_blocks(s, event))
      EARL_TRY(link_blocking(s, event, EARL_CALL_COPY));
    const uint32_t caller = earl_caller_of(f->l, event);
    if (call <= EARL_CALL_COPY && !has_link(f, event, EARL_LINK_KERNEL) &&
        (caller == EARL_NONE || earl_roles_around(f->trace, f->l, caller).call != call))
      EARL_TRY(note(f, &s->calls[call != EARL_CALL_LAUNCH], event));
  }
  return NULL;
}

/* If there is a call for each, and each precedes its command, they pair up in order. Else a command
 * that found its stream idle follows the last call since then. */
static earl_error *link_orphans(survey *s, earl_timeds *orphans, earl_timeds *calls) {
  earl_finder *f = s->f;
  earl_timeds_sort(orphans);
  earl_timeds_sort(calls);
  bool in_order = orphans->count == calls->count;
  for (size_t i = 0; in_order && i < calls->count; i++)
    in_order = calls->at[i].ticks <= orphans->at[i].ticks;
  for (size_t i = 0; i < orphans->count; i++) {
    EARL_POLL_ROW(f->worker, i, orphans->count);
    const earl_timed *command = &orphans->at[i],
                     *call = in_order ? &calls->at[i] : earl_timeds_until(calls, command->ticks);
    earl_finder_move(f, earl_id_location(command->event));
    const stream *own = s->streams.at;
    while (own->location != f->location) own++;
    const earl_timed *before = earl_timeds_until(&own->ends, command->ticks);
    if (call && (in_order || !before || call->ticks >= before->ticks))
      EARL_TRY(earl_found(f, earl_id_index(command->event), EARL_LINK_AWAITED, call->event));
  }
  return NULL;
}

earl_error *earl_infer_devices(earl_finder *f) {
  const earl_process *process = earl_finder_process(f);
  EARL_CLEANUP(survey_deinit) survey s = {.f = f};
  for (uint32_t i = 0; i < process->count; i++) {
    earl_finder_move(f, process->first + i);
    if (earl_is_stream(f->trace, f->location)) EARL_TRY(list_commands(&s));
  }
  if (!s.streams.count) return NULL;
  for (uint32_t i = 0; i < process->count; i++) {
    earl_finder_move(f, process->first + i);
    if (!earl_is_stream(f->trace, f->location)) EARL_TRY(list_calls(&s));
  }
  EARL_TRY(link_orphans(&s, &s.orphans[false], &s.calls[false]));
  return link_orphans(&s, &s.orphans[true], &s.calls[true]);
}
