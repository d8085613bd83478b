/* Cuts a replay into slices that run side by side, and adds their outcomes up. */
#include "graph/collectives.h"
#include "graph/transits.h"
#include "replay/course.h"
#include "result/result.h"
#include "store/landmarks.h"

#include <math.h>

/** The latest of some events: as recorded, and by how much later in each scenario. */
typedef struct {
  int64_t ticks; /* INT64_MIN for none. */
  earl_lanes shift;
} extreme;

typedef struct {
  int64_t from, to;
  bool is_last;
  extreme end, window_end, main_stop;
  extreme main_start; /* The earliest, with all signs turned. */
} slice;

typedef struct {
  earl_tempo tempo;
  const earl_transits *transits;
  uint32_t masters, replayed; /* Numbers of locations. */
  uint64_t first_cut, stride; /* Events of the first location, near which cuts are sought. */
  EARL_VEC(int64_t) moments;  /* Those found there, or EARL_NIL. */
  EARL_VEC(slice) slices;
  bool is_alone; /* Whether there is one slice in all. */
} slicer;

static void slicer_deinit(slicer *s) {
  earl_tempo_deinit(&s->tempo);
  earl_vec_free(&s->moments);
  earl_vec_free(&s->slices);
}

const earl_result *earl_result_with_edges(const earl_result *result) {
  EARL_EACH (metric, result->patterns) {
    if ((*metric)->has_edges && !earl_metric_is_standard(*metric)) return result;
  }
  return NULL;
}

/* Whether nothing but first threads is under way at a moment. */
static bool others_rest(const earl_trace *trace, int64_t ticks) {
  for (uint32_t location = 0; location < trace->locations.count; location++) {
    const earl_location *l = &trace->locations.at[location];
    if (earl_is_master(trace, location) || !earl_is_replayed(trace, location)) continue;
    const uint32_t next = earl_clock_search(&l->clock, ticks + 1);
    if (!l->teams.count || (next && earl_open_after(l, next - 1) != EARL_NONE)) return false;
  }
  return true;
}

/* A moment at which every process waits in one operation for all the others; or EARL_NIL. They
 * leave it equally shifted, so what follows can be replayed on its own. */
static int64_t standstill_at(const earl_trace *trace, earl_id part, uint32_t masters) {
  if (earl_meeting_size(trace, part) != masters ||
      earl_meeting_at(trace, part)->family != EARL_MEETING_MPI)
    return EARL_NIL;
  int64_t last_begin = INT64_MIN, first_end = INT64_MAX;
  for (uint32_t position = 0; position < masters; position++) {
    const earl_id member = earl_meeting_member(trace, part, position);
    if (member == EARL_NIL || !earl_is_master(trace, earl_id_location(member)) ||
        !earl_meeting_is_blocking(trace, member))
      return EARL_NIL;
    const earl_needed needed = earl_members_needed(trace, member);
    if (needed.first || needed.end != masters) return EARL_NIL;
    last_begin = earl_max(last_begin, earl_begin_ticks(trace, member));
    first_end = earl_min(first_end, earl_end_ticks(trace, member));
    if (position % 4 == 3) earl_space_trim(trace->job.space);
  }
  return last_begin <= first_end && others_rest(trace, last_begin) ? last_begin : EARL_NIL;
}

/* The same for a barrier of all the threads of the only process, if they run nothing in it. It does
 * not reach over the start of the ideal scenario's window. */
static int64_t team_standstill_at(const slicer *s, earl_id part) {
  const earl_replay *replay = s->tempo.replay;
  const earl_trace *trace = replay->trace;
  if (earl_meeting_size(trace, part) != s->replayed ||
      earl_meeting_at(trace, part)->family != EARL_MEETING_BARRIER)
    return EARL_NIL;
  int64_t last_begin = INT64_MIN, first_end = INT64_MAX;
  for (uint32_t position = 0; position < s->replayed; position++) {
    const earl_id member = earl_meeting_member(trace, part, position);
    if (member == EARL_NIL || earl_ready_of(trace, member) != earl_begin_of(trace, member) ||
        (earl_replay_has_window(replay) && earl_begin_ticks(trace, member) < replay->from))
      return EARL_NIL;
    last_begin = earl_max(last_begin, earl_begin_ticks(trace, member));
    first_end = earl_min(first_end, earl_end_ticks(trace, member));
  }
  return last_begin < first_end ? last_begin : EARL_NIL;
}

/* How many events of the first location a slice spans. Each slice sets up every location anew. */
static uint64_t slice_stride(const earl_trace *trace) {
  const int64_t locations = (int64_t)trace->locations.count;
  const int64_t ample = earl_min(4096 * locations, (int64_t)trace->facts.event_count / 56);
  const int64_t least = earl_max(earl_max(1 << 17, 256 * locations), ample);
  const int64_t slices = earl_max(1, (int64_t)trace->facts.event_count / least);
  return earl_event_count(&trace->locations.at[0]) / (uint64_t)slices + 1;
}

static earl_error *add_slice(slicer *s, int64_t from, int64_t to) {
  const extreme none = {.ticks = INT64_MIN};
  return earl_vec_push(&s->slices, ((slice){from, to, false, none, none, none, none}));
}

static earl_error *seek_cut(void *context, size_t task, earl_worker *worker) {
  (void)worker;
  const slicer *s = context;
  const earl_trace *trace = s->tempo.replay->trace;
  const earl_location *l = &trace->locations.at[0];
  const uint32_t row = earl_rows_before(&l->meetings, (uint32_t)(s->first_cut + task * s->stride)),
                 tries = 8;
  int64_t *moment = &s->moments.at[task];
  *moment = EARL_NIL;
  for (uint32_t i = row; *moment == EARL_NIL && i < row + tries && i < l->meetings.count &&
                         l->meetings.at[i].begin < s->first_cut + (task + 1) * s->stride;
       i++)
    *moment = s->masters == 1 ? team_standstill_at(s, earl_id_make(0, i))
                              : standstill_at(trace, earl_id_make(0, i), s->masters);
  return NULL;
}

/* This rank's run of `count` tasks. Among four or more the first takes none, as it holds the
 * result. */
static void own_run(const earl_cluster *cluster, size_t count, size_t *first, size_t *own_count) {
  const size_t spared = earl_cluster_size(cluster) >= 4, rank = earl_cluster_rank(cluster);
  const size_t size = earl_cluster_size(cluster) - spared;
  *first = rank < spared ? 0 : count * (rank - spared) / size;
  *own_count = count * (rank + 1 - spared) / size - *first;
}

/* The cuts lie a stride or a little more apart. */
static earl_error *cut(slicer *s, int64_t from, int64_t to) {
  const earl_replay *replay = s->tempo.replay;
  const earl_trace *trace = replay->trace;
  for (uint32_t i = 0; i < trace->locations.count; i++) {
    s->masters += earl_is_master(trace, i);
    s->replayed += earl_is_replayed(trace, i);
  }
  if (!s->masters || s->replayed < 2 || replay->times || replay->result)
    return add_slice(s, from, to);
  const earl_clock *clock = &trace->locations.at[0].clock;
  const uint64_t start = earl_clock_search(clock, from), end = earl_clock_search(clock, to);
  s->stride = slice_stride(trace);
  size_t first, count;
  own_run(replay->cluster, end > start ? (end - start - 1) / s->stride : 0, &first, &count);
  s->first_cut = start + (first + 1) * s->stride;
  EARL_TRY(earl_vec_resize(&s->moments, count));
  EARL_TRY(earl_parallel_for(&trace->job, "replaying", count, seek_cut, s));
  EARL_TRY(earl_cluster_join(replay->cluster, &s->moments));
  size_t found = 0;
  EARL_EACH (moment, s->moments) found += *moment != EARL_NIL;
  /* One large slice is better off alone, with all threads. */
  if (found < 3 && s->moments.count > 8) return add_slice(s, from, to);
  EARL_EACH (moment, s->moments) {
    if (*moment <= from || *moment >= to) continue;
    EARL_TRY(add_slice(s, from, *moment));
    from = *moment;
  }
  return add_slice(s, from, to);
}

static void extend(extreme *known, int64_t ticks, const double *shift, size_t lanes, double sign) {
  const int64_t latest = earl_max(known->ticks, ticks);
  for (size_t k = 0; k < lanes; k++) {
    const double before = known->ticks == INT64_MIN
                              ? -INFINITY
                              : known->shift.at[k] + (double)(known->ticks - latest);
    known->shift.at[k] = fmax(before, sign * shift[k] + (double)(ticks - latest));
  }
  known->ticks = latest;
}

static void extend_by_mark(extreme *known, const earl_course *course, earl_id event, int sign) {
  if (event != EARL_NIL && earl_course_holds(course, event))
    extend(known, sign * earl_ticks_of(course->replay->trace, event),
           earl_course_shifts(course, earl_course_mark(course, event)->place), course->lanes, sign);
}

/* An idle worker would only fill the window up, so the other threads decide when that ends. */
static void take_outcome(slice *own, const earl_course *course, bool ends_in_team) {
  const bool is_last = own->is_last;
  const earl_replay *replay = course->replay;
  const earl_trace *trace = replay->trace;
  for (uint32_t location = 0; location < course->runners.count; location++) {
    const earl_runner *runner = &course->runners.at[location];
    const earl_location *l = runner->l;
    const bool is_master = earl_is_master(trace, location);
    if (is_last)
      extend_by_mark(&own->end, course,
                     earl_id_or_nil(location, earl_last_binding_event(trace, location)), 1);
    else if (is_master || (ends_in_team && earl_is_replayed(trace, location)))
      extend(&own->end, runner->ticks, runner->shift.at, course->lanes, 1);
    const earl_meeting_part *init = runner->first ? NULL : earl_init_of(l);
    const earl_meeting_part *finalize =
        runner->end < earl_event_count(l) ? NULL : earl_finalize_of(l);
    if (init) extend_by_mark(&own->main_start, course, earl_id_make(location, init->end), -1);
    if (finalize)
      extend_by_mark(&own->main_stop, course, earl_id_make(location, finalize->begin), 1);
    if (earl_replay_has_window(replay) &&
        (is_master || (earl_is_thread(trace, location) && !l->teams.count)))
      extend(&own->window_end,
             earl_min(earl_min(replay->to, own->to), earl_ticks(l, earl_event_count(l) - 1)),
             &runner->window_shift, 1, 1);
  }
  if (ends_in_team && earl_replay_has_window(replay) && own->to < replay->to)
    own->window_end.shift.at[0] = own->end.shift.at[replay->count - 1];
}

static earl_error *run_slice(void *context, size_t task, earl_worker *worker) {
  const slicer *s = context;
  slice *own = &s->slices.at[task];
  earl_pace pace = {.worker = worker};
  EARL_CLEANUP(earl_course_deinit)
  earl_course course = {&s->tempo, .from = own->from, .to = own->to, .is_alone = s->is_alone};
  EARL_TRY(earl_course_lay(&course, s->transits, &pace));
  EARL_TRY(earl_course_run(&course, &pace));
  take_outcome(own, &course, s->masters == 1 && !own->is_last);
  return NULL;
}

static earl_error *add_up(const slicer *s, earl_outcome *ret) {
  const earl_replay *replay = s->tempo.replay;
  bool has_stop = false;
  *ret = (earl_outcome){0};
  EARL_EACH (own, s->slices) {
    for (size_t k = 0; k < replay->count; k++) {
      if (own->main_start.ticks != INT64_MIN)
        ret->main_start.at[k] = ret->end.at[k] - own->main_start.shift.at[k];
      if (own->main_stop.ticks != INT64_MIN)
        ret->main_stop.at[k] = ret->end.at[k] + own->main_stop.shift.at[k];
      ret->end.at[k] += own->end.shift.at[k];
      if (!(ret->end.at[k] < (double)(EARL_TICKS_LIMIT - replay->trace->facts.last_ticks)))
        return earl_error_create(EARL_ERR_LIMIT, "the replayed times do not fit 62 bits");
    }
    has_stop |= own->main_stop.ticks != INT64_MIN;
    if (own->from < replay->to && own->to >= replay->from)
      ret->window_end += own->window_end.shift.at[0];
  }
  if (!has_stop) ret->main_stop = ret->end;
  return NULL;
}

earl_error *earl_replay_run(const earl_replay *replay, earl_outcome *ret) {
  const earl_trace *trace = replay->trace;
  EARL_CLEANUP(slicer_deinit) slicer s = {0};
  EARL_TRY(earl_tempo_init(&s.tempo, replay));
  const bool is_only_window = replay->count == 1 && earl_replay_has_window(replay);
  if (!is_only_window && !replay->repairs) EARL_TRY(earl_transits_of(trace, &s.transits));
  EARL_TRY(cut(&s, (is_only_window ? replay->from : trace->facts.first_ticks) - 1,
               is_only_window ? replay->to : trace->facts.last_ticks));
  s.slices.at[s.slices.count - 1].is_last = true;
  s.is_alone = s.slices.count == 1;
  size_t first;
  own_run(replay->cluster, s.slices.count, &first, &s.slices.count);
  memmove(s.slices.at, s.slices.at + first, s.slices.count * sizeof *s.slices.at);
  EARL_TRY(earl_parallel_for(&trace->job, "replaying", s.slices.count, run_slice, &s));
  EARL_TRY(earl_cluster_join(replay->cluster, &s.slices));
  return add_up(&s, ret);
}
