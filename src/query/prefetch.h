/* Loads ahead what a batch of compound events links to on other locations. Those are chains of
 * scattered reads, each of which would wait for memory. Here each link of the chains is started for
 * the whole batch before the next, so the waits overlap. */
#pragma once

#include "store/trace.h"

/** For messages, the calls that send them. */
void earl_prefetch_sends(const earl_trace *trace, const earl_id *messages, size_t count);

/** For messages, the calls that post their receives. */
void earl_prefetch_postings(const earl_trace *trace, const earl_id *messages, size_t count);

/** For collectives, the calls of as many of their members as the cache will hold. */
void earl_prefetch_members(const earl_trace *trace, const earl_id *collectives, size_t count);
