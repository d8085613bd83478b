#pragma once

#include "base/util.h"

/** The median of at least one value. Sets `*spread` to the median distance from it, and overwrites
 *  the values. */
int64_t earl_median(int64_t *values, size_t count, int64_t *spread);
