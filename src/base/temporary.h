/* Temporary files and folders that have a name. Their maker holds a lock on them, so that the next
 * earl to work in the same folder can tell, and remove, those of one that was killed. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#define EARL_TEMPORARY_PREFIX ".earl-"

/** It must stay at its address while it exists. All zeros is none. */
typedef struct {
  char path[PATH_MAX];
  int lock;
} earl_temporary;

/** Makes one in the first `length` bytes of `folder`, which are none or end in a slash. Returns a
 *  descriptor for the caller to close, or -1 with errno set. Unlike mkstemp(), this lets the umask
 *  decide who may read a file. */
int earl_temporary_create(earl_temporary *temporary, const char *folder, int length,
                          bool is_folder);

/** Removes it, if it is still there under its name; a folder only if it is empty. */
void earl_temporary_release(earl_temporary *temporary);

/** Removes all of this process. It is for a handler of signals, before the process ends. */
void earl_temporaries_remove(void);
