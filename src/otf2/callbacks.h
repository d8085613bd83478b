/* The second reader of events, which leaves the decoding to libotf2. */
#pragma once

#include "otf2/file.h"
#include "otf2/library.h"
#include "store/builder.h"

/** Reads a location's definitions, if it `has_definitions`, and then its events into the builder.
 * The location must be selected, and the reader's files open. A failure is blamed on `file`. */
EARL_NODISCARD earl_error *earl_callbacks_read(OTF2_Reader *reader, uint64_t location_id,
                                               bool has_definitions, earl_file *file,
                                               earl_builder *builder, earl_worker *worker);
