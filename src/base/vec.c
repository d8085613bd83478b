#include "base/vec.h"

#include <assert.h>

static earl_error *set_block(earl_vec *vec, size_t items, size_t item_size) {
  assert(vec->block_bytes || !vec->at);
  if (items > PTRDIFF_MAX / item_size) return &earl_error_nomem;
  size_t bytes = items * item_size;
  EARL_TRY(
      earl_space_resize(vec->space, &vec->at, vec->block_bytes, vec->count * item_size, bytes));
  vec->block_bytes = bytes;
  return NULL;
}

earl_error *earl_vec_grow_raw(earl_vec *vec, size_t more, size_t item_size) {
  if (more > PTRDIFF_MAX) return &earl_error_nomem;
  size_t needed = vec->count + more, room = vec->block_bytes / item_size;
  if (vec->at && needed <= room) return NULL;
  size_t doubled = room ? 2 * room : 4;
  return set_block(vec, needed > doubled ? needed : doubled, item_size);
}

earl_error *earl_vec_append_raw(earl_vec *vec, const void *items, size_t count, size_t item_size) {
  if (!count) return NULL;
  EARL_TRY(earl_vec_reserve_raw(vec, count, item_size));
  memcpy((char *)vec->at + vec->count * item_size, items, count * item_size);
  vec->count += count;
  return NULL;
}

earl_error *earl_vec_resize_raw(earl_vec *vec, size_t count, size_t item_size) {
  if (count > vec->block_bytes / item_size) EARL_TRY(set_block(vec, count, item_size));
  vec->count = count;
  return NULL;
}

earl_error *earl_vec_fill_raw(earl_vec *vec, size_t count, size_t item_size, int byte) {
  EARL_TRY(earl_vec_resize_raw(vec, count, item_size));
  const size_t piece = 4 << 20, bytes = count * item_size;
  for (size_t done = 0; done < bytes; done += piece) {
    if (done) earl_space_trim(vec->space);
    memset((char *)vec->at + done, byte, bytes - done < piece ? bytes - done : piece);
  }
  return NULL;
}

void earl_vec_shrink_raw(earl_vec *vec, size_t item_size) {
  /* If this fails, the array merely keeps its room. */
  if (!earl_space_is_file(vec->space) && vec->count * item_size < vec->block_bytes)
    earl_error_destroy(set_block(vec, vec->count, item_size));
}

void earl_vec_free(void *vec) {
  earl_vec *self = vec;
  if (self->block_bytes)
    earl_error_destroy(earl_space_resize(self->space, &self->at, self->block_bytes, 0, 0));
  *self = (earl_vec){.space = self->space};
}
