/* Rows of runs, against plain arrays. */
#include "result/row.h"
#include "support/check.h"
#include "support/random_trace.h"

enum { LOCATIONS = 200000 };

/* Gives the builder and the array the same values, in runs of every length and spacing. */
static earl_row random_row(earl_row_builder *builder, double *values, uint64_t *seed) {
  static const uint32_t strides[] = {1, 1, 2, 3, 8, 70000}, counts[] = {1, 2, 9, 500, 90000};
  for (uint32_t next = random_below(seed, 3); next < LOCATIONS && random_below(seed, 40);) {
    const uint32_t stride = strides[random_below(seed, EARL_COUNT(strides))];
    const uint32_t count = earl_min(counts[random_below(seed, EARL_COUNT(counts))],
                                    (LOCATIONS - next - 1) / stride + 1);
    const double value = (double)random_below(seed, 4) - 1;
    assert_ok(earl_row_builder_add(builder, next, count, stride, value));
    for (uint32_t i = 0; i < count; i++) values[next + i * stride] = value;
    next += (count - 1) * stride + (random_below(seed, 2) ? stride : 1 + random_below(seed, 3));
  }
  return earl_row_builder_peek(builder);
}

static void assert_row_is(const earl_row *row, const double *values) {
  earl_cell cell = earl_row_first(row);
  uint32_t count = 0, largest = EARL_NONE;
  double sum = 0;
  for (uint32_t i = 0; i < LOCATIONS; i++) {
    if (earl_row_value(row, i) != values[i]) fail_msg("location %u has another value", i);
    if (values[i] == 0) continue;
    if (cell.location != i || cell.value != values[i]) fail_msg("location %u is not next", i);
    earl_cell_skip(&cell, 1);
    if (!count++ || values[i] > values[largest]) largest = i;
    sum += values[i];
  }
  assert_int_equal(cell.left, 0);
  assert_int_equal(earl_row_count(row), count);
  assert_int_equal(earl_row_largest(row).location, largest);
  assert_true(row->sum == sum);
}

static void rows_and_their_sums_agree_with_arrays(void **state) {
  (void)state;
  for (uint64_t turn = 1, seed = 1; turn <= 20; turn++) {
    EARL_AUTOFREE double *left = calloc(LOCATIONS, sizeof *left);
    EARL_AUTOFREE double *right = calloc(LOCATIONS, sizeof *right);
    if (!left || !right) abort();
    earl_row_builder builders[3] = {0};
    const earl_row a = random_row(&builders[0], left, &seed);
    const earl_row b = random_row(&builders[1], right, &seed);
    assert_row_is(&a, left);
    earl_cell x = earl_row_first(&a), y = earl_row_first(&b);
    for (earl_overlap at; earl_cells_next(&x, &y, &at);)
      assert_ok(earl_row_builder_add(&builders[2], at.location, at.count, at.stride,
                                     at.left + 2 * at.right));
    for (uint32_t i = 0; i < LOCATIONS; i++) left[i] += 2 * right[i];
    const earl_row sum = earl_row_builder_peek(&builders[2]);
    assert_row_is(&sum, left);
    for (size_t i = 0; i < EARL_COUNT(builders); i++) earl_row_builder_deinit(&builders[i]);
  }
}

static void evenly_spaced_equal_values_take_one_run(void **state) {
  (void)state;
  EARL_CLEANUP(earl_row_builder_deinit) earl_row_builder builder = {0};
  for (uint32_t i = 0; i < 1000; i++) assert_ok(earl_row_builder_add(&builder, 8 * i, 1, 1, 0.5));
  assert_int_equal(earl_row_builder_peek(&builder).run_count, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(rows_and_their_sums_agree_with_arrays),
                                     cmocka_unit_test(evenly_spaced_equal_values_take_one_run)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
