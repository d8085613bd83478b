/* A hash map from two 64-bit words to a 32-bit value. All zeros is an empty map. */
#pragma once

#include "base/vec.h"

typedef struct {
  uint64_t a, b;
  uint32_t value;
  bool used;
} earl_map_slot;

typedef struct {
  EARL_VEC(earl_map_slot) slots; /* A power of two of them, at most half used. */
  size_t count;
} earl_map;

#define EARL_AUTOMAP EARL_CLEANUP(earl_map_free) earl_map

static inline size_t earl_map_home(const earl_map *map, uint64_t a, uint64_t b) {
  uint64_t hash = (a ^ (b * 0xBF58476D1CE4E5B9U)) * 0x9E3779B97F4A7C15U;
  hash = (hash ^ hash >> 32) * 0x94D049BB133111EBU;
  return (hash >> 24) & (map->slots.count - 1);
}

/** The key's slot, or the free one where it would go. The map must have slots. */
static inline earl_map_slot *earl_map_probe(const earl_map *map, uint64_t a, uint64_t b) {
  for (size_t i = earl_map_home(map, a, b);; i = (i + 1) & (map->slots.count - 1)) {
    earl_map_slot *slot = &map->slots.at[i];
    if (!slot->used || (slot->a == a && slot->b == b)) return slot;
  }
}

/** The key's value, or EARL_NONE. */
static inline uint32_t earl_map_get(const earl_map *map, uint64_t a, uint64_t b) {
  if (!map->count) return EARL_NONE;
  const earl_map_slot *slot = earl_map_probe(map, a, b);
  return slot->used ? slot->value : EARL_NONE;
}

EARL_NODISCARD earl_error *earl_map_grow(earl_map *map);

/** Sets the key's value. */
EARL_NODISCARD static inline earl_error *earl_map_put(earl_map *map, uint64_t a, uint64_t b,
                                                      uint32_t value) {
  if (EARL_UNLIKELY(2 * map->count >= map->slots.count)) EARL_TRY(earl_map_grow(map));
  earl_map_slot *slot = earl_map_probe(map, a, b);
  map->count += !slot->used;
  *slot = (earl_map_slot){a, b, value, true};
  return NULL;
}

/** Removes the key, and returns its value or EARL_NONE. */
uint32_t earl_map_take(earl_map *map, uint64_t a, uint64_t b);

void earl_map_free(earl_map *map);

/** Hashes text, for use as a key. Equal hashes still need their texts compared. */
uint64_t earl_hash_text(const char *text);
