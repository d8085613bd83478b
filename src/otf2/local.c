#include "otf2/local.h"

enum { DENSE, SPARSE };

static earl_error *read_map(earl_local *local, earl_cursor c, bool *valid) {
  earl_field_type_schema type = earl_field_types[earl_mapped_type((unsigned)earl_read_raw(&c, 1))];
  uint64_t count = earl_read_compact(&c, 8), mode = earl_read_raw(&c, 1);
  *valid = earl_cursor_ok(&c) && count <= (uint64_t)(c.end - c.at) && mode <= SPARSE;
  if (!*valid || type.target == EARL_DEF_COUNT) return NULL;
  __auto_type map = &local->maps[type.target];
  if (map->exists) return *valid = false, NULL;
  EARL_TRY(earl_vec_reserve(&local->ids, count));
  *map = (__typeof__(*map)){local->ids.count, 0, mode == SPARSE, true};
  for (uint64_t i = 0; i < count; i++) {
    uint64_t from = mode == SPARSE ? earl_read_compact(&c, 8) : i, to = earl_read_compact(&c, 8);
    if (!(*valid = earl_cursor_ok(&c))) break;
    if (mode == DENSE) map->count++;
    else EARL_TRY(earl_map_put(&local->sparse, type.target, from, (uint32_t)local->ids.count));
    local->ids.at[local->ids.count++] = to & earl_all_bits(type.bytes);
  }
  return NULL;
}

static earl_error *read_offset(earl_local *local, earl_cursor c, bool *valid) {
  earl_clock_offset added = {.time = earl_read_raw(&c, 8)};
  added.offset = (int64_t)earl_read_compact(&c, 8);
  earl_read_raw(&c, 8); /* Its standard deviation. */
  if (!(*valid = earl_cursor_ok(&c))) return NULL;
  if (local->offsets.count) {
    earl_clock_offset *last = &local->offsets.at[local->offsets.count - 1];
    if (last->time >= added.time) return *valid = false, NULL;
    last->slope = (double)(added.offset - last->offset) / (double)(added.time - last->time);
  }
  return earl_vec_push(&local->offsets, added);
}

static earl_error *read_record(void *local, unsigned mark, earl_cursor record, bool *valid) {
  if (mark == EARL_MARK_ID_MAP) return read_map(local, record, valid);
  return mark == EARL_MARK_CLOCK_OFFSET ? read_offset(local, record, valid) : NULL;
}

earl_error *earl_local_read(earl_local *local, earl_file *file) {
  memset(local->maps, 0, sizeof local->maps);
  earl_map_free(&local->sparse);
  local->ids.count = local->offsets.count = local->interval = 0;
  return earl_file_each_record(file, read_record, local);
}

void earl_local_free(earl_local *local) {
  earl_vec_free(&local->ids);
  earl_map_free(&local->sparse);
  earl_vec_free(&local->offsets);
}

void earl_local_seek(earl_local *local, uint64_t time) {
  size_t low = 0, high = local->offsets.count - 2;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (local->offsets.at[middle + 1].time < time) low = middle + 1;
    else high = middle;
  }
  local->interval = low;
}

static bool is_small(int64_t offset) {
  return offset > -EARL_TICKS_LIMIT / 4 && offset < EARL_TICKS_LIMIT / 4;
}

earl_clock_piece earl_local_piece(const earl_local *local) {
  if (local->offsets.count < 2) return (earl_clock_piece){.length = EARL_TICKS_LIMIT - 1};
  const earl_clock_offset *from = &local->offsets.at[local->interval];
  if (from[1].time > EARL_TICKS_LIMIT / 2 || !is_small(from[0].offset) || !is_small(from[1].offset))
    return (earl_clock_piece){0};
  return (earl_clock_piece){from->time, from[1].time - from->time, from->offset, from->slope};
}
