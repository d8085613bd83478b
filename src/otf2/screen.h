/* libotf2 trusts the lengths and counts in a file, and crashes or hangs on false ones. These checks
 * come before it sees a file. Each leaves what it finds as the damage of an open file. */
#pragma once

#include "otf2/file.h"

/** The chunk size to open an anchor file with. */
enum { EARL_ANCHOR_MOST_BYTES = 256 << 10 };

/** Returns an adjective for an archive that only libotf2 can decode, and else NULL. */
const char *earl_screen_anchor(earl_file *file);

EARL_NODISCARD earl_error *earl_screen_definitions(earl_file *file);

/** Returns the number of events that the chunk headers declare. */
uint64_t earl_screen_events(earl_file *file);
