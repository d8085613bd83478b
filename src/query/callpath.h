#pragma once

#include "store/trace.h"

typedef earl_error *(*earl_path_fn)(void *context, uint32_t callpath, const char *text);

/** Shows the member `path` of every call path in turn, and keeps none. It must be prepared. */
EARL_NODISCARD earl_error *earl_each_path(const earl_trace *trace, earl_path_fn visit,
                                          void *context);
