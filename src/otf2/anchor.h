/* What the anchor file says of an archive. */
#pragma once

#include "otf2/archive.h"

#define EARL_ANCHOR_SUFFIX ".otf2"

struct earl_archive {
  earl_trace *trace;
  char *anchor;
  uint64_t event_chunk_size, definition_chunk_size;
  bool is_plain;     /* One little-endian, uncompressed file each, which earl can decode itself. */
  bool uses_libotf2; /* Never to salvage a plain archive, since it cannot read past damage. */
  bool salvage;
};
