#pragma once

#include "replay/replay.h"

#include <earl/replay.h>

struct earl_whatif {
  earl_trace *trace;
  const earl_result *result; /* Whose users' patterns add edges; or NULL. */
  earl_scenario scenario;
  bool has_callees;
};

static inline void earl_whatif_destroyp(earl_whatif **whatif) { earl_whatif_destroy(*whatif); }

/** Whether any location that a replay runs, among the chosen ones or else all, has that work. */
bool earl_change_occurs(const earl_change *change, const earl_trace *trace,
                        const earl_choice *locations);
