#include "result/result.h"

#include <math.h>

const earl_fix *earl_result_fix(const earl_result *result, size_t index) {
  return index < result->fixes.count ? &result->fixes.at[index] : NULL;
}

earl_fix_kind earl_fix_get_kind(const earl_fix *fix) { return fix->kind; }

const char *earl_fix_kind_name(earl_fix_kind kind) {
  static const char *const names[] = {"balance", "balance_iterations", "halve", "halve_teams",
                                      "instant_network"};
  return (unsigned)kind < EARL_COUNT(names) ? names[kind] : NULL;
}

uint32_t earl_fix_callpath(const earl_fix *fix) { return fix->callpath; }

/* A task appears below whatever barrier or taskwait its thread ran it in. */
bool earl_fix_covers(const earl_result *result, const earl_fix *fix, uint32_t callpath) {
  const earl_trace *trace = result->trace;
  if (fix->callpath == EARL_EVERY || callpath >= trace->callpaths.count) return false;
  for (uint32_t a = fix->callpath, b = callpath; a != EARL_NONE && b != EARL_NONE;
       a = trace->callpaths.at[a].parent, b = trace->callpaths.at[b].parent) {
    const earl_callpath *own = &trace->callpaths.at[a];
    if (strcmp(earl_text(&trace->defs, own->name),
               earl_text(&trace->defs, trace->callpaths.at[b].name)) != 0)
      break;
    if (!strcmp(earl_text(&trace->defs, own->operation), "task")) return true;
  }
  return callpath == fix->callpath;
}

double earl_fix_gain(const earl_fix *fix) { return fix->seconds; }

double earl_fix_main_gain(const earl_fix *fix) { return fix->main_seconds; }

double earl_result_ideal_runtime(const earl_result *result) {
  return result->has_fixes ? result->ideal_runtime : NAN;
}
