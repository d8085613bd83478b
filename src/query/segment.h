#pragma once

#include "query/stream.h"

/** The critical path of a result that has causes. */
extern const earl_stream earl_segment_stream;
