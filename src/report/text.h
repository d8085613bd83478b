/* What the sections of the text report share. */
#pragma once

#include "report/audit.h"

typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  earl_screen *screen;
  double total; /* See earl_main_total(). */
} earl_report;

/** Starts an entry with its seconds and their share of the main phase. */
void earl_say_cost(const earl_report *r, double seconds);

/** Says as much of a call path as fits the line, and its source position. */
void earl_say_callpath(const earl_report *r, uint32_t callpath);

/** The same with a note, if that is not empty, in place of the position. */
void earl_say_noted_callpath(const earl_report *r, uint32_t callpath, const char *note);

/** Says where a metric is worst, who bears it, and its advice. `value` may be NaN, and `who` empty.
 */
void earl_say_place(const earl_report *r, const earl_metric *metric, uint32_t callpath,
                    double value, earl_label who);

/* The parts of the audit. */
void earl_say_verdict(const earl_report *r, const earl_audit *audit);
void earl_say_fixes(const earl_report *r, const earl_audit *audit);
void earl_say_account(const earl_report *r, const earl_audit *audit);
void earl_say_losses(const earl_report *r, const earl_audit *audit);
void earl_say_costliest(const earl_report *r, const earl_audit *audit);

/** Says the call paths with the most samples, if there are any. */
void earl_say_samples(const earl_report *r);

/** Says the root causes, the iterations that stand out, and the predicted gains. */
EARL_NODISCARD earl_error *earl_say_causes(const earl_report *r);

/** Says the account and the efficiencies of the regions of --within. */
void earl_say_within(const earl_report *r);

/** Says the audit of the devices, if there are any. */
EARL_NODISCARD earl_error *earl_say_gpus(const earl_report *r);

/** Says what makes the measurement bad, if anything does. */
EARL_NODISCARD earl_error *earl_say_measurement(const earl_report *r);

/** Says what ran while the counters with locations of their own, such as energy, were read. */
EARL_NODISCARD earl_error *earl_say_meters(const earl_report *r);
