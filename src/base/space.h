/* Memory for data that grows with the trace. The NULL space is anonymous memory, and so is a packed
 * one. Any other is a mapped scratch file whose pages can be dropped at any moment, to stay within
 * a budget. */
#pragma once

#include "base/util.h"

typedef struct earl_space earl_space;

/** Makes a space in `folder`. Its file has no name, so it is gone however the process ends. */
EARL_NODISCARD earl_error *earl_space_create(const char *folder, uint64_t budget, earl_space **ret);

/** If `model` is a scratch file, makes another like it, for data that outlasts it. Else it leaves
 *  `*ret` alone. */
EARL_NODISCARD earl_error *earl_space_create_like(const earl_space *model, earl_space **ret);

/** Makes a space that keeps its small blocks in an arena (base/arena.h). */
EARL_NODISCARD earl_error *earl_space_create_packed(earl_space **ret);

/** Makes an anonymous space, which keeps the pages of the mappings that it adopts to about a third
 * of the process's own memory. */
EARL_NODISCARD earl_error *earl_space_create_for_mappings(earl_space **ret);

/** Whether the space is a scratch file. Accepts NULL. */
bool earl_space_is_file(const earl_space *space);

/** Whether a block of this size goes with its space, and needs no freeing of its own. */
bool earl_space_owns(const earl_space *space, size_t size);

/** Releases a space, and with it the blocks that it owns. Accepts NULL. */
void earl_space_destroy(earl_space *space);

/** Like realloc for a block of `old_size` bytes, of which the first `used` matter. A `size` of 0
 *  frees it and cannot fail. Threads: any. */
EARL_NODISCARD earl_error *earl_space_resize(earl_space *space, void **block, size_t old_size,
                                             size_t used, size_t size);

/** Lets the space drop the pages of a read-only file mapping too, which must outlast the space. */
EARL_NODISCARD earl_error *earl_space_adopt(earl_space *space, void *mapping, size_t size);

/** Drops the mapped pages if the process is near its budget. Threads: any. Accepts NULL. */
void earl_space_trim(earl_space *space);
