/* Sorts 64-bit keys. With an index in their lower half, that orders anything stably. */
#pragma once

#include "base/vec.h"

typedef EARL_VEC(uint64_t) earl_keys;

/** Takes linear time, and one pass if they are in order already. */
EARL_NODISCARD earl_error *earl_keys_sort(earl_keys *keys);
