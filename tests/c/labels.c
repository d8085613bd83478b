/* Shortened call paths. */
#include "report/summary.h"
#include "support/check.h"

static void assert_label(const earl_named_paths *paths, uint32_t callpath, size_t width,
                         const char *expected) {
  assert_string_equal(earl_path_label(earl_tree_of_paths(paths), callpath, width).text, expected);
}

static void what_sets_a_path_apart_is_kept(void **state) {
  (void)state;
  earl_named_path at[] = {{"main", EARL_NONE},
                          {"solve(Domain&, double const*, int)", 0},
                          {"a_rather_long_helper_function", 1},
                          {"MPI_Wait", 2},
                          {"setup(Domain&, double const*, int)", 0},
                          {"a_rather_long_helper_function", 4},
                          {"MPI_Wait", 5},
                          {"kernel_with_many_many_many_options_tile16_and_a_long_tail", 0},
                          {"kernel_with_many_many_many_options_tile32_and_a_long_tail", 0},
                          {"scale(Matrix const&, Matrix const&, float)", 0},
                          {"scale(Matrix const&, Matrix const&, double)", 0}};
  const earl_named_paths paths = {.at = at, .count = EARL_COUNT(at)};
  assert_label(&paths, 1, 40, "main/solve(Domain&, double const*, int)");
  assert_label(&paths, 1, 30, "main/solve");
  assert_label(&paths, 3, 30, ".../solve/.../MPI_Wait");
  assert_label(&paths, 6, 30, ".../setup/.../MPI_Wait");
  assert_label(&paths, 7, 34, ".../kernel_with_...s_tile16_and...");
  assert_label(&paths, 9, 34, ".../scale(Matrix c...nst&, float)");
}

static void labels_fit_and_differ(void **state) {
  (void)state;
  enum { PATHS = 60, NAMES = 12, PIECES = 24 };
  static const char *const pieces[] = {"option_", "x", "(int)", "\u00e9", "\u6f22", "<T>", "\033"};
  unsigned seed = 1;
  for (int round = 0; round < 60; round++) {
    char names[NAMES][PIECES * 8];
    for (size_t i = 0; i < NAMES; i++) {
      char *end = names[i];
      for (int left = 1 + rand_r(&seed) % PIECES; left; left--)
        end = stpcpy(end, pieces[rand_r(&seed) % 4 ? 0 : rand_r(&seed) % EARL_COUNT(pieces)]);
    }
    earl_named_path at[PATHS] = {{"main", EARL_NONE}};
    earl_named_paths paths = {.at = at, .count = 1};
    while (paths.count < PATHS) {
      uint32_t parent = round % 2 ? rand_r(&seed) % paths.count : paths.count - 1;
      earl_named_path added = {names[rand_r(&seed) % NAMES], parent};
      bool exists = false;
      EARL_EACH (path, paths) exists |= path->parent == parent && !strcmp(path->name, added.name);
      if (!exists) at[paths.count++] = added;
    }
    const size_t width = 24 + rand_r(&seed) % 80;
    earl_label labels[PATHS];
    for (uint32_t i = 0; i < PATHS; i++) {
      labels[i] = earl_path_label(earl_tree_of_paths(&paths), i, width);
      assert_in_range(earl_printable_width(labels[i].text, strlen(labels[i].text)), 1, width);
      for (size_t j = 0; j < i; j++) assert_string_not_equal(labels[i].text, labels[j].text);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(what_sets_a_path_apart_is_kept),
                                     cmocka_unit_test(labels_fit_and_differ)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
