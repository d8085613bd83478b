/* The global definitions, which libotf2 decodes. */
#pragma once

#include "otf2/library.h"
#include "store/trace.h"

/** Adds the definitions and the clock's properties to `trace`. There must be `count` records. */
EARL_NODISCARD earl_error *earl_global_read(OTF2_Reader *reader, uint64_t count, earl_trace *trace);
