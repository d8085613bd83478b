/* The limits on a trace, which doc/limits.md states. */
#pragma once

#include <stdint.h>

#define EARL_LOCATION_LIMIT (UINT64_C(1) << 24)
#define EARL_EVENT_LIMIT (UINT64_C(1) << 31) /* On one location. */
#define EARL_NAME_LIMIT (UINT64_C(1) << 20)  /* In bytes. */
