#include "cause/heirs.h"

enum { FAN = 16 };

earl_error *earl_heirs_init(earl_heirs *heirs, size_t count, size_t width, earl_space *space) {
  *heirs = (earl_heirs){.width = width, .levels_used = 1, .rates.space = space};
  size_t nodes = 0;
  for (unsigned level = 0; level < EARL_HEIRS_LEVELS; level++, count /= FAN) {
    heirs->level_start[level] = nodes;
    nodes += count + 1;
  }
  return earl_vec_fill(&heirs->rates, nodes * width, 0);
}

static double *node_at(const earl_heirs *heirs, unsigned level, size_t index) {
  return heirs->rates.at + (heirs->level_start[level] + index) * heirs->width;
}

static inline void merge(double *into, const double *rates, size_t width) {
  for (size_t i = 0; i + 1 < width; i++) into[i] += rates[i];
  if (rates[width - 1] > into[width - 1]) into[width - 1] = rates[width - 1];
}

void earl_heirs_bequeath(earl_heirs *heirs, size_t first, size_t end, const double *rates) {
  for (unsigned level = 0; first < end; level++, first /= FAN, end /= FAN) {
    if (level == heirs->levels_used) heirs->levels_used++;
    for (; first < end && first % FAN; first++)
      merge(node_at(heirs, level, first), rates, heirs->width);
    while (first < end && end % FAN) merge(node_at(heirs, level, --end), rates, heirs->width);
  }
}

void earl_heirs_prefetch(const earl_heirs *heirs, size_t number) {
  __builtin_prefetch(node_at(heirs, 0, number));
}

void earl_heirs_collect(const earl_heirs *heirs, size_t number, double *rates) {
  for (size_t i = 0; i < heirs->width; i++) rates[i] = 0;
  for (unsigned level = 0; level < heirs->levels_used; level++, number /= FAN)
    merge(rates, node_at(heirs, level, number), heirs->width);
}
