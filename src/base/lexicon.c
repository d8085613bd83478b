#include "base/lexicon.h"

/* Also yields the key under which the text is, or would be. */
static uint32_t search(const earl_lexicon *lexicon, uint64_t scope, const char *text,
                       uint64_t *key) {
  for (*key = earl_hash_text(text);; ++*key) {
    const uint32_t number = earl_map_get(&lexicon->numbers, scope, *key);
    if (number == EARL_NONE || !strcmp(lexicon->texts.at[number], text)) return number;
  }
}

uint32_t earl_lexicon_find(const earl_lexicon *lexicon, uint64_t scope, const char *text) {
  return search(lexicon, scope, text, &(uint64_t){0});
}

earl_error *earl_lexicon_add(earl_lexicon *lexicon, uint64_t scope, const char *text) {
  uint64_t key;
  EARL_TRY(earl_vec_reserve(&lexicon->texts, 1));
  if (search(lexicon, scope, text, &key) == EARL_NONE)
    EARL_TRY(earl_map_put(&lexicon->numbers, scope, key, (uint32_t)lexicon->texts.count));
  lexicon->texts.at[lexicon->texts.count++] = text;
  return NULL;
}

void earl_lexicon_pop(earl_lexicon *lexicon, uint64_t scope) {
  uint64_t key;
  search(lexicon, scope, lexicon->texts.at[lexicon->texts.count - 1], &key);
  earl_map_take(&lexicon->numbers, scope, key);
  lexicon->texts.count--;
}

void earl_lexicon_free(earl_lexicon *lexicon) {
  earl_map_free(&lexicon->numbers);
  earl_vec_free(&lexicon->texts);
}
