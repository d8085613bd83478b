/* What the sections of the text report share. */
#pragma once

#include "report/names.h"

typedef struct {
  const earl_result *result;
  const earl_trace *trace;
  earl_screen *screen;
  double total; /* See earl_result_total_time(). */
} earl_report;

/** Causes, start-up and shutdown are left out below this share of all time. */
#define EARL_LEAST_SHARE 0.001
#define EARL_FRINGE_HEADING "Start-up and shutdown"

/** Starts an entry with its seconds and their share of all time. */
void earl_say_cost(const earl_report *r, double seconds);

/** Says as much of a call path as fits the line, and its source position. */
void earl_say_callpath(const earl_report *r, uint32_t callpath);

/** Says the call paths with the most samples, if there are any. */
void earl_say_samples(const earl_report *r);

/** Says the root causes, the iterations that stand out, and the predicted gains. */
EARL_NODISCARD earl_error *earl_say_causes(const earl_report *r);

/** Says the main origin of start-up and that of shutdown. */
void earl_say_fringe_origins(const earl_report *r, bool has_heading);

/** Says the account and the efficiencies of the regions of --within. */
void earl_say_within(const earl_report *r);

/** Says the audit of the devices, if there are any. */
EARL_NODISCARD earl_error *earl_say_gpus(const earl_report *r);

/** Says what makes the measurement bad, if anything does. */
EARL_NODISCARD earl_error *earl_say_measurement(const earl_report *r);

/** Says what ran while the counters with locations of their own, such as energy, were read. */
EARL_NODISCARD earl_error *earl_say_meters(const earl_report *r);
