/* An OTF2 archive while it is read. */
#pragma once

#include "otf2/reader.h"

#define EARL_ANCHOR_SUFFIX ".otf2"

typedef struct {
  earl_source source;
  char *anchor;
  uint64_t event_chunk_size, definition_chunk_size;
  bool is_plain;     /* One little-endian, uncompressed file each, which earl can decode itself. */
  bool uses_libotf2; /* Never to salvage a plain archive, since it cannot read past damage. */
  bool salvage;
} earl_archive;

/** The reader's `read`. */
EARL_NODISCARD earl_error *earl_archive_read(earl_source *source);

/** The path of a file of the archive: with a location's id and the extension "evt" or "def", one of
 *  its files; with a NULL id, the global file of that extension. Ownership: free `*ret`. */
EARL_NODISCARD earl_error *earl_archive_file(const char *anchor, const uint64_t *location_id,
                                             const char *extension, char **ret);
