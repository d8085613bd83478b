#pragma once

#include "link/messages.h"
#include "query/type.h"

/** The location that the peer rank of a message's or a one-sided record means, or EARL_NONE. */
uint32_t earl_peer_of(const earl_trace *trace, earl_id event);
