#include "base/keys.h"

enum { FEW = 48, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void insertion_sort(uint64_t *keys, size_t count) {
  for (size_t i = 1; i < count; i++) {
    uint64_t key = keys[i];
    size_t place = i;
    for (; place && keys[place - 1] > key; place--) keys[place] = keys[place - 1];
    keys[place] = key;
  }
}

static void sort_by_digit(const earl_keys *from, earl_keys *to, unsigned shift) {
  size_t starts[DIGITS + 1] = {0};
  EARL_EACH (key, *from) starts[(*key >> shift) % DIGITS + 1]++;
  for (size_t i = 1; i < DIGITS; i++) starts[i] += starts[i - 1];
  EARL_EACH (key, *from) to->at[starts[(*key >> shift) % DIGITS]++] = *key;
}

earl_error *earl_keys_sort(earl_keys *keys) {
  uint64_t varying = 0;
  bool sorted = true, lower_halves_sorted = true;
  for (size_t i = 1; i < keys->count; i++) {
    uint64_t before = keys->at[i - 1], key = keys->at[i];
    varying |= before ^ key;
    sorted &= before <= key;
    lower_halves_sorted &= (uint32_t)before <= (uint32_t)key;
  }
  if (sorted) return NULL;
  if (keys->count <= FEW) return insertion_sort(keys->at, keys->count), NULL;
  EARL_CLEANUP(earl_vec_free) earl_keys other = {.space = keys->space};
  EARL_TRY(earl_vec_resize(&other, keys->count));
  for (unsigned shift = lower_halves_sorted ? 32 : 0; shift < 64; shift += DIGIT_BITS) {
    if (!((varying >> shift) % DIGITS)) continue;
    sort_by_digit(keys, &other, shift);
    earl_keys swapped = *keys;
    *keys = other;
    other = swapped;
  }
  return NULL;
}
