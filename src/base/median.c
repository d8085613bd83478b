#include "base/median.h"

static int by_value(const void *a, const void *b) {
  return EARL_ORDER(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t earl_median(int64_t *values, size_t count, int64_t *spread) {
  qsort(values, count, sizeof *values, by_value);
  const int64_t median = values[count / 2];
  for (size_t i = 0; i < count; i++) values[i] = earl_max(values[i] - median, median - values[i]);
  qsort(values, count, sizeof *values, by_value);
  *spread = values[count / 2];
  return median;
}
