/* Turns a process's slices into the store's events and links. */
#include "kineto/arguments.h"
#include "kineto/run.h"
#include "store/builder.h"

typedef struct {
  uint32_t location, packed;
} packed_set;

typedef struct {
  const earl_run_source *run;
  earl_traced_process *p;
  earl_recording *r;
  earl_builder *builder;
  earl_map operations;         /* From a slice that has records, to its operation. */
  EARL_VEC(packed_set) packed; /* By set of arguments: where it was packed last. */
  EARL_VEC(uint32_t) pauses;   /* By track and start. */
  size_t next_pause;
  uint32_t track;
} writer;

static void release(writer *w) {
  if (w->builder) earl_vec_free(&w->builder->list);
  free(w->builder);
  earl_map_free(&w->operations);
  earl_vec_free(&w->packed);
  earl_vec_free(&w->pauses);
}

static int64_t ticks_of(const writer *w, int64_t time) { return w->r->base + time; }

static earl_error *write_attributes(writer *w, uint32_t set) {
  earl_builder *b = w->builder;
  packed_set *known = &w->packed.at[set];
  if (known->location == b->number) return earl_builder_repeat_attributes(b, known->packed);
  EARL_TRY(earl_vec_fill(&b->list, 1, 0));
  for (earl_argument argument = {0}; earl_argument_next(w->r, set, &argument); b->list.at[0]++) {
    uint64_t bits = 0;
    const unsigned type = earl_argument_value(argument.type, argument.value, &bits);
    if (type == EARL_VALUE_STRING) bits = earl_run_find_string(w->run, argument.value);
    EARL_TRY(
        earl_vec_push(&b->list, earl_map_get(&w->run->attributes,
                                             earl_run_find_string(w->run, argument.key), type)));
    EARL_TRY(earl_vec_push(&b->list, type));
    EARL_TRY(earl_vec_push(&b->list, bits));
  }
  EARL_TRY(earl_builder_attributes(b));
  const earl_pairs *rows = &b->location->attributes;
  *known = (packed_set){b->number, rows->at[rows->count - 1].value};
  return NULL;
}

#define RECORD(w, KIND, time, ...)                                                                 \
  earl_builder_record((w)->builder, EARL_KIND_##KIND, ticks_of(w, time),                           \
                      (const uint64_t[]){__VA_ARGS__},                                             \
                      sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* A message starts with the operator that issues it: a receive may be over before the range of its
 * send begins. */
static uint32_t first_slice(const earl_operation *operation) {
  const bool is_message = operation->form != EARL_FORM_COLLECTIVE;
  return is_message && operation->issue != EARL_NONE ? operation->issue : operation->slice;
}

static earl_error *begin_operation(writer *w, uint32_t slice, int64_t time) {
  const uint32_t number = earl_map_get(&w->operations, slice, false);
  if (number == EARL_NONE) return NULL;
  const earl_operation *o = &w->p->operations.at[number];
  if (o->form == EARL_FORM_RECEIVE) return RECORD(w, MPI_IRECV_REQUEST, time, number);
  if (o->form == EARL_FORM_SEND)
    return RECORD(w, MPI_ISEND, time, o->member, o->matched, o->tag, o->bytes_sent, number);
  return earl_builder_record(w->builder, EARL_KIND_MPI_COLLECTIVE_BEGIN, ticks_of(w, time), NULL,
                             0);
}

static earl_error *end_operation(writer *w, uint32_t slice, int64_t time) {
  const uint32_t number = earl_map_get(&w->operations, slice, true);
  if (number == EARL_NONE) return NULL;
  const earl_operation *o = &w->p->operations.at[number];
  if (o->form == EARL_FORM_SEND) return RECORD(w, MPI_ISEND_COMPLETE, time, number);
  if (o->form == EARL_FORM_RECEIVE)
    return RECORD(w, MPI_IRECV, time, o->member, o->matched, o->tag, o->bytes_received, number);
  return RECORD(w, MPI_COLLECTIVE_END, time, o->collective, o->matched, o->member, o->bytes_sent,
                o->bytes_received);
}

static earl_error *write_edge(writer *w, earl_kind kind, int64_t time, uint32_t region,
                              uint32_t *ret) {
  *ret = earl_builder_count(w->builder);
  return earl_builder_push(w->builder, kind, ticks_of(w, time), region);
}

/* Writes the pauses that end before `time`. No slice starts or ends within a pause. */
static inline earl_error *write_pauses(writer *w, int64_t time) {
  for (; w->next_pause < w->pauses.count; w->next_pause++) {
    earl_slice *pause = &w->p->pauses.at[w->pauses.at[w->next_pause]];
    if (pause->track != w->track || pause->stop >= time) break;
    earl_builder_note(w->builder, EARL_DEFECT_INFERRED_WAIT, earl_builder_count(w->builder));
    EARL_TRY(write_edge(w, EARL_KIND_ENTER, pause->start, pause->name, &pause->enter));
    EARL_TRY(write_edge(w, EARL_KIND_LEAVE, pause->stop, pause->name, &pause->leave));
  }
  return NULL;
}

static earl_error *enter(writer *w, uint32_t index) {
  earl_slice *slice = &w->r->slices.at[index];
  EARL_TRY(write_pauses(w, slice->start));
  if (slice->arguments != EARL_NONE) EARL_TRY(write_attributes(w, slice->arguments));
  EARL_TRY(
      write_edge(w, EARL_KIND_ENTER, slice->start, w->r->regions.at[slice->name], &slice->enter));
  return begin_operation(w, index, slice->start);
}

/* Leaves the slices from `open` outwards, up to `kept`. */
static earl_error *leave(writer *w, uint32_t open, uint32_t kept) {
  for (; open != kept; open = w->r->slices.at[open].parent) {
    earl_slice *slice = &w->r->slices.at[open];
    EARL_TRY(write_pauses(w, slice->stop));
    EARL_TRY(end_operation(w, open, slice->stop));
    EARL_TRY(
        write_edge(w, EARL_KIND_LEAVE, slice->stop, w->r->regions.at[slice->name], &slice->leave));
  }
  return NULL;
}

static earl_error *write_track(writer *w, uint32_t index, earl_worker *worker) {
  const earl_track *track = earl_track_at(w->p, index);
  uint64_t count = 2 * (uint64_t)track->count;
  w->track = w->p->tracks.at[index];
  earl_builder_start(w->builder, w->run->source.trace, w->p->first_location + index);
  for (size_t i = w->next_pause;
       i < w->pauses.count && w->p->pauses.at[w->pauses.at[i]].track == w->track; i++)
    count += 2;
  for (uint32_t i = track->first; w->operations.count && i < track->first + track->count; i++)
    count += (earl_map_get(&w->operations, i, false) != EARL_NONE) +
             (earl_map_get(&w->operations, i, true) != EARL_NONE);
  EARL_TRY(earl_builder_expect(w->builder, count));
  uint32_t open = EARL_NONE;
  for (uint32_t i = track->first; i < track->first + track->count; open = i++) {
    EARL_POLL_AT(worker, i, w->r->slices.count);
    EARL_TRY(leave(w, open, w->r->slices.at[i].parent));
    EARL_TRY(enter(w, i));
  }
  EARL_TRY(leave(w, open, EARL_NONE));
  EARL_TRY(write_pauses(w, INT64_MAX));
  return earl_builder_finish(w->builder);
}

/* Links */

static earl_id event_of(const writer *w, uint32_t index, bool is_end) {
  const earl_slice *slice = earl_slice_at(w->p, index);
  return earl_id_make(w->r->tracks.at[slice->track].location, is_end ? slice->leave : slice->enter);
}

/* Two rules may find the same link. */
static void drop_repeated_links(earl_location *l) {
  size_t kept = 0;
  EARL_EACH (link, l->links) {
    if (!kept || memcmp(link, &l->links.at[kept - 1], sizeof *link) != 0)
      l->links.at[kept++] = *link;
  }
  l->links.count = kept;
}

/* Of all that an event needs, it has waited for the latest, if that follows the event before. */
static void keep_one_awaited(const earl_trace *trace, earl_location *l) {
  earl_link *latest = NULL;
  EARL_EACH (link, l->links) {
    if (link->relation != EARL_LINK_AWAITED) continue;
    if (latest && latest->event != link->event) latest = NULL;
    const int64_t before = link->event ? earl_ticks(l, link->event - 1) : INT64_MIN;
    if (earl_ticks_of(trace, link->target) <=
        (latest ? earl_ticks_of(trace, latest->target) : before)) {
      link->relation = EARL_LINK_NEEDS;
      continue;
    }
    if (latest) latest->relation = EARL_LINK_NEEDS;
    latest = link;
  }
}

static earl_error *write_links(const writer *w) {
  earl_trace *trace = w->run->source.trace;
  EARL_EACH (link, w->p->links)
    EARL_TRY(earl_link_add(trace, event_of(w, link->from, link->from_end), link->relation,
                           event_of(w, link->to, link->to_end)));
  for (size_t t = w->p->threads; t < w->p->tracks.count; t++) {
    const earl_track *stream = earl_track_at(w->p, t);
    for (uint32_t i = stream->first; i < stream->first + stream->count; i++) {
      if (w->r->slices.at[i].launch == EARL_NONE) continue;
      const earl_id work = event_of(w, i, false),
                    launch = event_of(w, w->r->slices.at[i].launch, false);
      EARL_TRY(earl_link_add(trace, work, EARL_LINK_LAUNCH, launch));
      EARL_TRY(earl_link_add(trace, launch, EARL_LINK_KERNEL, work));
    }
  }
  for (size_t t = 0; t < w->p->tracks.count; t++) {
    earl_location *l = &trace->locations.at[w->p->first_location + t];
    EARL_TRY(earl_sort_links(l));
    earl_vec_free(&l->link_starts);
    drop_repeated_links(l);
    keep_one_awaited(trace, l);
    EARL_TRY(earl_sort_links(l));
  }
  return NULL;
}

static int by_track_then_start(const void *left, const void *right, void *pauses) {
  const earl_slice *a = (earl_slice *)pauses + *(const uint32_t *)left,
                   *b = (earl_slice *)pauses + *(const uint32_t *)right;
  return a->track != b->track ? EARL_ORDER(a->track, b->track) : EARL_ORDER(a->start, b->start);
}

earl_error *earl_write_events(const earl_run_source *run, earl_traced_process *p,
                              earl_worker *worker) {
  earl_space *space = run->source.trace->job.space;
  EARL_CLEANUP(release)
  writer w = {run,
              p,
              p->recording,
              calloc(1, sizeof *w.builder),
              .operations.slots.space = space,
              .packed.space = space};
  if (!w.builder) return &earl_error_nomem;
  EARL_TRY(earl_vec_fill(&w.packed, earl_interner_count(&w.r->argument_sets), 0xFF));
  for (uint32_t i = 0; i < p->operations.count; i++) {
    const earl_operation *operation = &p->operations.at[i];
    if (operation->matched == EARL_NONE) continue;
    EARL_TRY(earl_map_put(&w.operations, first_slice(operation), false, i));
    EARL_TRY(earl_map_put(&w.operations, operation->slice, true, i));
  }
  for (uint32_t i = 0; i < p->pauses.count; i++) EARL_TRY(earl_vec_push(&w.pauses, i));
  if (w.pauses.count)
    qsort_r(w.pauses.at, w.pauses.count, sizeof *w.pauses.at, by_track_then_start, p->pauses.at);
  for (uint32_t t = 0; t < p->tracks.count; t++) EARL_TRY(write_track(&w, t, worker));
  return write_links(&w);
}
