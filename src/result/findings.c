/* The findings and figures of a result. */
#include "result/result.h"

#include <math.h>

static double weight(const earl_finding *finding) {
  return finding->severity * finding->confidence;
}

earl_error *earl_result_add_finding(earl_result *result, const char *property,
                                    const earl_metric *metric, uint32_t callpath, double severity,
                                    double confidence, const char *text) {
  const char *fault = NULL;
  if (metric && metric->result != result) fault = "its metric belongs to another result";
  if (callpath != EARL_EVERY && callpath >= result->trace->callpaths.count)
    fault = "its call path does not exist";
  if (!isfinite(severity) || !isfinite(confidence))
    fault = "its severity and confidence must be finite";
  if (fault) return earl_error_create(EARL_ERR_ARGUMENT, "finding '%s': %s", property, fault);

  earl_finding added = {NULL, NULL, metric, callpath, severity, confidence};
  EARL_TRY(earl_result_keep_text(result, property, &added.property));
  EARL_TRY(earl_result_keep_text(result, text, &added.text));
  EARL_TRY(earl_vec_reserve(&result->findings, 1));
  earl_finding *findings = result->findings.at;
  size_t place = result->findings.count++;
  for (; place && weight(&findings[place - 1]) < weight(&added); place--)
    findings[place] = findings[place - 1];
  findings[place] = added;
  return NULL;
}

earl_error *earl_result_advise(earl_result *result, const earl_metric *metric, const char *advice) {
  if (metric->result != result)
    return earl_error_create(EARL_ERR_ARGUMENT, "the metric '%s' belongs to another result",
                             metric->name);
  return earl_result_keep_text(result, advice, &result->patterns.at[metric->pattern]->advice);
}

const earl_finding *earl_result_finding(const earl_result *result, size_t index) {
  return index < result->findings.count ? &result->findings.at[index] : NULL;
}

const char *earl_finding_property(const earl_finding *finding) { return finding->property; }

const char *earl_finding_text(const earl_finding *finding) { return finding->text; }

const earl_metric *earl_finding_metric(const earl_finding *finding) { return finding->metric; }

uint32_t earl_finding_callpath(const earl_finding *finding) { return finding->callpath; }

double earl_finding_severity(const earl_finding *finding) { return finding->severity; }

double earl_finding_confidence(const earl_finding *finding) { return finding->confidence; }

earl_error *earl_result_add_figure(earl_result *result, const char *name, const char *title,
                                   const char *unit, double value) {
  if (!isfinite(value))
    return earl_error_create(EARL_ERR_ARGUMENT, "the figure '%s' is not finite", name);
  EARL_EACH (figure, result->figures) {
    if (!strcmp(figure->name, name))
      return earl_error_create(EARL_ERR_ARGUMENT, "there is a figure '%s' already", name);
  }
  earl_figure added = {.value = value};
  EARL_TRY(earl_result_keep_text(result, name, &added.name));
  EARL_TRY(earl_result_keep_text(result, title, &added.title));
  EARL_TRY(earl_result_keep_text(result, unit, &added.unit));
  return earl_vec_push(&result->figures, added);
}

const earl_figure *earl_result_figure(const earl_result *result, size_t index) {
  return index < result->figures.count ? &result->figures.at[index] : NULL;
}

const char *earl_figure_name(const earl_figure *figure) { return figure->name; }

const char *earl_figure_title(const earl_figure *figure) { return figure->title; }

const char *earl_figure_unit(const earl_figure *figure) { return figure->unit; }

double earl_figure_value(const earl_figure *figure) { return figure->value; }
