/* The sections of the text report on why a run waited, and on what a change would gain. */
#include "report/formats.h"
#include "report/text.h"

#include <math.h>

enum { MOST_ORIGINS = 3 };

/* An origin is worth a line from this share of the main phase on. */
static const double LEAST_COST = 0.005;

static earl_label seconds_label(const earl_origin *origin, earl_origin_figure figure) {
  return earl_label_seconds(earl_origin_seconds(origin, figure));
}

earl_label earl_culprits_label(const earl_trace *trace, const earl_origin *origin) {
  earl_label worst = earl_location_label(trace, earl_origin_location(origin));
  double part = earl_origin_seconds(origin, EARL_ORIGIN_LOCATION_COST) /
                earl_origin_seconds(origin, EARL_ORIGIN_COST);
  if (part >= 0.95) return worst;
  if (part >= 0.5) return earl_label_format("%s (%.0f%% of it)", worst.text, 100 * part);
  return earl_label_format(
      "%s, most on %s",
      earl_label_plural(earl_origin_location_count(origin), "location", "locations").text,
      worst.text);
}

/* The origin at `index`, if it is worth a line. */
static const earl_origin *notable_origin(const earl_report *r, size_t index) {
  const earl_origin *origin = earl_result_origin(r->result, EARL_PHASE_MAIN, index);
  return origin && earl_origin_seconds(origin, EARL_ORIGIN_COST) >= r->total * LEAST_COST ? origin
                                                                                          : NULL;
}

static void say_origins(const earl_report *r) {
  const earl_origin *origin;
  for (size_t i = 0; i < MOST_ORIGINS && (origin = notable_origin(r, i)); i++) {
    if (!i) {
      earl_heading(r->screen, "Root causes");
      earl_say(r->screen, EARL_FAINT, " and the waiting that they cause");
    }
    earl_say_cost(r, earl_origin_seconds(origin, EARL_ORIGIN_COST));
    const uint32_t callpath = earl_origin_callpath(origin);
    earl_say_noted_callpath(r, callpath, earl_transfer_label(r->result, callpath).text);
    earl_line(r->screen, r->screen->indent);
    earl_say(r->screen, EARL_PLAIN, "on %s: %s directly, %s passed on",
             earl_culprits_label(r->trace, origin).text,
             seconds_label(origin, EARL_ORIGIN_DIRECT).text,
             seconds_label(origin, EARL_ORIGIN_PROPAGATED).text);
  }
}

static void say_gain(const earl_report *r, const earl_origin *origin, earl_origin_figure figure) {
  double gain = earl_origin_seconds(origin, figure);
  double runtime = earl_time_at(r->trace, r->trace->facts.last_ticks);
  earl_column(r->screen, gain > 0 ? EARL_GOOD : EARL_FAINT, 9,
              gain > 0                 ? earl_label_seconds(gain).text
              : isnan(gain)            ? "no work"
              : r->trace->unseen.count ? "unknown"
                                       : "no gain");
  earl_column(r->screen, EARL_PLAIN, 6, gain > 0 ? earl_label_share(gain / runtime).text : "");
}

static void say_gains(const earl_report *r) {
  const earl_origin *origin;
  for (size_t i = 0; (origin = earl_result_origin(r->result, EARL_PHASE_MAIN, i)); i++) {
    if (i >= r->result->predicted) return;
    if (!i) {
      earl_heading(r->screen, "Predicted gains");
      earl_say(r->screen, EARL_FAINT, " in run time, and as shares of the whole run");
      earl_line(r->screen, 0);
      earl_column(r->screen, EARL_FAINT, 17, "if balanced");
      earl_column(r->screen, EARL_FAINT, 17, "if twice as fast");
    }
    earl_line(r->screen, 0);
    say_gain(r, origin, EARL_ORIGIN_GAIN_BALANCED);
    say_gain(r, origin, EARL_ORIGIN_GAIN_HALVED);
    earl_say_callpath(r, earl_origin_callpath(origin));
  }
}

earl_error *earl_find_iterations(const earl_result *result, earl_iterations **ret) {
  earl_error *error = earl_result_iterations(result, NULL, ret);
  if (!error || earl_error_get_code(error) != EARL_ERR_ARGUMENT) return error;
  earl_error_destroy(error);
  return NULL;
}

static earl_error *say_outliers(const earl_report *r) {
  EARL_CLEANUP(earl_iterations_destroyp) earl_iterations *steps = NULL;
  EARL_TRY(earl_find_iterations(r->result, &steps));
  if (!steps) return NULL;
  size_t count = earl_iterations_count(steps), outliers = 0, worst = 0;
  double most = 0;
  for (size_t i = 0; i < count; i++) {
    double excess = earl_iterations_seconds(steps, i, EARL_ITERATION_EXCESS);
    outliers += excess > 0;
    if (excess > most) worst = i;
    most = fmax(most, excess);
  }
  if (!outliers) return NULL;
  double duration = earl_iterations_seconds(steps, worst, EARL_ITERATION_DURATION);
  earl_line(r->screen, 2);
  earl_say(r->screen, EARL_PLAIN,
           "Iteration %s of %s (%s) stands out: it takes %s, not the usual %s",
           earl_label_count((double)worst + 1).text, earl_label_count((double)count).text,
           earl_label_cut(earl_callpath_name(r->trace, earl_iterations_callpath(steps)), 30).text,
           earl_label_seconds(duration).text, earl_label_seconds(duration - most).text);
  if (outliers > 1)
    earl_say(r->screen, EARL_PLAIN, "; %s slow too",
             earl_label_plural((double)outliers - 1, "other is", "others are").text);
  return NULL;
}

earl_error *earl_say_causes(const earl_report *r) {
  say_origins(r);
  if (notable_origin(r, 0)) EARL_TRY(say_outliers(r));
  say_gains(r);
  return NULL;
}
