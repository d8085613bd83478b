/* What a blocking call or a stream waits for on the device: as cuda_sync records it, or else
 * inferred from the order of the launches. What needs only time is left to graph/infer_devices.c.
 * doc/trace-events.md states the rules. */
#include "kineto/run.h"

/* In nanoseconds. Work that could have started this much earlier was held up, by what ended within
 * as much before it. */
enum { START_LATENCY = 20000 };

typedef struct {
  const earl_run_source *run;
  earl_traced_process *p;
  const earl_recording *r;
  earl_map first_work; /* By call. */
} linker;

static void release(linker *l) { earl_map_free(&l->first_work); }

static const earl_slice *at(const linker *l, uint32_t slice) { return &l->r->slices.at[slice]; }

/* The number of a stream's commands that were launched before `launched` and end by `ended`. */
static uint32_t count_work(const linker *l, const earl_track *stream, int64_t launched,
                           int64_t ended) {
  uint32_t low = 0, high = stream->count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    const earl_slice *work = at(l, stream->first + middle);
    const int64_t launch = work->launch == EARL_NONE ? INT64_MIN : at(l, work->launch)->start;
    if (work->stop <= ended && launch < launched) low = middle + 1;
    else high = middle;
  }
  return low;
}

/* The last of those, or EARL_NONE. */
static uint32_t last_work(const linker *l, const earl_track *stream, int64_t launched,
                          int64_t ended) {
  const uint32_t count = stream ? count_work(l, stream, launched, ended) : 0;
  return count ? stream->first + count - 1 : EARL_NONE;
}

/* The same over all streams but the track `except`. */
static uint32_t last_anywhere(const linker *l, uint32_t except, int64_t launched, int64_t ended) {
  uint32_t last = EARL_NONE;
  for (size_t t = l->p->threads; t < l->p->tracks.count; t++) {
    if (l->p->tracks.at[t] == except) continue;
    const uint32_t work = last_work(l, earl_track_at(l->p, t), launched, ended);
    if (work != EARL_NONE && (last == EARL_NONE || at(l, work)->stop > at(l, last)->stop))
      last = work;
  }
  return last;
}

/* Recorded */

static const earl_track *find_stream(const linker *l, const earl_sync_record *sync,
                                     int64_t number) {
  const earl_track *found = NULL;
  for (size_t t = l->p->threads; t < l->p->tracks.count; t++) {
    const earl_track *stream = earl_track_at(l->p, t);
    if (earl_stream_number(l->r, stream) == number &&
        (!found || stream->pid == l->r->tracks.at[sync->track].pid))
      found = stream;
  }
  return found;
}

static earl_error *link_recorded(linker *l, const earl_sync_record *sync) {
  const earl_slice *call = at(l, (uint32_t)sync->call);
  const earl_track *awaited = find_stream(l, sync, sync->awaited_stream);
  const int64_t recorded =
      sync->record == EARL_NIL ? call->start : at(l, (uint32_t)sync->record)->start;
  if (!sync->blocks_stream) {
    if (earl_slice_roles(l->run, l->r, call).use != EARL_USE_SYNCHRONISATION)
      return NULL; /* A query. */
    return earl_await(l->p, (uint32_t)sync->call, true,
                      last_work(l, awaited, recorded, call->stop));
  }
  const earl_track *blocked = find_stream(l, sync, sync->stream);
  const uint32_t before = blocked ? count_work(l, blocked, call->start, INT64_MAX) : 0;
  if (!blocked || blocked == awaited || before == blocked->count) return NULL;
  const uint32_t next = blocked->first + before;
  return earl_await(l->p, next, false, last_work(l, awaited, recorded, at(l, next)->start));
}

/* Inferred */

/* A synchronisation that names no stream is taken to mean the one that its thread used last, if all
 * that was launched there is over when it returns. */
static earl_error *link_sync(linker *l, uint32_t index, uint32_t latest) {
  const earl_slice *call = at(l, index);
  const earl_track *stream = latest == EARL_NONE ? NULL : &l->r->tracks.at[at(l, latest)->track];
  const uint32_t own = last_work(l, stream, call->start, INT64_MAX);
  if (own == EARL_NONE || at(l, own)->stop > call->stop) return NULL;
  EARL_TRY(earl_await(l->p, index, true, own));
  if (call->stop - earl_max(call->start, at(l, own)->stop) <= 2 * START_LATENCY) return NULL;
  return earl_await(l->p, index, true, last_anywhere(l, EARL_NONE, call->start, call->stop));
}

/* A copy from or to pageable memory blocks, even through an asynchronous call. The transfer is the
 * call's own work, so it waits only for what precedes that. */
static earl_error *link_pageable_copy(linker *l, uint32_t index, uint32_t copy) {
  const earl_slice *call = at(l, index), *work = at(l, copy);
  if (earl_category_of(l->r, work) != EARL_SLICE_COPY || work->stop > call->stop ||
      !strstr(earl_name_of(l->r, work), "Pageable"))
    return NULL;
  EARL_TRY(
      earl_vec_push(&l->p->links, ((earl_slice_link){index, copy, EARL_LINK_NEEDS, true, true})));
  return earl_await(l->p, index, true, last_anywhere(l, EARL_NONE, call->start, work->start));
}

/* A launch blocks while the device's queue is full, until a command ends. */
static earl_error *link_full_queue(linker *l, uint32_t index, uint32_t work) {
  enum { DEEP_QUEUE = 256 };
  const earl_slice *call = at(l, index);
  const earl_track *stream = &l->r->tracks.at[at(l, work)->track];
  if (call->stop - call->start <= START_LATENCY || work - stream->first < DEEP_QUEUE ||
      at(l, work - DEEP_QUEUE)->stop <= call->stop)
    return NULL;
  return earl_await(l->p, index, true, last_anywhere(l, EARL_NONE, call->start, call->stop));
}

static const earl_sync_record *first_record(const earl_recording *r, uint32_t slice) {
  size_t low = 0, high = r->syncs.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (r->syncs.at[middle].call < slice) low = middle + 1;
    else high = middle;
  }
  return low < r->syncs.count && r->syncs.at[low].call == slice ? &r->syncs.at[low] : NULL;
}

static earl_error *link_calls(linker *l, const earl_track *thread, earl_worker *worker) {
  uint32_t latest = EARL_NONE, stream_wait = EARL_NONE;
  for (uint32_t i = thread->first; i < thread->first + thread->count; i++) {
    EARL_POLL_AT(worker, i, l->r->slices.count);
    const earl_slice *call = at(l, i);
    if (earl_category_of(l->r, call) != EARL_SLICE_CALL) continue;
    const earl_sync_record *sync = first_record(l->r, i);
    const unsigned kind = earl_slice_roles(l->run, l->r, call).call;
    const uint32_t work = earl_map_get(&l->first_work, i, 0);
    if (sync) {
      EARL_TRY(link_recorded(l, sync));
    } else if (work != EARL_NONE) {
      if (stream_wait != EARL_NONE)
        EARL_TRY(earl_await(
            l->p, work, false,
            last_anywhere(l, at(l, work)->track, at(l, stream_wait)->start, at(l, work)->start)));
      if (kind == EARL_CALL_COPY_START) EARL_TRY(link_pageable_copy(l, i, work));
      EARL_TRY(link_full_queue(l, i, work));
      latest = work;
      stream_wait = EARL_NONE;
    } else if (kind == EARL_CALL_STREAM_SYNC) {
      EARL_TRY(link_sync(l, i, latest));
    } else if (strstr(earl_name_of(l->r, call), "StreamWaitEvent")) {
      stream_wait = i;
    }
  }
  return NULL;
}

/* Work that starts long after its launch and its predecessor, just as another stream's ends. */
static earl_error *link_held_work(linker *l, const earl_track *stream, earl_worker *worker) {
  for (uint32_t i = stream->first; i < stream->first + stream->count; i++) {
    EARL_POLL_ROW(worker, i, l->r->slices.count);
    const earl_slice *work = at(l, i);
    if (work->launch == EARL_NONE) continue;
    const earl_slice *launch = at(l, work->launch);
    const int64_t ready = earl_max(launch->start, i > stream->first ? work[-1].stop : INT64_MIN);
    if (work->start - ready <= START_LATENCY) continue;
    const uint32_t other = last_anywhere(l, work->track, launch->start + 1, work->start);
    if (other != EARL_NONE && work->start - at(l, other)->stop <= START_LATENCY)
      EARL_TRY(earl_await(l->p, i, false, other));
  }
  return NULL;
}

earl_error *earl_link_syncs(const earl_run_source *run, earl_traced_process *p,
                            earl_worker *worker) {
  EARL_CLEANUP(release) linker l = {run, p, p->recording, {.slots.space = p->links.space}};
  if (p->threads == p->tracks.count) return NULL;
  for (size_t t = p->threads; t < p->tracks.count; t++) {
    const earl_track *stream = earl_track_at(p, t);
    for (uint32_t i = stream->first; i < stream->first + stream->count; i++) {
      const uint32_t launch = at(&l, i)->launch, known = earl_map_get(&l.first_work, launch, 0);
      if (launch != EARL_NONE && (known == EARL_NONE || at(&l, i)->start < at(&l, known)->start))
        EARL_TRY(earl_map_put(&l.first_work, launch, 0, i));
    }
    EARL_TRY(link_held_work(&l, stream, worker));
  }
  for (uint32_t t = 0; t < p->threads; t++) EARL_TRY(link_calls(&l, earl_track_at(p, t), worker));
  return NULL;
}
