/* The statistics of one group's values, which a tally has lined up. */
#pragma once

#include "query/grouping.h"

typedef struct {
  earl_cell_type type;
  int64_t *ranks; /* Finding a quantile reorders them. */
  size_t count;   /* At least 1. */
  earl_worker *worker;
  size_t settled; /* No rank before this place is larger than any from it on. */
} earl_sample;

/** That of a sample, in raw values; 0 for one value. */
EARL_NODISCARD earl_error *earl_sample_variance(const earl_sample *sample, double mean,
                                                double *ret);

/** The raw value at `share`, from 0 to 1, between the neighbours in order. */
EARL_NODISCARD earl_error *earl_sample_quantile(earl_sample *sample, double share, double *ret);

EARL_NODISCARD earl_error *earl_sample_distinct(const earl_sample *sample, earl_space *space,
                                                int64_t *ret);
