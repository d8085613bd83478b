/* The work that a thread hands to gloo's or autograd's threads. No slice marks its wait for that
 * work, so a pause is inferred where the thread is silent until the work ends. Also the arrows from
 * forward to backward operators. */
#include "kineto/arguments.h"
#include "kineto/run.h"

enum { WAKE_UP = 5000000 }; /* The nanoseconds that a thread may take to go on. */

/* The time between two neighbouring starts or ends of a thread's slices. */
typedef struct {
  int64_t from, to; /* INT64_MIN before the first, and INT64_MAX after the last. */
  uint32_t around;  /* The slice that is open, or EARL_NONE. */
  uint32_t latest;  /* The last that has started, or EARL_NONE. */
} silence;

static silence silence_at(const earl_recording *r, const earl_track *thread, int64_t ticks) {
  const uint32_t started = earl_slices_by(r, thread, ticks), next = thread->first + started;
  silence found = {INT64_MIN, started < thread->count ? r->slices.at[next].start : INT64_MAX,
                   .latest = started ? next - 1 : EARL_NONE};
  for (found.around = found.latest; found.around != EARL_NONE;) {
    const earl_slice *slice = &r->slices.at[found.around];
    if (slice->stop > ticks) {
      found.from = earl_max(found.from, slice->start);
      found.to = earl_min(found.to, slice->stop);
      break;
    }
    found.from = slice->stop;
    found.around = slice->parent;
  }
  return found;
}

typedef struct {
  const earl_run_source *run;
  earl_traced_process *p;
  const earl_recording *r;
  earl_map pauses; /* By track and start. */
} linker;

static void release(linker *l) { earl_map_free(&l->pauses); }

/* Makes the track pause in a silence until the slice `awaited` ends, or just before the silence
 * does. */
static earl_error *pause_for(linker *l, uint32_t track, silence quiet, uint32_t region,
                             uint32_t awaited, uint32_t *ret) {
  const int64_t from = quiet.from;
  if ((*ret = earl_map_get(&l->pauses, track, (uint64_t)from)) == EARL_NONE) {
    *ret = (uint32_t)l->p->pauses.count | EARL_PAUSE;
    EARL_TRY(earl_map_put(&l->pauses, track, (uint64_t)from, *ret));
    EARL_TRY(
        earl_vec_push(&l->p->pauses, ((earl_slice){from, from, .track = track, .name = region})));
  }
  earl_slice *pause = earl_slice_at(l->p, *ret);
  pause->stop = earl_max(pause->stop, earl_min(quiet.to - 1, l->r->slices.at[awaited].stop));
  return earl_await(l->p, *ret, true, awaited);
}

static earl_error *link_launch(linker *l, uint32_t launch, uint32_t work) {
  EARL_TRY(
      earl_vec_push(&l->p->links, ((earl_slice_link){work, launch, .relation = EARL_LINK_LAUNCH})));
  return earl_vec_push(&l->p->links,
                       ((earl_slice_link){launch, work, .relation = EARL_LINK_KERNEL}));
}

/* gloo */

/* An operator that is open computes, unless it is one of those that wait. */
static bool may_wait_in(const earl_recording *r, uint32_t slice) {
  if (slice == EARL_NONE || earl_category_of(r, &r->slices.at[slice]) < EARL_SLICE_OPERATOR)
    return true;
  const char *name = earl_name_of(r, &r->slices.at[slice]);
  return earl_category_of(r, &r->slices.at[slice]) == EARL_SLICE_OPERATOR &&
         !earl_after(name, "aten::");
}

/* A thread that has done nothing since the issue is given more benefit of the doubt. */
static bool waits_in(const earl_recording *r, silence quiet, const earl_slice *issue, int64_t end) {
  if (quiet.latest == EARL_NONE || !may_wait_in(r, quiet.around)) return false;
  const bool follows_issue = r->slices.at[quiet.latest].start <= issue->stop;
  const char *is_async =
      earl_list_item(earl_argument_text(r, issue->arguments, "Concrete Inputs"), -2);
  if (follows_issue && is_async && earl_after(is_async, "\"False")) return true;
  if (quiet.to == INT64_MAX) return false;
  const int64_t waited = end - quiet.from;
  return quiet.to - end <= (follows_issue ? earl_max : earl_min)(waited, WAKE_UP);
}

/* gloo wakes the waiter before it ends its range, and may lose the core in between. Looks for a
 * silence that ends shortly before the range, and is much longer than what follows it. */
static bool woke_early(const earl_recording *r, const earl_slice *issue, int64_t end,
                       silence *quiet) {
  enum { MOST_SILENCES = 256, LONGER = 4 };
  silence earlier = *quiet;
  for (int i = 0; i < MOST_SILENCES && earlier.from > earl_max(issue->stop, end - WAKE_UP); i++) {
    earlier = silence_at(r, &r->tracks.at[issue->track], earlier.from - 1);
    if (earlier.from >= issue->stop && earlier.to - earlier.from > LONGER * (end - earlier.to) &&
        may_wait_in(r, earlier.around))
      return *quiet = earlier, true;
  }
  return false;
}

static earl_error *link_gloo(linker *l, const earl_operation *operation) {
  const earl_slice *issue = &l->r->slices.at[operation->issue];
  const earl_track *thread = &l->r->tracks.at[issue->track];
  if (issue->track == l->r->slices.at[operation->slice].track) return NULL;
  EARL_TRY(link_launch(l, operation->issue, operation->slice));
  silence quiet = silence_at(l->r, thread, operation->stop);
  if (!woke_early(l->r, issue, operation->stop, &quiet) &&
      !waits_in(l->r, quiet, issue, operation->stop))
    return NULL;
  return pause_for(l, issue->track, quiet, l->run->gloo_pause, operation->slice, &(uint32_t){0});
}

/* autograd */

/* The slice that follows `slice` and those inside it. */
static uint32_t next_outermost(const earl_recording *r, uint32_t slice, uint32_t end) {
  while (++slice < end && r->slices.at[slice].parent != EARL_NONE) continue;
  return slice;
}

/* backward() blocks until autograd's threads have run the graph. */
static earl_error *link_autograd(linker *l, const earl_track *worker) {
  const earl_recording *r = l->r;
  const uint32_t end = worker->first + worker->count;
  for (uint32_t first = worker->first, next; first < end; first = next) {
    const silence quiet = silence_at(r, earl_track_at(l->p, 0), r->slices.at[first].start);
    uint32_t last = EARL_NONE, pause = 0;
    bool is_autograd = false;
    for (next = first; next < end && r->slices.at[next].stop < quiet.to;
         next = next_outermost(r, next, end)) {
      is_autograd |= strstr(earl_name_of(r, &r->slices.at[next]), "autograd::") != NULL;
      last = next;
    }
    if (next == first) next = next_outermost(r, first, end);
    if (!is_autograd || quiet.latest == EARL_NONE) continue;
    EARL_TRY(pause_for(l, l->p->tracks.at[0], quiet, l->run->autograd_pause, last, &pause));
    EARL_TRY(link_launch(l, pause, first));
  }
  return NULL;
}

/* The operator that starts at an arrow's end, the outermost if several do; or EARL_NONE. */
static uint32_t operator_at(const earl_recording *r, const earl_flow *flow) {
  const earl_track *track = &r->tracks.at[flow->track];
  const uint32_t started = earl_slices_by(r, track, flow->ticks);
  uint32_t found = EARL_NONE;
  for (uint32_t i = track->first + started;
       i-- > track->first && r->slices.at[i].start == flow->ticks;) {
    if (earl_category_of(r, &r->slices.at[i]) == EARL_SLICE_OPERATOR) found = i;
  }
  return found != EARL_NONE ? found : silence_at(r, track, flow->ticks).around;
}

static earl_error *link_flows(linker *l) {
  const earl_recording *r = l->r;
  EARL_AUTOMAP forward = {.slots.space = l->p->links.space};
  for (int is_backward = 0; is_backward < 2; is_backward++) {
    EARL_EACH (flow, r->flows) {
      if (flow->is_backward != is_backward ||
          r->tracks.at[flow->track].process != earl_track_at(l->p, 0)->process)
        continue;
      const uint32_t own = operator_at(r, flow),
                     other = earl_map_get(&forward, (uint64_t)flow->id, 0);
      if (!is_backward) EARL_TRY(earl_map_put(&forward, (uint64_t)flow->id, 0, own));
      if (!is_backward || own == EARL_NONE || other == EARL_NONE) continue;
      EARL_TRY(earl_vec_push(&l->p->links,
                             ((earl_slice_link){own, other, .relation = EARL_LINK_FORWARD})));
      EARL_TRY(earl_vec_push(&l->p->links,
                             ((earl_slice_link){other, own, .relation = EARL_LINK_BACKWARD})));
    }
  }
  return NULL;
}

earl_error *earl_link_threads(const earl_run_source *run, earl_traced_process *p) {
  EARL_CLEANUP(release) linker l = {run, p, .r = p->recording};
  EARL_EACH (operation, p->operations) {
    if (operation->issue != EARL_NONE) EARL_TRY(link_gloo(&l, operation));
  }
  for (uint32_t t = 1; t < p->threads && run->autograd_pause != EARL_NONE; t++)
    EARL_TRY(link_autograd(&l, earl_track_at(p, t)));
  return link_flows(&l);
}
