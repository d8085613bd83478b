#include "result/row.h"

uint32_t earl_row_count(const earl_row *row) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < row->run_count; i++) count += row->runs[i].count;
  return count;
}

earl_cell earl_row_largest(const earl_row *row) {
  const earl_run *largest = row->runs, *end = row->runs + row->run_count;
  for (const earl_run *run = row->runs; run < end; run++) {
    if (run->value > largest->value) largest = run;
  }
  return earl_cell_at(largest, end);
}

static uint32_t last_location(const earl_run *run) {
  return run->location + (uint32_t)(run->count - 1) * run->stride;
}

static int by_location(const void *key, const void *item) {
  const uint32_t location = *(const uint32_t *)key;
  const earl_run *run = item;
  return location < run->location ? -1 : location > last_location(run);
}

double earl_row_value(const earl_row *row, uint32_t location) {
  if (!row) return 0;
  const earl_run *run = bsearch(&location, row->runs, row->run_count, sizeof *run, by_location);
  return run && (location - run->location) % run->stride == 0 ? run->value : 0;
}

void earl_row_spread(const earl_row *row, double *values) {
  EARL_EACH_CELL (cell, row) values[cell.location] += cell.value;
}

void earl_row_builder_deinit(earl_row_builder *builder) {
  earl_vec_free(&builder->rows);
  earl_vec_free(&builder->runs);
}

/* Makes `next` a part of `run`, if it continues it. */
static bool extend(earl_run *run, earl_run next) {
  const uint32_t gap = next.location - last_location(run);
  if (run->value != next.value || gap > UINT16_MAX || run->count + next.count > UINT16_MAX ||
      (run->count > 1 && run->stride != gap) || (next.count > 1 && next.stride != gap))
    return false;
  run->count += next.count;
  run->stride = (uint16_t)gap;
  return true;
}

earl_error *earl_row_builder_add(earl_row_builder *builder, uint32_t location, uint32_t count,
                                 uint32_t stride, double value) {
  earl_runs *runs = &builder->runs;
  while (count && value != 0) {
    const uint16_t taken = stride > UINT16_MAX ? 1 : (uint16_t)earl_min(count, UINT16_MAX);
    const earl_run next = {value, location, taken, taken > 1 ? (uint16_t)stride : 1};
    if (runs->count == builder->first || !extend(&runs->at[runs->count - 1], next))
      EARL_TRY(earl_vec_push(runs, next));
    location += taken * stride;
    count -= taken;
  }
  return NULL;
}

earl_row earl_row_builder_peek(const earl_row_builder *builder) {
  static const earl_run none;
  earl_row row = {.run_count = (uint32_t)(builder->runs.count - builder->first)};
  row.runs = row.run_count ? builder->runs.at + builder->first : &none;
  for (uint32_t i = 0; i < row.run_count; i++) row.sum += row.runs[i].value * row.runs[i].count;
  return row;
}

earl_error *earl_row_builder_end(earl_row_builder *builder, uint32_t callpath) {
  const earl_row row = earl_row_builder_peek(builder);
  if (!row.run_count) return NULL;
  if (builder->first / 4096 != builder->runs.count / 4096) earl_space_trim(builder->runs.space);
  builder->first = builder->runs.count;
  return earl_vec_push(&builder->rows, ((earl_row){callpath, row.run_count, NULL, row.sum}));
}
