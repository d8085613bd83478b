/* The time order and look-up by time, against a plain sort. */
#include "query/order.h"
#include "otf2/writer.h"
#include "support/objects.h"
#include "support/random_trace.h"

#include <earl/event.h>

static void check_order(const earl_trace *trace) {
  EARL_CLEANUP(earl_vec_free) cell_list events = stream_objects((earl_scope){trace, NULL}, "event");
  EARL_AUTOVEC(earl_moment) sorted = {0};
  EARL_EACH (event, events) assert_ok(earl_vec_push(&sorted, earl_moment_of(trace, *event)));
  earl_vec_sort(&sorted, earl_moment_compare);
  for (size_t i = 0; i < sorted.count; i++) {
    const earl_moment *now = &sorted.at[i];
    earl_id event = EARL_NIL;
    uint64_t position = 0;
    assert_ok(earl_event_at(trace, i + 1, &event));
    assert_int_equal(event, now->event);
    assert_ok(earl_event_position(trace, event, &position));
    assert_int_equal(position, i + 1);
    if (i % 61 && i + 1 < sorted.count) continue;
    size_t first = i, last = i;
    while (first && sorted.at[first - 1].ticks == now->ticks) first--;
    while (last + 1 < sorted.count && sorted.at[last + 1].ticks == now->ticks) last++;
    assert_int_equal(earl_event_after(trace, EARL_EVERY, now->ticks), sorted.at[first].event);
    assert_int_equal(earl_event_before(trace, EARL_EVERY, now->ticks), sorted.at[last].event);
    assert_int_equal(earl_event_before(trace, EARL_EVERY, now->ticks - 1),
                     first ? sorted.at[first - 1].event : EARL_NIL);
    assert_true(earl_event_after(trace, earl_id_location(event), now->ticks) <= event);
    assert_true(earl_event_before(trace, earl_id_location(event), now->ticks) >= event);
  }
  assert_refused(earl_event_at(trace, sorted.count + 1, &(earl_id){0}), "there is no event");
  assert_true(earl_event_after(trace, EARL_EVERY, INT64_MAX) == EARL_NIL);
  assert_true(earl_event_before(trace, EARL_EVERY, INT64_MIN) == EARL_NIL);
  assert_true(earl_event_before(trace, earl_trace_location_count(trace), INT64_MAX) == EARL_NIL);
}

static void positions_follow_time_then_location(void **state) {
  (void)state;
  for_each_trace(check_order);
}

/* Each location has up to `most` events, which lie up to 2^`bits` - 1 ticks apart. */
static void check_generated(uint64_t seed, uint32_t locations, uint32_t most, unsigned bits) {
  EARL_AUTOFREE char *folder = temporary_path();
  earl_writer *writer = NULL;
  assert_ok(earl_writer_create(folder, 1000, &writer));
  for (uint32_t location = 0; location < locations; location++) {
    assert_ok(earl_writer_define(writer, "location", location, NULL, 0));
    assert_ok(earl_writer_start_location(writer, location));
    uint64_t ticks = 1;
    for (uint64_t left = location % 5 == 3 ? 0 : random_below(&seed, most + 1); left; left--) {
      ticks += random_below(&seed, UINT64_C(1) << random_below(&seed, bits + 1));
      assert_ok(earl_write_event(writer, EARL_KIND_OMP_JOIN, ticks, NULL));
    }
  }
  assert_ok(earl_writer_finish(writer));
  earl_writer_destroy(writer);
  earl_trace *trace = NULL;
  assert_ok(earl_trace_open(folder, NULL, &trace));
  check_order(trace);
  earl_trace_close(trace);
}

static void blocks_meet_exactly(void **state) {
  (void)state;
  check_generated(1, 6, 40000, 1);  /* Many events share a timestamp, also across a cut. */
  check_generated(2, 3, 60000, 44); /* Gaps that need every pass of the sort. */
  check_generated(3, 60, 3000, 8);
  check_generated(4, 2, 0, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(positions_follow_time_then_location),
                                     cmocka_unit_test(blocks_meet_exactly)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
