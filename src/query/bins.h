/* Ranges of a numeric field, for histograms and for series over time. */
#pragma once

#include "query/measure.h"

/** Where each bin starts, and where the last ends, in the field's raw values: ticks for a time.
 *  The last bin holds its end too. There is at least one bin. */
typedef EARL_VEC(double) earl_edges;

/** Lays bins over the values of a measure. See earl_grouping_add_bins(). */
EARL_NODISCARD earl_error *earl_bins_lay(const earl_measure *measure, earl_binning how, double size,
                                         earl_edges *edges);

/** The bin of a value, or the nearest one. `guess` is any bin; the search is quick if it is right.
 */
static inline size_t earl_bin_of(const earl_edges *edges, double value, size_t guess) {
  if (edges->at[guess] <= value && value < edges->at[guess + 1]) return guess;
  size_t low = 0;
  for (size_t bins = edges->count - 1; bins > 1; bins -= bins / 2)
    low += edges->at[low + bins / 2] <= value ? bins / 2 : 0;
  return low;
}
