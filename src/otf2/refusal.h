/* The refusal of a damaged archive. */
#pragma once

#include "otf2/archive.h"

#define EARL_TRY_SALVAGE " (--salvage reads what is left of the trace)"

/** Reading stops at the first damaged file. If `error` tells of one, this adds the other event
 * files that are missing or cut. Ownership: it takes `error`. */
EARL_NODISCARD earl_error *earl_name_other_losses(const earl_archive *archive, earl_error *error);
