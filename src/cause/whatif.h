#pragma once

#include "cause/choice.h"
#include "cause/replay.h"

#include <earl/replay.h>

struct earl_whatif {
  earl_trace *trace;
  earl_activities activities;
  earl_factors factors;
  bool instant_network;
};

static inline void earl_whatif_destroyp(earl_whatif **whatif) { earl_whatif_destroy(*whatif); }

/** Some work: that in the chosen call paths on the chosen locations. */
typedef struct {
  earl_choice callpaths, locations;
  bool is_all; /* Whether it takes in the time of first threads outside any region. */
} earl_work;

void earl_work_deinit(earl_work *work);

void earl_whatif_scale_work(earl_whatif *whatif, const earl_work *work, double factor);
EARL_NODISCARD earl_error *earl_whatif_balance_work(earl_whatif *whatif, const earl_work *work);

/** Whether any location that a replay runs has a node of it. */
bool earl_work_occurs(const earl_work *work, const earl_trace *trace);
