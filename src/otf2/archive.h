/* Reads an OTF2 archive into the store. */
#pragma once

#include "store/trace.h"

typedef struct earl_archive earl_archive;

/** Finds the anchor file that `path` means: itself, or the only one in that folder.
 *  Ownership: free `*ret`. */
EARL_NODISCARD earl_error *earl_archive_find(const char *path, char **ret);

/** Reads the anchor and the global definitions into an empty `trace`, and adds its locations. */
EARL_NODISCARD earl_error *earl_archive_open(const char *anchor, earl_reader reader, bool salvage,
                                             earl_trace *trace, earl_archive **ret);

/** Fills the reader's columns of the trace's own locations, on its threads, and its `losses`. */
EARL_NODISCARD earl_error *earl_archive_read(earl_archive *archive);

/** Accepts NULL. */
void earl_archive_close(earl_archive *archive);

/** The path of a file of the archive: with a location's id and the extension "evt" or "def", one of
 *  its files; with a NULL id, the global file of that extension. Ownership: free `*ret`. */
EARL_NODISCARD earl_error *earl_archive_file(const char *anchor, const uint64_t *location_id,
                                             const char *extension, char **ret);
