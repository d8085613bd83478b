/* earl's own decoder of event files. */
#pragma once

#include "otf2/local.h"
#include "store/builder.h"

/** Reads an open event file into the builder, up to the first damage. With `salvage` it reads each
 *  chunk up to its first damage, and goes on with the next. */
EARL_NODISCARD earl_error *earl_decode_events(earl_file *file, earl_local *local,
                                              earl_builder *builder, bool salvage,
                                              earl_worker *worker);
