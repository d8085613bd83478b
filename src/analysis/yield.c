#include "analysis/yield.h"

earl_error *earl_yields_add(earl_yields *yields, const earl_trace *trace, size_t count) {
  earl_space *space = trace->job.space;
  const earl_yield empty = {.entries.space = space, .instances.space = space, .runs.space = space};
  for (size_t i = 0; i < count; i++) EARL_TRY(earl_vec_push(yields, empty));
  return NULL;
}

void earl_yields_free(earl_yields *yields) {
  EARL_EACH (yield, *yields) {
    earl_vec_free(&yield->entries);
    earl_vec_free(&yield->instances);
    earl_vec_free(&yield->runs);
  }
  earl_vec_free(yields);
}

earl_error *earl_yields_reduce(const earl_yields *yields, earl_result *result) {
  earl_space *space = result->trace->job.space;
  EARL_AUTOVEC(size_t) ends = {0}; /* By pattern, in `charges`. */
  EARL_AUTOVEC(earl_charge) charges = {.space = space};
  size_t patterns = result->patterns.count;
  EARL_TRY(earl_vec_fill(&ends, patterns + 1, 0));
  EARL_EACH (yield, *yields) {
    earl_space_trim(space);
    EARL_EACH (entry, yield->entries) ends.at[entry->pattern + 1]++;
  }
  for (size_t i = 1; i <= patterns; i++) ends.at[i] += ends.at[i - 1];
  EARL_TRY(earl_vec_reserve(&charges, ends.at[patterns]));
  EARL_EACH (yield, *yields) {
    earl_space_trim(space);
    EARL_EACH (entry, yield->entries) charges.at[ends.at[entry->pattern]++] = entry->charge;
  }
  for (size_t i = 0, first = 0; i < patterns; first = ends.at[i++])
    EARL_TRY(
        earl_metric_charge(result, result->patterns.at[i], charges.at + first, ends.at[i] - first));
  return NULL;
}
