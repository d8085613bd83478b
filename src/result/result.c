/* The life of a result, and its tree of metrics. */
#include "result/account.h"

earl_error *earl_result_create(const earl_trace *trace, earl_result **ret) {
  EARL_CLEANUP(earl_result_destroyp) earl_result *result = calloc(1, sizeof *result);
  if (!result) return &earl_error_nomem;
  *result = (earl_result){.references = 1,
                          .trace = earl_trace_retain(trace),
                          .from = trace->facts.first_ticks,
                          .to = trace->facts.last_ticks,
                          .to_the_end = true};
  EARL_TRY(earl_vec_fill(&result->waits, trace->locations.count, 0));
  EARL_EACH (waits, result->waits) waits->space = trace->job.space;
  *ret = EARL_TAKE(result);
  return NULL;
}

void earl_result_destroy(earl_result *result) {
  if (!result || --result->references) return;
  if (result->causes.data) result->causes.destroy(result->causes.data);
  EARL_EACH (metric, result->patterns) {
    earl_vec_free(&(*metric)->rows);
    EARL_EACH (runs, (*metric)->runs) earl_vec_free(runs);
    earl_vec_free(&(*metric)->runs);
    free(*metric);
  }
  EARL_EACH (waits, result->waits) earl_vec_free(waits);
  EARL_EACH (text, result->texts) free(*text);
  void *arrays[] = {&result->excluded, &result->patterns, &result->metrics, &result->waits,
                    &result->texts,    &result->findings, &result->figures};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
  earl_account_destroy(result->account);
  earl_account_destroy(result->within_account);
  earl_vec_free(&result->main_shares);
  earl_vec_free(&result->fixes);
  earl_lexicon_free(&result->names);
  earl_trace_close(result->trace);
  free(result);
}

earl_scope earl_scope_retain(earl_scope scope) {
  if (scope.result) ((earl_result *)scope.result)->references++;
  earl_trace_retain(scope.trace);
  return scope;
}

void earl_scope_release(earl_scope scope) {
  earl_result_destroy((earl_result *)scope.result);
  earl_trace_close((earl_trace *)scope.trace);
}

earl_error *earl_result_keep_text(earl_result *result, const char *text, const char **ret) {
  EARL_TRY(earl_vec_reserve(&result->texts, 1));
  char *copy = text ? strdup(text) : NULL;
  if (text && !copy) return &earl_error_nomem;
  if (copy) result->texts.at[result->texts.count++] = copy;
  *ret = copy;
  return NULL;
}

earl_error *earl_result_add_metric(earl_result *result, const earl_metric *model,
                                   earl_metric **ret) {
  if (result->patterns.count > UINT16_MAX)
    return earl_error_create(EARL_ERR_LIMIT, "there are more than %d metrics", UINT16_MAX + 1);
  earl_metric added = *model;
  added.result = result;
  added.pattern = (uint32_t)result->patterns.count;
  added.rows = (__typeof__(added.rows)){.space = result->trace->job.space};
  added.runs = (__typeof__(added.runs)){0};
  if (!added.title) added.title = added.name;
  if (!added.unit) added.unit = "seconds";
  if (!added.description) added.description = "";
  if (!added.advice) added.advice = "";
  added.is_time = !strcmp(added.unit, "seconds");
  const char **texts[] = {&added.name,        &added.title,        &added.unit,
                          &added.description, &added.advice,       &added.source,
                          &added.cause.kind,  &added.cause.family, &added.cause.group,
                          &added.cause.suffix};
  for (size_t i = 0; i < EARL_COUNT(texts); i++)
    EARL_TRY(earl_result_keep_text(result, *texts[i], texts[i]));
  EARL_TRY(earl_vec_reserve(&result->patterns, 1));
  EARL_AUTOFREE earl_metric *metric = malloc(sizeof *metric);
  if (!metric) return &earl_error_nomem;
  EARL_TRY(earl_lexicon_add(&result->names, 0, added.name));
  *metric = added;
  *ret = result->patterns.at[result->patterns.count++] = EARL_TAKE(metric);
  return NULL;
}

earl_metric *earl_result_find_pattern(const earl_result *result, const char *name) {
  const uint32_t index = earl_lexicon_find(&result->names, 0, name);
  return index == EARL_NONE ? NULL : result->patterns.at[index];
}

typedef struct {
  earl_metric *first_child, *next_sibling;
} relatives;

earl_error *earl_result_arrange(earl_result *result) {
  EARL_AUTOVEC(relatives) tree = {0};
  EARL_TRY(earl_vec_fill(&tree, result->patterns.count, 0));
  earl_metric *first_root = NULL;
  for (size_t i = result->patterns.count; i-- > 0;) {
    earl_metric *metric = result->patterns.at[i];
    if (metric->hidden) continue;
    while (metric->parent && metric->parent->hidden) metric->parent = metric->parent->parent;
    earl_metric **first =
        metric->parent ? &tree.at[metric->parent->pattern].first_child : &first_root;
    tree.at[i].next_sibling = *first;
    *first = metric;
  }
  result->metrics.count = 0;
  for (earl_metric *metric = first_root, *next; metric; metric = next) {
    metric->depth = metric->parent ? metric->parent->depth + 1 : 0;
    EARL_TRY(earl_vec_push(&result->metrics, metric));
    next = tree.at[metric->pattern].first_child;
    for (; !next && metric; metric = metric->parent) next = tree.at[metric->pattern].next_sibling;
  }
  return NULL;
}

const earl_trace *earl_result_trace(const earl_result *result) { return result->trace; }

double earl_result_total_time(const earl_result *result) {
  const earl_metric *time = earl_result_find_pattern(result, "time");
  if (!time || !time->rows.count) time = earl_result_find_pattern(result, "execution");
  return time ? earl_metric_value(time, EARL_EVERY, EARL_EVERY) : 0;
}

void earl_result_window(const earl_result *result, double *from, double *to) {
  const earl_trace *trace = result->trace;
  *from = earl_seconds(trace, (double)(result->from - trace->facts.first_ticks));
  *to = earl_seconds(trace, (double)(result->to - trace->facts.first_ticks));
}

const earl_metric *earl_result_metric(const earl_result *result, size_t index) {
  return index < result->metrics.count ? result->metrics.at[index] : NULL;
}

const earl_metric *earl_result_find_metric(const earl_result *result, const char *name) {
  const earl_metric *metric = earl_result_find_pattern(result, name);
  return metric && !metric->hidden ? metric : NULL;
}

const char *earl_metric_name(const earl_metric *metric) { return metric->name; }

const char *earl_metric_title(const earl_metric *metric) { return metric->title; }

const char *earl_metric_unit(const earl_metric *metric) { return metric->unit; }

const char *earl_metric_description(const earl_metric *metric) { return metric->description; }

const char *earl_metric_advice(const earl_metric *metric) { return metric->advice; }

const earl_metric *earl_metric_parent(const earl_metric *metric) { return metric->parent; }

bool earl_metric_has_waits(const earl_metric *metric) { return metric->has_waits; }
