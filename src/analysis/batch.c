#include "analysis/batch.h"

earl_error *earl_batch_begin(earl_batch *batch, const earl_plan *plan, unsigned worker,
                             earl_yield *yield) {
  batch->plan = plan;
  batch->trace = plan->result->trace;
  batch->worker = worker;
  batch->adder.yield = yield;
  if (batch->drafts.count) return NULL;
  EARL_TRY(earl_vec_fill(&batch->drafts, plan->steps.count, 0));
  EARL_EACH (draft, batch->drafts)
    draft->instances.space = draft->order.space = batch->trace->job.space;
  return NULL;
}

void earl_batch_free(earl_batch *batch) {
  EARL_EACH (draft, batch->drafts) {
    earl_vec_free(&draft->instances);
    earl_vec_free(&draft->order);
  }
  earl_vec_free(&batch->drafts);
  earl_vec_free(&batch->cells);
  earl_basics_free(&batch->basics);
  earl_adder_free(&batch->adder);
}

earl_error *earl_batch_deliver(earl_batch *batch, const earl_plan_step *step, const earl_id *ids,
                               size_t count) {
  earl_space_trim(batch->trace->job.space);
  memcpy(batch->ids, ids, count * sizeof *ids);
  if (step->matcher) EARL_TRY(earl_matcher_apply(step->matcher, batch->ids, &count));
  if (!count) return NULL;
  batch->step = step;
  batch->draft = &batch->drafts.at[step->metric->pattern];
  batch->count = count;
  if (step->rule == EARL_STEP_TALLY)
    return earl_pattern_blame(step->pattern, earl_batch_tally(batch));

  EARL_TRY(earl_vec_resize(&batch->cells, step->fields.count * EARL_BATCH));
  for (size_t i = 0; i < step->fields.count; i++) {
    const earl_field *field = step->fields.at[i];
    if (field && !earl_field_is_list(field))
      earl_field_read(field, earl_batch_scope(batch), batch->ids, count,
                      batch->cells.at + i * EARL_BATCH);
  }
  earl_error *error = step->pattern->detect(step->pattern->detect_data, batch);
  batch->draft->has_started = true;
  return earl_pattern_blame(step->pattern, error);
}

earl_error *earl_batch_finish(earl_batch *batch, const earl_plan_step *step) {
  batch->step = step;
  batch->draft = &batch->drafts.at[step->metric->pattern];
  batch->count = 0;
  if (!step->pattern->finish || !batch->draft->has_started) return NULL;
  return earl_pattern_blame(step->pattern,
                            step->pattern->finish(step->pattern->detect_data, batch));
}

/* Groups a pattern's instances by location, keeping the order in which they were reported. */
static earl_error *flush(earl_yield *yield, uint32_t pattern, earl_draft *draft) {
  EARL_TRY(earl_keys_sort(&draft->order));
  uint64_t last_location = UINT64_MAX;
  EARL_EACH (key, draft->order) {
    earl_instance_run run = {*key >> 32, pattern, (uint32_t)yield->instances.count, 0};
    if (run.location != last_location) EARL_TRY(earl_vec_push(&yield->runs, run));
    last_location = run.location;
    yield->runs.at[yield->runs.count - 1].count++;
    yield->instances.at[yield->instances.count++] = draft->instances.at[(uint32_t)*key];
  }
  return NULL;
}

earl_error *earl_batch_end(earl_batch *batch) {
  earl_yield *yield = batch->adder.yield;
  earl_adder_free(&batch->adder);
  size_t total = 0;
  EARL_EACH (draft, batch->drafts) total += draft->instances.count;
  if (total > UINT32_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "a task reports more than 2^32 instances");
  if (total) EARL_TRY(earl_vec_reserve(&yield->instances, total));
  for (uint32_t pattern = 0; pattern < batch->drafts.count; pattern++) {
    earl_draft *draft = &batch->drafts.at[pattern];
    if (draft->instances.count) EARL_TRY(flush(yield, pattern, draft));
    draft->instances.count = draft->order.count = 0;
  }
  return NULL;
}

earl_scope earl_batch_scope(const earl_batch *batch) { return earl_plan_scope(batch->plan); }

const earl_type *earl_batch_type(const earl_batch *batch) { return batch->step->subject; }

size_t earl_batch_count(const earl_batch *batch) { return batch->count; }

const earl_id *earl_batch_ids(const earl_batch *batch) { return batch->ids; }

bool earl_batch_is_first(const earl_batch *batch) { return !batch->draft->has_started; }

unsigned earl_batch_worker(const earl_batch *batch) { return batch->worker; }

const earl_field *earl_batch_field(const earl_batch *batch, size_t index) {
  return index < batch->step->fields.count ? batch->step->fields.at[index] : NULL;
}

const int64_t *earl_batch_cells(const earl_batch *batch, size_t index) {
  if (index >= batch->step->fields.count) return NULL;
  const earl_field *field = batch->step->fields.at[index];
  if (!field) return batch->ids;
  return earl_field_is_list(field) ? NULL : batch->cells.at + index * EARL_BATCH;
}
