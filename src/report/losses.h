/* Where a run loses time, as the text report and the page rank it. */
#pragma once

#include "report/names.h"

typedef struct {
  const char *title;
  const char *text;          /* A finding's sentence, or "". */
  const earl_metric *metric; /* Or NULL. */
  uint32_t callpath;         /* Where it is worst, or EARL_EVERY. */
  double seconds, confidence;
  size_t serial;  /* It settles ties. */
  bool is_fringe; /* It belongs to start-up or shutdown. */
  /* Its own part of the metric at the call path, in the metric's unit, and who bears that. They
   * leave out what other findings explain, and are NaN and "" if the metric does not tell. */
  double at_callpath;
  earl_label who;
} earl_loss;

typedef EARL_VEC(earl_loss) earl_losses;

/** Lists the result's findings, each kind of wait that no finding shows, and the time in start-up
 * and shutdown, by falling seconds. */
EARL_NODISCARD earl_error *earl_list_losses(const earl_result *result, earl_losses *losses);

/** Whether a call path is that of MPI_Init or MPI_Finalize. */
bool earl_is_fringe(const earl_trace *trace, uint32_t callpath);

/** The call path that holds most of a metric, or EARL_EVERY if none holds any. */
uint32_t earl_worst_callpath(const earl_metric *metric);

/** Who bears a row's time: "ranks 1, 3-5, most on rank 3 (12 ms)". */
earl_label earl_bearers_label(const earl_metric *metric, const earl_row *row);

/** The figure called `name`, or NULL. */
const earl_figure *earl_find_figure(const earl_result *result, const char *name);
