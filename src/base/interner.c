#include "base/interner.h"

static uint64_t hash_bytes(const char *text, size_t size) {
  uint64_t hash = size, word = 0;
  for (; size >= sizeof word; text += sizeof word, size -= sizeof word) {
    memcpy(&word, text, sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * 0x9E3779B97F4A7C15U;
  }
  for (word = 0; size; size--) word = word << 8 | (unsigned char)*text++;
  return hash ^ hash >> 29 ^ word;
}

/* Leaves in `*turn` the second half of the key at which the search ended. */
static uint32_t search(const earl_interner *texts, const void *text, size_t size, uint64_t hash,
                       uint64_t *turn) {
  for (*turn = 0;; ++*turn) {
    const uint32_t number = earl_map_get(&texts->numbers, hash, *turn);
    if (number == EARL_NONE || (earl_interner_size(texts, number) == size &&
                                (!size || !memcmp(earl_interner_at(texts, number), text, size))))
      return number;
  }
}

uint32_t earl_interner_find(const earl_interner *texts, const void *text, size_t size) {
  return search(texts, text, size, hash_bytes(text, size), &(uint64_t){0});
}

earl_error *earl_intern(earl_interner *texts, const void *text, size_t size, uint32_t *ret) {
  uint64_t hash = hash_bytes(text, size), turn = 0;
  if ((*ret = search(texts, text, size, hash, &turn)) != EARL_NONE) return NULL;
  if (earl_interner_count(texts) == EARL_NONE - 1)
    return earl_error_create(EARL_ERR_LIMIT, "it has more than 2^32 different texts");
  EARL_TRY(earl_vec_reserve(&texts->bytes, size + 1));
  EARL_TRY(earl_vec_reserve(&texts->starts, 1));
  EARL_TRY(earl_map_put(&texts->numbers, hash, turn, *ret = earl_interner_count(texts)));
  texts->starts.at[texts->starts.count++] = texts->bytes.count;
  if (size) memcpy(texts->bytes.at + texts->bytes.count, text, size);
  texts->bytes.count += size;
  texts->bytes.at[texts->bytes.count++] = '\0';
  return NULL;
}

void earl_interner_free(earl_interner *texts) {
  earl_vec_free(&texts->bytes);
  earl_vec_free(&texts->starts);
  earl_map_free(&texts->numbers);
}
