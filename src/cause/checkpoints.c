#include "cause/checkpoints.h"

#include "base/keys.h"

earl_checkpoints earl_checkpoints_empty(earl_space *space) {
  return (earl_checkpoints){.at.space = space,
                            .before.space = space,
                            .paths.space = space,
                            .blocks.space = space,
                            .totals.space = space};
}

void earl_checkpoints_deinit(earl_checkpoints *known) {
  void *arrays[] = {&known->at,     &known->before, &known->paths,
                    &known->blocks, &known->totals, &known->overdrawn};
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(arrays[i]);
}

earl_error *earl_checkpoints_pass(earl_segment *segment, earl_checkpoints *known) {
  EARL_TRY(earl_segment_pass(segment, &known->at));
  EARL_TRY(earl_segment_pass(segment, &known->before));
  EARL_TRY(earl_segment_pass(segment, &known->paths));
  EARL_TRY(earl_segment_pass(segment, &known->blocks));
  EARL_TRY(earl_segment_pass(segment, &known->totals));
  return earl_segment_pass(segment, &known->overdrawn);
}

earl_error *earl_checkpoints_index(earl_checkpoints *known, const earl_block_work *entries,
                                   size_t count) {
  EARL_CLEANUP(earl_vec_free) earl_keys order = {.space = known->at.space};
  EARL_TRY(earl_vec_resize(&order, count));
  EARL_TRY(earl_vec_resize(&known->blocks, count));
  EARL_TRY(earl_vec_resize(&known->totals, count));
  for (size_t i = 0; i < count; i++) order.at[i] = (uint64_t)entries[i].callpath << 32 | i;
  EARL_TRY(earl_keys_sort(&order));
  for (uint32_t i = 0; i < count;) {
    const uint32_t callpath = order.at[i] >> 32;
    EARL_TRY(earl_vec_push(&known->paths, ((earl_checkpoint_path){callpath, i})));
    bool is_overdrawn = false;
    for (int64_t total = 0; i < count && order.at[i] >> 32 == callpath; i++) {
      const earl_block_work *entry = &entries[(uint32_t)order.at[i]];
      known->blocks.at[i] = entry->block;
      known->totals.at[i] = total += entry->ticks;
      is_overdrawn |= entry->ticks < 0;
    }
    if (is_overdrawn) EARL_TRY(earl_vec_push(&known->overdrawn, callpath));
  }
  return earl_vec_push(&known->paths, ((earl_checkpoint_path){EARL_NONE, (uint32_t)count}));
}

int64_t earl_checkpoints_work(const earl_checkpoints *known, uint32_t path_row, uint32_t first,
                              uint32_t end) {
  if (path_row == EARL_NONE) return 0;
  const earl_checkpoint_path *path = &known->paths.at[path_row];
  const uint32_t *blocks = known->blocks.at + path->first, count = path[1].first - path->first;
  const int64_t *totals = known->totals.at + path->first;
  const uint32_t low = earl_rows_search(blocks, sizeof *blocks, count, first, EARL_NONE);
  const uint32_t high = earl_rows_search(blocks, sizeof *blocks, count, end, EARL_NONE);
  return (high ? totals[high - 1] : 0) - (low ? totals[low - 1] : 0);
}
