#include "query/texts.h"

#include "query/type.h"

earl_error *earl_texts_keep(earl_texts *texts, int64_t *cell) {
  const char *text = earl_cell_string(*cell);
  if (!text) return NULL;
  uint32_t number = earl_lexicon_find(&texts->copies, 0, text);
  if (number == EARL_NONE) {
    char *copy = strdup(text);
    if (!copy) return &earl_error_nomem;
    number = (uint32_t)texts->copies.texts.count;
    earl_error *error = earl_lexicon_add(&texts->copies, 0, copy);
    if (error) return free(copy), error;
  }
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the lexicon holds the copy.
  *cell = earl_string_cell(texts->copies.texts.at[number]);
  return NULL;
}

void earl_texts_free(earl_texts *texts) {
  EARL_EACH (copy, texts->copies.texts) free((char *)*copy);
  earl_lexicon_free(&texts->copies);
}
