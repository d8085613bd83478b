#include "base/map.h"

earl_error *earl_map_grow(earl_map *map) {
  earl_map larger = {.slots.space = map->slots.space, .count = map->count};
  EARL_TRY(earl_vec_fill(&larger.slots, map->slots.count ? 2 * map->slots.count : 32, 0));
  EARL_EACH (slot, map->slots) {
    if (slot->used) *earl_map_probe(&larger, slot->a, slot->b) = *slot;
  }
  earl_vec_free(&map->slots);
  *map = larger;
  return NULL;
}

uint32_t earl_map_take(earl_map *map, uint64_t a, uint64_t b) {
  if (!map->count) return EARL_NONE;
  earl_map_slot *slots = map->slots.at, *found = earl_map_probe(map, a, b);
  if (!found->used) return EARL_NONE;
  uint32_t value = found->value;
  /* Later keys of the run move back into the hole, unless that is before their home. */
  size_t mask = map->slots.count - 1, hole = (size_t)(found - slots);
  for (size_t i = (hole + 1) & mask; slots[i].used; i = (i + 1) & mask) {
    if (((i - earl_map_home(map, slots[i].a, slots[i].b)) & mask) < ((i - hole) & mask)) continue;
    slots[hole] = slots[i];
    hole = i;
  }
  slots[hole].used = false;
  map->count--;
  return value;
}

void earl_map_free(earl_map *map) {
  earl_vec_free(&map->slots);
  map->count = 0;
}

uint64_t earl_hash_text(const char *text) {
  uint64_t hash = 0xCBF29CE484222325U;
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
  return hash;
}
