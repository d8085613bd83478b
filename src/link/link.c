/* Puts the steps of linking in order. */
#include "link/link.h"

#include "link/relations.h"
#include "link/steps.h"

typedef struct {
  earl_trace *trace;
  earl_link_step *const *steps; /* Ends with NULL. */
} phase;

static uint64_t weigh(void *context, size_t item) {
  const earl_trace *trace = ((const phase *)context)->trace;
  return trace->locations.at[trace->own_first + item].kind.count;
}

static earl_error *run_steps(void *context, size_t item, earl_worker *worker) {
  const phase *self = context;
  for (earl_link_step *const *step = self->steps; *step; step++)
    EARL_TRY((*step)(self->trace, self->trace->own_first + (uint32_t)item, worker));
  return NULL;
}

/* Runs the steps on each own location. None may read what another location's steps write. */
#define EACH_LOCATION(trace, ...)                                                                  \
  earl_parallel_each(&(trace)->job, "linking", (trace)->own_end - (trace)->own_first, weigh,       \
                     run_steps, &(phase){trace, (earl_link_step *const[]){__VA_ARGS__, NULL}})

static earl_error *take_census(earl_trace *trace, uint32_t location, earl_worker *worker) {
  earl_location *l = &trace->locations.at[location];
  uint32_t counts[2][EARL_KIND_COUNT] = {0}; /* Two, so that neighbours need not wait. */
  const uint8_t *kinds = l->kind.at;
  for (uint32_t first = 0, end = 0; first < earl_event_count(l); first = end) {
    EARL_TRY(earl_worker_stride(worker, first, earl_event_count(l), &end));
    size_t i = first;
    for (; i + 1 < end; i += 2) {
      counts[0][kinds[i]]++;
      counts[1][kinds[i + 1]]++;
    }
    if (i < end) counts[0][kinds[i]]++;
  }
  for (uint32_t kind = 0; kind < EARL_KIND_COUNT; kind++) {
    earl_pair row = {kind, counts[0][kind] + counts[1][kind]};
    if (row.value) EARL_TRY(earl_vec_push(&l->census, row));
  }
  return NULL;
}

static earl_error *list_communication(earl_trace *trace, uint32_t location, earl_worker *worker) {
  EARL_TRY(earl_list_messages(trace, location, worker));
  EARL_TRY(earl_list_meetings(trace, location, worker));
  return earl_list_bare_meetings(trace, location, worker);
}

earl_error *earl_link_within(earl_trace *trace) {
  EARL_TRY(EACH_LOCATION(trace, take_census, earl_list_gaps, earl_list_teams));
  EARL_TRY(EACH_LOCATION(trace, earl_find_masters));
  EARL_TRY(earl_nest_regions(trace, list_communication));
  if (trace->locations.count > trace->defs.processes.count)
    EARL_TRY(EACH_LOCATION(trace, earl_hand_over_requests));
  return EACH_LOCATION(trace, earl_stretch_teams, earl_enrol_messages, earl_enrol_meetings);
}

earl_error *earl_link_between(earl_trace *trace) {
  EARL_TRY(earl_merge_call_trees(trace));
  EARL_TRY(EACH_LOCATION(trace, earl_match_messages));
  EARL_TRY(EACH_LOCATION(trace, earl_time_messages, earl_check_teams, earl_gather_meetings));
  if (earl_has_process_groups(&trace->defs))
    EARL_TRY(EACH_LOCATION(trace, earl_check_clock_offset));
  return earl_link_relations(trace);
}

static earl_error *forget_violations(earl_trace *trace, uint32_t location, earl_worker *worker) {
  (void)worker;
  earl_defects_forget(&trace->locations.at[location].defects, EARL_DEFECT_CLOCK_VIOLATION);
  earl_defects_forget(&trace->locations.at[location].defects, EARL_DEFECT_CLOCK_OFFSET);
  return NULL;
}

earl_error *earl_link_check_clocks(earl_trace *trace) {
  return EACH_LOCATION(trace, forget_violations, earl_check_message_clocks,
                       earl_check_clock_offset);
}
