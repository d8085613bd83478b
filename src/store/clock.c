#include "store/clock.h"

static int64_t upper_half(int64_t ticks) { return ticks & ~(int64_t)UINT32_MAX; }

earl_error *earl_clock_reserve(earl_clock *clock, size_t count) {
  EARL_TRY(earl_vec_reserve(&clock->low, count - clock->low.count));
  return earl_vec_reserve(&clock->high, count / EARL_CLOCK_BLOCK + 1 - clock->high.count);
}

/* Appends `count` timestamps that fit the last block, which has `used` so far. */
static earl_error *extend_block(earl_clock *clock, size_t used, const int64_t *ticks,
                                size_t count) {
  if (!used) EARL_TRY(earl_vec_push(&clock->high, upper_half(ticks[0])));
  int64_t *high = &clock->high.at[clock->high.count - 1];
  if (!(*high & 1) && *high != upper_half(ticks[count - 1])) {
    EARL_TRY(earl_vec_reserve(&clock->spill, EARL_CLOCK_BLOCK));
    size_t first = clock->spill.count;
    for (size_t i = 0; i < EARL_CLOCK_BLOCK; i++)
      clock->spill.at[clock->spill.count++] = (int32_t)(*high >> 32);
    *high = 2 * (int64_t)first + 1;
  }
  for (size_t i = 0; *high & 1 && i < count; i++)
    clock->spill.at[(size_t)*high / 2 + used + i] = (int32_t)(ticks[i] >> 32);
  uint32_t *low = clock->low.at + clock->low.count;
#pragma GCC unroll 8
  for (size_t i = 0; i < count; i++) low[i] = (uint32_t)ticks[i];
  clock->low.count += count;
  return NULL;
}

earl_error *earl_clock_append(earl_clock *clock, const int64_t *ticks, size_t count) {
  EARL_TRY(earl_vec_reserve(&clock->low, count));
  for (size_t done = 0, piece = 0; done < count; done += piece) {
    size_t used = clock->low.count % EARL_CLOCK_BLOCK, room = EARL_CLOCK_BLOCK - used;
    piece = count - done < room ? count - done : room;
    EARL_TRY(extend_block(clock, used, ticks + done, piece));
  }
  return NULL;
}

static uint32_t search_between(const earl_clock *clock, int64_t ticks, size_t low, size_t high) {
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (earl_clock_at(clock, (uint32_t)middle) < ticks) low = middle + 1;
    else high = middle;
  }
  return (uint32_t)low;
}

uint32_t earl_clock_search(const earl_clock *clock, int64_t ticks) {
  return search_between(clock, ticks, 0, clock->low.count);
}

uint32_t earl_clock_search_near(const earl_clock *clock, int64_t ticks, uint32_t guess) {
  const int64_t count = (int64_t)clock->low.count;
  int64_t low = earl_min(guess, count), high = low;
  for (int64_t step = 16; low && earl_clock_at(clock, (uint32_t)low - 1) >= ticks; step *= 4) {
    high = low;
    low = earl_max(0, low - step);
  }
  for (int64_t step = 16; high < count && earl_clock_at(clock, (uint32_t)high) < ticks; step *= 4) {
    low = high;
    high = earl_min(count, high + step);
  }
  return search_between(clock, ticks, low, high);
}
