/* The quick sums of store/times.h, against the walk that defines them. */
#include "store/times.h"
#include "store/walk.h"
#include "support/objects.h"
#include "support/random_trace.h"

static int64_t random_ticks(const earl_location *l, uint64_t *seed, int64_t otherwise) {
  if (random_below(seed, 2)) return otherwise;
  return earl_ticks(l, (uint32_t)random_below(seed, earl_event_count(l))) +
         (int64_t)random_below(seed, 3) - 1;
}

static earl_span random_span(const earl_location *l, uint64_t *seed) {
  earl_span span = {l, (uint32_t)random_below(seed, earl_event_count(l)),
                    .as_recorded = random_below(seed, 2)};
  span.last = span.first + (uint32_t)random_below(seed, earl_event_count(l) - span.first);
  span.from = random_ticks(l, seed, -EARL_TICKS_LIMIT);
  span.to = earl_max(span.from, random_ticks(l, seed, EARL_TICKS_LIMIT));
  return span;
}

/* Each sum is taken back out, which must leave nothing. */
static void assert_emptied(earl_times *times, const earl_trace *trace) {
  for (size_t path = 0; path < trace->callpaths.count; path++)
    assert_int_equal(times->ticks[path], 0);
  earl_times_clear(times);
  assert_null(memchr(times->listed, true, trace->callpaths.count));
}

static void check_span(earl_times *times, const earl_trace *trace, const earl_span *span) {
  const earl_location *l = span->l;
  earl_times_add_span(times, trace, span);
  earl_walk w = earl_walk_start(trace, l, span->first, span->last);
  if (span->as_recorded) earl_walk_unstretch(&w);
  while (earl_walk_next(&w)) {
    assert_true(times->listed[l->callpaths.at[w.node]]);
    times->ticks[l->callpaths.at[w.node]] -=
        earl_max(0, earl_min(w.to, span->to) - earl_max(w.from, span->from));
  }
  EARL_EACH (gap, l->gaps) {
    const uint32_t node = earl_walk_node_after(l, gap->event);
    if (gap->event >= span->first && gap->event < span->last && node != EARL_NONE)
      times->ticks[l->callpaths.at[node]] += earl_gap_overlap(l, gap, span->from, span->to);
  }
  assert_emptied(times, trace);
  earl_times_add_visits(times, l, span->first, span->last);
  for (uint32_t event = span->first; event < span->last; event++) {
    if (earl_kind_is_enter(l->kind.at[event])) times->ticks[earl_callpath_of(l, event)]--;
    if (l->kind.at[event] == EARL_KIND_PROGRAM_BEGIN)
      times->ticks[l->callpaths.at[earl_base_after(l, event)]]--;
  }
  assert_emptied(times, trace);
}

static void check_spans(const earl_trace *trace) {
  EARL_CLEANUP(earl_times_deinit) earl_times times = {0};
  assert_ok(earl_times_init(&times, trace));
  uint64_t seed = 1;
  EARL_EACH (l, trace->locations) {
    for (int i = 0; i < 40 && earl_event_count(l); i++) {
      const earl_span span = random_span(l, &seed);
      check_span(&times, trace, &span);
    }
  }
}

/* With time stretched by each power of 16, the upper halves of the timestamps change at any rate.
 */
static void check_stretched(const earl_trace *trace) {
  const int64_t first = trace->facts.first_ticks, length = trace->facts.last_ticks - first + 1;
  check_spans(trace);
  for (int64_t factor = 16; length < EARL_TICKS_LIMIT / factor && factor < INT64_C(1) << 30;
       factor *= 16) {
    EARL_CLEANUP(earl_trace_closep) earl_trace *view = NULL;
    assert_ok(earl_trace_create_view(trace, &view));
    for (size_t i = 0; i < trace->locations.count; i++) {
      for (uint32_t event = 0; event < earl_event_count(&trace->locations.at[i]); event++) {
        const int64_t ticks =
            (earl_ticks(&trace->locations.at[i], event) - first - length / 2) * factor;
        assert_ok(earl_clock_append(&view->locations.at[i].clock, &ticks, 1));
      }
    }
    check_spans(view);
  }
}

static void sums_agree_with_the_walk(void **state) {
  (void)state;
  for_each_trace(check_stretched);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(sums_agree_with_the_walk)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
