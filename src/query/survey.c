#include "query/collective.h"
#include "query/lazy.h"

enum { LARGE = 32 }; /* Members. */

typedef EARL_VEC(earl_survey) surveys;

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
  const surveys *taken = earl_lazy_array(trace, EARL_LAZY_SURVEYS, earl_id_location(leader));
  uint32_t row = taken ? earl_row_find(taken, earl_id_index(leader)) : EARL_NONE;
  return row == EARL_NONE ? take_survey(trace, leader) : taken->at[row];
}

static earl_error *survey_location(const earl_trace *trace, size_t location, void *vec,
                                   earl_worker *worker) {
  surveys *taken = vec;
  size_t count = trace->locations.at[location].meetings.count;
  for (uint32_t row = 0; row < count; row++) {
    earl_id part = earl_id_make((uint32_t)location, row);
    if (earl_meeting_size(trace, part) < LARGE || earl_meeting_leader(trace, part) != part)
      continue;
    EARL_TRY(earl_vec_push(taken, take_survey(trace, part)));
    EARL_TRY(earl_worker_poll(worker, (double)row / (double)count));
  }
  return NULL;
}

static earl_error *build_index(const earl_trace *trace, void **ret) {
  return earl_lazy_arrays_create(trace, trace->locations.count, survey_location, earl_vec_free,
                                 ret);
}

earl_error *earl_surveys_prepare(earl_scope scope) {
  if (scope.trace->locations.count < LARGE) return NULL;
  return earl_trace_build(scope.trace, EARL_LAZY_SURVEYS, build_index, earl_lazy_arrays_destroy);
}
