/* Declarations that every other header of earl needs: linkage, the version and errors. */
#ifndef EARL_BASE_H
#define EARL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define EARL_API extern "C" __attribute__((visibility("default")))
#else
#define EARL_API extern __attribute__((visibility("default")))
#endif
#define EARL_NODISCARD __attribute__((warn_unused_result))

#define EARL_VERSION "0.2.0"

/** The version of the library in use, which may be later than EARL_VERSION. */
EARL_API const char *earl_version(void);

/** A failure. Every function that can fail returns one, or NULL on success, and then leaves its out
 *  parameters unchanged. The caller releases it with earl_error_destroy(). Any such function may
 *  return EARL_ERR_NOMEM, and one that walks a trace EARL_ERR_CANCELLED; contracts list the rest.
 */
typedef struct earl_error earl_error;

typedef enum {
  EARL_ERR_NOMEM = 1, /**< Out of memory. */
  EARL_ERR_IO,        /**< A file cannot be read or written. */
  EARL_ERR_FORMAT,    /**< A file is damaged, stale or of another kind. */
  EARL_ERR_LIMIT,     /**< The input is past a documented limit. */
  EARL_ERR_ARGUMENT,  /**< The caller asked for something that does not exist or make sense. */
  EARL_ERR_PATTERN,   /**< A pattern is wrongly declared, or failed while it ran. */
  EARL_ERR_SCRIPT,    /**< A Lua script failed. */
  EARL_ERR_CANCELLED  /**< The progress callback asked to stop. */
} earl_error_code;

/** Makes an error with a printf-style message, for a callback to return. Never NULL. */
EARL_API EARL_NODISCARD earl_error *earl_error_create(earl_error_code code, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/** Puts "CONTEXT: " before the message of `error`, which it consumes. Never NULL. */
EARL_API EARL_NODISCARD earl_error *earl_error_wrap(earl_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/** The class of the failure. */
EARL_API earl_error_code earl_error_get_code(const earl_error *error);

/** What failed and why, owned by `error`. It may quote a trace's text, unescaped. */
EARL_API const char *earl_error_message(const earl_error *error);

/** Releases an error. Accepts NULL. */
EARL_API void earl_error_destroy(earl_error *error);

/** The one among `count` names that a misspelt `typed` was probably meant to be, or NULL. */
EARL_API const char *earl_nearest_name(const char *typed, const char *const *names, size_t count);

#endif
