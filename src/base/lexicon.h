/* Numbers texts in the order in which they are added, and finds them again. The same text may stand
 * once in each `scope`, such as under each parent of a tree. */
#pragma once

#include "base/map.h"

/** All zeros is an empty lexicon. */
typedef struct {
  earl_map numbers; /* By scope, and by hash plus the count of earlier texts in its way. */
  EARL_VEC(const char *) texts;
} earl_lexicon;

/** The text's number, or EARL_NONE. */
uint32_t earl_lexicon_find(const earl_lexicon *lexicon, uint64_t scope, const char *text);

/** Gives the text the next number, though finding it still yields any earlier one. If this fails,
 *  nothing is added. Ownership: it borrows `text`. */
EARL_NODISCARD earl_error *earl_lexicon_add(earl_lexicon *lexicon, uint64_t scope,
                                            const char *text);

/** Removes the last text, which must be in `scope` and not repeat another. */
void earl_lexicon_pop(earl_lexicon *lexicon, uint64_t scope);

void earl_lexicon_free(earl_lexicon *lexicon);
