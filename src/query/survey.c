#include "query/collective.h"

enum { LARGE = 32 }; /* Members. */

typedef EARL_VEC(earl_survey) surveys;

typedef struct {
  const earl_trace *trace;
  EARL_VEC(surveys) by_location;
} survey_index;

static earl_survey take_survey(const earl_trace *trace, earl_id leader) {
  earl_survey s = {.row = earl_id_index(leader)};
  int64_t last_arrival = 0;
  for (earl_roll roll = earl_roll_start(trace, leader); earl_roll_next(&roll); s.present++) {
    const earl_meeting_part *part = earl_meeting_at(trace, roll.part);
    uint32_t location = earl_id_location(roll.part);
    earl_moment begin = earl_moment_of(trace, earl_id_make(location, part->begin));
    earl_moment end = earl_moment_of(trace, earl_id_make(location, part->end));
    if (!s.present || begin.ticks < s.from.ticks) s.first = roll.part;
    if (!s.present || begin.ticks > last_arrival) s.last = roll.part, last_arrival = begin.ticks;
    if (!s.present || earl_moment_before(begin, s.from)) s.from = begin;
    if (!s.present || earl_moment_before(s.to, end)) s.to = end;
    int64_t sent = earl_part_read(trace, roll.part, EARL_PART_SENT);
    if (sent != EARL_NIL) s.bytes += sent;
  }
  return s;
}

earl_survey earl_survey_of(const earl_trace *trace, earl_id leader) {
  const survey_index *index = trace->lazy[EARL_LAZY_SURVEYS].data;
  const surveys *taken = index ? &index->by_location.at[earl_id_location(leader)] : NULL;
  uint32_t row = taken ? earl_row_find(taken, earl_id_index(leader)) : EARL_NONE;
  return row == EARL_NONE ? take_survey(trace, leader) : taken->at[row];
}

static earl_error *survey_location(void *context, size_t task, earl_worker *worker) {
  const survey_index *index = context;
  const earl_trace *trace = index->trace;
  surveys *taken = &index->by_location.at[task];
  taken->space = trace->job.space;
  size_t count = trace->locations.at[task].meetings.count;
  for (uint32_t row = 0; row < count; row++) {
    earl_id part = earl_id_make((uint32_t)task, row);
    if (earl_meeting_size(trace, part) < LARGE || earl_meeting_leader(trace, part) != part)
      continue;
    EARL_TRY(earl_vec_push(taken, take_survey(trace, part)));
    EARL_TRY(earl_worker_poll(worker, (double)row / (double)count));
  }
  return NULL;
}

static void destroy_index(void *data) {
  survey_index *index = data;
  EARL_EACH (taken, index->by_location) earl_vec_free(taken);
  earl_vec_free(&index->by_location);
  free(index);
}

static earl_error *build_index(const earl_trace *trace, void **ret) {
  survey_index *index = calloc(1, sizeof *index);
  if (!index) return &earl_error_nomem;
  index->trace = trace;
  size_t count = trace->locations.count;
  earl_error *error = earl_vec_fill(&index->by_location, count, 0);
  if (!error) error = earl_parallel_for(&trace->job, "indexing", count, survey_location, index);
  if (error) return destroy_index(index), error;
  *ret = index;
  return NULL;
}

earl_error *earl_surveys_prepare(earl_scope scope) {
  if (scope.trace->locations.count < LARGE) return NULL;
  return earl_trace_build(scope.trace, EARL_LAZY_SURVEYS, build_index, destroy_index);
}
