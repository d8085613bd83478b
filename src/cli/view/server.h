/* The HTTP server of `earl view`. Login nodes are shared, so it listens on loopback alone, and
 * answers only requests that have its token and name a loopback host. */
#pragma once

#include "report/viewer.h"

typedef struct earl_server earl_server;

/** Takes the port, or a free one for 0, so that a busy one shows before a long analysis.
 *  Ownership: release `*ret` with earl_server_destroy(), before the viewer. */
EARL_NODISCARD earl_error *earl_server_create(uint16_t port, earl_server **ret);

/** Starts to answer, on threads of its own. */
EARL_NODISCARD earl_error *earl_server_start(earl_server *server, earl_viewer *viewer);

/** The page's address, with the token. */
earl_label earl_server_url(const earl_server *server);

/** Cancels what is being answered, and stops. Accepts NULL. */
void earl_server_destroy(earl_server *server);

static inline void earl_server_destroyp(earl_server **server) { earl_server_destroy(*server); }

/** The earl_progress_fn for the trace. It cancels the work for a request whose client has left, or
 *  that takes too long. Any other work gets the terminal's progress bar. */
bool earl_server_progress(void *data, const char *phase, double fraction);
