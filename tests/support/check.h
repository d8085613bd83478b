/* cmocka, and what most C tests need besides. */
#pragma once

#include "base/util.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

/** Fails the test with the message of `error`, if there is one. */
#define assert_ok(error)                                                                           \
  do {                                                                                             \
    earl_error *unexpected_ = (error);                                                             \
    if (!unexpected_) break;                                                                       \
    assert_string_equal(earl_error_message(unexpected_), "no error");                              \
    abort(); /* Not reached, which analysers cannot tell. */                                       \
  } while (0)

/** A new path in the test program's own folder. Ownership: free it. */
static inline char *temporary_path(void) {
  static int count;
  char *path = NULL;
  if (asprintf(&path, "%s/%d", getenv("TMPDIR"), ++count) < 0) abort();
  return path;
}
