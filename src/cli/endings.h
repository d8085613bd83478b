/* What the program does when a signal ends it, or an open index changes under it. */
#pragma once

/** From now on, no temporary file outlives a signal or exit(). A changed index ends the program
 * with a message. `clean_up` may be NULL; it runs first, in the handler. */
void earl_cli_guard_endings(void (*clean_up)(void));

/** Removes the temporary files, and dies of the signal. It is safe in a handler. */
void earl_cli_die_of(int number);

/** Ends the program if an open index has changed. It is safe in a handler. */
void earl_cli_check_indexes(void);
