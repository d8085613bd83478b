/* Sorts arrays. The second copy that a sort needs lies in the array's own space. */
#include "base/vec.h"

enum { SHORTEST_RUN = 8, TRIM_STRIDE = 1 << 14, FEW = 256 };
enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static inline void copy_item(char *to, const char *from, size_t size) {
  if (size % 8) {
    memcpy(to, from, size);
    return;
  }
  for (size_t done = 0; done < size; done += 8) {
    memcpy(to + done, from + done, 8);
    __asm__ volatile(""); /* Or the loop becomes a call again. */
  }
}

typedef struct {
  size_t size;
  earl_compare_fn compare;
  earl_space *space;
} sorter;

/* The length of the run that starts the items. A short one is extended by insertion. */
static size_t take_run(const sorter *s, char *items, size_t count, char *spare) {
  const size_t size = s->size;
  size_t end = 1;
  for (; end < count; end++) {
    if (end % TRIM_STRIDE == 0) earl_space_trim(s->space);
    if (s->compare(items + (end - 1) * size, items + end * size) <= 0) continue;
    if (end >= SHORTEST_RUN || !spare) break;
    char *place = items + end * size;
    copy_item(spare, place, size);
    do copy_item(place, place - size, size);
    while ((place -= size) > items && s->compare(place - size, spare) > 0);
    copy_item(place, spare, size);
  }
  return end;
}

/* Merges two neighbouring runs. The left one moves to `spare` first. */
static void merge(const sorter *s, char *left, char *right, const char *end, char *spare) {
  const size_t size = s->size;
  while (left < right && s->compare(left, right) <= 0) left += size;
  const char *from = spare, *spare_end = spare + (right - left);
  for (size_t done = 0, piece = TRIM_STRIDE * size; left + done < right; done += piece) {
    if (done) earl_space_trim(s->space);
    memcpy(spare + done, left + done,
           (size_t)earl_min((int64_t)piece, right - left - (int64_t)done));
  }
  for (size_t step = 1; from < spare_end; left += size, step++) {
    if (step % TRIM_STRIDE == 0) earl_space_trim(s->space);
    const bool takes_right = right < end && s->compare(right, from) < 0;
    copy_item(left, takes_right ? right : from, size);
    right += takes_right ? size : 0;
    from += takes_right ? 0 : size;
  }
}

/* Merges the runs that the items come in, those of about equal length first. */
static void merge_runs(const sorter *s, char *items, size_t count, char *spare) {
  size_t starts[66] = {0}, depth = 0;
  for (size_t end = 0; end < count;) {
    starts[depth++] = end;
    end += take_run(s, items + end * s->size, count - end, spare);
    for (; depth > 1 &&
           (end == count || starts[depth - 1] - starts[depth - 2] < 2 * (end - starts[depth - 1]));
         depth--)
      merge(s, items + starts[depth - 2] * s->size, items + starts[depth - 1] * s->size,
            items + end * s->size, spare);
  }
}

void earl_vec_sort_raw(earl_vec *vec, size_t item_size, earl_compare_fn compare) {
  const sorter s = {item_size, compare, vec->space};
  if (vec->count < 2 || take_run(&s, vec->at, vec->count, NULL) == vec->count) return;
  EARL_CLEANUP(earl_vec_free)
  earl_vec spare = {.space =
                        earl_space_is_file(vec->space) && vec->count > FEW ? vec->space : NULL};
  earl_error *error = earl_vec_resize_raw(&spare, vec->count, item_size);
  if (error) qsort(vec->at, vec->count, item_size, compare); /* It needs no memory. */
  else merge_runs(&s, vec->at, vec->count, spare.at);
  earl_error_destroy(error);
}

/* The upper bits of an item's keys, each less its least value, and then the item's index. */
typedef uint64_t packed;
typedef EARL_VEC(packed) packed_keys;

static unsigned width_of(uint64_t number) { return number ? 64 - __builtin_clzll(number) : 0; }

/* Returns the number of bits that tell the packed keys apart. */
static unsigned pack_keys(const earl_vec *vec, size_t size, earl_keys_fn keys_of, packed *ret) {
  const unsigned index_bits = width_of(vec->count);
  uint64_t keys[EARL_SORT_KEYS] = {0}, least[EARL_SORT_KEYS], most[EARL_SORT_KEYS] = {0};
  memset(least, 0xFF, sizeof least);
  for (size_t i = 0; i < vec->count; i++) {
    if (i % TRIM_STRIDE == 0) earl_space_trim(vec->space);
    keys_of((const char *)vec->at + i * size, keys);
    for (size_t k = 0; k < EARL_SORT_KEYS; k++) {
      least[k] = keys[k] < least[k] ? keys[k] : least[k];
      most[k] = keys[k] > most[k] ? keys[k] : most[k];
    }
  }
  unsigned kept[EARL_SORT_KEYS], dropped[EARL_SORT_KEYS], bits = 0;
  for (size_t k = 0; k < EARL_SORT_KEYS; k++) {
    const unsigned width = width_of(most[k] - least[k]);
    bits += kept[k] = (unsigned)earl_min(width, 64 - index_bits - bits);
    dropped[k] = width - kept[k];
  }
  for (size_t i = 0; i < vec->count; i++) {
    if (i % TRIM_STRIDE == 0) earl_space_trim(vec->space);
    keys_of((const char *)vec->at + i * size, keys);
    packed key = 0;
    for (size_t k = 0; k < EARL_SORT_KEYS; k++) {
      if (kept[k]) key = key << kept[k] | (keys[k] - least[k]) >> dropped[k];
    }
    ret[i] = key << index_bits | i;
  }
  return bits;
}

static inline unsigned digit_of(packed key, unsigned shift) {
  return (unsigned)(key >> shift) % DIGITS;
}

/* Swaps the two arrays, unless all keys have the same digit. */
static void sort_by_digit(packed_keys *from, packed_keys *to, unsigned shift) {
  uint32_t starts[DIGITS + 1] = {0};
  for (size_t i = 0; i < from->count; i++) {
    if (i % TRIM_STRIDE == 0) earl_space_trim(from->space);
    starts[digit_of(from->at[i], shift) + 1]++;
  }
  if (starts[digit_of(from->at[0], shift) + 1] == from->count) return;
  for (size_t i = 1; i < DIGITS; i++) starts[i] += starts[i - 1];
  for (size_t i = 0; i < from->count; i++) {
    if (i % TRIM_STRIDE == 0) earl_space_trim(from->space);
    to->at[starts[digit_of(from->at[i], shift)]++] = from->at[i];
  }
  const packed_keys sorted = *to;
  *to = *from;
  *from = sorted;
}

static earl_error *order_by_keys(const earl_vec *vec, size_t size, earl_keys_fn keys_of,
                                 packed_keys *ret) {
  EARL_CLEANUP(earl_vec_free) packed_keys other = {.space = vec->space};
  EARL_TRY(earl_vec_resize(ret, vec->count));
  EARL_TRY(earl_vec_resize(&other, vec->count));
  const unsigned bits = pack_keys(vec, size, keys_of, ret->at);
  for (unsigned shift = 0; shift < bits; shift += DIGIT_BITS)
    sort_by_digit(ret, &other, width_of(vec->count) + shift);
  return NULL;
}

earl_error *earl_vec_sort_by_raw(earl_vec *vec, size_t size, earl_keys_fn keys_of,
                                 earl_compare_fn compare) {
  const sorter s = {size, compare, vec->space};
  if (vec->count < DIGITS || vec->count > UINT32_MAX)
    return earl_vec_sort_raw(vec, size, compare), NULL;
  if (take_run(&s, vec->at, vec->count, NULL) == vec->count) return NULL;
  EARL_CLEANUP(earl_vec_free) packed_keys order = {.space = vec->space};
  EARL_CLEANUP(earl_vec_free) earl_vec sorted = {.space = vec->space};
  EARL_TRY(order_by_keys(vec, size, keys_of, &order));
  EARL_TRY(earl_vec_resize_raw(&sorted, vec->count, size));
  const packed index = ((packed)1 << width_of(vec->count)) - 1;
  char *from = vec->at, *to = sorted.at;
  for (size_t i = 0; i < vec->count; i++) {
    if (i % 256 == 0) earl_space_trim(vec->space);
    if (i + 16 < vec->count) __builtin_prefetch(from + (order.at[i + 16] & index) * size);
    copy_item(to + i * size, from + (order.at[i] & index) * size, size);
  }
  for (size_t first = 0, end = 1; first < vec->count; first = end++) {
    if (first % TRIM_STRIDE == 0) earl_space_trim(vec->space);
    while (end < vec->count && (order.at[end] ^ order.at[first]) <= index) end++;
    if (end - first > 1) merge_runs(&s, to + first * size, end - first, from);
  }
  const earl_vec unsorted = *vec;
  *vec = sorted;
  sorted = unsorted;
  return NULL;
}
