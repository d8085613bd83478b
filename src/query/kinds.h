/* The names for sets of event kinds: each kind's own, and those of the families. */
#pragma once

#include "base/suggest.h"
#include "store/schema.h"

/** Sets `kinds` to those that `name` stands for. False if it is neither a kind nor a family. */
bool earl_kinds_named(const char *name, bool kinds[EARL_KIND_COUNT]);

/** The same with an EARL_ERR_ARGUMENT that suggests the nearest name. */
EARL_NODISCARD earl_error *earl_kinds_find(const char *name, bool kinds[EARL_KIND_COUNT]);

/** Offers the name of every kind and family. */
void earl_kinds_suggest(earl_suggestion *suggestion);

struct earl_trace;

/** Whether the trace has an event of one of these kinds. */
bool earl_kinds_occur(const bool kinds[EARL_KIND_COUNT], const struct earl_trace *trace);
