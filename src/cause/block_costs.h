/* The costs of delays that are whole blocks of a location's checkpoints (cause/checkpoints.h). They
 * are kept as rates on the blocks, and spelt out by call path once, at the end. */
#pragma once

#include "cause/heirs.h"
#include "cause/ledger.h"
#include "cause/sync.h"

/** It starts with only `sync` and `ledger` set. */
typedef struct {
  const earl_sync *sync;
  earl_ledger *ledger;
  EARL_VEC(earl_heirs *) rates; /* By location, and then by block; mostly NULL. */
} earl_block_costs;

void earl_block_costs_deinit(earl_block_costs *costs);

/** Charges each tick of work in the blocks `first` to `end` - 1 with `rates`: one for each column
 * of the ledger, and then a 0. */
EARL_NODISCARD earl_error *earl_block_costs_add(earl_block_costs *costs, uint32_t location,
                                                uint32_t first, uint32_t end, const double *rates);

/** Adds the costs to the ledger, which must have all its other entries by now. */
EARL_NODISCARD earl_error *earl_block_costs_post(const earl_block_costs *costs, earl_pace *pace);
