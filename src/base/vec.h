/* Growable arrays. All zeros is an empty array on the heap. One that grows with the trace starts as
 * `{.space = trace->job.space}`, so that it obeys the memory budget. An array with items but no
 * block is borrowed, from a mapped file or another trace: read it or free it, but do not grow it.
 */
#pragma once

#include "base/space.h"

typedef struct {
  void *at;
  size_t count, block_bytes;
  earl_space *space;
} earl_vec;

#define EARL_VEC(type)                                                                             \
  union {                                                                                          \
    struct {                                                                                       \
      __typeof__(type) *at;                                                                        \
      size_t count, block_bytes;                                                                   \
      earl_space *space;                                                                           \
    };                                                                                             \
    earl_vec raw;                                                                                  \
  }

/** Declares an array that is freed when it leaves its scope. */
#define EARL_AUTOVEC(type) EARL_CLEANUP(earl_vec_free) EARL_VEC(type)

/** Loops over pointers to the items of an array, which must not grow meanwhile. */
#define EARL_EACH(item, vec)                                                                       \
  for (__typeof__((vec).at[0]) *(item) = (vec).at,                                                 \
                               *item##_end_ = (item) ? (item) + (vec).count : NULL;                \
       (item) != item##_end_; (item)++)

/** Makes room for `more` further items. Like the next four, it yields an error or NULL. */
#define earl_vec_reserve(vec, more) earl_vec_reserve_raw(&(vec)->raw, (more), sizeof *(vec)->at)

/** Appends an item. Put a compound literal in parentheses. */
#define earl_vec_push(vec, item)                                                                   \
  ({                                                                                               \
    __typeof__(vec) to_ = (vec);                                                                   \
    __typeof__(*to_->at) item_ = (item);                                                           \
    earl_error *full_ = earl_vec_reserve(to_, 1);                                                  \
    if (!full_) to_->at[to_->count++] = item_;                                                     \
    full_;                                                                                         \
  })

/** Appends `count` items, which must lie outside the array. */
#define earl_vec_append(vec, items, count)                                                         \
  earl_vec_append_raw(&(vec)->raw, (items), (count), sizeof *(vec)->at)

/** Sets the count, allocating no more than it needs. New items are uninitialised. */
#define earl_vec_resize(vec, count) earl_vec_resize_raw(&(vec)->raw, (count), sizeof *(vec)->at)

/** Sets the count, and every byte of every item to `byte`. */
#define earl_vec_fill(vec, count, byte)                                                            \
  earl_vec_fill_raw(&(vec)->raw, (count), sizeof *(vec)->at, (byte))

/** Gives back the room beyond the count. */
#define earl_vec_shrink(vec) earl_vec_shrink_raw(&(vec)->raw, sizeof *(vec)->at)

typedef int (*earl_compare_fn)(const void *left, const void *right);

/** Sorts with a qsort comparison, which must tell any two different items apart. */
#define earl_vec_sort(vec, compare) earl_vec_sort_raw(&(vec)->raw, sizeof *(vec)->at, (compare))

enum { EARL_SORT_KEYS = 4 };

/** Sets some of an item's keys, the most significant first. The others stay 0. */
typedef void (*earl_keys_fn)(const void *item, uint64_t keys[EARL_SORT_KEYS]);

/** The same order, but quicker for many items in no order. `compare` must agree with the keys, and
 *  is asked only where those leave it open. The items may move to another block. */
#define earl_vec_sort_by(vec, keys_of, compare)                                                    \
  earl_vec_sort_by_raw(&(vec)->raw, sizeof *(vec)->at, (keys_of), (compare))

/** A signed number as a key. */
static inline uint64_t earl_signed_key(int64_t number) {
  return (uint64_t)number ^ UINT64_C(1) << 63;
}

/** Empties and frees the array that `vec` points to. It keeps its space. */
void earl_vec_free(void *vec);

EARL_NODISCARD earl_error *earl_vec_grow_raw(earl_vec *vec, size_t more, size_t item_size);
EARL_NODISCARD earl_error *earl_vec_append_raw(earl_vec *vec, const void *items, size_t count,
                                               size_t item_size);
EARL_NODISCARD earl_error *earl_vec_resize_raw(earl_vec *vec, size_t count, size_t item_size);
EARL_NODISCARD earl_error *earl_vec_fill_raw(earl_vec *vec, size_t count, size_t item_size,
                                             int byte);
void earl_vec_shrink_raw(earl_vec *vec, size_t item_size);
void earl_vec_sort_raw(earl_vec *vec, size_t item_size, earl_compare_fn compare);
EARL_NODISCARD earl_error *earl_vec_sort_by_raw(earl_vec *vec, size_t item_size,
                                                earl_keys_fn keys_of, earl_compare_fn compare);

EARL_NODISCARD static inline earl_error *earl_vec_reserve_raw(earl_vec *vec, size_t more,
                                                              size_t item_size) {
  if (EARL_LIKELY(vec->at && more <= UINT32_MAX &&
                  (vec->count + more) * item_size <= vec->block_bytes))
    return NULL;
  earl_error *error = earl_vec_grow_raw(vec, more, item_size);
  if (!error && !vec->at) __builtin_unreachable();
  return error;
}
