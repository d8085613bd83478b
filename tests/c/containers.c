/* The containers under the store, against plain models. */
#include "base/keys.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "store/clock.h"
#include "store/sieve.h"
#include "support/check.h"
#include "support/random_trace.h"

#include <sys/stat.h>

static void a_map_agrees_with_an_array(void **state) {
  (void)state;
  enum { KEYS = 300 };
  uint32_t model[KEYS];
  memset(model, 0xFF, sizeof model);
  EARL_AUTOMAP map = {0};
  uint64_t seed = 1;
  for (uint32_t step = 0; step < 100000; step++) {
    uint64_t key = random_next(&seed) % KEYS;
    assert_int_equal(earl_map_get(&map, key / 7, key % 7), model[key]);
    if (random_next(&seed) % 2) {
      assert_ok(earl_map_put(&map, key / 7, key % 7, model[key] = step));
    } else {
      assert_int_equal(earl_map_take(&map, key / 7, key % 7), model[key]);
      model[key] = EARL_NONE;
    }
  }
}

static int by_value(const void *a, const void *b) {
  return EARL_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

typedef struct {
  uint64_t keys[3];
  uint32_t tie;
} keyed;

static int by_keys(const void *left, const void *right) {
  const keyed *a = left, *b = right;
  for (size_t k = 0; k < EARL_COUNT(a->keys); k++) {
    if (a->keys[k] != b->keys[k]) return EARL_ORDER(a->keys[k], b->keys[k]);
  }
  return EARL_ORDER(a->tie, b->tie);
}

static void keys_of(const void *item, uint64_t keys[EARL_SORT_KEYS]) {
  memcpy(keys, ((const keyed *)item)->keys, sizeof(((keyed *)NULL)->keys));
}

static void arrays_sort_as_qsort_does(void **state) {
  (void)state;
  static keyed model[6000];
  uint64_t seed = 3;
  for (int round = 0; round < 120; round++) {
    const size_t count = 1 + random_next(&seed) % (round % 3 ? EARL_COUNT(model) : 40);
    for (size_t k = 0; k < EARL_COUNT(model->keys); k++) {
      const uint64_t values = 1 + random_next(&seed) % 50,
                     spread = random_next(&seed) >> round % 64;
      for (size_t i = 0; i < count; i++) {
        model[i].keys[k] = (round % 5 ? random_next(&seed) : i / 9) % values * spread;
        model[i].tie = (uint32_t)i * 2654435761U;
      }
    }
    EARL_AUTOVEC(keyed) items = {0};
    assert_ok(earl_vec_append(&items, model, count));
    if (round % 2) earl_vec_sort(&items, by_keys);
    else assert_ok(earl_vec_sort_by(&items, keys_of, by_keys));
    qsort(model, count, sizeof *model, by_keys);
    assert_memory_equal(items.at, model, count * sizeof *model);
  }
}

static void keys_sort_as_qsort_does(void **state) {
  (void)state;
  uint64_t seed = 2, model[500];
  for (size_t count = 1; count < EARL_COUNT(model); count++) {
    EARL_CLEANUP(earl_vec_free) earl_keys keys = {0};
    uint64_t mask = random_next(&seed) >> count % 64;
    for (size_t i = 0; i < count; i++) {
      model[i] = count % 2 ? random_next(&seed) & mask : (random_next(&seed) & mask) << 32 | i;
      assert_ok(earl_vec_push(&keys, model[i]));
    }
    assert_ok(earl_keys_sort(&keys));
    qsort(model, count, sizeof *model, by_value);
    assert_memory_equal(keys.at, model, count * sizeof *model);
  }
}

static void free_clock(earl_clock *clock) {
  earl_vec_free(&clock->low);
  earl_vec_free(&clock->high);
  earl_vec_free(&clock->spill);
}

static void a_clock_keeps_every_timestamp(void **state) {
  (void)state;
  uint64_t seed = 3;
  for (unsigned bits = 1; bits < 50; bits++) {
    int64_t model[1000], now = -(INT64_C(100) << bits);
    for (size_t i = 0; i < EARL_COUNT(model); i++)
      model[i] = now += (int64_t)(random_next(&seed) >> (64 - bits));
    EARL_CLEANUP(free_clock) earl_clock clock = {0};
    for (size_t done = 0, piece = 0; done < EARL_COUNT(model); done += piece) {
      piece = (size_t)earl_min((int64_t)(random_next(&seed) % 150),
                               (int64_t)(EARL_COUNT(model) - done));
      assert_ok(earl_clock_append(&clock, model + done, piece));
    }
    for (uint32_t i = 0; i < EARL_COUNT(model); i++) {
      assert_int_equal(earl_clock_at(&clock, i), model[i]);
      if (!i || model[i - 1] < model[i]) assert_int_equal(earl_clock_search(&clock, model[i]), i);
      assert_int_equal(
          earl_clock_search_near(&clock, model[i] + i % 2, i * 7919 % (EARL_COUNT(model) + 9)),
          earl_clock_search(&clock, model[i] + i % 2));
    }
  }
}

/* Arrays grow, shrink and die side by side, while the space drops its pages again and again. */
static void check_arrays_in(earl_space *space) {
  earl_keys arrays[6] = {0};
  uint64_t seed = 4;
  for (int step = 0; step < 60; step++) {
    size_t which = random_next(&seed) % EARL_COUNT(arrays);
    earl_keys *array = &arrays[which];
    array->space = space;
    for (size_t more = random_next(&seed) % (UINT64_C(1) << step % 23); more; more--)
      assert_ok(earl_vec_push(array, array->count * 7 + which));
    if (step % 5 == 0) array->count /= 9;
    if (step % 3 == 0) earl_vec_shrink(array);
    earl_space_trim(space);
    for (size_t i = 0; i < array->count; i += 997) assert_int_equal(array->at[i], i * 7 + which);
    if (step % 11 == 0) earl_vec_free(array);
  }
  for (size_t i = 0; i < EARL_COUNT(arrays); i++) earl_vec_free(&arrays[i]);
}

static void arrays_keep_their_items_in_any_space(void **state) {
  (void)state;
  earl_space *space = NULL;
  assert_ok(earl_space_create(getenv("TMPDIR"), 1, &space));
  check_arrays_in(space);
  check_arrays_in(NULL);
  earl_space_destroy(space);
  assert_ok(earl_space_create_packed(&space));
  check_arrays_in(space);
  earl_space_destroy(space);
}

static void a_huge_array_grows_and_shrinks_in_place(void **state) {
  (void)state;
  const size_t sizes[] = {30 << 20, 70 << 20, 25 << 20, 100};
  EARL_AUTOVEC(char) bytes = {0};
  assert_ok(earl_vec_fill(&bytes, 100, 7));
  for (size_t i = 0; i < EARL_COUNT(sizes); i++) {
    assert_ok(earl_vec_resize(&bytes, sizes[i]));
    earl_vec_shrink(&bytes);
    bytes.at[sizes[i] - 1] = 7;
    assert_int_equal(bytes.block_bytes, sizes[i]);
    assert_int_equal(bytes.at[99], 7);
  }
}

enum { SMALL_ARRAYS = 5000 };

static uint64_t no_weight(void *context, size_t item) {
  (void)context, (void)item;
  return 0;
}

/* Two neighbours grow by turns, so that neither is always the last block. */
static earl_error *grow_small_arrays(void *context, size_t item, earl_worker *worker) {
  (void)worker;
  earl_keys *pair = (earl_keys *)context + 2 * item;
  for (size_t i = 0; i < item % 97 * (item % 3 ? 1 : 20); i++) {
    earl_keys *array = &pair[i % 5 == 0];
    EARL_TRY(earl_vec_push(array, item * 1000 + array->count));
  }
  earl_vec_shrink(&pair[item % 2]);
  return NULL;
}

static void threads_pack_small_arrays_without_overlap(void **state) {
  (void)state;
  earl_space *space = NULL;
  assert_ok(earl_space_create_packed(&space));
  EARL_AUTOVEC(earl_keys) arrays = {0};
  assert_ok(earl_vec_fill(&arrays, 2 * SMALL_ARRAYS, 0));
  EARL_EACH (array, arrays) array->space = space;
  for (unsigned threads = 1; threads < 5; threads += 3)
    assert_ok(earl_parallel_each(&(earl_job){.threads = threads}, "", SMALL_ARRAYS, no_weight,
                                 grow_small_arrays, arrays.at));
  for (size_t item = 0; item < SMALL_ARRAYS; item++) {
    earl_keys *pair = arrays.at + 2 * item;
    assert_int_equal(pair[0].count + pair[1].count, 2 * (item % 97) * (item % 3 ? 1 : 20));
    for (earl_keys *array = pair; array < pair + 2; array++) {
      for (size_t i = 0; i < array->count; i++) assert_int_equal(array->at[i], item * 1000 + i);
      earl_vec_free(array);
    }
  }
  earl_space_destroy(space);
}

static void rows_are_found_from_any_guess(void **state) {
  (void)state;
  uint64_t seed = 5;
  for (uint32_t count = 0; count < 400; count++) {
    earl_pair at[400];
    for (uint32_t i = 0, key = 0; i < count; i++)
      at[i].event = key += (uint32_t)random_below(&seed, random_below(&seed, 20) ? 3 : 500);
    const earl_pairs rows = {.at = at, .count = count};
    uint32_t hint = EARL_NONE;
    for (int i = 0; i < 200; i++) {
      uint32_t event = (uint32_t)random_below(&seed, count ? at[count - 1].event + 3 : 3),
               before = 0;
      while (before < count && at[before].event < event) before++;
      if (i % 2) hint = before - (uint32_t)random_below(&seed, 4);
      assert_int_equal(earl_rows_before(&rows, event), before);
      assert_int_equal(earl_row_find_near(&rows, event, &hint),
                       before < count && at[before].event == event ? before : EARL_NONE);
    }
  }
}

static void a_sieve_yields_just_the_kinds_in_its_range(void **state) {
  (void)state;
  uint64_t seed = 6;
  for (int round = 0; round < 2000; round++) {
    const uint32_t end = 1 + (uint32_t)random_below(&seed, 40),
                   first = (uint32_t)random_below(&seed, end + 1);
    const unsigned low = (unsigned)random_below(&seed, EARL_KIND_COUNT),
                   high = low + (unsigned)random_below(&seed, EARL_KIND_COUNT - low);
    earl_location l = {0};
    assert_ok(earl_vec_reserve(&l.kind, end));
    for (uint32_t i = 0; i < end; i++) l.kind.at[i] = (uint8_t)random_below(&seed, EARL_KIND_COUNT);
    earl_sieve sieve = earl_sieve_start(&l, first, end, low, high);
    for (uint32_t event = first; event < end; event++) {
      if (l.kind.at[event] < low || l.kind.at[event] > high) continue;
      assert_true(earl_sieve_next(&sieve));
      assert_int_equal(sieve.event, event);
    }
    assert_false(earl_sieve_next(&sieve));
    earl_vec_free(&l.kind);
  }
}

static earl_error *fail_from_40(void *context, size_t task, earl_worker *worker) {
  ((bool *)context)[task] = true;
  EARL_TRY(earl_worker_poll(worker, 0));
  return task < 40 ? NULL : earl_error_create(EARL_ERR_IO, "task %zu", task);
}

static void a_loop_fails_with_its_first_error(void **state) {
  (void)state;
  for (unsigned threads = 1; threads < 20; threads++) {
    bool ran[100] = {0};
    earl_error *error =
        earl_parallel_for(&(earl_job){.threads = threads}, "", 100, fail_from_40, ran);
    assert_non_null(error);
    assert_string_equal(earl_error_message(error), "task 40");
    assert_null(memchr(ran, false, 41));
    earl_error_destroy(error);
  }
}

static void put(const char *root, const char *name, const char *text) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", root, name);
  FILE *file = text ? fopen(path, "w") : NULL;
  assert_true(text ? file && fputs(text, file) >= 0 && !fclose(file) : !mkdir(path, 0700));
}

static void the_lowest_limit_of_a_cgroup_counts(void **state) {
  (void)state;
  const char *root = getenv("TMPDIR");
  char membership[4096];
  snprintf(membership, sizeof membership, "%s/cgroup", root);
  assert_int_equal(earl_cgroup_limit(membership, root), UINT64_MAX);
  put(root, "job", NULL);
  put(root, "job/step", NULL);
  put(root, "job/step/memory.max", "max\n");
  put(root, "job/memory.max", "5000\n");
  put(root, "memory.max", "9000\n");
  put(root, "cgroup", "0::/job/step\n");
  assert_int_equal(earl_cgroup_limit(membership, root), 5000);
  put(root, "memory", NULL);
  put(root, "memory/memory.limit_in_bytes", "700\n");
  put(root, "cgroup", "5:cpu:/a\n4:memory:/b\n");
  assert_int_equal(earl_cgroup_limit(membership, root), 700);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_map_agrees_with_an_array),
                                     cmocka_unit_test(keys_sort_as_qsort_does),
                                     cmocka_unit_test(arrays_sort_as_qsort_does),
                                     cmocka_unit_test(a_clock_keeps_every_timestamp),
                                     cmocka_unit_test(arrays_keep_their_items_in_any_space),
                                     cmocka_unit_test(a_huge_array_grows_and_shrinks_in_place),
                                     cmocka_unit_test(threads_pack_small_arrays_without_overlap),
                                     cmocka_unit_test(rows_are_found_from_any_guess),
                                     cmocka_unit_test(a_sieve_yields_just_the_kinds_in_its_range),
                                     cmocka_unit_test(a_loop_fails_with_its_first_error),
                                     cmocka_unit_test(the_lowest_limit_of_a_cgroup_counts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
