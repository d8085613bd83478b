/* Selections on a trace that is large enough to be cut into tasks and slabs of time, against sums
 * that are kept while it is written. A tick is a second. */
#include "support/check.h"
#include "support/random_trace.h"

#include <earl/arrow.h>
#include <earl/event.h>
#include <earl/select.h>
#include <earl/writer.h>
#include <math.h>

enum { LOCATIONS = 3, REGIONS = 4, DEEPEST = 3000, FROM = 700000, TO = 800000 };

typedef struct {
  int64_t start, stop, region;
} visit;

static EARL_VEC(visit) visits;
static earl_trace *traces[2]; /* On one thread, and on several within a small memory budget. */

static void write_flow(earl_writer *writer, const char *kind, int64_t ticks, int64_t region) {
  earl_writer_field field = {"recorded_region", NULL, (uint64_t)region};
  assert_ok(earl_writer_event(writer, kind, (uint64_t)ticks, &field, 1));
}

/* A long recursion opens the location, and stays open around a random walk. Time often stands. */
static void write_location(earl_writer *writer, uint64_t id, int events) {
  earl_writer_field fields[] = {{"type", "cpu_thread", 0}, {"group", NULL, 0}};
  assert_ok(earl_writer_define(writer, "location", id, fields, 2));
  assert_ok(earl_writer_start_location(writer, id));
  size_t stack[DEEPEST + 4], depth = 0;
  uint64_t random = id + 1;
  int64_t now = 0;
  for (int i = 0; i < events || depth; i++, now += (int64_t)random_below(&random, 8)) {
    if (i < events && (depth <= DEEPEST || (depth < DEEPEST + 4 && random_below(&random, 2)))) {
      visit entered = {now, 0, depth <= DEEPEST ? 0 : (int64_t)random_below(&random, REGIONS)};
      stack[depth++] = visits.count;
      assert_ok(earl_vec_push(&visits, entered));
      write_flow(writer, "enter", now, entered.region);
    } else {
      visit *left = &visits.at[stack[--depth]];
      write_flow(writer, "leave", left->stop = now, left->region);
    }
  }
}

static int set_up(void **state) {
  (void)state;
  EARL_AUTOFREE char *folder = temporary_path();
  earl_writer *writer = NULL;
  assert_ok(earl_writer_create(folder, 1, &writer));
  assert_ok(earl_writer_define(writer, "location_group", 0,
                               &(earl_writer_field){"type", "process", 0}, 1));
  for (uint64_t i = 0; i < REGIONS; i++) {
    const char name[] = {(char)('a' + i), 0};
    assert_ok(earl_writer_define(writer, "region", i, &(earl_writer_field){"name", name, 0}, 1));
  }
  for (uint64_t i = 0; i < LOCATIONS; i++) write_location(writer, i, i ? 10000 : 300000);
  assert_ok(earl_writer_finish(writer));
  earl_writer_destroy(writer);
  earl_options *options = NULL;
  assert_ok(earl_options_create(&options));
  for (unsigned i = 0; i < EARL_COUNT(traces); i++) {
    earl_options_set_threads(options, 1 + 3 * i);
    earl_options_set_memory(options, i * (UINT64_C(256) << 20));
    assert_ok(earl_trace_open(folder, options, &traces[i]));
  }
  earl_options_destroy(options);
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  for (size_t i = 0; i < EARL_COUNT(traces); i++) earl_trace_close(traces[i]);
  earl_vec_free(&visits);
  return 0;
}

static earl_selection *select_all(const earl_trace *trace, const char *stream) {
  earl_selection *all = NULL;
  assert_ok(earl_selection_create((earl_scope){trace, NULL}, stream, &all));
  return all;
}

static earl_selection *select_window(const earl_trace *trace) {
  earl_selection *all = select_all(trace, "visit"), *window = NULL;
  assert_ok(earl_selection_window(all, FROM, TO, &window));
  earl_selection_destroy(all);
  return window;
}

static bool in_window(const visit *v) {
  return v->start < TO && (v->stop > FROM || v->start >= FROM);
}

static void a_window_finds_the_visits_that_began_in_earlier_tasks(void **state) {
  (void)state;
  int64_t counts[REGIONS] = {0}, sums[REGIONS] = {0};
  EARL_EACH (v, visits) {
    if (!in_window(v)) continue;
    counts[v->region]++;
    sums[v->region] += earl_min(v->stop, TO) - earl_max(v->start, FROM);
  }
  assert_true(counts[0] > DEEPEST);
  for (size_t i = 0; i < EARL_COUNT(traces); i++) {
    earl_selection *window = select_window(traces[i]), *listed = NULL;
    earl_grouping *groups = NULL;
    earl_table *stats = NULL, *profile = NULL;
    assert_ok(earl_grouping_create(window, &groups));
    assert_ok(earl_grouping_add_key(groups, "region"));
    assert_ok(earl_grouping_stats(groups, "duration", &stats));
    for (size_t region = 0; region < REGIONS; region++) {
      assert_int_equal(*earl_cell_string(earl_table_cell(stats, region, 0)), 'a' + region);
      assert_int_equal(earl_table_cell(stats, region, 1), counts[region]);
      assert_int_equal(earl_table_cell(stats, region, 2), sums[region]);
    }
    assert_true(isnan(earl_table_number(stats, REGIONS, 0)));
    assert_ok(earl_selection_profile(window, EARL_PROFILE_TREE, &profile));
    assert_string_equal(earl_table_column_name(profile, 2), "inclusive");
    assert_true(earl_table_number(profile, 0, 2) == TO - FROM);
    size_t count;
    assert_ok(earl_selection_sort(window, NULL, false, SIZE_MAX, &listed));
    assert_non_null(earl_selection_ids(listed, &count));
    assert_int_equal(count, counts[0] + counts[1] + counts[2] + counts[3]);
    earl_selection_destroy(window);
    earl_selection_destroy(listed);
    earl_grouping_destroy(groups);
    earl_table_destroy(stats);
    earl_table_destroy(profile);
  }
}

static void a_listing_follows_the_positions_through_every_slab(void **state) {
  (void)state;
  earl_selection *events = select_all(traces[1], "event");
  earl_listing *listing = NULL;
  assert_ok(earl_listing_create(events, &listing));
  earl_selection_destroy(events);
  uint64_t position = 0, slabs = 0;
  const earl_id *ids = NULL;
  for (size_t count = 1; count; slabs++) {
    assert_ok(earl_listing_next(listing, &ids, &count));
    for (size_t i = 0; i < count; i++) {
      earl_id expected = EARL_NIL;
      assert_ok(earl_event_at(traces[1], ++position, &expected));
      assert_int_equal(ids[i], expected);
    }
  }
  assert_int_equal(position, 2 * visits.count);
  assert_in_range(slabs, 4, 20);
  earl_listing_destroy(listing);
}

static int compare_durations(const void *left, const void *right) {
  const visit *a = left, *b = right;
  return EARL_ORDER(b->stop - b->start, a->stop - a->start);
}

static void the_longest_visits_and_the_median_are_found_across_tasks(void **state) {
  (void)state;
  enum { WANTED = 4 * DEEPEST, MEDIAN = 7 };
  earl_vec_sort(&visits, compare_durations);
  earl_selection *all = select_all(traces[1], "visit"), *top = NULL;
  earl_grouping *whole = NULL;
  earl_table *rows = NULL, *stats = NULL;
  assert_ok(earl_selection_sort(all, "duration", true, WANTED, &top));
  assert_ok(earl_selection_table(top, (const char *[]){"duration", NULL}, &rows));
  assert_int_equal(earl_table_row_count(rows), WANTED);
  for (size_t i = 0; i < WANTED; i++)
    assert_int_equal(earl_table_cell(rows, i, 0), visits.at[i].stop - visits.at[i].start);
  assert_ok(earl_grouping_create(all, &whole));
  assert_ok(earl_grouping_stats(whole, "duration", &stats));
  const visit *a = &visits.at[visits.count / 2], *b = &visits.at[(visits.count - 1) / 2];
  assert_string_equal(earl_table_column_name(stats, MEDIAN), "median");
  assert_true(2 * earl_table_number(stats, 0, MEDIAN) ==
              (double)(a->stop - a->start + b->stop - b->start));
  earl_selection_destroy(all);
  earl_selection_destroy(top);
  earl_grouping_destroy(whole);
  earl_table_destroy(rows);
  earl_table_destroy(stats);
}

/* The statistics of exclusive time by region and time, as CSV. */
static char *write_stats(const earl_trace *trace) {
  earl_selection *all = select_all(trace, "visit");
  earl_grouping *groups = NULL;
  earl_table *stats = NULL;
  earl_sheet *sheet = NULL;
  assert_ok(earl_grouping_create(all, &groups));
  assert_ok(earl_grouping_add_key(groups, "region"));
  assert_ok(earl_grouping_add_bins(groups, "time", EARL_BINS_COUNT, 3));
  assert_ok(earl_grouping_stats(groups, "exclusive", &stats));
  const char *names[16];
  for (size_t i = 0; i < EARL_COUNT(names); i++) names[i] = earl_table_column_name(stats, i);
  char *text;
  size_t size;
  FILE *stream = open_memstream(&text, &size);
  assert_ok(earl_sheet_create(stream, EARL_ROWS_CSV, names, &sheet));
  assert_ok(earl_sheet_put_table(sheet, stats));
  assert_ok(earl_sheet_finish(sheet));
  fclose(stream);
  earl_sheet_destroy(sheet);
  earl_table_destroy(stats);
  earl_grouping_destroy(groups);
  earl_selection_destroy(all);
  return text;
}

static void the_output_does_not_depend_on_threads_or_memory(void **state) {
  (void)state;
  EARL_AUTOFREE char *one = write_stats(traces[0]);
  EARL_AUTOFREE char *several = write_stats(traces[1]);
  assert_non_null(strstr(one, "region,time,count,sum,min,max,mean,variance,q1,median,q3\na,0,"));
  assert_string_equal(one, several);
}

/* Adds up a column of a table, which it destroys. */
static int64_t total_of(earl_table *table, size_t column) {
  int64_t total = 0;
  for (size_t row = 0; row < earl_table_row_count(table); row++)
    total += earl_table_cell(table, row, column);
  earl_table_destroy(table);
  return total;
}

/* The exclusive time in a window, on which bins of time and both profiles must agree. */
static int64_t exclusive_time(const earl_trace *trace, double from, double to) {
  earl_selection *all = select_all(trace, "visit"), *window = NULL;
  earl_grouping *groups = NULL;
  earl_table *table = NULL;
  assert_ok(earl_selection_window(all, from, to, &window));
  assert_ok(earl_grouping_create(window, &groups));
  assert_ok(earl_grouping_add_bins(groups, "time", EARL_BINS_COUNT, 7));
  assert_ok(earl_grouping_sum(groups, "exclusive", &table));
  int64_t total = total_of(table, 1);
  for (unsigned tree = 0; tree <= EARL_PROFILE_TREE; tree++) {
    assert_ok(earl_selection_profile(window, tree | EARL_PROFILE_COUNTERS, &table));
    assert_int_equal(total_of(table, 3), total);
  }
  earl_grouping_destroy(groups);
  earl_selection_destroy(window);
  earl_selection_destroy(all);
  return total;
}

static void windows_add_up_even_if_the_events_make_no_sense(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= 10; seed++) {
    EARL_AUTOFREE char *folder = temporary_path();
    random_trace random = {seed, .locations = 3, .events = 2000};
    assert_ok(random_trace_write(&random, folder));
    random_trace_free(&random);
    earl_trace *trace = NULL;
    assert_ok(earl_trace_open(folder, NULL, &trace));
    double third = (double)(earl_trace_last_ticks(trace) - earl_trace_first_ticks(trace)) /
                   earl_trace_resolution(trace) / 3;
    int64_t whole = exclusive_time(trace, -INFINITY, INFINITY);
    assert_true(whole > 0);
    assert_int_equal(exclusive_time(trace, 0, third) + exclusive_time(trace, third, INFINITY),
                     whole);
    earl_trace_close(trace);
  }
}

static void a_stream_follows_the_positions_through_every_batch(void **state) {
  (void)state;
  earl_selection *events = NULL;
  struct ArrowArrayStream stream;
  assert_ok(earl_selection_create((earl_scope){traces[1], NULL}, "event", &events));
  assert_ok(earl_selection_to_arrow(events, (const char *[]){"pos", "region", NULL}, &stream));
  earl_selection_destroy(events);
  int64_t position = 0, batches = 0;
  for (struct ArrowArray batch; !stream.get_next(&stream, &batch) && batch.release; batches++) {
    for (int64_t row = 0; row < batch.length; row++)
      assert_int_equal(((const int64_t *)batch.children[0]->buffers[1])[row], ++position);
    assert_int_equal(batch.children[1]->dictionary->length, REGIONS);
    batch.release(&batch);
  }
  stream.release(&stream);
  assert_int_equal(position, 2 * visits.count);
  assert_true(batches > 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_window_finds_the_visits_that_began_in_earlier_tasks),
      cmocka_unit_test(a_listing_follows_the_positions_through_every_slab),
      cmocka_unit_test(a_stream_follows_the_positions_through_every_batch),
      cmocka_unit_test(the_longest_visits_and_the_median_are_found_across_tasks),
      cmocka_unit_test(windows_add_up_even_if_the_events_make_no_sense),
      cmocka_unit_test(the_output_does_not_depend_on_threads_or_memory)};
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
