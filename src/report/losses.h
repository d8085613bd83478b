/* Where a run loses time, as the text report and the page rank it. */
#pragma once

#include "report/names.h"

#include <earl/account.h>

typedef struct {
  const char *title;
  const char *text;          /* A finding's sentence, or "". */
  const earl_metric *metric; /* Or NULL. */
  uint32_t callpath;         /* Where it is worst, or EARL_EVERY. */
  double seconds, confidence;
  size_t serial; /* It settles ties. */
  /* Its own part of the metric at the call path, in the metric's unit, and who bears that. They
   * leave out what other findings explain, and are NaN and "" if the metric does not tell. */
  double at_callpath;
  earl_label who;
  bool is_useful; /* Whether the account counts its time as useful. */
} earl_loss;

typedef EARL_VEC(earl_loss) earl_losses;

/** Call paths are left out below this share of the main phase. */
#define EARL_LEAST_SHARE 0.001

/** The seconds of the account that losses, and the host's waits for devices, stand for. */
typedef struct {
  double lines[EARL_LINE_TOTAL];
  EARL_VEC(double[EARL_LINE_TOTAL]) callpaths;
} earl_explained;

/** Lists the result's findings, and each kind of wait that no finding shows, by their falling
 * seconds in the main phase. A dedicated master's waiting is left out. `explained` may be NULL. */
EARL_NODISCARD earl_error *earl_list_losses(const earl_result *result, earl_losses *losses,
                                            earl_explained *explained);

/** The seconds of all threads in the account's window, which shares refer to. */
double earl_main_total(const earl_result *result);

/** Whether it is the time in which a host is blocked while its device works. That is no loss. */
bool earl_is_wait_for_device(const earl_metric *metric);

/** The call path that holds most of a metric, or EARL_EVERY if none holds any. */
uint32_t earl_worst_callpath(const earl_metric *metric);

/** Who bears a row's time: "ranks 1, 3-5, most on rank 3 (12 ms)". */
earl_label earl_bearers_label(const earl_metric *metric, const earl_row *row);

/** The figure called `name`, or NULL. */
const earl_figure *earl_find_figure(const earl_result *result, const char *name);
