/* A set of pointers that a handler of signals can read. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { EARL_SLOTS = 1024 };

typedef struct {
  void *_Atomic at[EARL_SLOTS];
} earl_slots;

/** Replaces one slot that holds `old`, which is NULL for a free one. False if there is none. */
static inline bool earl_slots_replace(earl_slots *slots, void *old, void *item) {
  for (size_t i = 0; i < EARL_SLOTS; i++) {
    if (slots->at[i] == old && atomic_compare_exchange_strong(&slots->at[i], &(void *){old}, item))
      return true;
  }
  return false;
}
