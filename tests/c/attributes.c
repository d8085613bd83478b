/* Attributes keep their types, and those that name a stream link launches to kernels. */
#include "support/objects.h"

#include <earl/event.h>
#include <earl/writer.h>

enum { HOST, STREAM, LAUNCH = 0, SYNC, KERNEL };

#define FIELDS(...)                                                                                \
  (earl_writer_field[]){__VA_ARGS__},                                                              \
      sizeof((earl_writer_field[]){__VA_ARGS__}) / sizeof(earl_writer_field)

static const earl_writer_field attributes[] = {{"location", NULL, STREAM},  {"int8", NULL, 0xFE},
                                               {"int32", NULL, 0xFFFFFFFD}, {"uint8", NULL, 0xFE},
                                               {"float", NULL, 0x3FC00000}, /* 1.5 */
                                               {"region", NULL, KERNEL},    {"region", NULL, 99}};

static void write_visit(earl_writer *writer, uint64_t region, uint64_t ticks, size_t carried) {
  for (uint32_t i = 0; i < carried; i++)
    assert_ok(earl_writer_attribute(writer, i, &attributes[i]));
  assert_ok(earl_writer_event(writer, "enter", ticks, FIELDS({"recorded_region", NULL, region})));
  assert_ok(earl_writer_event(writer, "leave", ticks, FIELDS({"recorded_region", NULL, region})));
}

/* The host launches, synchronises and launches again; the stream runs two kernels. */
static int open_trace(void **state) {
  static const char *const regions[] = {"cuLaunchKernel", "cuStreamSynchronize", "saxpy"};
  static const char *const types[] = {"cpu_thread", "accelerator_stream"};
  EARL_AUTOFREE char *folder = temporary_path();
  earl_writer *writer = NULL;
  assert_ok(earl_writer_create(folder, 1, &writer));
  assert_ok(earl_writer_define(writer, "location_group", 0, NULL, 0));
  for (uint64_t id = 0; id < EARL_COUNT(regions); id++)
    assert_ok(earl_writer_define(writer, "region", id, FIELDS({"name", regions[id], 0})));
  for (uint64_t id = 0; id < EARL_COUNT(types); id++)
    assert_ok(earl_writer_define(writer, "location", id,
                                 FIELDS({"type", types[id], 0}, {"group", NULL, 0})));
  assert_ok(earl_writer_start_location(writer, HOST));
  write_visit(writer, LAUNCH, 1, EARL_COUNT(attributes));
  write_visit(writer, SYNC, 2, 1);
  write_visit(writer, LAUNCH, 3, 1);
  assert_ok(earl_writer_start_location(writer, STREAM));
  write_visit(writer, KERNEL, 5, 0);
  write_visit(writer, KERNEL, 6, 0);
  assert_ok(earl_writer_finish(writer));
  earl_writer_destroy(writer);
  assert_ok(earl_trace_open(folder, NULL, (earl_trace **)state));
  return 0;
}

static int close_trace(void **state) { return earl_trace_close(*state), 0; }

static void attributes_keep_their_types(void **state) {
  const earl_value expected[] = {{EARL_CELL_OBJECT, &earl_type_location, STREAM},
                                 {EARL_CELL_INTEGER, NULL, -2},
                                 {EARL_CELL_INTEGER, NULL, -3},
                                 {EARL_CELL_INTEGER, NULL, 254},
                                 {EARL_CELL_NUMBER, NULL, earl_number_cell(1.5)},
                                 {EARL_CELL_OBJECT, &earl_type_region, KERNEL},
                                 {EARL_CELL_OBJECT, &earl_type_region, EARL_NIL}};
  earl_id attribute = 0;
  earl_value value = {0};
  for (size_t i = 0; i < EARL_COUNT(expected); i++) {
    assert_true(earl_event_attribute(*state, 0, i, &attribute, &value));
    assert_int_equal(value.type, expected[i].type);
    assert_ptr_equal(value.target, expected[i].target);
    assert_int_equal(value.cell, expected[i].cell);
  }
  assert_false(earl_event_attribute(*state, 0, EARL_COUNT(expected), &attribute, &value));
  assert_false(earl_event_attribute(*state, 1, 0, &attribute, &value));
}

static void launches_and_kernels_of_a_stream_pair_up(void **state) {
  const earl_id sync = earl_id_make(HOST, 2), launch = earl_id_make(HOST, 4);
  assert_int_equal(cell_of(*state, &earl_type_visit, 0, "kernel"), earl_id_make(STREAM, 0));
  assert_int_equal(cell_of(*state, &earl_type_visit, launch, "kernel"), earl_id_make(STREAM, 2));
  assert_int_equal(cell_of(*state, &earl_type_visit, launch, "kernel.launch"), launch);
  assert_int_equal(cell_of(*state, &earl_type_visit, sync, "stream"), STREAM);
  assert_int_equal(cell_of(*state, &earl_type_visit, sync, "kernel"), EARL_NIL);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(attributes_keep_their_types),
                                     cmocka_unit_test(launches_and_kernels_of_a_stream_pair_up)};
  return cmocka_run_group_tests(tests, open_trace, close_trace);
}
