/* Blocks of middle size, packed into huge pages. A store has hundreds of such arrays, and is read
 * in strides, so with ordinary pages much of the time goes to page faults and to misses of the TLB.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { EARL_POOL_LEAST = 64 << 10, EARL_POOL_MOST = 120 << 20 };

/** A block of EARL_POOL_LEAST to EARL_POOL_MOST bytes, or NULL. Threads: any, as for all here. */
void *earl_pool_take(size_t size);

/** Changes a block's size where it is, or returns false. A `size` of 0 frees it. */
bool earl_pool_resize(void *block, size_t old_size, size_t size);

/** Returns up to so many bytes of unused pages to the kernel, for memory that is taken elsewhere.
 */
void earl_pool_give_back(size_t bytes);
