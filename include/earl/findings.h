/* Conclusions that are drawn from a result's metrics, and kept with it as data. Adding one is not
 * safe while other threads read the result, and invalidates earlier pointers to its like. */
#ifndef EARL_FINDINGS_H
#define EARL_FINDINGS_H

#include <earl/result.h>

/** A performance property that holds for a result. */
typedef struct earl_finding earl_finding;

/** Adds a finding, with copies of the texts. `metric` may be NULL, and `callpath` EARL_EVERY.
 *  Errors: EARL_ERR_ARGUMENT for a foreign metric, an unknown call path or a figure that is NaN. */
EARL_API EARL_NODISCARD earl_error *
earl_result_add_finding(earl_result *result, const char *property, const earl_metric *metric,
                        uint32_t callpath, double severity, double confidence, const char *text);

/** Replaces a metric's advice in this result by a copy of one that fits the run better.
 *  Errors: EARL_ERR_ARGUMENT for a foreign metric. */
EARL_API EARL_NODISCARD earl_error *
earl_result_advise(earl_result *result, const earl_metric *metric, const char *advice);

/** The finding at `index`, from 0, by falling severity times confidence; NULL past the last. */
EARL_API const earl_finding *earl_result_finding(const earl_result *result, size_t index);

/** The name of the property that holds. */
EARL_API const char *earl_finding_property(const earl_finding *finding);

/** A sentence that explains it. */
EARL_API const char *earl_finding_text(const earl_finding *finding);

/** The metric that shows it, or NULL. */
EARL_API const earl_metric *earl_finding_metric(const earl_finding *finding);

/** The call path at which it is worst, or EARL_EVERY. */
EARL_API uint32_t earl_finding_callpath(const earl_finding *finding);

/** The share of all time that it costs, from 0 to 1. */
EARL_API double earl_finding_severity(const earl_finding *finding);

/** How sure it is, from 0 to 1. */
EARL_API double earl_finding_confidence(const earl_finding *finding);

/** One number about a whole run, such as its parallel efficiency. */
typedef struct earl_figure earl_figure;

/** Adds a figure, with copies of the texts. An efficiency has the unit "ratio".
 *  Errors: EARL_ERR_ARGUMENT if the name is taken or the value is not finite. */
EARL_API EARL_NODISCARD earl_error *earl_result_add_figure(earl_result *result, const char *name,
                                                           const char *title, const char *unit,
                                                           double value);

/** The figure at `index`, from 0, in the order added; NULL past the last. */
EARL_API const earl_figure *earl_result_figure(const earl_result *result, size_t index);

/** Its identifier, such as "parallel_efficiency". */
EARL_API const char *earl_figure_name(const earl_figure *figure);

/** Its name for people. */
EARL_API const char *earl_figure_title(const earl_figure *figure);

/** "ratio", "seconds", or another unit. */
EARL_API const char *earl_figure_unit(const earl_figure *figure);

/** Its value. */
EARL_API double earl_figure_value(const earl_figure *figure);

#endif
