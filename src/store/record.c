#include "store/record.h"

earl_error *earl_pack_as(earl_location *l, const uint64_t *fields, size_t count, size_t form,
                         uint32_t *ret) {
  const size_t first = l->words.count;
  if (first + form * count > EARL_PACKED_LIMIT)
    return earl_error_create(EARL_ERR_LIMIT, "its events' fields exceed the limit of 4 GiB");
  EARL_TRY(earl_vec_reserve(&l->words, form * count));
  uint32_t *words = l->words.at + first;
  if (form == EARL_PACKED_WIDE) memcpy(words, fields, count * sizeof *fields);
  else
    for (size_t i = 0; i < count; i++) words[i] = (uint32_t)fields[i];
  l->words.count += form * count;
  *ret = (uint32_t)(first * EARL_PACKED_FORMS + form);
  return NULL;
}
