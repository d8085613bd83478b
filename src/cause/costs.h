/* Delay costs on their way to becoming metrics. */
#pragma once

#include "cause/blame.h"
#include "cause/ledger.h"

/** A kind of waiting, whose costs are kept apart from others'. */
typedef struct {
  earl_cause_rule rule;
  const char *title;
  uint32_t slot; /* Its number among the kinds that occur, or EARL_NONE. */
} earl_wait_kind;

/* The columns that each slot has in the two ledgers. */
enum { EARL_SHORT_TERM, EARL_LONG_TERM, EARL_TERMS };
enum { EARL_DIRECT, EARL_INDIRECT, EARL_PROPAGATING, EARL_TERMINAL, EARL_CLASSES };

/* A master's waits on a serial call path, and the workers that each tick of them leaves idle. */
enum { EARL_IDLE_WAITED, EARL_IDLE_RATE, EARL_IDLE_COLUMNS };

typedef struct {
  EARL_VEC(earl_wait_kind) kinds;
  EARL_VEC(uint32_t) slots; /* By pattern; EARL_NONE if its waits have no cost. */
  uint32_t slot_count;
  uint32_t idle_slot;  /* That of idle workers, or EARL_NONE without forks. */
  earl_ledger delays;  /* At the causes. */
  earl_ledger classes; /* At the waits. */
  earl_ledger idle;
} earl_costs;

/** Lists the kinds. `*costs` starts as all zeros, and needs releasing even if this fails. */
EARL_NODISCARD earl_error *earl_costs_init(earl_costs *costs, const earl_sync *sync);
void earl_costs_deinit(earl_costs *costs);

/** Charges the serial work of masters with the workers that it leaves idle, and fills `idle`. */
EARL_NODISCARD earl_error *earl_costs_charge_idle(earl_costs *costs, const earl_sync *sync,
                                                  earl_pace *pace);

/** Makes the tree of metrics. */
EARL_NODISCARD earl_error *earl_costs_post(const earl_costs *costs, earl_blame *blame,
                                           earl_result *result);
