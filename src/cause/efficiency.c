/* The inputs of the POP efficiencies. */
#include "cause/replay.h"
#include "link/groups.h"
#include "result/account.h"
#include "store/landmarks.h"

#include <earl/replay.h>
#include <math.h>

typedef struct {
  const earl_trace *trace;
  int64_t from, to;
  earl_activities activities;
  EARL_VEC(int64_t) cuts; /* Its slices' ends, from `from` to `to`. */
  _Atomic int64_t ideal;
} window;

static void window_deinit(window *w) {
  earl_vec_free(&w->activities);
  earl_vec_free(&w->cuts);
}

static earl_error *window_init(window *w, const earl_trace *trace, double from, double to) {
  w->trace = trace;
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window from %g s to %g s ends before it begins", from, to);
  const int64_t first = trace->facts.first_ticks, last = trace->facts.last_ticks;
  w->from = earl_min(last, earl_max(first, earl_ticks_at(trace, from)));
  w->to = earl_min(last, earl_max(first, earl_ticks_at(trace, to)));
  return earl_find_activities(trace, &w->activities);
}

earl_error *earl_trace_useful_time(const earl_trace *trace, double from, double to, double *useful,
                                   double *outside_mpi) {
  EARL_CLEANUP(window_deinit) window w = {0};
  EARL_CLEANUP(earl_account_destroyp) earl_account *account = NULL;
  EARL_TRY(window_init(&w, trace, from, to));
  EARL_TRY(earl_account_draw(trace, NULL, w.from, w.to, &account));
  for (uint32_t i = 0; i < trace->locations.count; i++) useful[i] = outside_mpi[i] = NAN;
  EARL_EACH (row, account->sides[EARL_SIDE_HOST]) {
    useful[row->location] = earl_seconds(trace, (double)row->lines[EARL_LINE_USEFUL]);
    int64_t outside = 0;
    for (earl_account_line line = 0; line < EARL_LINE_TOTAL; line++)
      outside += line == EARL_LINE_IDLE ? 0 : row->lines[line];
    if (earl_is_master(trace, row->location))
      outside_mpi[row->location] =
          earl_seconds(trace, (double)(outside - row->runtimes[EARL_RUNTIME_MPI]));
  }
  return NULL;
}

/* A moment at which every process waits in one operation for all the others; or EARL_NIL. On an
 * instant network they leave it together, so what follows can be replayed on its own. */
static int64_t standstill_at(const earl_trace *trace, earl_id part, uint32_t masters) {
  if (earl_meeting_size(trace, part) != masters) return EARL_NIL;
  int64_t last_begin = INT64_MIN, first_end = INT64_MAX;
  for (uint32_t position = 0; position < masters; position++) {
    earl_id member = earl_meeting_member(trace, part, position);
    if (member == EARL_NIL || !earl_is_master(trace, earl_id_location(member))) return EARL_NIL;
    const earl_meeting_part *own = earl_meeting_at(trace, member);
    earl_need_finder finder = {
        .trace = trace, .l = earl_location_of(trace, member), .location = earl_id_location(member)};
    if (finder.l->kind.at[own->end] != EARL_KIND_MPI_COLLECTIVE_END) return EARL_NIL;
    earl_need need;
    earl_need_at(&finder, own->end, 0, &need);
    if (need.form != EARL_NEED_ALL) return EARL_NIL;
    last_begin = earl_max(last_begin, earl_ticks(finder.l, own->begin));
    first_end = earl_min(first_end, earl_ticks(finder.l, own->end));
    if (position % 4 == 3) earl_space_trim(trace->job.space);
  }
  return last_begin <= first_end ? last_begin : EARL_NIL;
}

/* How many events of the first location a slice spans. Each slice sets up every location anew. */
static uint64_t slice_stride(const earl_trace *trace) {
  const int64_t least = earl_max(1 << 19, 64 * (int64_t)trace->locations.count);
  const int64_t slices = earl_max(1, (int64_t)trace->facts.event_count / least);
  return earl_event_count(&trace->locations.at[0]) / (uint64_t)slices + 1;
}

/* Adds the cuts that lie inside the window, a stride or a little more apart. */
static earl_error *add_inner_cuts(window *w, uint32_t masters) {
  const earl_trace *trace = w->trace;
  const earl_location *l = &trace->locations.at[0];
  const uint64_t stride = slice_stride(trace), end = earl_clock_search(&l->clock, w->to), tries = 8;
  int64_t last_cut = w->from;
  for (uint64_t event = earl_clock_search(&l->clock, w->from) + stride; event < end;
       event += stride) {
    uint32_t row = earl_rows_before(&l->meetings, (uint32_t)event);
    int64_t cut = EARL_NIL;
    for (uint32_t i = row; cut == EARL_NIL && i < row + tries && i < l->meetings.count; i++)
      cut = standstill_at(trace, earl_id_make(0, i), masters);
    if (cut > last_cut && cut < w->to) EARL_TRY(earl_vec_push(&w->cuts, last_cut = cut));
    earl_space_trim(trace->job.space);
  }
  return NULL;
}

static earl_error *slice(window *w) {
  uint32_t masters = 0;
  for (uint32_t i = 0; i < w->trace->locations.count; i++) masters += earl_is_master(w->trace, i);
  EARL_TRY(earl_vec_push(&w->cuts, w->from));
  if (masters > 1) EARL_TRY(add_inner_cuts(w, masters));
  return earl_vec_push(&w->cuts, w->to);
}

/* An idle worker would only fill the slice up, so the processes' first threads decide. */
static earl_error *replay_slice(void *context, size_t task, earl_worker *worker) {
  window *w = context;
  EARL_AUTOVEC(int64_t) ends = {0};
  EARL_TRY(earl_vec_resize(&ends, w->trace->locations.count));
  const earl_replay replay = {w->trace, &w->activities, .instant = EARL_ACTIVITIES_MPI,
                              .from = w->cuts.at[task], .to = w->cuts.at[task + 1]};
  EARL_TRY(earl_replay_run_paced(&replay, ends.at, &(earl_pace){.worker = worker}));
  int64_t end = replay.from;
  for (uint32_t location = 0; location < ends.count; location++) {
    if (earl_is_master(w->trace, location)) end = earl_max(end, ends.at[location]);
  }
  w->ideal += end - replay.from;
  return NULL;
}

earl_error *earl_trace_ideal_runtime(const earl_trace *trace, double from, double to, double *ret) {
  EARL_CLEANUP(window_deinit) window w = {0};
  EARL_TRY(window_init(&w, trace, from, to));
  EARL_TRY(slice(&w));
  EARL_TRY(earl_parallel_for(&trace->job, "replaying", w.cuts.count - 1, replay_slice, &w));
  *ret = earl_seconds(trace, (double)w.ideal);
  return NULL;
}
