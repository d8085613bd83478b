/* Fits declarations to a trace: filters, fields, and the part of the trace to look at. */
#include "analysis/plan.h"
#include "query/filter.h"
#include "query/value.h"

static earl_error *compile_field(const earl_plan *plan, const earl_plan_step *step,
                                 const earl_added_column *columns, const char *path,
                                 earl_field **ret) {
  if (!path || !*path) return NULL;
  EARL_TRY(earl_field_compile((earl_namespace){.columns = columns}, step->subject, path, ret));
  return step->active ? earl_field_prepare(*ret, earl_plan_scope(plan)) : NULL;
}

static earl_error *compile_tally(const earl_plan *plan, earl_plan_step *step,
                                 const earl_added_column *columns) {
  char *const *texts = step->pattern->texts;
  EARL_TRY(compile_field(plan, step, columns, texts[EARL_PATTERN_TALLY_AT], &step->tally_at));
  EARL_TRY(compile_field(plan, step, columns, texts[EARL_PATTERN_TALLY_VALUE], &step->tally_value));
  const earl_field *at = step->tally_at, *value = step->tally_value;
  const earl_type *charged = at ? earl_field_target(at) : step->subject;
  if ((at && earl_field_is_list(at)) ||
      (charged != earl_type_find("event") && charged != earl_type_find("visit")))
    return earl_error_create(EARL_ERR_PATTERN, "a tally must be `at` one event or visit");
  earl_cell_type type = value ? earl_field_cell_type(value) : EARL_CELL_INTEGER;
  if (value && (earl_field_is_list(value) || type == EARL_CELL_STRING || type == EARL_CELL_OBJECT))
    return earl_error_create(EARL_ERR_PATTERN, "'%s' is no number", earl_field_name(value));
  if (type != EARL_CELL_NUMBER && (type == EARL_CELL_SECONDS) != step->metric->is_time)
    return earl_error_create(EARL_ERR_PATTERN, "its unit is %s, but it tallies %s",
                             step->metric->unit, type == EARL_CELL_SECONDS ? "a time" : "no time");
  return NULL;
}

/* With a pattern for each of many counters, each reading all records would be quadratic. */
static earl_error *narrow_to_metrics(const earl_plan *plan, earl_plan_step *step) {
  const size_t many = 8, all = plan->result->trace->defs.tables[EARL_DEF_METRIC].count;
  if (all < many || step->subject != &earl_type_event) return NULL;
  for (unsigned kind = 0; kind < EARL_KIND_COUNT; kind++) {
    if (step->stream.kinds[kind] != (kind == EARL_KIND_METRIC)) return NULL;
  }
  EARL_TRY(earl_matcher_list_metrics(step->matcher, plan->result->trace, &step->metrics));
  if (step->metrics.count > all / many) earl_vec_free(&step->metrics);
  if (!step->metrics.count) return NULL;
  return earl_counters_prepare(earl_plan_scope(plan));
}

/* Steps that will not run are compiled too, so that a mistake shows on any trace. */
earl_error *earl_plan_compile(const earl_plan *plan, earl_plan_step *step) {
  const earl_pattern *pattern = step->pattern;
  const earl_stream *stream = step->refines || !step->stream.type ? NULL : &step->stream;
  /* PyTorch's messages and collectives are in MPI's records, but have patterns of their own. */
  const bool is_foreign = earl_has_process_groups(&plan->result->trace->defs) && stream &&
                          !strncmp(step->pattern->name, "mpi_", 4);
  step->active = step->needed && !is_foreign &&
                 (!stream || stream->may_occur(stream, plan->result->trace)) &&
                 (!step->refines || step->refines->active);
  if (step->rule == EARL_STEP_EXECUTION || step->rule == EARL_STEP_VISITS) return NULL;
  if (step->rule == EARL_STEP_DERIVED) step->subject = earl_type_find("callpath");
  else step->subject = stream ? stream->type : earl_type_find("wait");
  /* Fields need only those of the columns that the pattern keeps, which are the borrowed ones. */
  EARL_CLEANUP(earl_columns_releasep) earl_added_column *columns = NULL;
  EARL_TRY(earl_pattern_columns(pattern, plan->result->trace, step->subject, &columns));
  if (pattern->filter) {
    EARL_TRY(earl_matcher_compile(pattern->filter, columns, step->subject, earl_plan_scope(plan),
                                  &step->matcher));
    step->active &= earl_matcher_may_pass(step->matcher);
  }
  EARL_TRY(earl_vec_fill(&step->fields, pattern->fields.count, 0));
  for (size_t i = 0; i < pattern->fields.count; i++)
    EARL_TRY(compile_field(plan, step, columns, pattern->fields.at[i], &step->fields.at[i]));
  if (step->rule == EARL_STEP_TALLY) EARL_TRY(compile_tally(plan, step, columns));
  EARL_TRY(earl_plan_check_wait(step));
  if (!step->active) return NULL;
  if (step->matcher) EARL_TRY(narrow_to_metrics(plan, step));
  if (step->refines) step->refines->keeps_instances = true;
  if (step->unless) step->unless->keeps_instances = true;
  step->keeps_instances =
      step->unless || pattern->flags & (EARL_PATTERN_KEEP_FIRST | EARL_PATTERN_KEEP_LAST);
  return NULL;
}

static earl_error *exclude_callpaths(earl_result *result, const char *within) {
  const earl_trace *trace = result->trace;
  EARL_CLEANUP(earl_filter_destroyp) earl_filter *filter = NULL;
  EARL_CLEANUP(earl_matcher_destroyp) earl_matcher *matcher = NULL;
  EARL_TRY(earl_filter_create(&filter));
  EARL_TRY(earl_filter_add_text(filter, "name", within));
  EARL_TRY(
      earl_matcher_create(filter, earl_type_find("callpath"), (earl_scope){trace, NULL}, &matcher));
  EARL_TRY(earl_vec_fill(&result->excluded, trace->callpaths.count, true));
  bool found = false;
  for (earl_id path = 0; (size_t)path < trace->callpaths.count;) {
    size_t passed = 1;
    EARL_TRY(earl_matcher_apply(matcher, &(earl_id){path}, &passed));
    earl_id end = passed ? trace->callpaths.at[path].end : path + 1;
    if (passed) memset(result->excluded.at + path, false, (size_t)(end - path));
    found |= passed;
    path = end;
  }
  if (!found) return earl_error_create(EARL_ERR_ARGUMENT, "no visited region matches '%s'", within);
  return earl_result_keep_text(result, within, &result->within);
}

earl_error *earl_analysis_narrow(const earl_analysis *analysis, earl_result *result) {
  const earl_trace *trace = result->trace;
  int64_t from = earl_ticks_at(trace, analysis->from), to = earl_ticks_at(trace, analysis->to);
  if (from > result->to || to < result->from)
    return earl_error_create(EARL_ERR_ARGUMENT,
                             "the window lies outside the trace, which lasts %g s",
                             earl_seconds(trace, (double)(result->to - result->from)));
  result->to_the_end = to >= result->to;
  result->from = earl_max(from, result->from);
  result->to = earl_min(to, result->to);
  return analysis->within ? exclude_callpaths(result, analysis->within) : NULL;
}
