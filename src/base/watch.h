/* Mapped files that someone may overwrite or cut. The library cannot survive that, but a program
 * can ask here, from a handler of signals too, and end with a message. */
#pragma once

#include "base/util.h"

typedef struct earl_watch earl_watch;

/** Starts to watch an open file. It copies the descriptor and `name`. */
EARL_NODISCARD earl_error *earl_watch_create(int file, const char *name, earl_watch **ret);

/** Accepts NULL. */
void earl_watch_destroy(earl_watch *watch);

/** Has SIGIO sent to the process when this machine writes to a file that is watched from now on. */
void earl_watch_by_signal(void);

/** The name of a watched file whose size or time has changed, or NULL. */
const char *earl_watch_changed(void);
