#include "cause/heirs.h"

enum { FAN = EARL_HEIRS_FAN };

earl_error *earl_heirs_init(earl_heirs *heirs, size_t count, size_t width, earl_space *space) {
  *heirs =
      (earl_heirs){.width = width, .levels_used = 1, .families.space = space, .rates.space = space};
  size_t families = 0;
  for (unsigned level = 0; level < EARL_HEIRS_LEVELS; level++) {
    heirs->level_start[level] = families;
    families += (count /= FAN) + 1;
  }
  EARL_TRY(earl_vec_resize(&heirs->families, families));
  for (size_t i = 0; i < families; i++) {
    if (i % (1 << 18) == 0 && i) earl_space_trim(space);
    heirs->families.at[i] = (earl_siblings){EARL_NONE, FAN};
  }
  return NULL;
}

void earl_heirs_deinit(earl_heirs *heirs) {
  earl_vec_free(&heirs->families);
  earl_vec_free(&heirs->rates);
  earl_vec_free(&heirs->unused);
}

static inline earl_siblings *family_of(const earl_heirs *heirs, unsigned level, size_t node) {
  return &heirs->families.at[heirs->level_start[level] + node / FAN];
}

static inline double *rates_of(const earl_heirs *heirs, const earl_siblings *family, size_t node) {
  return heirs->rates.at + ((size_t)family->place * FAN + node % FAN) * heirs->width;
}

static inline void merge(double *into, const double *rates, size_t width) {
  for (size_t i = 0; i + 1 < width; i++) into[i] += rates[i];
  if (rates[width - 1] > into[width - 1]) into[width - 1] = rates[width - 1];
}

static earl_error *give_place(earl_heirs *heirs, earl_siblings *family) {
  const size_t numbers = FAN * heirs->width, places = heirs->rates.count / numbers;
  if (!heirs->unused.count) {
    EARL_TRY(earl_vec_reserve(&heirs->unused, places + 1));
    EARL_TRY(earl_vec_reserve(&heirs->rates, numbers));
    heirs->rates.count += numbers;
    heirs->unused.at[heirs->unused.count++] = (uint32_t)places;
  }
  family->place = heirs->unused.at[--heirs->unused.count];
  memset(rates_of(heirs, family, 0), 0, numbers * sizeof(double));
  return NULL;
}

/* The nodes are siblings. */
static inline earl_error *leave_to(earl_heirs *heirs, unsigned level, size_t first, size_t end,
                                   const double *rates) {
  if (first == end) return NULL;
  earl_siblings *family = family_of(heirs, level, first);
  if (!family->open) return NULL;
  if (family->place == EARL_NONE) EARL_TRY(give_place(heirs, family));
  for (size_t node = first; node < end; node++)
    merge(rates_of(heirs, family, node), rates, heirs->width);
  return NULL;
}

earl_error *earl_heirs_bequeath(earl_heirs *heirs, size_t first, size_t end, const double *rates) {
  for (unsigned level = 0; first < end; level++) {
    if (level == heirs->levels_used) heirs->levels_used++;
    const size_t first_whole = (first + FAN - 1) / FAN, end_whole = end / FAN;
    if (first_whole > end_whole) return leave_to(heirs, level, first, end, rates);
    EARL_TRY(leave_to(heirs, level, first, first_whole * FAN, rates));
    EARL_TRY(leave_to(heirs, level, end_whole * FAN, end, rates));
    first = first_whole;
    end = end_whole;
  }
  return NULL;
}

void earl_heirs_collect(const earl_heirs *heirs, size_t number, double *rates) {
  for (size_t i = 0; i < heirs->width; i++) rates[i] = 0;
  for (unsigned level = 0; level < heirs->levels_used; level++, number /= FAN) {
    const earl_siblings *family = family_of(heirs, level, number);
    if (family->place != EARL_NONE) merge(rates, rates_of(heirs, family, number), heirs->width);
  }
}
