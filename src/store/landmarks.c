#include "store/landmarks.h"

#include <earl/replay.h>

const earl_meeting_part *earl_init_of(const earl_location *l) {
  for (size_t i = 0; i < l->meetings.count; i++) {
    if (l->meetings.at[i].family == EARL_MEETING_INIT) return &l->meetings.at[i];
  }
  return NULL;
}

const earl_meeting_part *earl_finalize_of(const earl_location *l) {
  for (size_t i = l->meetings.count; i--;) {
    const earl_meeting_part *part = &l->meetings.at[i];
    if (part->family == EARL_MEETING_FINALIZE) return part;
  }
  return NULL;
}

bool earl_is_thread(const earl_trace *trace, uint32_t location) {
  const earl_location *l = &trace->locations.at[location];
  uint32_t type = trace->defs.places.at[location].type;
  return type != EARL_LOCATION_STREAM && type != EARL_LOCATION_METRIC &&
         (earl_kind_count(l, EARL_KIND_ENTER) ||
          earl_kind_count(l, EARL_KIND_CALLING_CONTEXT_ENTER));
}

/* A task runtime such as APEX records only its tasks, on any thread. */
bool earl_works_outside_regions(const earl_trace *trace, uint32_t location) {
  const earl_location *l = &trace->locations.at[location];
  if (strstr(earl_text(&trace->defs, trace->facts.producer), "APEX")) return false;
  return !trace->defs.places.at[location].thread ||
         (earl_kind_count(l, EARL_KIND_THREAD_BEGIN) && !l->teams.count);
}

void earl_main_phase(const earl_trace *trace, int64_t *from, int64_t *to) {
  int64_t start = INT64_MAX, stop = INT64_MIN;
  EARL_EACH (l, trace->locations) {
    const earl_meeting_part *init = earl_init_of(l), *finalize = earl_finalize_of(l);
    if (init) start = earl_min(start, earl_ticks(l, init->end));
    if (finalize) stop = earl_max(stop, earl_ticks(l, finalize->begin));
    earl_space_trim(trace->job.space);
  }
  if (start == INT64_MAX) start = trace->facts.first_ticks;
  if (stop < start) stop = trace->facts.last_ticks;
  *from = start;
  *to = stop;
}

void earl_trace_main_window(const earl_trace *trace, double *from, double *to) {
  int64_t start, stop;
  earl_main_phase(trace, &start, &stop);
  *from = earl_seconds(trace, (double)(start - trace->facts.first_ticks));
  *to = earl_seconds(trace, (double)(stop - trace->facts.first_ticks));
}
