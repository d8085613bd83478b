/* What the ranks of a cluster tell each other during detection. Every rank has a yield for every
 * task, so sums keep their order. Without a cluster, nothing here does anything. */
#pragma once

#include "analysis/yield.h"

/** Fails unless all ranks have declared the same patterns, in one order. */
EARL_NODISCARD earl_error *earl_plan_compare_ranks(const earl_plan *plan);

/** Moves the instances of the yields from `first` on to the owners of their locations. */
EARL_NODISCARD earl_error *earl_route_instances(const earl_result *result, earl_yields *yields,
                                                size_t first);

/** Shows every rank the waits of all locations, and which metrics have any. */
EARL_NODISCARD earl_error *earl_publish_waits(earl_result *result);

/** Moves all entries to the first rank. */
EARL_NODISCARD earl_error *earl_collect_entries(const earl_result *result, earl_yields *yields);
