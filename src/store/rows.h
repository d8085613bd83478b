/* Searches in tables whose rows are sorted by their first member, a uint32_t such as an event. */
#pragma once

#include "base/vec.h"

/** The number of rows whose first member is below `event`. */
#define earl_rows_before(vec, event)                                                               \
  earl_rows_before_raw((vec)->at, sizeof *(vec)->at, (uint32_t)(vec)->count, (event), EARL_NONE)

/** The first row whose first member is `event`, or EARL_NONE. */
#define earl_row_find(vec, event) earl_row_find_near(vec, event, &(uint32_t){EARL_NONE})

/** The same for a run of look-ups, which are quick if each lies soon after the last. `*hint` starts
 *  as EARL_NONE; any value is safe, even one from another table. */
#define earl_row_find_near(vec, event, hint)                                                       \
  earl_row_find_raw((vec)->at, sizeof *(vec)->at, (uint32_t)(vec)->count, (event), (hint))

static inline uint32_t earl_row_key(const void *rows, size_t row_size, uint32_t row) {
  return *(const uint32_t *)((const char *)rows + row * row_size);
}

/** Searches outwards from the row `guess`. If there is none such, it guesses that the keys are
 *  spread evenly, which spares most of the cache misses of a binary search. */
uint32_t earl_rows_search(const void *rows, size_t row_size, uint32_t count, uint32_t event,
                          uint32_t guess);

static inline uint32_t earl_rows_before_raw(const void *rows, size_t row_size, uint32_t count,
                                            uint32_t event, uint32_t guess) {
  return count ? earl_rows_search(rows, row_size, count, event, guess) : 0;
}

static inline uint32_t earl_row_find_raw(const void *rows, size_t row_size, uint32_t count,
                                         uint32_t event, uint32_t *hint) {
  uint32_t row = *hint;
  if (row < count && earl_row_key(rows, row_size, row) < event) {
    if (++row < count && earl_row_key(rows, row_size, row) < event) row++;
    if (row < count && earl_row_key(rows, row_size, row) == event) return *hint = row;
  }
  row = *hint = earl_rows_before_raw(rows, row_size, count, event, row);
  return row < count && earl_row_key(rows, row_size, row) == event ? row : EARL_NONE;
}
