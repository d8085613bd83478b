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

double earl_fix_gain(const earl_fix *fix) { return fix->seconds; }

double earl_fix_main_gain(const earl_fix *fix) { return fix->main_seconds; }

double earl_result_ideal_runtime(const earl_result *result) {
  return result->has_fixes ? result->ideal_runtime : NAN;
}
