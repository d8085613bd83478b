#include "link/rank_offsets.h"

#include "base/median.h"
#include "link/groups.h"
#include "link/steps.h"

enum { FEWEST_SAMPLES = 3, SPREADS = 4 };
static const double NOISE_SECONDS = 25e-6;

/* The position of the member with the lowest process in a series that shows offsets; or EARL_NONE.
 */
static uint32_t lowest_member(const earl_trace *trace, earl_id part, uint32_t *process) {
  uint32_t found = EARL_NONE;
  *process = earl_process_of(trace, earl_id_location(part));
  if (!earl_op_synchronises(earl_meeting_at(trace, part)->operation)) return found;
  for (uint32_t i = 0, size = earl_meeting_size(trace, part); i < size; i++) {
    const earl_id member = earl_meeting_member(trace, part, i);
    if (member == EARL_NIL || earl_process_of(trace, earl_id_location(member)) >= *process)
      continue;
    *process = earl_process_of(trace, earl_id_location(member));
    found = i;
  }
  return found;
}

static int64_t begin_of(const earl_trace *trace, earl_id part) {
  return earl_ticks(earl_location_of(trace, part), earl_meeting_at(trace, part)->begin);
}

static int64_t end_of(const earl_trace *trace, earl_id part) {
  return earl_ticks(earl_location_of(trace, part), earl_meeting_at(trace, part)->end);
}

/* Kernels show an offset better than threads, and many operations better than few. */
static uint32_t choose_reference(const earl_trace *trace, const earl_roster *roster,
                                 bool *on_device) {
  uint32_t reference = EARL_NONE, process = 0;
  uint64_t best = 0;
  EARL_EACH (series, roster->series) {
    const earl_id first = roster->rows.at[series->first];
    const bool is_kernel = earl_is_stream(trace, earl_id_location(first));
    const uint64_t merit =
        (uint64_t)(is_kernel && series->count >= FEWEST_SAMPLES) << 32 | series->count;
    if (merit <= best || lowest_member(trace, first, &process) == EARL_NONE) continue;
    best = merit;
    reference = process;
    *on_device = is_kernel;
  }
  return reference;
}

/* A thread may be late to see the end, so there an offset counts only if some operation is over on
 * one rank before it begins on the other. */
earl_error *earl_find_clock_offset(const earl_trace *trace, uint32_t process,
                                   earl_clock_offset *ret) {
  const earl_process *own = &trace->defs.processes.at[process];
  *ret = (earl_clock_offset){EARL_NONE, 0, EARL_NIL};
  if (!own->count || !earl_has_process_groups(&trace->defs)) return NULL;
  const earl_roster *roster = &trace->locations.at[own->first].meeting_roster;
  EARL_AUTOVEC(int64_t) samples = {.space = trace->job.space};
  bool on_device = false, is_impossible = false;
  ret->reference = choose_reference(trace, roster, &on_device);
  EARL_EACH (series, roster->series) {
    const earl_id *parts = roster->rows.at + series->first;
    uint32_t other = 0;
    const uint32_t position = lowest_member(trace, *parts, &other);
    if (position == EARL_NONE || other != ret->reference ||
        earl_is_stream(trace, earl_id_location(*parts)) != on_device)
      continue;
    ret->witness = earl_id_make(earl_id_location(*parts), earl_meeting_at(trace, *parts)->end);
    for (const earl_id *part = parts; part < parts + series->count; part++) {
      const earl_id theirs = earl_meeting_member(trace, *part, position);
      if (theirs == EARL_NIL) continue;
      EARL_TRY(earl_vec_push(&samples, end_of(trace, *part) - end_of(trace, theirs)));
      is_impossible |= end_of(trace, *part) < begin_of(trace, theirs) ||
                       end_of(trace, theirs) < begin_of(trace, *part);
    }
  }
  if (samples.count < FEWEST_SAMPLES || !(on_device || is_impossible)) return NULL;
  int64_t spread = 0;
  const int64_t median = earl_median(samples.at, samples.count, &spread);
  const double beyond = (double)llabs(median) - (is_impossible ? 0 : SPREADS * (double)spread);
  if (earl_seconds(trace, beyond) > NOISE_SECONDS) ret->ticks = median;
  return NULL;
}

earl_error *earl_check_clock_offset(earl_trace *trace, uint32_t location, earl_worker *worker) {
  (void)worker;
  earl_clock_offset offset;
  if (trace->defs.places.at[location].thread) return NULL;
  EARL_TRY(earl_find_clock_offset(trace, earl_process_of(trace, location), &offset));
  if (!offset.ticks) return NULL;
  return earl_defects_add(
      &trace->locations.at[location].defects,
      (earl_defect){1, offset.witness, llabs(offset.ticks), EARL_DEFECT_CLOCK_OFFSET});
}
