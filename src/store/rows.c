#include "store/rows.h"

enum { FEW = 8 };

uint32_t earl_rows_search(const void *rows, size_t row_size, uint32_t count, uint32_t event,
                          uint32_t guess) {
  if (guess >= count) {
    const uint32_t last = earl_row_key(rows, row_size, count - 1);
    if (event > last) return count;
    guess = count < FEW ? count / 2 : (uint32_t)((uint64_t)event * count / ((uint64_t)last + 1));
  }
  uint32_t low = 0, high = count;
  const bool is_later = earl_row_key(rows, row_size, guess) < event;
  if (is_later) low = guess + 1;
  else high = guess;
  for (uint64_t step = 2; step <= high - low; step *= FEW) {
    const uint32_t probe = is_later ? low + (uint32_t)step - 1 : high - (uint32_t)step;
    const bool is_before = earl_row_key(rows, row_size, probe) < event;
    if (is_before) low = probe + 1;
    else high = probe;
    if (is_before != is_later) break;
  }
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (earl_row_key(rows, row_size, middle) < event) low = middle + 1;
    else high = middle;
  }
  return low;
}
