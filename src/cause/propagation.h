/* Turns delays into costs. A wait passes its costs on to the delays and the waits of its cause, so
 * the waits must come one by one, in the order of earl_sync_order(). */
#pragma once

#include "cause/block_costs.h"
#include "cause/contrast.h"
#include "cause/costs.h"

/** All that propagation needs to know of a wait, apart from the list of its delays. */
typedef struct {
  uint32_t callpath, cause_location;
  uint32_t pattern;
  uint32_t first_heir, end_heir; /* The rows of the waits in the cause's interval. */
  earl_delay_summary delays;
  int64_t length, waited;
} earl_wait_delays;

typedef struct {
  const earl_sync *sync;
  earl_costs costs;
  earl_heirs heirs; /* A rate for each slot, and then the share that propagates. */
  EARL_VEC(double) rates, columns;
  earl_block_costs blocks;
} earl_propagation;

/** `*p` starts with only `sync` and `costs` set, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_propagation_start(earl_propagation *p, earl_pace *pace);

void earl_propagation_deinit(earl_propagation *p);

EARL_NODISCARD earl_error *earl_propagate(earl_propagation *p, earl_id id,
                                          const earl_wait_delays *wait, const earl_delay *delays);

/** Completes `costs`. */
EARL_NODISCARD earl_error *earl_propagation_finish(earl_propagation *p, earl_pace *pace);
