#include "analysis/declaration.h"

#include "query/selection.h"

#include <math.h>

static earl_error *replace_text(char **place, const char *text) {
  char *copy = strdup(text);
  if (!copy) return &earl_error_nomem;
  free(*place);
  *place = copy;
  return NULL;
}

static earl_error *add_name(earl_names *names, const char *name) {
  EARL_TRY(earl_vec_reserve(names, 1));
  names->at[names->count] = NULL;
  EARL_TRY(replace_text(&names->at[names->count], name));
  names->count++;
  return NULL;
}

static void free_names(earl_names *names) {
  EARL_EACH (name, *names) free(*name);
  earl_vec_free(names);
}

static void destroy_pattern(earl_pattern *pattern) {
  free(pattern->name);
  for (size_t i = 0; i < EARL_PATTERN_TEXTS; i++) free(pattern->texts[i]);
  earl_filter_destroy(pattern->filter);
  free_names(&pattern->fields);
  free_names(&pattern->terms);
  free_names(&pattern->computed);
  earl_selection_destroy(pattern->lender);
  earl_vec_free(&pattern->factors);
  free(pattern);
}

earl_error *earl_analysis_create(earl_analysis **ret) {
  earl_analysis *analysis = malloc(sizeof *analysis);
  if (!analysis) return &earl_error_nomem;
  *analysis = (earl_analysis){.from = -INFINITY, .to = INFINITY};
  *ret = analysis;
  return NULL;
}

void earl_analysis_truncate(earl_analysis *analysis, size_t count) {
  while (analysis->patterns.count > count) {
    earl_lexicon_pop(&analysis->names, 0);
    destroy_pattern(analysis->patterns.at[--analysis->patterns.count]);
  }
}

void earl_analysis_destroy(earl_analysis *analysis) {
  if (!analysis) return;
  EARL_EACH (hook, analysis->hooks) {
    if (hook->release) hook->release(hook->data);
  }
  earl_analysis_truncate(analysis, 0);
  earl_vec_free(&analysis->patterns);
  earl_lexicon_free(&analysis->names);
  earl_vec_free(&analysis->hooks);
  free_names(&analysis->selected);
  free(analysis->within);
  free(analysis);
}

earl_error *earl_analysis_add_only(earl_analysis *analysis, const char *name) {
  return add_name(&analysis->selected, name);
}

earl_error *earl_analysis_set_window(earl_analysis *analysis, double from, double to) {
  if (!(from <= to))
    return earl_error_create(EARL_ERR_ARGUMENT, "the window ends (%g s) before it starts (%g s)",
                             to, from);
  analysis->from = from;
  analysis->to = to;
  return NULL;
}

void earl_analysis_set_main_phase(earl_analysis *analysis, bool only) {
  analysis->is_main_phase = only;
}

earl_error *earl_analysis_set_within(earl_analysis *analysis, const char *pattern) {
  return replace_text(&analysis->within, pattern);
}

void earl_analysis_set_causes(earl_analysis *analysis, earl_causes causes) {
  analysis->causes = causes;
}

earl_error *earl_analysis_add_hook(earl_analysis *analysis, earl_prepare_fn prepare,
                                   earl_conclude_fn conclude, void (*release)(void *data),
                                   void *data) {
  return earl_vec_push(&analysis->hooks, ((earl_hook){prepare, conclude, release, data}));
}

earl_error *earl_analysis_add(earl_analysis *analysis, const char *name, earl_pattern **ret) {
  static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  if (!*name || name[strspn(name, allowed)])
    return earl_error_create(EARL_ERR_PATTERN,
                             "the name '%s' is not made of letters, digits and '_'", name);
  const uint32_t other = earl_lexicon_find(&analysis->names, 0, name);
  if (other != EARL_NONE) {
    const char *source = analysis->patterns.at[other]->texts[EARL_PATTERN_SOURCE];
    return earl_error_create(EARL_ERR_PATTERN, "duplicate name: '%s' is declared already%s%s", name,
                             source ? ", in " : "", source ? source : "");
  }
  EARL_TRY(earl_vec_reserve(&analysis->patterns, 1));
  EARL_AUTOFREE earl_pattern *pattern = calloc(1, sizeof *pattern);
  EARL_AUTOFREE char *copy = strdup(name);
  if (!pattern || !copy) return &earl_error_nomem;
  EARL_TRY(earl_lexicon_add(&analysis->names, 0, copy));
  pattern->name = EARL_TAKE(copy);
  *ret = analysis->patterns.at[analysis->patterns.count++] = EARL_TAKE(pattern);
  return NULL;
}

earl_error *earl_pattern_set(earl_pattern *pattern, earl_pattern_text key, const char *text) {
  if ((unsigned)key >= EARL_PATTERN_TEXTS)
    return earl_error_create(EARL_ERR_ARGUMENT, "a pattern has no text number %u", key);
  return replace_text(&pattern->texts[key], text);
}

void earl_pattern_set_flags(earl_pattern *pattern, unsigned flags) { pattern->flags = flags; }

earl_error *earl_pattern_add_filter(earl_pattern *pattern, const earl_filter *filter) {
  if (!pattern->filter) EARL_TRY(earl_filter_create(&pattern->filter));
  return earl_filter_add_group(pattern->filter, EARL_ALL_OF, filter);
}

earl_error *earl_pattern_add_field(earl_pattern *pattern, const char *path) {
  return add_name(&pattern->fields, path);
}

earl_error *earl_pattern_add_computed(earl_pattern *pattern, const char *name,
                                      const char *expression) {
  EARL_TRY(add_name(&pattern->computed, name));
  earl_error *error = add_name(&pattern->computed, expression);
  if (error) free(pattern->computed.at[--pattern->computed.count]);
  return error;
}

void earl_pattern_borrow_fields(earl_pattern *pattern, const earl_selection *selection) {
  earl_selection *before = pattern->lender;
  pattern->lender = earl_selection_retain(selection);
  earl_selection_destroy(before);
}

earl_error *earl_pattern_columns(const earl_pattern *pattern, const earl_trace *trace,
                                 const earl_type *subject, earl_added_column **ret) {
  if (pattern->lender && pattern->lender->scope.trace != trace)
    return earl_error_create(EARL_ERR_PATTERN, "it borrows fields from another trace");
  *ret = pattern->lender ? earl_columns_retain(pattern->lender->columns) : NULL;
  for (char **pair = pattern->computed.at;
       pair && pair < pattern->computed.at + pattern->computed.count; pair += 2) {
    EARL_CLEANUP(earl_field_destroyp) earl_field *trial = NULL;
    EARL_TRY(earl_field_compile((earl_namespace){.columns = *ret}, subject, pair[1], &trial));
    EARL_TRY(earl_columns_add(ret, (earl_added_column){.owner = subject, pair[0], pair[1]}));
  }
  return NULL;
}

earl_error *earl_pattern_add_term(earl_pattern *pattern, const char *metric, double factor) {
  EARL_TRY(earl_vec_reserve(&pattern->factors, 1));
  EARL_TRY(add_name(&pattern->terms, metric));
  pattern->factors.at[pattern->factors.count++] = factor;
  return NULL;
}

void earl_pattern_set_detector(earl_pattern *pattern, earl_detect_fn detect, void *data) {
  pattern->detect = detect;
  pattern->detect_data = data;
}

void earl_pattern_set_finisher(earl_pattern *pattern, earl_detect_fn finish) {
  pattern->finish = finish;
}

void earl_pattern_set_class(earl_pattern *pattern, earl_classify_fn classify, void *data) {
  pattern->classify = classify;
  pattern->classify_data = data;
}

void earl_pattern_set_formula(earl_pattern *pattern, earl_formula_fn formula, void *data) {
  pattern->formula = formula;
  pattern->formula_data = data;
}

earl_error *earl_pattern_blame(const earl_pattern *pattern, earl_error *error) {
  if (!error || earl_error_get_code(error) == EARL_ERR_CANCELLED) return error;
  if (earl_error_get_code(error) == EARL_ERR_ARGUMENT) { /* The pattern's, not the caller's. */
    earl_error *own = earl_error_create(EARL_ERR_PATTERN, "%s", earl_error_message(error));
    earl_error_destroy(error);
    error = own;
  }
  const char *source = pattern->texts[EARL_PATTERN_SOURCE];
  return earl_error_wrap(error, "%s%spattern '%s'", source ? source : "", source ? ": " : "",
                         pattern->name);
}
