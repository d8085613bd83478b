/* Pairs two members' parts in a series of collective operations, and verifies each pair by its
 * ends. A recording may begin or end between the members' parts, and their clocks may differ. */
#pragma once

#include "kineto/run.h"

/** One member's parts in the operations of one group and kind, by their start. */
typedef EARL_VEC(earl_operation *) earl_parts;

/** Sets `partners[i]` to the part in `theirs` that belongs to `ours->at[i]`, or NULL. Neither list
 *  is empty. `*offset` is by how much their clock is ahead, or EARL_NIL; it is set if the parts
 *  show it. */
void earl_align_parts(const earl_parts *ours, const earl_parts *theirs, int64_t *offset,
                      earl_operation **partners);
