/* Copies of the text in cells, one of each. */
#pragma once

#include "base/lexicon.h"

/** All zeros is empty. */
typedef struct {
  earl_lexicon copies;
} earl_texts;

/** Makes a string cell, which may be EARL_NIL, point to a copy that lasts as long as `texts`. */
EARL_NODISCARD earl_error *earl_texts_keep(earl_texts *texts, int64_t *cell);

void earl_texts_free(earl_texts *texts);
