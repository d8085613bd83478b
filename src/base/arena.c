#include "base/arena.h"

#include "base/pool.h"

#include <stdatomic.h>

enum { CHUNK_BYTES = 2 * EARL_POOL_LEAST, ALIGNMENT = 8 };

/* The unused end of this thread's chunk. An arena's address may be used again, but not its serial.
 */
static _Thread_local struct {
  uint64_t serial;
  char *next, *end;
} own;

static size_t aligned(size_t size) { return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

static bool add_chunk(earl_arena *arena) {
  static _Atomic uint64_t serials;
  void **chunk = earl_pool_take(CHUNK_BYTES);
  if (!chunk) return false;
  *chunk = atomic_exchange(&arena->chunks, chunk);
  atomic_compare_exchange_strong(&arena->serial, &(uint64_t){0}, ++serials);
  own.serial = arena->serial;
  own.next = (char *)(chunk + 1);
  own.end = (char *)chunk + CHUNK_BYTES;
  return true;
}

void *earl_arena_take(earl_arena *arena, size_t size) {
  const bool has_room =
      own.serial == arena->serial && aligned(size) <= (size_t)(own.end - own.next);
  if (!has_room && !add_chunk(arena)) return NULL;
  own.next += aligned(size);
  return own.next - aligned(size);
}

bool earl_arena_resize(earl_arena *arena, void *block, size_t old_size, size_t size) {
  char *start = block;
  if (own.serial != arena->serial || start + aligned(old_size) != own.next ||
      aligned(size) > (size_t)(own.end - start))
    return size <= old_size;
  own.next = start + aligned(size);
  return true;
}

void earl_arena_free(earl_arena *arena) {
  for (void **chunk = arena->chunks, **before; chunk; chunk = before) {
    before = *chunk;
    earl_pool_resize(chunk, CHUNK_BYTES, 0);
  }
  arena->chunks = NULL;
  arena->serial = 0;
}
