/* What patterns report: amounts, spans of time, and waits. */
#include "analysis/batch.h"
#include "graph/edges.h"

#include <math.h>

static inline earl_error *check_event(const earl_trace *trace, earl_id event) {
  if (EARL_LIKELY(earl_id_location(event) < trace->locations.count &&
                  earl_id_index(event) < earl_event_count(earl_location_of(trace, event))) ||
      event == EARL_NIL)
    return NULL;
  return earl_error_create(EARL_ERR_ARGUMENT, "%lld is no event of this trace", (long long)event);
}

static inline earl_error *check_interval(const earl_batch *batch, earl_id event, int64_t from,
                                         int64_t to) {
  const earl_metric *metric = batch->step->metric;
  if (EARL_UNLIKELY(!metric->is_time))
    return earl_error_create(EARL_ERR_ARGUMENT, "it reports a time, but its unit is %s",
                             metric->unit);
  if (EARL_UNLIKELY(from <= -EARL_TICKS_LIMIT || to >= EARL_TICKS_LIMIT))
    return earl_error_create(EARL_ERR_ARGUMENT, "it reports a timestamp that is out of range");
  return check_event(batch->trace, event);
}

static inline uint32_t callpath_of(const earl_trace *trace, earl_id event) {
  if (event == EARL_NIL) return EARL_NONE;
  return earl_callpath_of(earl_location_of(trace, event), earl_id_index(event));
}

/* Does nothing for an event outside every call path. */
static inline earl_error *record(earl_batch *batch, earl_id event, earl_wait wait) {
  if (event == EARL_NIL) return NULL;
  wait.event = earl_id_index(event);
  const earl_location *l = earl_location_of(batch->trace, event);
  const uint32_t callpath = earl_wait_callpath(l, &wait);
  if (callpath == EARL_NONE) return NULL;
  if (!(wait.flags & EARL_WAIT_AMOUNT)) wait.from += earl_gaps_between(l, wait.from, wait.to);
  if (wait.cause != EARL_NIL && earl_edge_is_inferred(batch->trace, event, wait.cause))
    wait.flags |= EARL_WAIT_INFERRED;
  wait.pattern = (uint16_t)batch->step->metric->pattern;
  if (batch->step->refines) wait.flags |= EARL_WAIT_REFINED;
  earl_draft *draft = batch->draft;
  uint32_t call = earl_call_of(l, wait.event);
  EARL_TRY(earl_vec_push(&draft->order,
                         (uint64_t)earl_id_location(event) << 32 | draft->instances.count));
  return earl_vec_push(&draft->instances, ((earl_instance){wait, call, callpath}));
}

/* Charges an amount that is in the window, and in ticks if it is a time. */
static inline earl_error *charge(earl_batch *batch, earl_id event, double amount, int64_t from,
                                 int64_t to) {
  if (batch->step->keeps_instances)
    return record(batch, event,
                  (earl_wait){0, 0, EARL_WAIT_AMOUNT, EARL_NIL, from, to, .amount = amount});
  earl_charge made = {amount, earl_id_location(event), callpath_of(batch->trace, event)};
  if (made.callpath == EARL_NONE) return NULL;
  return earl_adder_add(&batch->adder, batch->step->metric->pattern, made);
}

static inline earl_error *charge_at_event(earl_batch *batch, earl_id event, double amount) {
  int64_t ticks = earl_ticks_of(batch->trace, event);
  if (!earl_result_covers(batch->plan->result, ticks)) return NULL;
  return charge(batch, event, amount, ticks, ticks);
}

static earl_error *not_finite(void) {
  return earl_error_create(EARL_ERR_ARGUMENT, "it reports a value that is not finite");
}

earl_error *earl_report_add(earl_batch *batch, earl_id event, double value) {
  EARL_TRY(check_event(batch->trace, event));
  if (batch->step->metric->is_time) value *= earl_trace_resolution(batch->trace);
  if (!(fabs(value) < EARL_VALUE_LIMIT)) return not_finite();
  return event == EARL_NIL ? NULL : charge_at_event(batch, event, value);
}

earl_error *earl_report_span(earl_batch *batch, earl_id event, int64_t from, int64_t to) {
  EARL_TRY(check_interval(batch, event, from, to));
  from = earl_max(from, batch->plan->result->from);
  to = earl_min(to, batch->plan->result->to);
  if (event != EARL_NIL) from += earl_gaps_between(earl_location_of(batch->trace, event), from, to);
  return from < to ? charge(batch, event, (double)(to - from), from, to) : NULL;
}

/* A resume time as given, within the trace; or else the end of the event's call. */
static inline int64_t resume_at(const earl_trace *trace, earl_id event, int64_t given) {
  if (given != EARL_NIL)
    return earl_max(trace->facts.first_ticks, earl_min(given, trace->facts.last_ticks));
  if (event == EARL_NIL) return given;
  const earl_location *l = earl_location_of(trace, event);
  uint32_t enter = earl_enter_of(l, earl_id_index(event));
  return earl_ticks(l, enter == EARL_NONE ? earl_id_index(event) : earl_end_of(l, enter));
}

earl_error *earl_report_wait(earl_batch *batch, earl_id event, int64_t from, int64_t to,
                             earl_id cause, int64_t resume, int64_t cause_resume) {
  const earl_trace *trace = batch->trace;
  EARL_TRY(check_interval(batch, event, from, to));
  EARL_TRY(check_event(trace, cause));
  if (from >= to) return NULL;
  earl_wait wait = {.cause = cause, .from = from, .to = to};
  wait.resume = resume_at(trace, event, resume);
  wait.cause_resume = resume_at(trace, cause, cause_resume);
  return record(batch, event, wait);
}

earl_error *earl_report_wait_inside(earl_batch *batch, earl_id event, int64_t from, int64_t to,
                                    earl_id cause) {
  EARL_TRY(check_interval(batch, event, from, to));
  if (event == EARL_NIL) return NULL;
  const earl_location *l = earl_location_of(batch->trace, event);
  const uint32_t enter = earl_enter_of(l, earl_id_index(event));
  if (enter == EARL_NONE) return NULL;
  const uint32_t end = earl_end_of(l, enter);
  from = earl_max(from, earl_ticks(l, enter));
  to = earl_min(to, earl_ticks(l, end));
  for (uint32_t inner = enter + 1; inner < end && earl_ticks(l, inner) < to; inner++) {
    if (!earl_kind_is_enter(l->kind.at[inner])) continue;
    EARL_TRY(earl_report_wait(batch, event, from, earl_ticks(l, inner), cause, EARL_NIL, EARL_NIL));
    inner = earl_end_of(l, inner);
    from = earl_max(from, earl_ticks(l, inner));
  }
  return earl_report_wait(batch, event, from, to, cause, EARL_NIL, EARL_NIL);
}

earl_error *earl_report_wait_above(earl_batch *batch, earl_id event, unsigned levels, int64_t from,
                                   int64_t to, earl_id cause) {
  const earl_trace *trace = batch->trace;
  EARL_TRY(check_interval(batch, event, from, to));
  EARL_TRY(check_event(trace, cause));
  if (levels > UINT16_MAX / EARL_WAIT_LEVEL)
    return earl_error_create(EARL_ERR_ARGUMENT, "it reports a wait more than %d callers up",
                             UINT16_MAX / EARL_WAIT_LEVEL);
  if (from >= to) return NULL;
  return record(batch, event,
                (earl_wait){.flags = (uint16_t)(levels * EARL_WAIT_LEVEL),
                            .cause = cause,
                            .from = from,
                            .to = to,
                            .resume = resume_at(trace, event, EARL_NIL),
                            .cause_resume = resume_at(trace, cause, EARL_NIL)});
}

earl_error *earl_report_dependency(earl_batch *batch, earl_id event, earl_id cause) {
  EARL_TRY(check_event(batch->trace, event));
  EARL_TRY(check_event(batch->trace, cause));
  if (event == EARL_NIL || cause == EARL_NIL) return NULL;
  const int64_t ticks = earl_ticks_of(batch->trace, event);
  return record(
      batch, event,
      (earl_wait){.flags = EARL_WAIT_DEPENDS, .cause = cause, .from = ticks, .to = ticks});
}

earl_error *earl_report_group(earl_batch *batch, earl_id event, int64_t from, int64_t to,
                              earl_id cause, int64_t resume) {
  const earl_trace *trace = batch->trace;
  earl_wait part = {
      .flags = EARL_WAIT_GROUP, .cause = cause, .from = from, .to = earl_max(from, to)};
  EARL_TRY(check_interval(batch, event, part.from, part.to));
  EARL_TRY(check_event(trace, cause));
  if (batch->step->pattern->flags & EARL_PATTERN_ALWAYS_HOP) part.flags |= EARL_WAIT_FORK;
  part.resume = part.cause_resume = resume_at(trace, event, resume);
  return record(batch, event, part);
}

/* The common tally, over the whole trace. Neighbours that share a node are added up on the spot.
 * `scale` is 0 for whole numbers. */
static earl_error *tally_quickly(earl_batch *batch, const int64_t *values, double scale) {
  const earl_id *ids = batch->ids;
  const size_t count = batch->count;
  earl_charge charges[EARL_BATCH];
  size_t found = 0;
  for (size_t i = 0; i < count;) {
    if (ids[i] == EARL_NIL) {
      i++;
      continue;
    }
    const uint32_t location = earl_id_location(ids[i]);
    const earl_location *l = &batch->trace->locations.at[location];
    const uint32_t node = earl_node_of(l, earl_id_index(ids[i]));
    double sum = 0;
    do {
      if (!values) sum++;
      else if (values[i] == EARL_NIL) continue;
      else if (scale == 0) sum += (double)values[i];
      else sum += scale * earl_cell_number(NULL, EARL_CELL_NUMBER, values[i]);
    } while (++i < count && earl_id_location(ids[i]) == location &&
             earl_node_of(l, earl_id_index(ids[i])) == node);
    if (!(fabs(sum) < EARL_VALUE_LIMIT)) return not_finite();
    if (sum != 0 && node != EARL_NONE) charges[found++] = (earl_charge){sum, location, node};
  }
  for (size_t i = 0; i < found; i++)
    charges[i].callpath =
        batch->trace->locations.at[charges[i].location].callpaths.at[charges[i].callpath];
  return earl_adder_add_all(&batch->adder, batch->step->metric->pattern, charges, found);
}

earl_error *earl_batch_tally(earl_batch *batch) {
  const earl_plan_step *step = batch->step;
  earl_scope scope = earl_batch_scope(batch);
  int64_t values[EARL_BATCH];
  earl_cell_type type = EARL_CELL_INTEGER;
  if (step->tally_value) {
    earl_field_read(step->tally_value, scope, batch->ids, batch->count, values);
    type = earl_field_cell_type(step->tally_value);
  }
  if (step->tally_at) earl_field_read(step->tally_at, scope, batch->ids, batch->count, batch->ids);
  const double scale = step->metric->is_time ? earl_trace_resolution(scope.trace) : 1;
  if (earl_result_is_whole(scope.result) && !step->keeps_instances)
    return tally_quickly(batch, step->tally_value ? values : NULL,
                         type == EARL_CELL_NUMBER ? scale : 0);
  for (size_t i = 0; i < batch->count; i++) {
    earl_id event = batch->ids[i];
    int64_t cell = step->tally_value ? values[i] : 1;
    if (event == EARL_NIL || cell == EARL_NIL) continue;
    if (type == EARL_CELL_NUMBER)
      EARL_TRY(earl_report_add(batch, event, earl_cell_number(scope.trace, type, cell)));
    else EARL_TRY(charge_at_event(batch, event, (double)cell));
  }
  return NULL;
}
