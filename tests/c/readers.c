/* Both readers fill the same store, and it holds what was written. EARL_MORE_TRACES may name more
 * traces to compare the readers on, separated by colons. */
#include "otf2/reader.h"
#include "store/columns.h"
#include "support/check.h"
#include "support/random_trace.h"

#include <glob.h>

/* The store as the reader leaves it, before any link. */
static earl_trace *read_store(const char *path, earl_reader reader, unsigned threads) {
  earl_trace *trace = NULL;
  EARL_CLEANUP(earl_source_closep) earl_source *source = NULL;
  assert_ok(earl_trace_create(&(earl_job){.threads = threads}, &trace));
  assert_ok(earl_otf2_reader.open(path, (earl_read_options){reader, false}, trace, &(uint64_t){0},
                                  &source));
  assert_ok(earl_otf2_reader.read(source));
  return trace;
}

static void assert_same_columns(const earl_column *columns, void *a, const void *b) {
  EARL_EACH_COLUMN (vec, column, columns, a) {
    const earl_vec *other = (const earl_vec *)((const char *)b + ((char *)vec - (char *)a));
    assert_int_equal(vec->count, other->count);
    if (vec->count) assert_memory_equal(vec->at, other->at, vec->count * column->item_size);
  }
}

static void assert_readers_agree(const char *path) {
  earl_trace *own = read_store(path, EARL_READER_EARL, 1);
  earl_trace *library = read_store(path, EARL_READER_LIBOTF2, 3);
  assert_memory_equal(&own->facts, &library->facts, sizeof own->facts);
  assert_same_columns(earl_trace_columns, own, library);
  size_t events = 0;
  for (size_t i = 0; i < own->locations.count; i++) {
    assert_same_columns(earl_location_columns, &own->locations.at[i], &library->locations.at[i]);
    events += own->locations.at[i].kind.count;
  }
  assert_true(events > 0);
  earl_trace_close(own);
  earl_trace_close(library);
}

/* Checks one event against `expected`, and returns where the next one starts. */
static const uint64_t *assert_event(const earl_location *l, uint32_t event,
                                    const uint64_t *expected) {
  uint64_t kind = *expected++, ticks = *expected++, count = *expected++;
  assert_int_equal(l->kind.at[event], kind);
  assert_int_equal(earl_ticks(l, event), ticks);
  bool is_raw = kind == EARL_KIND_ENTER || kind == EARL_KIND_LEAVE;
  for (size_t i = 0; i < count; i++)
    assert_int_equal(is_raw ? l->data.at[event] : earl_plain_field(l, event, i), expected[i]);
  const uint64_t *attributes = expected + count;
  uint32_t packed = earl_pair_find(&l->attributes, event);
  assert_int_equal(packed != EARL_NONE, attributes[0] != 0);
  for (size_t i = 0; attributes[0] && i <= 3 * attributes[0]; i++)
    assert_int_equal(earl_unpack(l, packed, i), attributes[i]);
  return attributes + 1 + 3 * attributes[0];
}

static void assert_as_written(const random_trace *written, const char *path) {
  earl_trace *trace = read_store(path, EARL_READER_EARL, 2);
  const earl_definitions *defs = &trace->defs;
  const uint64_t *expected = written->expected_events.at;
  for (uint32_t n = 0; n < written->locations; n++) {
    const earl_location *l = &trace->locations.at[defs->location_numbers.at[n]];
    assert_int_equal(earl_event_count(l), written->events);
    for (uint32_t event = 0; event < written->events; event++)
      expected = assert_event(l, event, expected);
  }
  const uint64_t *def = written->expected_definitions.at;
  for (const uint64_t *end = def + written->expected_definitions.count; def < end;
       def += 3 + def[2]) {
    uint32_t index = earl_def_find(defs, def[0], def[1]);
    assert_int_not_equal(index, EARL_NONE);
    assert_int_equal(defs->tables[def[0]].at[index].count, def[2]);
    assert_memory_equal(earl_def_values(defs, def[0], index), def + 3, def[2] * sizeof *def);
  }
  earl_trace_close(trace);
}

static void check_random_trace(random_trace written) {
  EARL_AUTOFREE char *folder = temporary_path();
  assert_ok(random_trace_write(&written, folder));
  assert_as_written(&written, folder);
  assert_readers_agree(folder);
  random_trace_free(&written);
}

static void random_traces_are_read_as_written(void **state) {
  (void)state;
  for (uint64_t seed = 1; seed <= 20; seed++)
    check_random_trace((random_trace){seed, .locations = 3, .events = 400});
}

static void so_are_those_of_several_chunks(void **state) {
  (void)state;
  check_random_trace((random_trace){21, .locations = 2, .events = 40000});
}

static void so_are_those_of_several_batches_of_locations(void **state) {
  (void)state;
  check_random_trace((random_trace){22, .locations = 131, .events = 5});
}

static void readers_agree_on_recorded_traces(void **state) {
  (void)state;
  glob_t found;
  assert_int_equal(glob("{examples,tests/fixtures}/*/*.otf2", GLOB_BRACE, NULL, &found), 0);
  for (size_t i = 0; i < found.gl_pathc; i++) assert_readers_agree(found.gl_pathv[i]);
  globfree(&found);
  char *more = getenv("EARL_MORE_TRACES");
  for (const char *path; (path = strsep(&more, ":"));) {
    if (*path) assert_readers_agree(path);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_traces_are_read_as_written),
      cmocka_unit_test(so_are_those_of_several_chunks),
      cmocka_unit_test(so_are_those_of_several_batches_of_locations),
      cmocka_unit_test(readers_agree_on_recorded_traces),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
