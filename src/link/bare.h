/* Calls whose producer has left their records out. */
#pragma once

#include "store/trace.h"

/** Whether a visit holds no record of MPI's or of one-sided communication, at any depth. */
bool earl_visit_is_bare(const earl_location *l, uint32_t enter);
