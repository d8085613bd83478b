/* Small helpers for errors, ownership and arithmetic. */
#pragma once

#include <earl/base.h>
#include <stdlib.h>
#include <string.h>

/** A missing index. */
#define EARL_NONE UINT32_MAX

#define EARL_COUNT(array) (sizeof(array) / sizeof *(array))
/** A function that only prefetches needs this, or a compiler drops its calls as having no effect.
 */
#define EARL_INLINE static inline __attribute__((always_inline))
/** Compiles a function for wider vectors too, where the loader can choose. The figures are the
 * same. */
#if defined __x86_64__ && defined __GLIBC__ && !defined __clang__ && !defined EARL_SANITIZE
#define EARL_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define EARL_WIDE
#endif
#define EARL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EARL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/** Returns the error of `call` from the calling function, if there is one. */
#define EARL_TRY(call)                                                                             \
  do {                                                                                             \
    earl_error *failure_ = (call);                                                                 \
    if (EARL_UNLIKELY(failure_)) return failure_;                                                  \
  } while (0)

/** Calls `release(&variable)` when the variable leaves its scope. */
#define EARL_CLEANUP(release) __attribute__((cleanup(release)))

/** Frees a pointer from malloc when it leaves its scope. */
#define EARL_AUTOFREE EARL_CLEANUP(earl_freep)

/** Yields a pointer and sets it to NULL, which disarms its guard. */
#define EARL_TAKE(pointer)                                                                         \
  ({                                                                                               \
    __typeof__(pointer) taken_ = (pointer);                                                        \
    (pointer) = NULL;                                                                              \
    taken_;                                                                                        \
  })

static inline void earl_freep(void *pointer) { free(*(void **)pointer); }

/** Out of memory, as an error that needs none. */
extern earl_error earl_error_nomem;

/** An EARL_ERR_IO that ends in the text for errno, or the out-of-memory error for ENOMEM. */
EARL_NODISCARD earl_error *earl_error_errno(const char *format, ...)
    __attribute__((format(printf, 1, 2), returns_nonnull));

static inline int64_t earl_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t earl_max(int64_t a, int64_t b) { return a > b ? a : b; }

/** The first `index` from `low` up to `high` for which `is_before` does not hold, by bisection. */
#define EARL_FIRST_NOT(index, low, high, is_before)                                                \
  ({                                                                                               \
    size_t low_ = (low);                                                                           \
    for (size_t high_ = (high); low_ < high_;) {                                                   \
      const size_t index = low_ + (high_ - low_) / 2;                                              \
      if (is_before) low_ = (index) + 1;                                                           \
      else high_ = (index);                                                                        \
    }                                                                                              \
    low_;                                                                                          \
  })

/** -1, 0 or 1, for comparison functions. */
#define EARL_ORDER(a, b) (((a) > (b)) - ((a) < (b)))
