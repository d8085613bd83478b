/* Small blocks that live as long as their owner, such as the columns of a trace with very many
 * locations. Each thread lays its blocks one after another in huge pages, so a loop over the
 * locations reads memory in order, and nothing is freed one by one. */
#pragma once

#include "base/util.h"

enum { EARL_ARENA_MOST = 8 << 10 };

/** All zeros is an empty arena. */
typedef struct {
  void *_Atomic chunks; /* Each starts with a pointer to the one before. */
  _Atomic uint64_t serial;
} earl_arena;

/** A block of 1 to EARL_ARENA_MOST bytes, or NULL. Threads: any. */
void *earl_arena_take(earl_arena *arena, size_t size);

/** Changes a block's size where it is, or returns false. A `size` of 0 gives it up. Room comes back
 *  only from the block that this thread took last. */
bool earl_arena_resize(earl_arena *arena, void *block, size_t old_size, size_t size);

/** Frees every block. */
void earl_arena_free(earl_arena *arena);
