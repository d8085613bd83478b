/* Files that the build puts into the library; see tools/embed.lua. */
#pragma once

#include <stddef.h>

typedef struct {
  const char *path; /* From the root of the source tree. NULL ends a list. */
  const char *text; /* Followed by a NUL. */
  size_t size;
} earl_embedded;
