/* Quantiles are exact, and are found by partitioning, in linear time. */
#include "query/statistics.h"

/* Moves the items below `pivot`, or with `or_equal` those up to it, to the start of a range; and
 * advances `*low` past them. */
static earl_error *partition(int64_t *items, size_t *low, size_t high, int64_t pivot, bool or_equal,
                             earl_worker *worker) {
  size_t split = *low;
  for (size_t i = split; i < high; i++) {
    EARL_POLL_AT(worker, i, high);
    int64_t item = items[i];
    items[i] = items[split];
    items[split] = item;
    split += (item < pivot) | (or_equal & (item == pivot));
  }
  *low = split;
  return NULL;
}

/* Puts the item that belongs at `target` there, with none larger before it or smaller after it. */
static earl_error *settle(int64_t *items, size_t low, size_t high, size_t target,
                          earl_worker *worker) {
  for (uint64_t random = high; high - low > 1;) {
    random = random * 6364136223846793005U + 1442695040888963407U;
    int64_t pivot = items[low + (random >> 16) % (high - low)];
    size_t split = low;
    EARL_TRY(partition(items, &split, high, pivot, false, worker));
    if (target < split) {
      high = split;
      continue;
    }
    if (split == low) EARL_TRY(partition(items, &split, high, pivot, true, worker));
    if (target < split) break;
    low = split;
  }
  return NULL;
}

static double raw_at(const earl_sample *sample, size_t place) {
  return earl_cell_raw(sample->type, earl_cell_rank(sample->type, sample->ranks[place]));
}

earl_error *earl_sample_variance(const earl_sample *sample, double mean, double *ret) {
  double squares = 0;
  for (size_t i = 0; i < sample->count; i++) {
    EARL_POLL_AT(sample->worker, i, sample->count);
    double deviation = raw_at(sample, i) - mean;
    squares += deviation * deviation;
  }
  *ret = sample->count > 1 ? squares / (double)(sample->count - 1) : 0;
  return NULL;
}

earl_error *earl_sample_quantile(earl_sample *sample, double share, double *ret) {
  const double exact = (double)(sample->count - 1) * share;
  const size_t place = (size_t)exact, low = sample->settled <= place ? sample->settled : 0;
  EARL_TRY(settle(sample->ranks, low, sample->count, place, sample->worker));
  sample->settled = place;
  *ret = raw_at(sample, place);
  if (exact == (double)place) return NULL;
  size_t least = place + 1;
  for (size_t i = least; i < sample->count; i++) {
    EARL_POLL_AT(sample->worker, i, sample->count);
    if (sample->ranks[i] < sample->ranks[least]) least = i;
  }
  const double next = raw_at(sample, least);
  if (next != *ret) *ret += (next - *ret) * (exact - (double)place);
  return NULL;
}

earl_error *earl_sample_distinct(const earl_sample *sample, earl_space *space, int64_t *ret) {
  EARL_AUTOMAP seen = {.slots.space = space};
  EARL_CLEANUP(earl_lexicon_free) earl_lexicon texts = {0};
  *ret = 0;
  for (size_t i = 0; i < sample->count; i++) {
    EARL_POLL_ROW(sample->worker, i, sample->count);
    const int64_t cell = sample->ranks[i];
    if (earl_map_get(&seen, 0, (uint64_t)cell) != EARL_NONE) continue;
    EARL_TRY(earl_map_put(&seen, 0, (uint64_t)cell, 0));
    if (sample->type == EARL_CELL_STRING) { /* Equal text may lie in several places. */
      if (earl_lexicon_find(&texts, 0, earl_cell_string(cell)) != EARL_NONE) continue;
      EARL_TRY(earl_lexicon_add(&texts, 0, earl_cell_string(cell)));
    }
    ++*ret;
  }
  return NULL;
}
