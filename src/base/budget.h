/* Keeps the process within a budget of memory, by dropping the pages of mapped files. The kernel
 * brings back those that are still needed. A thread of its own keeps watch, and busy threads look
 * too, since it may not get a core in time. */
#pragma once

#include "base/util.h"

typedef struct earl_budget earl_budget;

/** With 0 `bytes`, it keeps the mapped pages to about a third of the process's other memory. */
EARL_NODISCARD earl_error *earl_budget_create(uint64_t bytes, earl_budget **ret);

/** Accepts NULL. */
void earl_budget_destroy(earl_budget *budget);

/** Adds a shared mapping of a file, which must outlast the budget. Threads: any. */
EARL_NODISCARD earl_error *earl_budget_add(earl_budget *budget, void *start, size_t size);

/** Drops the pages if it is time to. Mostly it costs a reading of the clock. Threads: any. */
void earl_budget_keep(earl_budget *budget);
