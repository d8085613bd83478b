/* The Cartesian topologies of MPI's communicators. */
#pragma once

#include "store/trace.h"

enum { EARL_MOST_NEIGHBOURS = 32 };

/** The COMM index of the location's only topology, or EARL_NONE. */
uint32_t earl_only_topology(const earl_definitions *defs, uint32_t location);

/** Gets the ranks next to `rank`, and returns their number; EARL_NONE without a topology. */
uint32_t earl_neighbours(const earl_definitions *defs, uint32_t comm, uint32_t rank,
                         uint32_t ret[EARL_MOST_NEIGHBOURS]);
