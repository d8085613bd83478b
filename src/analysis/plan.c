/* Resolves the names in the declarations, and orders the steps. */
#include "analysis/plan.h"

#include "analysis/operators.h"
#include "base/suggest.h"

enum { MOST_ANCESTORS = 100 };

/* They stand in for the built-in metrics if nobody describes those. */
static const earl_pattern built_in[] = {
    [EARL_STEP_EXECUTION] = {.name = "execution"},
    [EARL_STEP_VISITS] = {.name = "visits", .texts[EARL_PATTERN_UNIT] = "count"}};

static earl_plan_step *step_of(const earl_plan *plan, const earl_metric *metric) {
  return metric ? &plan->steps.at[metric->pattern] : NULL;
}

static earl_error *unknown_metric(const earl_result *result, earl_error_code code, const char *role,
                                  const char *name) {
  earl_suggestion nearest = {.typed = name};
  EARL_EACH (metric, result->patterns) earl_suggestion_offer(&nearest, (*metric)->name);
  return earl_error_create(code, "unknown %s '%s'" EARL_SUGGESTION_FORMAT, role, name,
                           EARL_SUGGESTION(nearest));
}

static earl_error *find_metric(const earl_plan *plan, const char *role, const char *name,
                               earl_metric **ret) {
  *ret = name ? earl_result_find_pattern(plan->result, name) : NULL;
  return *ret || !name ? NULL : unknown_metric(plan->result, EARL_ERR_PATTERN, role, name);
}

static earl_rule rule_of(const earl_pattern *pattern) {
  for (earl_rule rule = 0; rule < EARL_COUNT(built_in); rule++) {
    if (!strcmp(pattern->name, built_in[rule].name)) return rule;
  }
  if (pattern->detect) return EARL_STEP_DETECTOR;
  return pattern->texts[EARL_PATTERN_TALLY_AT] ? EARL_STEP_TALLY : EARL_STEP_DERIVED;
}

static earl_error *add_step(earl_plan *plan, const earl_pattern *pattern) {
  char *const *texts = pattern->texts;
  const char *kind =
      texts[EARL_PATTERN_CAUSE_KIND] ? texts[EARL_PATTERN_CAUSE_KIND] : pattern->name;
  earl_plan_step step = {.pattern = pattern, .rule = rule_of(pattern)};
  const earl_pattern *measure = step.rule < EARL_COUNT(built_in) ? &built_in[step.rule] : pattern;
  earl_metric model = {.name = pattern->name,
                       .title = texts[EARL_PATTERN_TITLE],
                       .unit = measure->texts[EARL_PATTERN_UNIT],
                       .description = texts[EARL_PATTERN_DESCRIPTION],
                       .advice = texts[EARL_PATTERN_ADVICE],
                       .source = texts[EARL_PATTERN_SOURCE],
                       .hidden = pattern->flags & EARL_PATTERN_HIDDEN,
                       .is_detected =
                           step.rule == EARL_STEP_DETECTOR || step.rule == EARL_STEP_TALLY,
                       .cause = {.kind = *kind ? kind : NULL,
                                 .family = texts[EARL_PATTERN_CAUSE_FAMILY],
                                 .group = texts[EARL_PATTERN_CAUSE_GROUP],
                                 .suffix = texts[EARL_PATTERN_CAUSE_SUFFIX],
                                 .followed = !(pattern->flags & EARL_PATTERN_NO_CAUSE),
                                 .scalasca = pattern->flags & EARL_PATTERN_SCALASCA,
                                 .capped = pattern->flags & EARL_PATTERN_CAPPED}};
  EARL_TRY(earl_result_add_metric(plan->result, &model, &step.metric));
  return earl_vec_push(&plan->steps, step);
}

static earl_error *resolve_parent(const earl_plan *plan, earl_plan_step *step) {
  earl_metric *metric = step->metric, *parent = NULL;
  EARL_TRY(find_metric(plan, "parent", step->pattern->texts[EARL_PATTERN_PARENT], &parent));
  if (parent && strcmp(parent->unit, metric->unit) != 0)
    return earl_error_create(EARL_ERR_PATTERN, "its unit is %s, but that of its parent '%s' is %s",
                             metric->unit, parent->name, parent->unit);
  metric->parent = parent;
  return NULL;
}

static earl_error *check_ancestors(const earl_metric *metric) {
  unsigned depth = 0;
  for (const earl_metric *above = metric->parent; above; above = above->parent) {
    if (above == metric)
      return earl_error_create(EARL_ERR_PATTERN, "its parent '%s' closes a cycle",
                               metric->parent->name);
    if (++depth > MOST_ANCESTORS)
      return earl_error_create(
          EARL_ERR_LIMIT, "its parents form a cycle, or exceed the limit of %d", MOST_ANCESTORS);
  }
  return NULL;
}

static earl_error *find_instances(const earl_plan *plan, const char *name, earl_plan_step **ret) {
  earl_metric *metric = NULL;
  EARL_TRY(find_metric(plan, "pattern", name, &metric));
  *ret = step_of(plan, metric);
  if (!*ret || earl_plan_step_has_instances(*ret)) return NULL;
  return earl_error_create(EARL_ERR_PATTERN, "'%s' is a metric, and has no instances", name);
}

static bool resembles_pattern(const earl_result *result, const char *name) {
  if (earl_result_find_pattern(result, name)) return true;
  earl_suggestion nearest = {.typed = name};
  EARL_EACH (metric, result->patterns) earl_suggestion_offer(&nearest, (*metric)->name);
  return nearest.best && nearest.distance <= 2;
}

static bool is_on(const earl_plan_step *step, const char *name) {
  const char *on = step->pattern->texts[EARL_PATTERN_ON];
  return on && !strcmp(on, name);
}

/* A stream's name comes before a pattern's, so that no plug-in redirects the others. */
static earl_error *resolve_source(const earl_plan *plan, earl_plan_step *step) {
  const char *on = step->pattern->texts[EARL_PATTERN_ON];
  bool needs_one = earl_plan_step_has_instances(step);
  if (!on) return needs_one ? earl_error_create(EARL_ERR_PATTERN, "it is `on` nothing") : NULL;
  for (step->source = plan->steps.at; !is_on(step->source, on);) step->source++;
  if (needs_one && step->source->refines) return find_instances(plan, on, &step->refines);
  earl_error *error = earl_stream_find(on, &step->stream);
  if (!error && step->stream.type == earl_type_find("wait"))
    return earl_error_create(EARL_ERR_PATTERN, "to refine waits, be `on` their pattern");
  if (!error || !needs_one || !resembles_pattern(plan->result, on)) return error;
  earl_error_destroy(error);
  return find_instances(plan, on, &step->refines);
}

static earl_error *resolve_terms(const earl_plan *plan, earl_plan_step *step) {
  const earl_pattern *pattern = step->pattern;
  if (step->rule != EARL_STEP_DERIVED) return NULL;
  if (pattern->texts[EARL_PATTERN_OPERATOR]) {
    EARL_TRY(earl_check_operator(pattern->texts[EARL_PATTERN_OPERATOR]));
    if (pattern->terms.count != 1 || pattern->factors.at[0] != 1 || pattern->formula)
      return earl_error_create(EARL_ERR_PATTERN, "an operator takes exactly one metric");
  }
  for (size_t i = 0; i < pattern->terms.count; i++) {
    earl_metric *term = NULL;
    EARL_TRY(find_metric(plan, "metric", pattern->terms.at[i], &term));
    if (term && !pattern->formula && term->is_time != step->metric->is_time)
      return earl_error_create(EARL_ERR_PATTERN, "its unit is %s, but that of '%s' is %s",
                               step->metric->unit, term->name, term->unit);
    EARL_TRY(earl_vec_push(&step->terms, ((earl_term){term, pattern->factors.at[i]})));
  }
  return NULL;
}

/* A derived metric without terms of its own is the sum of its children. */
static earl_error *join_parent(const earl_plan *plan, const earl_plan_step *step) {
  earl_plan_step *parent = step_of(plan, step->metric->parent);
  if (!parent || parent->rule != EARL_STEP_DERIVED || parent->pattern->terms.count) return NULL;
  return earl_vec_push(&parent->terms, ((earl_term){step->metric, 1}));
}

static earl_error *resolve_needs(const earl_plan *plan, earl_plan_step *step) {
  EARL_TRY(check_ancestors(step->metric));
  EARL_TRY(resolve_source(plan, step));
  EARL_TRY(find_instances(plan, step->pattern->texts[EARL_PATTERN_UNLESS], &step->unless));
  EARL_TRY(join_parent(plan, step));
  return resolve_terms(plan, step);
}

static earl_error *put_in_order(earl_plan *plan, earl_plan_step *step) {
  if (!step || step->is_ordered) return NULL;
  if (step->is_visiting)
    return earl_pattern_blame(
        step->pattern, earl_error_create(EARL_ERR_PATTERN, "it needs itself, through a cycle"));
  step->is_visiting = true;
  EARL_TRY(put_in_order(plan, step->refines));
  EARL_TRY(put_in_order(plan, step->unless));
  EARL_EACH (term, step->terms) EARL_TRY(put_in_order(plan, step_of(plan, term->metric)));
  if (step->refines) step->stage = step->refines->stage + 1;
  if (step->unless && step->unless->stage > step->stage) step->stage = step->unless->stage;
  if (step->stage >= plan->stages) plan->stages = step->stage + 1;
  step->is_ordered = true;
  return earl_vec_push(&plan->order, step);
}

static bool is_selected(const earl_analysis *analysis, const earl_metric *metric) {
  do {
    EARL_EACH (name, analysis->selected) {
      if (!strcmp(*name, metric->name)) return true;
    }
  } while ((metric = metric->parent));
  return !analysis->selected.count;
}

/* A selected name that no pattern has may be a metric of the root causes, which need all waits. */
static void mark_needed(earl_plan *plan) {
  const earl_analysis *analysis = plan->analysis;
  plan->seeks_causes = !analysis->selected.count;
  EARL_EACH (name, analysis->selected) {
    plan->seeks_causes |= !earl_result_find_pattern(plan->result, *name);
  }
  plan->seeks_causes &= analysis->causes != EARL_CAUSES_NONE;
  plan->result->lacks_waits = analysis->selected.count && !plan->seeks_causes;
  for (size_t i = plan->order.count; i-- > 0;) {
    earl_plan_step *step = plan->order.at[i];
    /* Reports give shares of all time, whatever is selected. */
    step->needed |= plan->seeks_causes || step->rule == EARL_STEP_EXECUTION ||
                    !strcmp(step->metric->name, "time") ||
                    (!step->metric->hidden && is_selected(analysis, step->metric));
    if (!step->needed) continue;
    EARL_EACH (term, step->terms) plan->steps.at[term->metric->pattern].needed = true;
    if (step->refines) step->refines->needed = true;
    if (step->unless) step->unless->needed = true;
  }
}

earl_error *earl_plan_make(earl_plan *plan, const earl_analysis *analysis, earl_result *result) {
  *plan = (earl_plan){.analysis = analysis, .result = result};
  EARL_EACH (pattern, analysis->patterns) EARL_TRY(add_step(plan, *pattern));
  for (size_t i = 0; i < EARL_COUNT(built_in); i++) {
    if (!earl_result_find_pattern(result, built_in[i].name)) EARL_TRY(add_step(plan, &built_in[i]));
  }
  EARL_EACH (step, plan->steps) {
    if (step->rule < EARL_COUNT(built_in)) plan->built_in[step->rule] = step;
    EARL_TRY(earl_pattern_blame(step->pattern, resolve_parent(plan, step)));
  }
  EARL_EACH (step, plan->steps) {
    EARL_TRY(earl_pattern_blame(step->pattern, resolve_needs(plan, step)));
  }
  EARL_EACH (step, plan->steps) EARL_TRY(put_in_order(plan, step));
  mark_needed(plan);
  EARL_EACH (step, plan->order) {
    EARL_TRY(earl_pattern_blame((*step)->pattern, earl_plan_compile(plan, *step)));
  }
  return NULL;
}

void earl_plan_free(earl_plan *plan) {
  EARL_EACH (step, plan->steps) {
    EARL_EACH (field, step->fields) earl_field_destroy(*field);
    earl_vec_free(&step->fields);
    earl_vec_free(&step->terms);
    earl_field_destroy(step->tally_at);
    earl_field_destroy(step->tally_value);
    earl_matcher_destroy(step->matcher);
    earl_vec_free(&step->metrics);
  }
  earl_vec_free(&plan->steps);
  earl_vec_free(&plan->order);
}

earl_error *earl_plan_select(const earl_plan *plan) {
  earl_result *result = plan->result;
  EARL_EACH (name, plan->analysis->selected) {
    if (!earl_result_find_pattern(result, *name))
      return unknown_metric(result, EARL_ERR_ARGUMENT, "pattern or metric", *name);
  }
  EARL_EACH (metric, result->patterns) (*metric)->hidden |= !is_selected(plan->analysis, *metric);
  return earl_result_arrange(result);
}
